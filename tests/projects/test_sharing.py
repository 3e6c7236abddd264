"""A saved project holds neither the cells of dropped columns nor the folders of its files."""

import io
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as parquet
import pytest

from tests.support.plain import plain
from workbench.analyses.listing import analysis_named
from workbench.analyses.tables.preparation.recasting import recast
from workbench.analyses.tables.preparation.replay import recipe_of, with_steps
from workbench.analyses.tables.preparation.revising import reloaded, with_step_replaced
from workbench.analyses.tables.roles import subjects_of
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.tables import TABLES
from workbench.locations import state_folder
from workbench.models.report import Block, Report, View
from workbench.models.tables.dataset import Recipe, Step
from workbench.models.tables.roles.role import Role
from workbench.projects.archive import load_project, save_project
from workbench.projects.recovery import Recovery
from workbench.projects.reporting import excerpt_of
from workbench.projects.requests import Outcome, request_of
from workbench.projects.state import ProjectState

SECRET = b"Zebedee"
DROP = Step("drop", {"columns": ["name"]})
MONTHS = Step("compute", {"name": "months", "formula": "age * 12"})


@pytest.fixture
def source(tmp_path):
    (folder := tmp_path / "Confidential").mkdir()
    rows = [f"Zebedee {row // 3},{20 + row // 3},{'yes' if row % 2 else 'no'},{row * 1.5}" for row in range(90)]
    rows[0] = rows[0].replace("Zebedee 0", "ZEBEDEE 0")
    (folder / "visits.csv").write_text("\n".join(["name,age,smoker,dose", *rows]))
    (folder / "towns.csv").write_text("\n".join(["name,town", *(f"Zebedee {n},T{n % 2}" for n in range(30))]))
    return folder / "visits.csv"


def opened(path):
    table = TABLES.read(path, Progress())
    return table.made_by(Recipe(table, (), str(path)))


def prepared(path, *steps):
    return with_steps(opened(path), steps, Progress())


def everything_in(members):
    parts = []
    for name, content in members:
        is_parquet = name.endswith(".parquet")
        parts.append(repr(parquet.read_table(io.BytesIO(content)).to_pydict()).encode() if is_parquet else content)
    return b"".join(parts)


def saved(state, path):
    """All that the file and the recovery copy hold, and the project as it is reopened."""
    save_project(state, path, Progress())
    Recovery().write(state, None, Progress())
    copies = [(part.name, part.read_bytes()) for part in (state_folder() / "recovery").glob("*/*")]
    with zipfile.ZipFile(path) as archive:
        members = [(name, archive.read(name)) for name in archive.namelist()]
    return everything_in([*members, *copies]), load_project(path, Progress())


def reread(table, source):
    def read(recipe):
        return TABLES.read(Path(recipe.path), Progress())

    return reloaded({"": table}, recipe_of(opened(source)), Progress(), read)[0][""]


RECIPES = {
    "dropped": lambda source: [DROP],
    "renamed first": lambda source: [
        Step("rename", {"column": "name", "name": "who"}),
        Step("drop", {"columns": ["who"]}),
    ],
    "between others": lambda source: [
        MONTHS,
        Step("split", {"part": "test", "steady": True}),
        DROP,
        Step("rename", {"column": "age", "name": "years"}),
    ],
    "split afterwards": lambda source: [DROP, Step("split", {"part": "test", "steady": True})],
    "respelled": lambda source: [Step("states", {"column": "name", "states": [["Zebedee 1", "Zebedee One"]]}), DROP],
    "joined by it": lambda source: [
        Step("join", {"key": "name", "other_key": "name"}, opened(source.with_name("towns.csv"))),
        DROP,
    ],
    "appended": lambda source: [Step("append", {}, opened(source)), DROP],
    "summarised": lambda source: [Step("summarise", {"by": ["smoker"]})],
}


