import re
import shlex

import pytest

from workbench.analyses.listing import analysis_named
from workbench.cli.parser import parser_for
from workbench.features.catalogue import ANALYSES
from workbench.locations import manual_folder
from workbench.scripting.reference import reference_folder, reference_pages
from workbench.scripting.usage import Usage


@pytest.fixture(scope="module")
def pages():
    return reference_pages()


def test_the_saved_reference_is_current(pages):
    saved = {path.name: path.read_text("utf-8") for path in reference_folder().glob("*.md")}
    assert saved == pages, "Run: uv run python -m workbench.scripting.reference"


@pytest.mark.parametrize("entry", ANALYSES.values(), ids=ANALYSES)
def test_every_flag_that_a_command_takes_is_in_its_section(entry, pages):
    heading = entry.name if entry.command else f"run {entry.word}"
    (section,) = re.findall(rf"^## {heading}\n(.*?)(?=^#)", "".join(pages.values()) + "#", re.MULTILINE | re.DOTALL)
    if "reading-tables.md" in section:
        section += pages["reading-tables.md"]
    usage = parser_for(heading, "", Usage(analysis_named(entry.name), own=bool(entry.command))).format_usage()
    taken, listed = (set(re.findall(r"(?<![\w-])--(?:no-)?([\w-]+)", text)) for text in (usage, section))
    assert taken - listed <= {"json", "seed", "set"}


def test_the_manuals_example_commands_are_accepted():
    text = (manual_folder() / "reference" / "commands.md").read_text("utf-8").replace("\\\n", "")
    examples = [shlex.split(line) for line in re.findall(r"^workbench ((?!report).+)", text, re.MULTILINE)]
    for name, *words in examples:
        parser_for(name, "", Usage(analysis_named(name), own=True)).parse_args(words)
    assert {name for name, *_ in examples} == {entry.name for entry in ANALYSES.values() if entry.command}
