"""The Data panel, by mouse and keyboard."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from tests.support.network_user import NetworkUser
from workbench.models.tables.dataset import Dataset
from workbench.ui.shell.navigator import Navigator

VISITS = "id,age,smoker\n" + "".join(
    f"{n},{-999 if n == 3 else 20 + n},{'no' if n % 3 else 'yes'}\n" for n in range(40)
)


def table(user):
    return user.state.shown("data", Dataset)[1]


def begin(user, tmp_path):
    (tmp_path / "visits.csv").write_text(VISITS)
    user.open(tmp_path / "visits.csv")
    return user.panel("data")


def step_dialog(user, entry):
    user.menu("Data", entry)
    return user.dialog()


def confirm(user, dialog):
    user.wait_until(dialog.confirm.isEnabled)
    user.click(dialog.confirm)
    user.settle()


def test_the_preview_asks_and_takes_the_answers(user, tmp_path):
    (tmp_path / "odd.csv").write_text("code;day\n01;01/02/2024\n02;03/04/2024\n03\n")
    user.open(tmp_path / "odd.csv")
    dialog = user.dialog()
    user.wait_until(lambda: dialog.grid.cells.row_count == 2)
    assert "line 4" in dialog.notice.text and "“03”" in dialog.notice.text and not dialog.confirm.isEnabled()
    user.choose(dialog.form.fields["uneven_rows"], "Pad short, leave out long")
    user.wait_until(dialog.confirm.isEnabled)
    assert "number or a code" in dialog.questions.text
    assert dialog.form.fields["separator"].control.currentText() == "Automatic: semicolon"
    user.choose(dialog.form.fields["date_order"], "Month first")
    user.click_cell(dialog.kinds, 0, 1)
    user.choose(dialog.kinds.indexWidget(dialog.kinds.currentIndex()), "number")
    confirm(user, dialog)
    assert table(user).column("code").values.tolist() == [1, 2, 3]
    assert table(user).column("day").cell(0) == "2024-01-02"


def test_steps_are_added_edited_saved_replayed_removed_and_undone(user, tmp_path):
    panel = begin(user, tmp_path)
    user.click_cell(panel.table, 0, 1)
    dialog = step_dialog(user, "Mark a value")
    user.fill(dialog.form.fields["value"], "-999")
    confirm(user, dialog)
    dialog = step_dialog(user, "Add a computed")
    user.fill(dialog.form.fields["name"], "months")
    user.fill(dialog.form.fields["formula"], "agee * 12")
    confirm(user, dialog)
    assert "no column “agee”" in dialog.form.fields["formula"].problem.text()
    user.fill(dialog.form.fields["formula"], "age * 12")
    confirm(user, dialog)
    assert table(user).column("months").missing == 1 and panel.profile.name.text() == "months"

    user.save_and_reopen(tmp_path / "p.wbench")
    panel = user.go_to("data")
    (tmp_path / "visits.csv").write_text(VISITS + "40,-999,no\n41,21,no\n")
    user.menu("Data", "Reload")
    user.settle()
    assert (table(user).rows, table(user).column("months").missing) == (42, 2)

    steps = panel.steps.list
    user.click(steps.viewport(), steps.visualItemRect(steps.item(1)).center())
    user.keys("F2")
    user.settle()
    dialog = user.dialog()
    user.fill(dialog.form.fields["value"], "20")
    confirm(user, dialog)
    assert table(user).column("months").cell(0) is None
    user.activate(user.window)
    user.click(steps.viewport(), steps.visualItemRect(steps.item(2)).center())
    user.keys("Del")
    user.settle()
    assert "months" not in table(user).names
    user.keys("Ctrl+Z")
    assert "months" in table(user).names


def test_a_cut_is_dragged_and_states_are_merged(user, tmp_path):
    panel = begin(user, tmp_path)
    user.press_button("Cut into states…")
    dialog = user.dialog()
    user.wait_until(lambda: len(dialog.lines) == 2 and dialog.plot.figure)
    user.settle()

    def at(x):
        return dialog.plot.mapFromScene(dialog.plot.area.vb.mapViewToScene(QPointF(x, 0.5)))

    viewport = dialog.plot.viewport()
    QTest.mouseMove(viewport, at(13))
    QTest.mousePress(viewport, Qt.MouseButton.LeftButton, pos=at(13))
    for x in (11, 8, 5):
        QTest.qWait(20)
        QTest.mouseMove(viewport, at(x))
    QTest.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=at(5))
    confirm(user, dialog)
    assert table(user).column("id").states[0] == "below 5"

    dialog = step_dialog(user, "Rename, merge")
    for place in (1, 2):
        spot = dialog.states.visualItemRect(dialog.states.item(place)).center()
        user.click(dialog.states.viewport(), spot, Qt.KeyboardModifier.ControlModifier)
    user.press_button("Merge", dialog)
    confirm(user, dialog)
    assert len(table(user).column("id").states) == 2 and panel.steps.list.count() == 3


def test_paste_join_split_and_export(user, tmp_path):
    begin(user, tmp_path)
    visits = user.state.shown("data", Dataset)[0]
    QGuiApplication.clipboard().setText("id\tward\n1\tA\n2\tB\n77\tB\n")
    user.menu("Data", "Paste")
    user.settle()
    panel = user.go_to(visits)
    confirm(user, step_dialog(user, "Join"))
    assert "Matched 2 of 40" in panel.steps.report.text()
    confirm(user, step_dialog(user, "Split"))
    assert [item.rows for item in user.state.items.values()] == [40, 3, 30, 10]
    user.will_pick(tmp_path / "out.csv")
    panel.result_buttons.export_menu.aboutToShow.emit()
    panel.result_buttons.export_menu.actions()[0].trigger()
    user.settle()
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 31


def test_the_example_is_searched_sorted_and_plotted(user):
    user.open_example("Tidy a messy table")
    panel = user.panel("data")
    user.click_cell(panel.table, 0, 1)
    user.keys("Alt+Down")
    user.settle()
    assert float(panel.table.cells.text(0, 1)) == table(user).column("Age").values.max()
    user.fill(panel.cells.search, "2024-03")
    user.wait_until(lambda: "of 600 rows" in panel.cells.count.text())
    assert panel.table.cells.text(0, 0).startswith("2024-03")
    for place, page, title in ((1, panel.missing, "Missing cells"), (2, panel.pairs, "Box plots")):
        user.click(panel.tabs, panel.tabs.tabRect(place).center())
        user.settle()
        assert page.view.result.figures[0].title.startswith(title)
    for first, second, title in (("Smoker", "Heart disease", "Mosaic"), ("Height", "Weight", "Scatter plot")):
        user.choose(panel.pairs.across, first)
        user.choose(panel.pairs.up, second)
        user.settle()
        assert panel.pairs.view.result.figures[0].title == title


def test_a_number_column_becomes_a_node_whose_cuts_a_fit_rechooses(user, tmp_path):
    rows = "".join(f"{age},{'yes' if age < 12 else 'no'}\n" for age in list(range(80)) * 2)
    (tmp_path / "ship.csv").write_text(f"age,saved\n{rows}")
    user.open(tmp_path / "ship.csv")
    editor = NetworkUser(user)
    user.press_button("Add all")
    user.settle()
    editor.draw_arc("age", "saved")
    user.press_button("Cut “age” into ranges")
    assert editor.network["age"].states[0] == "below 27"
    dialog = editor.open_fit_dialog()
    user.press_button("Rechoose cut points", dialog)
    editor.fit(dialog)
    assert editor.network["age"].states == ("below 12", "12 and up")


def test_f5_reloads_the_table_on_show_wherever_the_focus_is(user, tmp_path):
    begin(user, tmp_path)
    (tmp_path / "visits.csv").write_text(VISITS + "40,21,no\n")
    for panel, rows in (("network", 40), ("data", 41)):
        user.go_to(panel)
        user.window.findChild(Navigator).setFocus()
        user.keys("F5")
        user.settle()
        assert table(user).rows == rows


def test_column_widths_do_not_carry_over_to_another_table(user, tmp_path):
    panel = begin(user, tmp_path)
    usual = panel.table.columnWidth(0)
    panel.table.setColumnWidth(0, 400)
    (tmp_path / "other.csv").write_text("a,b\n1,2\n3,4\n")
    user.open(tmp_path / "other.csv")
    assert panel.table.columnWidth(0) == usual


def test_a_wrapped_message_does_not_squash_the_filter(user, tmp_path):
    (tmp_path / "ages.csv").write_text("age,n\n" + "".join(f"{n if n % 5 else ''},1\n" for n in range(1300)))
    user.open(tmp_path / "ages.csv")
    dialog = step_dialog(user, "Filter rows")
    value = dialog.form.fields["value"]
    user.choose(dialog.form.fields["test"], "is below")
    user.fill(value, "180")
    user.wait_until(lambda: "lacked" in dialog.outcome.text())
    user.settle()
    assert dialog.height() >= dialog.layout().totalHeightForWidth(dialog.width())
    assert value.control.height() >= value.control.sizeHint().height()


def test_a_formula_is_built_by_pointing_and_previewed(user, tmp_path):
    begin(user, tmp_path)
    dialog = step_dialog(user, "Add a computed")
    for inserter in (dialog.functions, dialog.columns):
        QTest.keyClick(inserter, Qt.Key.Key_Down)
        for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
            QTest.keyClick(inserter.view(), key)
    user.activate(dialog)
    user.type(" < 2, 7, age")
    user.wait_until(dialog.first_rows.isVisible)
    preview = dialog.first_rows.grid.model().table
    assert preview.headings == ("id", "age", "New column") and [row[2] for row in preview.rows] == [
        7,
        7,
        22,
        "missing",
        24,
    ]
    dialog.reject()


def test_a_reloaded_table_keeps_its_rows_and_says_what_changed(user, tmp_path):
    begin(user, tmp_path)
    ids, said = table(user).row_ids().tolist(), []
    user.workspace.notified.connect(lambda text, _: said.append(text))
    (tmp_path / "visits.csv").write_text(VISITS.replace("-999", "23") + "40,21,no\n")
    user.menu("Data", "Reload")
    user.settle()
    assert table(user).row_ids()[:40].tolist() == ids
    assert said == ["Read visits.csv: 39 rows as before, 1 changed and 1 new."]

    user.will_pick((tmp_path / "visits.csv").rename(tmp_path / "moved.csv"))
    user.menu("Data", "Reload")
    user.press_button("Find the file…")
    user.settle()
    assert said[-1] == "Read moved.csv: 41 rows as before." and table(user).recipe.path.endswith("moved.csv")
