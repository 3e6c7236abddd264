from workbench.models.result import Table
from workbench.ui.widgets.result_view import ResultTable


def test_headings_wrap_only_when_that_saves_scrolling(qtbot):
    view = ResultTable()
    qtbot.addWidget(view)
    view.show_table(Table("", ("Lowest likely value", "Highest likely value", "Standard error"), ((1, 2, 3),)))
    view.show()
    for width, wraps, scrolls in ((700, False, False), (330, True, False), (150, False, True)):
        view.resize(width, 100)
        qtbot.wait(10)
        assert (view.grid.horizontalHeader().wraps, view.grid.horizontalScrollBar().isVisible()) == (wraps, scrolls)
        assert not view.grid.verticalScrollBar().isVisible()
