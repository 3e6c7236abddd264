import re

from PySide6.QtGui import QGuiApplication

from tests.journeys.tutorial import click_link
from workbench.features.catalogue import PANELS
from workbench.locations import manual_folder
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


def test_every_link_and_picture_in_the_docs_leads_somewhere():
    topics = {*manual(), *(section.topic for page in manual().values() for section in page.sections)}
    broken, used = [], set()
    for source in (*manual_folder().glob("*.md"), *manual_folder().parent.glob("*.md")):
        prose = re.sub(r"```.*?```|`[^`]*`", "", source.read_text(encoding="utf-8"), flags=re.DOTALL)
        for link in re.findall(r"\]\((?!https://)([^)]+)\)", prose):
            name, _, section = link.partition("#")
            target = (source.parent / (name or source.name)).resolve()
            used.add(target)
            if not target.exists() or (section and target.name in topics and f"{target.name}#{section}" not in topics):
                broken.append((source.name, link))
    assert broken == []
    assert [picture.name for picture in manual_folder().glob("images/*") if picture.resolve() not in used] == []
    declared = [place.help for entry in PANELS for place in (entry, *entry.pages)]
    assert [topic for topic in declared if topic not in topics] == []


def test_f1_opens_the_section_of_the_tab_on_view_in_every_panel(user):
    user.open_example("Tidy a messy table")
    for entry in PANELS:
        tabs = user.go_to(entry.name).page_tabs()
        captions = [tabs.tabText(place) for place in range(tabs.count())] if tabs and tabs.isVisible() else []
        assert captions == [page.title for page in entry.pages]
        if entry.pages:
            user.click(tabs, tabs.tabRect(tabs.count() - 1).center())
        user.panel(entry.name).setFocus()
        user.keys("F1")
        window = user.window.help
        page, _, section = (entry, *entry.pages)[-1].help.partition("#")
        assert window.page == page and section in ("", anchor(window.view.textCursor().block().text()))
        window.close()
        user.activate(user.window)