@pytest.mark.parametrize("recipe", RECIPES)
def test_dropped_cells_and_folders_are_not_saved_and_the_file_brings_them_back(source, tmp_path, recipe):
    table = prepared(source, *RECIPES[recipe](source))
    content, state = saved(ProjectState({"t": table}).with_file("t", source), tmp_path / "a.wbench")
    assert SECRET.lower() not in content.lower()
    assert b"Confidential" not in content
    again = state.items["t"]
    assert (again.revision, plain(again.columns)) == (table.revision, plain(table.columns))
    assert again.recipe.path == state.files["t"][0] == str(source)
    whole = reread(again, source)
    assert "name" in whole.recipe.base.names
    assert plain(whole.columns) == plain(table.columns)
    assert whole.row_ids().tolist() == table.row_ids().tolist()
    assert SECRET not in saved(state, tmp_path / "b.wbench")[0]


def test_a_column_that_is_kept_is_saved(source, tmp_path):
    assert SECRET in saved(ProjectState({"t": prepared(source, MONTHS)}), tmp_path / "a.wbench")[0]


def test_later_steps_and_roles_need_no_file(source, tmp_path):
    table = recast(opened(source), {("subject", ""): Role("subject", "name", "chosen")}, Progress())
    table = with_steps(table, [DROP, MONTHS], Progress())
    content, state = saved(ProjectState({"t": table}), tmp_path / "a.wbench")
    assert SECRET not in content
    again = with_step_replaced(state.items["t"], 0, None, Progress())
    assert again.names == ("age", "smoker", "dose")
    again = recast(again, {("time", ""): Role("time", "dose", "chosen")}, Progress())
    assert len(set(zip(subjects_of(again).codes, subjects_of(table).codes, strict=True))) == 30


def test_a_role_that_a_withheld_split_would_follow_asks_for_the_file(source, tmp_path):
    table = prepared(source, Step("split", {"part": "test", "steady": True}), DROP)
    again = saved(ProjectState({"t": table}), tmp_path / "a.wbench")[1].items["t"]
    with pytest.raises(InputError, match="Reload"):
        recast(again, {("subject", ""): Role("subject", "age", "chosen")}, Progress())


def run(name, table, **options):
    analysis = analysis_named(name)
    return analysis(analysis.inputs_from({"table": table}), analysis.settings.parse(options), Progress())


def test_earlier_results_and_hidden_parts_of_the_report_give_nothing_away(source, tmp_path):
    before = prepared(source, Step("retype", {"column": "name", "kind": "text"}))
    results = {"profile": run("profile", before, column="name"), "age": run("profile", before, column="age")}
    results["classes"] = run("cluster", before, classes=2)
    state = ProjectState({"t": before}, results=results)
    outcome = Outcome(request_of(results["profile"], state), results["profile"], {"table": before})
    excerpt = excerpt_of(outcome, View(), state, lambda *_: (), Progress())
    state = replace(state, report=Report("", (Block("b", "Names", excerpt),)))
    content, again = saved(state.with_item("t", with_steps(before, [DROP], Progress())), tmp_path / "a.wbench")
    assert SECRET not in content
    assert "age" in again.results
    assert again.report.blocks[0].excerpt.headline == excerpt.headline


def test_on_another_machine_the_file_is_sought_beside_the_project(source, tmp_path):
    save_project(ProjectState({"t": prepared(source, DROP)}), tmp_path / "a.wbench", Progress())
    shutil.rmtree(state_folder() / "folders")
    assert load_project(tmp_path / "a.wbench", Progress()).items["t"].recipe.path == str(tmp_path / "visits.csv")


def test_removing_the_step_asks_where_the_file_is_and_brings_the_column_back(user, source, tmp_path):
    save_project(ProjectState({"t": prepared(source, DROP, MONTHS)}), tmp_path / "a.wbench", Progress())
    moved = source.rename(tmp_path / "moved.csv")
    user.open(tmp_path / "a.wbench")
    steps = user.go_to("data").steps
    assert [steps.list.item(row).text() for row in (0, 1)] == ["Open visits.csv", "1. Drop name"]
    user.click(steps.list.viewport(), steps.list.visualItemRect(steps.list.item(1)).center())
    user.keys("Delete")
    user.will_pick(moved)
    user.press_button("Find the file…")
    user.settle()
    assert user.state.items["t"].names == ("name", "age", "smoker", "dose", "months")
    user.keys("Ctrl+Z")
    assert "name" not in user.state.items["t"].names
