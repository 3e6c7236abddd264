"""Roles in the window: shown, asked about, changed, undone and kept."""

from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from tests.positioning.test_locate import SURVEY, WALK
from tests.support.clipboard import copied, copied_words
from tests.support.network_user import NetworkUser
from tests.support.pages import show_page
from tests.tables.simulations import patients, roles_of, survivors
from workbench.analyses.tables.preparation.edit_cell import edit_step
from workbench.analyses.tables.preparation.recasting import recast
from workbench.analyses.tables.preparation.replay import with_steps
from workbench.analyses.tables.preparation.revising import split_parts
from workbench.analyses.tables.roles import counts_of, subjects_of
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.tables.dataset import Dataset, Step
from workbench.models.tables.roles.questions import open_questions
from workbench.models.tables.roles.role import Role

AGES = np.where(np.arange(240) % 30, np.arange(240) % 50 + 18, 999)


def opened(user, tmp_path, frame, name="visits"):
    frame.to_csv(tmp_path / f"{name}.csv", index=False)
    user.open(tmp_path / f"{name}.csv")
    user.settle()
    return user.panel("data")


def shown(user):
    return user.state.shown("data", Dataset)[1]


def prepared(frame, *steps):
    return with_steps(wb.table(frame)._item, [Step(*step) for step in steps], Progress())


def test_roles_are_shown_changed_undone_saved_and_reloaded(user, tmp_path):
    panel = opened(user, tmp_path, patients().assign(age=AGES))
    assert panel.roles_line.line.text() == "Subject: patient_id · Missing codes: age"
    user.press_button("Change roles")
    assert "40 subjects" in panel.roles.effects["subject"].text() and panel.roles.number.key == "age"
    user.choose(panel.roles.choices["subject"], "None")
    user.settle()
    user.fill(panel.roles.codes, "many")
    user.keys("Return")
    assert "“many” is not a number" in panel.roles.fields["missing codes"].problem.text()
    user.fill(panel.roles.codes, "none")
    user.keys("Return")
    user.settle()
    assert shown(user).column("age").values.max() == 999 and not shown(user).notes
    user.menu("Edit", "Undo")
    user.settle()
    assert shown(user).column("age").missing == 8
    user.save_and_reopen(tmp_path / "a.wbench")
    panel = user.go_to("data")
    patients(subjects=45).assign(age=np.resize(AGES, 270)).to_csv(tmp_path / "visits.csv", index=False)
    user.keys("F5")
    user.settle()
    assert shown(user).rows == 270 and panel.roles_line.line.text() == "Missing codes: age"
    user.press_button("Change roles")
    user.choose(panel.roles.choices["subject"], "Automatic")
    user.settle()
    assert subjects_of(shown(user)).count == 45


def test_one_click_in_an_analysis_answers_for_the_table_and_is_copied(user, tmp_path, command):
    panel = opened(user, tmp_path, patients(name="school", noise=1.2))
    assert "“school”" in panel.roles_line.question.text
    page = show_page(user.window, "classify", "classify/compare")
    page.edit(target="y", model="naive", folds=3)
    user.click(page.run_button)
    user.settle()
    assert page.view.notice.text.startswith("Do rows with the same “school”") and "--" not in page.view.notice.text
    user.press_button("Yes", page)
    user.settle()
    assert any("40 subjects" in warning for warning in page.result.warnings)
    assert not open_questions(shown(user))
    error = page.result.values["error"]
    user.save_and_reopen(tmp_path / "a.wbench")
    assert command.json(*copied_words(user, "classify"))["error"] == error
    exec(copied(user, "classify", "Copy as Python"), names := {})
    assert names["result"].values["error"] == error
    assert not roles_of(f"{tmp_path / 'a.wbench'}#visits", group="none")


def test_a_fit_asks_and_goes_on(user, tmp_path):
    counts, cases = survivors()
    opened(user, tmp_path, counts.rename(columns={"Freq": "Passengers"}))
    wb.save(wb.network([("sex", "lived")], cases), tmp_path / "n.bif")
    user.open(tmp_path / "n.bif")
    dialog = NetworkUser(user).open_fit_dialog()
    user.click(dialog.confirm)
    user.settle()
    user.activate(user.window)
    user.press_button("Yes", user.window.notice)
    user.settle()
    assert any("603 cases" in warning for result in user.state.results.values() for warning in result.warnings)


