import pytest
from PySide6.QtWidgets import QApplication

from tests.support.systems import IS_WINDOWS
from workbench.features.catalogue import EXAMPLES, PANELS
from workbench.ui.shell.search.matching import Entry, Index
from workbench.ui.theme import colour


def search(user, text):
    user.keys("Ctrl+K")
    popup = QApplication.activePopupWidget()
    user.wait_until(lambda: not popup.pending)
    user.type(text)
    return popup


@pytest.mark.parametrize(
    ("typed", "title"),
    [
        ("clustering", "Classes"),
        ("kmeans", "Classes"),
        ("K-Means", "Classes"),
        ("regresion", "Regression"),
        ("reg", "Regression"),
        ("how do I save the project", "Save project"),
        ("project save as", "Save project as…"),
        ("discretize", "Cut into states"),
        ("cafe", "Café"),
        ("tobit nonsense", "Regression"),
        ("zzzz", None),
        ("(", None),
    ],
)
def test_matching_forgives(typed, title):
    words = {
        "Save project as…": "",
        "Save project": "",
        "Classes": "cluster, k-means",
        "Logistic regression": "",
        "Regression": "tobit",
        "Cut into states": "discretise",
        "Café": "",
    }
    found = Index(Entry(title, "", "", print, extra) for title, extra in words.items()).search(typed)
    assert (found[0].title if found else None) == title


def test_the_keyboard_alone_finds_and_runs_commands(user):
    search(user, "dark mode")
    user.keys("Return")
    assert colour("surface").lightness() < 60 and QApplication.activePopupWidget() is None
    popup = search(user, "theme")
    while popup.found[popup.list.currentRow()].title != "Light theme":
        assert popup.list.currentRow() < 3
        user.keys("Down")
    user.keys("Return")
    assert colour("surface").lightness() > 200

    search(user, "add a node")
    user.keys("Return")
    assert user.window.docks.current == "network" and len(user.panel("network").editing.document.network.nodes) == 1


def test_it_lists_everything_with_its_keys_and_builds_only_panels_with_menus(user):
    user.press_button("Search commands and help     Ctrl+K")
    popup = QApplication.activePopupWidget()
    assert [entry.title for entry in popup.found] == [entry.title for entry in PANELS]
    user.wait_until(lambda: not popup.pending)
    built = {name for name, dock in user.window.docks.docks.items() if dock.widget()}
    assert built == {"welcome", *(entry.name for entry in PANELS if entry.has_menu)}
    for title in (*(example.title for example in EXAMPLES), "Reset layout", "The memory budget"):
        popup.field.setText(title)
        assert title in [entry.title for entry in popup.found[:2]]
    popup.field.setText("fit to data")
    assert (popup.found[0].keys, popup.found[0].enabled) == ("Ctrl+R", False)
    user.keys("Return")
    assert "nothing to act on" in popup.hint.text()
    popup.field.setText("zzzz")
    user.keys("Down", "Return")
    assert "Nothing matches" in popup.hint.text()
    user.keys("Esc")
    assert QApplication.activePopupWidget() is None


def test_it_finds_the_projects_items_and_the_buttons_on_view(user, tmp_path):
    (table := tmp_path / ("R&D.csv" if IS_WINDOWS else "R&D <b>.csv")).write_text("a,b\n1,2\n3,4\n")
    user.open(table)
    user.go_to("bounds")
    search(user, "r&d")
    user.keys("Return")
    assert user.window.docks.current == "data"
    search(user, "draw a network")
    user.keys("Return")
    assert user.window.docks.current == "network"


def test_an_analysts_own_words_lead_to_the_right_page(user):
    popup = search(user, "")
    for typed, panel in {
        "tobit": "Regression",
        "missing": "Data",
        "k-means": "Structure",
        "clustering": "Structure",
        "forecast": "Sequences",
        "impute": "Fill the gaps",
        "sample size": "Bounds",
        "naive bayes": "Classify",
        "pdf": "Report",
    }.items():
        popup.field.setText(typed)
        assert panel in (popup.found[0].title, popup.found[0].place), typed
    popup.field.setText("forecast")
    chosen = popup.found[0].title
    user.keys("Return")
    tabs = user.panel("sequences").tabs
    assert tabs.isVisible() and tabs.tabText(tabs.currentIndex()) == chosen
