"""Every page's result can be reported, kept, reopened, refreshed and repeated by the command that it copies."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.clipboard import copied, copied_words
from workbench.analyses.structure.search import StructureSettings
from workbench.engine.progress import Progress
from workbench.features.catalogue import ANALYSES, EXAMPLES
from workbench.projects.archive import load_project, save_project
from workbench.projects.pages import PageState
from workbench.projects.requests import run_again
from workbench.scripting.flags import flag_value, flag_words

FIRST_OF_EACH_PANEL = {
    example.panel: example.title for example in reversed(EXAMPLES) if example.panel not in ("report", "kept")
}


def check_the_page(user, command, name):
    user.click(user.panel(name).result_buttons.add_button)
    user.settle()
    excerpt = user.state.report.blocks[-1].excerpt
    assert excerpt.tables or excerpt.illustrations
    assert not ANALYSES[excerpt.request.analysis].drawings or excerpt.illustrations
    assert run_again(excerpt.request, user.state, Progress())[1].headline == excerpt.headline
    assert command.text(*copied_words(user, name)).startswith(excerpt.headline)
    exec(copied(user, name, "Copy as Python"), names := {})
    assert names["result"].headline == excerpt.headline
    check_keeping(user, name)


def check_keeping(user, name):
    page = getattr(user.panel(name), "page", None)
    user.click(user.panel(name).result_buttons.keep_button)
    *_, kept = user.state.kept.values()
    if page is not None:
        user.workspace.project.amend(user.state.with_page(page.key, PageState()))
    user.go_to("kept")
    user.press_button("Reopen")
    assert user.window.docks.current == name
    assert page is None or (page.isVisible() and page.is_current() and page.result is kept.result)
    user.settle()


@pytest.mark.parametrize(("name", "example"), FIRST_OF_EACH_PANEL.items())
def test_each_page_with_a_result(user, command, tmp_path, monkeypatch, name, example):
    monkeypatch.chdir(tmp_path)
    user.open_example(example)
    user.will_pick(tmp_path / "a study.wbench")
    panel = user.panel(name)
    tabs = getattr(panel, "tabs", None)
    for tab in range(tabs.count() if tabs else 1):
        if tab:
            user.click(tabs, tabs.tabRect(tab).center())
        user.settle()
        if panel.result_buttons.add_button.isEnabled():
            check_the_page(user, command, name)
    assert user.state.report.blocks
    save_project(user.state, path := tmp_path / "all.wbench", Progress())
    assert load_project(path, Progress()).kept.keys() == user.state.kept.keys()


def test_a_file_is_named_while_it_is_unchanged_and_the_project_afterwards(user, command, tmp_path):
    (table := tmp_path / "it's 100%.csv").write_text("a,b\nx,1\ny,2\nx,3\n")
    user.open(table)
    assert copied_words(user, "data") == ["describe", str(table)]
    table.write_text("a,b\nx,1\n")
    user.will_pick(project := tmp_path / "study.wbench")
    words = copied_words(user, "data")
    assert words == ["describe", f"{project}#it's 100%"] and command.json(*words)["rows"] == 3
    assert "“it's 100%”" in command.refusal("describe", f"{project}#other")
    assert "none of that kind" in command.refusal("infer", f"{project}#it's 100%")


@given(st.lists(st.text("ab,= -", max_size=4), min_size=1, max_size=3))
def test_a_flag_gives_back_its_value_or_is_not_used(names):
    for name, value in (("ignore", names), ("tiers", dict(zip(names, reversed(names), strict=True)))):
        option = StructureSettings.options()[name]
        if (words := flag_words(option, value)) is not None:
            texts = [word.removeprefix(f"{option.flag}=") for word in words if word != option.flag]
            assert flag_value(option, texts) == value


def test_set_gives_a_value_that_no_flag_can_spell(command, tmp_path):
    (table := tmp_path / "t.csv").write_text('"a,b",c,d\n' + "x,y,u\nz,w,v\n" * 20)
    learned = command.json("run", "structure", "--table", table, "--set", 'ignore=["a,b"]')
    assert sorted(*learned["arcs"]) == ["c", "d"]
    assert "not JSON" in command.refusal("run", "structure", "--table", table, "--set", "ignore=[a")
