import re

from PySide6.QtGui import QGuiApplication

from tests.journeys.tutorial import click_link
from workbench.features.catalogue import PANELS
from workbench.locations import manual_folder
from workbench.ui.shell.help.manual import GUIDES, anchor, linked_file, manual


def test_links_back_and_find(user):
    user.window.show_help("reference/limits.md")
    window = user.window.help
    user.activate(window)
    click_link(user, window.view, "inference falls")
    assert window.page == "methods/inference.md" and window.contents.currentItem().text() == "Inference"
    user.keys("Alt+Left")
    assert window.page == "reference/limits.md" and not window.back.isEnabled()
    user.keys("Ctrl+F")
    user.type("varadhan")
    assert window.page == "methods/fitting.md" and window.view.textCursor().selectedText() == "Varadhan"
    user.type("zz")
    assert window.found.text() == "Not in the manual"
    user.keys("Esc")
    assert not window.isVisible()


def test_an_outside_link_is_shown_and_never_followed(user):
    user.window.show_help("reference/limits.md")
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


def links(markdown):
    prose = re.sub(r"```.*?```|`[^`]*`", "", markdown, flags=re.DOTALL)
    return [link.partition("#")[::2] for link in re.findall(r"\]\((?!https://)([^)]+)\)", prose)]


def test_every_link_and_picture_in_the_docs_leads_somewhere():
    broken, used = [], set()
    for source in (*manual_folder().rglob("*.md"), *manual_folder().parent.glob("*.md")):
        for name, section in links(source.read_text(encoding="utf-8")):
            target = (source.parent / (name or source.name)).resolve()
            used.add(target)
            text = target.read_text(encoding="utf-8") if section and target.exists() else ""
            if not target.exists() or section not in ("", *map(anchor, re.findall(r"^#+ (.+)", text, re.MULTILINE))):
                broken.append((source.name, name, section))
    assert broken == []
    assert [picture.name for picture in manual_folder().glob("images/*") if picture.resolve() not in used] == []
    topics = {*manual(), *(section.topic for page in manual().values() for section in page.sections)}
    declared = [place.help for entry in PANELS for place in (entry, *entry.pages)]
    assert [topic for topic in declared if topic not in topics] == []


def test_f1_has_every_page_but_the_developers_and_never_links_to_those():
    pages = {path.relative_to(manual_folder()).as_posix() for path in manual_folder().rglob("*.md")}
    assert set(manual()) == {page for page in pages if not page.startswith(("developers/", "architecture.md"))}
    linked = {linked_file(name, path) for name, page in manual().items() for path, _ in links(page.markdown)}
    assert {path for path in linked if path.endswith(".md")} <= set(manual())


def test_a_table_after_a_block_of_code_keeps_its_first_heading(user):
    user.window.show_help("")
    view = user.window.help.view
    view.show_markdown("```\nworkbench fit\n```\n\n| Flag | Meaning |\n|---|---|\n| a | b |\n")
    (table,) = view.document().rootFrame().childFrames()
    assert table.cellAt(0, 0).firstCursorPosition().block().text() == "Flag"


def test_the_contents_lead_from_one_part_to_the_next_by_keyboard(user):
    last_guide = [name for name, page in manual().items() if page.part == GUIDES][-1]
    user.window.show_help(last_guide)
    window = user.window.help
    user.activate(window)
    window.contents.setFocus()
    user.keys("Down")
    assert window.page == "reference/command-line.md"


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
        assert manual()[page].part == GUIDES
        assert window.page == page and section in ("", anchor(window.view.textCursor().block().text()))
        window.close()
        user.activate(user.window)
