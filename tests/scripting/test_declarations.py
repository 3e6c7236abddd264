"""Every listed analysis declares enough for its command, its page and its saved result."""

import pytest

from workbench.analyses.listing import analysis_named
from workbench.cli import main
from workbench.features.catalogue import ANALYSES
from workbench.scripting.files import formats_of


@pytest.mark.parametrize("entry", ANALYSES.values(), ids=lambda entry: entry.word)
def test_its_names_agree(entry, capsys):
    analysis = analysis_named(entry.name)
    options = analysis.settings.options()
    inputs = {source.name for source in analysis.sources}
    assert analysis.name == entry.name
    for source in analysis.sources:
        for name, values in source.shown.needed_if.items():
            assert set(values) <= options[name].choices.keys()
    for option in options.values():
        assert option.shown.shown_if.keys() <= options.keys()
        assert option.shown.columns is None or not option.shown.in_form or option.shown.of in inputs
    for product in analysis.products:
        assert product.kind is tuple or formats_of(product.kind, product.saved.formats).writable
        assert {product.saved.needs, *product.uses} <= {"", *inputs, *options}
    for words in (["run", entry.word], *([[entry.name]] if entry.command else [])):
        with pytest.raises(SystemExit, match="0"):
            main([*words, "--help"])
        assert "--json" in capsys.readouterr().out


def test_import_flags_work_on_any_command_and_are_refused_where_idle(command, file):
    table = file("state\n" + "a\nb\n?\n" * 20)
    assert command.json("markov", table, "--column", "state", "--missing", "b")["states"] == ["?", "a"]
    assert "Leave out --decimal" in command.refusal("bound", "--errors", 1, "--trials", 9, "--decimal", "comma")
