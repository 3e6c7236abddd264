"""Typing over cells, formulas that replace a column, and summaries, as steps and in the window."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint

from tests.support.tables import as_text, opened, report, shown, step, table_of
from workbench.analyses.tables.preparation.edit_cell import edit_step
from workbench.analyses.tables.preparation.replay import with_step
from workbench.errors import InputError
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.questions import open_questions
from workbench.projects.migrations.steps import several_statistics
from workbench.projects.migrations.tree import mapping, saved
from workbench.ui.widgets.column_list import column_facts


@pytest.fixture
def visits():
    return table_of(
        ward=["east", "west", "esat", "west"],
        rate=["10%", "20%", "", "40%"],
        seen=["2024-01-31", "2024-02-01", "", "2024-03-15"],
    )


def typed(table, row, name, text):
    return with_step(table, edit_step(table, row, name, text))


@pytest.mark.parametrize(
    ("name", "text", "cell"),
    [
        ("rate", "35%", "35"),
        ("rate", " 2,5 ", "2.5"),
        ("rate", "<5", "<5"),
        ("ward", "EAST", "east"),
        ("ward", "north", "north"),
        ("ward", "", None),
        ("seen", "5 Feb 2024", "2024-02-05"),
    ],
)
def test_a_typed_cell_is_read_as_its_column_is(visits, name, text, cell):
    before = shown(visits, name)
    edited = typed(visits, 2, name, text)
    assert shown(edited, name) == [*before[:2], cell, before[3]]
    assert name != "ward" or "esat" not in edited.column(name).states


@pytest.mark.parametrize(("name", "text"), [("rate", "high"), ("rate", "3 kg"), ("seen", "01/02/2024"), ("seen", "7")])
def test_a_cell_that_does_not_fit_its_column_is_refused(visits, name, text):
    with pytest.raises(InputError, match=f"“{text}” is not a"):
        typed(visits, 0, name, text)


def test_an_edit_keeps_to_its_row_and_yields_to_a_changed_file(visits):
    edit = edit_step(visits, 1, "rate", "21")
    assert shown(with_step(visits.take(np.array([3, 2, 1])), edit), "rate") == ["40", None, "21"]
    assert "no longer in the table" in report(with_step(visits.take(np.array([0])), edit))
    corrected = with_step(typed(visits, 1, "rate", "25"), edit)
    assert (shown(corrected, "rate")[1], report(corrected)) == (
        "25",
        "Row 2 now holds “25” there, so it was left as it is.",
    )


def test_marks_of_filled_cells_follow_the_steps(visits):
    rate = replace(visits.column("rate"), filled=np.array([True, True, False, False]))
    table = typed(Dataset("visits", (rate,)), 0, "rate", "11")
    table = step(table, "compute", name="twice", formula="rate * 2")
    table = step(step(table, "discretise", column="twice"), "append", table)
    assert np.flatnonzero(table.column("twice").is_filled()).tolist() == [1, 5]


def test_several_statistics_match_pandas_to_sensible_digits():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"g": random.choice(list("abc"), 300), "x": random.normal(170, 9, 300).round(1)})
    frame.loc[::7, "x"] = np.nan
    table = table_of(g=frame["g"], x=frame["x"].fillna(""))
    every = dict.fromkeys(("mean", "sd", "median", "min", "max", "sum"), True)
    summary = step(table, "summarise", by=["g"], columns=["x"], **every)
    expected = frame.groupby("g")["x"].agg(["size", "count", "mean", "std", "median", "min", "max", "sum"]).round(3)
    assert summary.names[1:4] == ("rows", "count of x", "mean of x")
    assert [column.numbers().tolist() for column in summary.columns[1:]] == expected.T.to_numpy().tolist()


def test_a_summary_of_limits_is_a_limit_where_they_matter():
    table = table_of(site="aaabb", lead=["<0.5", "1", "3", "2", "4"])
    summary = step(table, "summarise", by=["site"], columns=["lead"], median=True, sd=True)
    assert [shown(summary, f"{name} of lead") for name in ("mean", "median", "sd")] == [
        ["<1.5", "3"],
        ["1", "3"],
        [None, "1.414"],
    ]


def test_a_summary_honours_counts_and_asks_nothing():
    table = table_of(sex="ffmm", ward="abab", score=[1, 2, 1, 2], Freq=[30, 10, 5, 15])
    summary = step(table, "summarise", by=["sex"], columns=["score"])
    assert (shown(summary, "rows"), shown(summary, "mean of score")) == (["40", "20"], ["1.25", "1.75"])
    assert not open_questions(summary)


def test_a_summary_from_version_1_keeps_its_statistic():
    old = saved("step", kind="summarise", options=mapping({"by": ["g"], "columns": ["x"], "statistic": "max"}))
    several_statistics(old)
    summary = step(table_of(g="aab", x=[1, 2, 3]), "summarise", **old["fields"]["options"]["map"])
    assert summary.names == ("g", "rows", "count of x", "max of x")


def test_a_few_pairs_of_numbers_raise_a_question_and_a_step_answers_it():
    got = opened(as_text({"id": "abcdef", "used": ["1,2", "1,3", "2,3", 1, 2, 3]}))
    assert "Does “used” list options?" in got.questions[0]
    assert shown(step(got.table, "split-answers", column="used"), "used: 3") == ["no", "yes", "yes", "no", "no", "yes"]


def test_the_example_shows_each_kind_of_column(user):
    user.open_example("Read a survey and lab results")
    table = on_view(user)
    facts = [
        column_facts(table.column(name)) for name in ("Arsenic", "Age", "Uses: Garden", "Filter", "Tested", "Duration")
    ]
    assert facts == ["number with limits", "bands", "2 states", "2 states", "2 states", "number in seconds"]
    assert not open_questions(table)


WELLS = "well,area,lead\n" + "".join(f"w{n},{'ns'[n % 2]},{'0.5 U' if n < 3 else n}\n" for n in range(30))


def on_view(user):
    return user.state.shown("data", Dataset)[1]


def opened_wells(user, tmp_path):
    (tmp_path / "wells.csv").write_text(WELLS)
    user.open(tmp_path / "wells.csv")
    return user.panel("data")


def confirm(user, dialog):
    user.wait_until(dialog.confirm.isEnabled)
    user.click(dialog.confirm)
    user.settle()


def test_cells_are_typed_over_undone_saved_and_replayed(user, tmp_path):
    panel = opened_wells(user, tmp_path)
    assert panel.table.cells.tip(0, 2) == "<0.5, read from “0.5 U”"
    user.click_cell(panel.table, 3, 2)
    for text in ("<1", "4.5", "oops"):
        user.type(text)
        user.keys("Return")
    user.settle()
    assert shown(on_view(user), "lead")[2:6] == ["<0.5", "<1", "4.5", "5"]
    assert panel.table.currentIndex().row() == 6
    assert panel.steps.list.item(1).text() == "1. lead: 3 → <1"
    user.menu("Edit", "Undo")
    user.settle()
    assert panel.table.cells.text(4, 2) == "4"

    user.save_and_reopen(tmp_path / "p.wbench")
    user.go_to("data")
    (tmp_path / "wells.csv").write_text(WELLS.replace("lead\n", "lead\nnew,n,7\n"))
    user.menu("Data", "Reload")
    user.settle()
    assert shown(on_view(user), "lead")[:6] == ["7", "<0.5", "<0.5", "<0.5", "<1", "4"]


def test_an_edit_in_a_sorted_view_reaches_its_own_row(user, tmp_path):
    panel = opened_wells(user, tmp_path)
    user.click_cell(panel.table, 0, 2)
    user.keys("Alt+Down")
    user.settle()
    user.click_cell(panel.table, 0, 2)
    user.menu("Data", "Type over")
    user.type("1")
    user.keys("Return")
    user.settle()
    assert (shown(on_view(user), "lead")[29], panel.table.cells.text(0, 2)) == ("1", "1")


def test_a_formula_replaces_its_column_and_a_summary_is_a_new_table(user, tmp_path):
    opened_wells(user, tmp_path)
    user.menu("Data", "Add a computed")
    dialog = user.dialog()
    user.choose(dialog.form.fields["replaced"], "lead")
    user.fill(dialog.form.fields["formula"], "lead * 10")
    confirm(user, dialog)
    assert (on_view(user).names, shown(on_view(user), "lead")[2:4]) == (("well", "area", "lead"), ["<5", "30"])

    user.menu("Data", "Summarise")
    dialog = user.dialog()
    user.tick(dialog.form.fields["by"], "area")
    user.tick(dialog.form.fields["columns"], "lead")
    user.click(dialog.form.fields["max"].control, QPoint(8, 8))
    confirm(user, dialog)
    user.save_and_reopen(tmp_path / "p.wbench")
    assert [table.name for table in user.state.of_kind(Dataset).values()] == ["wells", "wells by area"]
    assert shown(on_view(user), "max of lead") == ["280", "290"]
