"""What survey tools and loggers write: tick boxes, lists of options, and rows that are not data."""

import numpy as np
import pytest

from tests.support.tables import as_text, opened, shown, table_of, written

OPTIONS = ("Bus", "Car (own, or shared)", "Foot", "Train")


@pytest.fixture
def ticked():
    return np.random.default_rng(0).random((120, 4)) < 0.45


def listing(ticked, names, separator):
    return [separator.join(np.array(names)[row]) for row in ticked]


def answers(table):
    """The yes/no columns as flags."""
    return np.array([column.values == 1 for column in table.columns if column.states == ("no", "yes")]).T


@pytest.mark.parametrize("separator", [", ", ",", ";", " | "])
def test_each_listed_option_becomes_a_column(ticked, separator):
    table = table_of(id=range(120), travel=listing(ticked, OPTIONS, separator))
    assert table.names == ("id", *(f"travel: {option}" for option in OPTIONS))
    assert (answers(table) == ticked).all()


def test_options_with_commas_written_in_answers_and_gaps(ticked):
    cells = listing(ticked, ("Bus", "Car, as a driver", "Foot", "Train"), ", ")
    cells[:4] = ["Bus, my horse", "skates", "a canoe", "NA"]
    table = table_of(id=range(120), by=cells)
    assert table.names[1:] == ("by: Bus", "by: Car, as a driver", "by: Foot", "by: Train", "by: other")
    assert shown(table, "by: other")[:5] == ["yes", "yes", "yes", None, "no"]


def test_numbered_options_are_not_decimals():
    pairs = [f"{first},{second}" for first in range(1, 6) for second in range(first + 1, 6)]
    table = table_of(id=range(15), used=[*pairs, 1, 2, 3, 4, 5])
    assert shown(table, "used: 4")[:4] == ["no", "no", "yes", "no"]
    assert len(table_of(id=range(8), used=["1,3,4", "2", "4,1", "3,2,1"] * 2).columns) == 5


@pytest.mark.parametrize(
    "cells",
    [
        ["Leeds, UK", "York, UK", "Lyon, France", "Nice, France", "Monaco"],
        ["Yes, always", "Yes, sometimes", "No, never", "Yes", "No"],
        ["Smith, James", "James, Ann", "Lee, Ann", "Smith, Lee"],
        ["a;b;c", "b;c;a", "c;a;b", "a;c;b"],
        ["home;cart;home", "home;cart", "cart;pay", "home;pay", "home"],
        ["1,5", "2,5", "3,5", "4,5", "1", "2", "3", "4", "5"],
        ["1,3", "1,7", "2,3", "2,7", "1", "2", "3"],
        ["1,200", "2,350", "3,100", "1", "2"],
    ],
)
def test_other_cells_with_separators_stay_whole(cells):
    got = opened(as_text({"id": range(5 * len(cells)), "x": cells * 5}), separator="tab")
    assert got.table.names == ("id", "x")
    assert not any("options" in question for question in got.questions)


def test_decimal_commas_are_never_taken_for_options():
    random = np.random.default_rng(0)
    for rows in (10, 30, 100):
        for _ in range(30):
            cells = [f"{number:g}".replace(".", ",") for number in random.uniform(1, 6, rows).round(1)]
            assert table_of(id=range(rows), x=cells).names == ("id", "x")


@pytest.mark.parametrize(
    ("names", "marks"),
    [
        (["Q3_1", "Q3_2", "Q3_3", "Q3_4"], "1111"),
        (["Q3_1", "Q3_2", "Q3_3", "Q3_4"], "1234"),
        (["Q3_1", "Q3_2", "Q3_3", "Q3_4"], ["Bus", "Car", "Foot", "Train"]),
        (["Bus", "Car", "Foot", "Train"], ["Bus", "Car", "Foot", "Train"]),
        (["a", "b", "c", "d"], ["x", "✓", "Yes", "TRUE"]),
    ],
)
def test_a_blank_beside_ticks_means_no(ticked, names, marks):
    boxes = {name: np.where(ticks, mark, "") for name, mark, ticks in zip(names, marks, ticked.T, strict=True)}
    text = as_text({**boxes, "sex": ["f", "m"] * 60})
    got = opened(text)
    assert (got.table.names, got.questions) == ((*names, "sex"), ())
    assert (answers(got.table) == ticked).all()
    assert opened(text, keep_answers=True).table.missing == (~ticked).sum()


def test_gaps_stay_gaps_where_no_is_written_out(ticked):
    always = np.where(ticked[:, 0], "yes", "")
    assert table_of(alive=always, smokes=["yes", "no", ""] * 40).column("alive").missing
    assert table_of(id=range(120), country=np.where(ticked[:, 0], "Chile", "")).missing
    signals = {"WAP1": np.where(ticked[:, 0], "-90", ""), "WAP2": np.where(ticked[:, 1], "-85", "")}
    assert table_of(id=range(120), **signals).column("WAP1").kind == "number"


