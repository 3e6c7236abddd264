import pytest
from PySide6.QtWidgets import QApplication

from tests.support.network_user import NetworkUser


@pytest.fixture
def editor(user, tmp_path):
    editor = NetworkUser.on_wet_grass(user, tmp_path)
    editor.select("Grass")
    user.click_cell(editor.panel.editor.current.body, 0, 2)
    return editor


def first_column(editor):
    return editor.network["Grass"].definition.rows[:, 0].tolist()


def test_typing_runs_through_the_cells_like_a_spreadsheet(user, editor):
    for text in ("0,4", "50%", "1/4", ".75"):
        user.type(text)
        user.keys("Tab")
    assert first_column(editor) == pytest.approx([0.5, 0.25, 0.9, 0])
    assert editor.belief("Grass", "wet") == pytest.approx(0.08 * 0.5 + 0.12 * 0.25 + 0.32 * 0.9)


def test_a_row_of_two_states_completes_itself_unless_it_holds_counts(user, editor):
    for text, key in (("0.7", "Return"), ("3", "Tab"), ("1", "Return")):
        user.type(text)
        user.keys(key)
    assert editor.network["Grass"].definition.rows[0].tolist() == [0.7, 0.3]
    user.press_button("Normalise")
    assert first_column(editor) == pytest.approx([0.7, 0.75, 0.9, 0])


def test_a_half_edited_row_is_flagged_and_not_used(user, editor, tmp_path):
    before = editor.belief("Grass", "wet")
    user.type("3")
    user.keys("Return")
    assert "sums to 3.01" in editor.panel.editor.current.model.text(0, 4)
    assert "“Grass” does not sum to 1" in editor.panel.status.problem.text
    assert editor.belief("Grass", "wet") == before
    user.menu("Network", "Sample")
    user.click(user.dialog().confirm)
    assert "does not sum to 1" in user.dialog().notice.text
    user.press_button("Cancel", user.dialog())
    user.save_and_reopen(tmp_path / "half.wbench")
    assert NetworkUser(user).document.drafts["Grass"][0].tolist() == [3, 0.01]


@pytest.mark.parametrize(("button", "expected"), [("Fill remainder", 0.03), ("Normalise", 0.75), ("Revert", 0.99)])
def test_a_half_edited_row_is_finished_by_a_button(user, editor, button, expected):
    QApplication.clipboard().setText("0.03")
    user.keys("Ctrl+V")
    user.press_button(button)
    assert first_column(editor) == pytest.approx([expected, 0.8, 0.9, 0])
    assert not editor.document.drafts


def test_a_block_is_pasted_as_one_step(user, editor):
    QApplication.clipboard().setText("0.1\t0.9\r\n0.2\t0.8\r\n")
    user.keys("Down", "Ctrl+V")
    assert first_column(editor) == pytest.approx([0.99, 0.1, 0.2, 0])
    user.keys("Ctrl+Z")
    assert first_column(editor) == pytest.approx([0.99, 0.8, 0.9, 0])


@pytest.mark.parametrize(("pasted", "cause"), [("high", "not a number"), ("-1", "cannot be"), ("1\t0\t0", "not fit")])
def test_a_bad_paste_is_explained_and_changes_nothing(user, editor, pasted, cause):
    before = editor.document
    QApplication.clipboard().setText(pasted)
    user.keys("Ctrl+V")
    assert cause in editor.panel.notice.text
    assert editor.document is before


def test_delete_empties_cells_rather_than_removing_the_node(user, editor):
    user.keys("Del")
    assert "empty cell" in editor.panel.editor.current.model.text(0, 4)
    user.press_button("Fill remainder")
    assert first_column(editor)[0] == pytest.approx(0.99)