def test_lost_signs_are_put_back_with_a_click(user, tmp_path):
    opened(user, tmp_path, SURVEY, "survey")
    opened(user, tmp_path, WALK.assign(**{name: -WALK[name] for name in "ABCDE"}), "scans")
    page = user.go_to("positioning").pages[0]
    page.edit(method="fingerprint", compare=False)
    user.settle()
    user.press_button("Lost: put them back", page)
    user.settle()
    assert page.result.values["mean_error"] < 4


def test_a_split_follows_the_subject_in_both_parts(user, tmp_path):
    table = prepared(patients(name="X", noise=9), ("rename", {"column": "X", "name": "owner"}))
    for part in split_parts(table, {}):
        user.workspace.add_item("Add", part)
    panel = user.go_to("data")

    def shared():
        return set.intersection(*(set(part.column("owner").values) for part in user.state.of_kind(Dataset).values()))

    assert shared()
    user.click(panel.tabs, panel.tabs.tabRect(3).center())
    user.settle()
    user.choose(panel.roles.choices["subject"], "owner")
    user.settle()
    assert not shared() and shown(user).rows == 60


def test_the_example_shows_how_a_test_can_flatter(user):
    user.open_example("Repeat visits")
    assert user.panel("data").roles_line.line.text() == "Subject: Patient · Time: Visit"
    page = show_page(user.window, "classify", "classify/compare")
    user.click(page.run_button)
    user.settle()
    assert page.result.values["error"] > 0.35


def test_a_released_project_gets_roles_but_keeps_its_cells(user):
    user.open(Path(__file__).parents[1] / "projects" / "fixtures" / "version-1.wbench")
    key, table = next(iter(user.state.of_kind(Dataset).items()))
    user.workspace.show_item(key)
    panel = user.panel("data")
    user.click(panel.tabs, panel.tabs.tabRect(3).center())
    user.settle()
    user.choose(panel.roles.choices["subject"], "None")
    user.settle()
    assert shown(user).roles.is_declined("subject") and shown(user).missing == table.missing
    unsettled = Dataset("old", wb.table(patients().assign(age=AGES), missing_code={"age": "none"})._item.columns)
    assert subjects_of(unsettled).count == 40 and "999" in open_questions(unsettled)[0].text


@pytest.mark.parametrize("options", [{}, {"method": "stratified", "column": "y"}])
def test_the_subject_outlasts_its_column(options):
    table = prepared(patients(), ("drop", {"columns": ["patient_id"]}))
    training, test = (set(subjects_of(part).column.values) for part in split_parts(table, options))
    assert (len(training), len(test)) == (30, 10) and not training & test


def test_roles_follow_a_new_name_and_appear_when_files_are_appended():
    renamed = prepared(survivors()[0], ("rename", {"column": "Freq", "name": "people aboard"}))
    assert counts_of(renamed).total == 603
    first, second = (wb.table(patients(visits=1, noise=noise))._item for noise in (0.1, 0.2))
    assert subjects_of(first) is None
    assert subjects_of(with_steps(first, [Step("append", {}, second)], Progress())).count == 40


def test_typing_over_a_flag_changes_its_limit(file):
    table = prepared(file("level,flag\n0.5,<\n0.5,<\n" + "".join(f"{level},\n" for level in range(1, 20))))
    corrected = with_steps(table, [edit_step(table, 0, "flag", "")], Progress())
    assert [corrected.column("level").cell(row) for row in (0, 1)] == ["0.5", "<0.5"]


def test_codes_reach_formulas_and_outlast_a_change_of_kind(file):
    table = prepared(file(patients().assign(age=AGES).to_csv()), ("compute", {"name": "months", "formula": "age * 12"}))
    there_and_back = [Step("retype", {"column": "age", "kind": kind}) for kind in ("category", "number")]
    assert with_steps(table, there_and_back, Progress()).column("age").missing == 8
    assert table.column("months").missing == 8
    declined = Role("missing codes", "age", "declined")
    assert recast(table, {declined.topic: declined}, Progress()).column("months").missing == 0


def test_a_summary_has_roles_of_its_own_and_a_count_cannot_be_split():
    summary = prepared(survivors()[1], ("summarise", {"by": ["sex", "lived"]}))
    chosen = Role("count", "rows", "chosen")
    summary = recast(summary, {chosen.topic: chosen}, Progress())
    assert counts_of(summary).total == 603 and not summary.recipe.base.roles.entries
    with pytest.raises(InputError, match="needs a row for each case"):
        split_parts(summary, {})