ROWS = "".join(f"{100 + n},{'Yes' if n % 3 else 'No'},{'ab'[n % 2]},{'xyz'[n % 3]},{20 + n}\n" for n in range(24))
NAMES = "id,owns,kind,area,age\n"
IDS = ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in range(5)) + "\n"
QUESTIONS = "Response ID,Do you own one?,Which kind?,Where?,How old are you?\n"


@pytest.mark.parametrize(
    "above",
    [
        NAMES + QUESTIONS + IDS,
        NAMES + IDS,
        NAMES + QUESTIONS,
        NAMES + ",Response,Response,Response,Open-Ended Response\n",
        NAMES + ",,,,-\n",
        NAMES + "[-],[-],[-],[-],[years]\n",
        NAMES + "RN,,,,years\nSmp,,,,Avg\n",
        "# Made up, for a test\n" + "#\n# remark: one, two\n" * 40 + NAMES,
        "# a, b, c, d, e\n#\n" * 700 + "# one, two, three, four, five\n" + NAMES,
        '# Made up\n# "quoted\n# ' + NAMES,
        "".join(f"Setting {n}: on\n" for n in range(70)) + NAMES,
        "".join(f"Setting {n},on,,,\n" for n in range(70)) + NAMES,
    ],
    ids=range(12),
)
def test_rows_above_the_cases_are_not_data(above):
    table = opened(above + ROWS).table
    assert (table.names, table.rows) == (("id", "owns", "kind", "area", "age"), 24)
    assert table.column("age").numbers().sum() == sum(range(20, 44))


def test_questions_above_words_alone_are_not_data():
    text = "Q1,Q2,Q3\nDo you agree?,Why?,Where?\n" + "yes,cost,home\nno,time,work\n" * 10
    assert opened(text).table.rows == 20
    assert opened(text, keep_all_rows=True).table.rows == 21


def test_cells_that_begin_with_a_hash_are_data():
    assert opened("#tag,uses\n#cats,3\n#dogs,4\nfish,5\n").table.rows == 3


def test_options_in_a_second_header_row_name_their_columns(ticked):
    boxes = (",".join(np.where(row, ["Bus", "Car", "Foot", "Train"], "")) for row in ticked)
    text = "Respondent,How?,,,\n,Bus,Car,Foot,Train\n" + "".join(f"{n},{row}\n" for n, row in enumerate(boxes))
    table = opened(text).table
    assert table.names == ("Respondent", "How?: Bus", "How?: Car", "How?: Foot", "How?: Train")
    assert (answers(table) == ticked).all()


def test_a_classifier_learns_from_the_options(command, tmp_path, ticked):
    columns = {"travel": listing(ticked, OPTIONS, ";"), "pass": np.where(ticked[:, 0], "has", "lacks")}
    assert command.json("classify", written(tmp_path, columns), "--target", "pass")["error"] == 0


@pytest.mark.parametrize(("name", "error"), [("multiselect", 0.085), ("ticks_q", 0.13), ("tick_or_blank", 0.085)])
def test_reference_answers_predict(command, reference, name, error):
    answer = command.json("classify", reference / "faults" / "shapes" / f"{name}.csv", "--target", "Renewed")
    assert answer["error"] == pytest.approx(error, abs=0.006)


@pytest.mark.parametrize(
    ("name", "rows", "kinds"),
    [
        ("multiselect.csv", 400, "dcccccccccc"),
        ("multiselect_two.csv", 400, "ccccccc"),
        ("qualtrics_labels.csv", 200, "dnntcccccnn"),
        ("surveymonkey_simple.csv", 150, "nccn"),
        ("long_comment_header.txt", 20, "ccdnn"),
        ("units_dash.csv", 60, "tcccn"),
    ],
)
def test_reference_tables_have_their_rows_and_kinds(command, reference, name, rows, kinds):
    answer = command.json("describe", reference / "faults" / "shapes" / name)
    assert (answer["rows"], "".join(column["kind"][0] for column in answer["columns"])) == (rows, kinds)


def test_the_window_reads_the_reference_tables_as_the_commands_do(user, command, reference):
    names = ["lab_U.csv", "income.csv", "multiselect.csv", "tick_or_blank.csv", "qualtrics_labels.csv"]
    with_preview = ["units_dash.csv", "long_comment_header.txt"]
    for name in (*names, *with_preview):
        path = reference / "faults" / "shapes" / name
        user.open(path)
        if name in with_preview:
            dialog = user.dialog()
            user.wait_until(dialog.confirm.isEnabled)
            user.click(dialog.confirm)
            user.settle()
        cells = user.panel("data").table.cells
        described = command.json("describe", path)
        assert cells.row_count == described["rows"]
        assert [column.kind for column in cells.dataset.columns] == [column["kind"] for column in described["columns"]]
