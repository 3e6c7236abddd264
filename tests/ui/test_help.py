from PySide6.QtGui import QGuiApplication

from tests.journeys.tutorial import click_link
from workbench.ui.shell.help.manual import anchor, manual


def test_links_back_and_find(user):
    user.window.show_help("limits.md")
    window = user.window.help
    user.activate(window)
    click_link(user, window.view, "inference falls")
    assert window.page == "inference.md" and window.contents.currentItem().text() == "Inference"
    user.keys("Alt+Left")
    assert window.page == "limits.md" and not window.back.isEnabled()
    user.keys("Ctrl+F")
    user.type("varadhan")
    assert window.page == "em-monitor.md" and window.view.textCursor().selectedText() == "Varadhan"
    user.type("zz")
    assert window.found.text() == "Not in the manual"
    user.keys("Esc")
    assert not window.isVisible()


def test_an_outside_link_is_shown_and_never_followed(user):
    user.window.show_help("limits.md")
    window = user.window.help
    window.view.show_markdown("See [elsewhere](https://example.invalid/a), <b>not bold</b>.")
    click_link(user, window.view, "elsewhere")
    assert "https://example.invalid/a" in window.notice.text and "<b>not bold</b>" in window.view.toPlainText()
    user.press_button("Copy the address", window)
    assert QGuiApplication.clipboard().text() == "https://example.invalid/a"


def test_every_section_can_be_reached(user):
    user.window.show_help("")
    window = user.window.help
    for page in manual().values():
        for section in page.sections:
            window.go_to(section.topic)
            assert anchor(window.view.textCursor().block().text()) == section.topic.partition("#")[2]
            assert window.view.viewport().rect().contains(window.view.cursorRect().center()), section.topic
        assert window.view.horizontalScrollBar().maximum() == 0, page.title
