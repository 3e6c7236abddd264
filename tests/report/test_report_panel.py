import base64
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from html.parser import HTMLParser
from itertools import count, islice

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QMimeData, QPointF, Qt
from PySide6.QtGui import QDropEvent, QImage

from tests.support.clipboard import copied_words
from workbench.engine.progress import Progress
from workbench.formats.report_layout import ReportPages
from workbench.models.report import Block, Excerpt, Report, Request
from workbench.models.result import Table
from workbench.models.tables.dataset import Dataset
from workbench.projects.reporting import MOST_ROWS, _shortened
from workbench.ui.panels.networks.fitting import start_fit
from workbench.ui.panels.report.exporting import REPORTS
from workbench.ui.theme import apply_theme


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.text += text

    def pictures(self):
        sources = (attributes["src"] for tag, attributes in self.tags if tag == "img")
        return [QImage.fromData(base64.b64decode(src.removeprefix("data:image/png;base64,"))) for src in sources]


def headings(user):
    return [block.heading for block in user.state.report.blocks]


def add(user, panel):
    user.settle()
    user.click(user.panel(panel).result_buttons.add_button)
    user.settle()


def exported(user, path):
    user.will_pick(path)
    user.go_to("report").export_menu.actions()[[".html", ".pdf", ".docx"].index(path.suffix)].trigger()
    user.settle()
    return path


def tick(user, name):
    parts = user.go_to("report").form.parts
    parts.setCurrentItem(parts.findItems(name, Qt.MatchFlag.MatchStartsWith)[0])
    parts.setFocus()
    user.keys("Space")


def write_trials(path, wrong, truth="truth"):
    path.write_text(f"{truth},guess\n" + "a,b\n" * wrong + "a,a\n" * (20 - wrong) + "b,b\n" * 10, encoding="utf-8")
    return path


def bound_a_table(user, path, truth="truth"):
    user.open(path)
    page = user.go_to("bounds").page
    user.choose(page.form.fields["source"], "A table's columns")
    user.choose(page.form.fields["truth"], truth)
    user.choose(page.form.fields["prediction"], "guess")
    add(user, "bounds")


def reload_table(user):
    user.go_to("data")
    user.menu("Data", "Reload")
    user.settle()


def test_results_are_collected_annotated_reordered_and_kept(user, tmp_path):
    page = user.go_to("bounds").page
    add(user, "bounds")
    user.fill(page.form.fields["errors"], "3")
    add(user, "bounds")
    user.press_button("Show the report")
    panel = user.panel("report")
    assert panel.isVisible() and headings(user) == ["Bound on the true error", "Bound on the true error 2"]

    user.fill(panel.form.heading, "Three errors")
    user.click(panel.form.note.viewport())
    user.type("Better than before.")
    user.keys("Ctrl+Z")
    assert not panel.form.note.toPlainText()
    panel.title_field.setFocus()
    user.keys("Ctrl+Shift+Z")
    assert panel.form.note.toPlainText() == "Better than before."
    user.keys("Alt+Up")
    user.fill(panel.title_field, "Detector trial")
    user.press_button("Add text")
    user.type("Between")
    assert headings(user) == ["Three errors", "Between", "Bound on the true error"]
    end = QPointF(panel.outline.viewport().rect().bottomLeft())
    panel.outline.dropEvent(QDropEvent(end, Qt.MoveAction, QMimeData(), Qt.LeftButton, Qt.NoModifier))
    assert headings(user)[-1] == "Between"
    user.click(panel.outline.viewport(), panel.outline.visualItemRect(panel.outline.item(2)).center())
    user.keys("Del")
    assert headings(user) == ["Three errors", "Bound on the true error"]
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert headings(user)[1] == "Between"

    before = exported(user, tmp_path / "before.html")
    user.save_and_reopen(tmp_path / "trial.wbench")
    assert exported(user, tmp_path / "after.html").read_bytes() == before.read_bytes()
    text = Page(before).text
    order = ["Detector trial", "Three errors", "23.9%", "Better than before.", "Between", "50.0%", "Errors: 3."]
    assert re.search(".*".join(map(re.escape, order)), text, re.DOTALL)


def test_a_changed_table_is_flagged_until_its_block_is_refreshed(user, tmp_path, command):
    bound_a_table(user, write_trials(tmp_path / "trials.csv", 10))
    add(user, "bounds")
    panel = user.go_to("report")
    user.click(panel.form.kept, QPointF(8, 8))
    write_trials(tmp_path / "trials.csv", 3)
    reload_table(user)
    text = Page(exported(user, tmp_path / "stale.html")).text
    assert (
        "Out of date: it rests on an earlier version of “trials”" in text
        and "Kept as it was" in text
        and "23.9%" not in text
    )

    user.save_and_reopen(project := tmp_path / "trial.wbench")
    saved = project.read_bytes()
    told = command.json("report", project, "--out", tmp_path / "rebuilt.html")
    assert (told["blocks"], told["refreshed"], told["out_of_date"]) == (2, 1, []) and project.read_bytes() == saved
    assert command.json("report", project, "--out", tmp_path / "old.html", "--no-refresh")["warnings"]

    user.go_to("report")
    user.press_button("Refresh all")
    user.settle()
    for path in (tmp_path / "rebuilt.html", exported(user, tmp_path / "fresh.html")):
        text = Page(path).text
        assert "Out of date" not in text and text.index("23.9%") < text.index("50.0%")
        assert "From trials.csv" in text and str(tmp_path) not in text
    user.keys("Ctrl+Z")
    assert "1 block is out of date" in user.panel("report").notice.text


def test_beliefs_follow_the_table_that_their_network_was_fitted_to(user, tmp_path, command, monkeypatch):
    def smokers(block):
        return next(row[2] for row in block.excerpt.tables[0].rows if row[:2] == ("Smoker", "yes"))

    user.open_example("Chest clinic")
    add(user, "monitor")
    add(user, "network")
    (key, table), network = *user.state.of_kind(Dataset).items(), user.panel("network")
    user.will_pick(tmp_path / "clinic.wbench")
    monkeypatch.chdir(tmp_path)
    fitted = command.json(*copied_words(user, "monitor"))
    assert fitted["trace"] == pytest.approx(next(iter(user.state.results.values())).values["trace"])

    smoker = table.column("Smoker")
    only_smokers = table.take(np.flatnonzero(smoker.values == smoker.states.index("yes")))
    user.workspace.project.apply("Filter", user.state.with_item(key, only_smokers))
    user.settle()
    assert "has changed since" in network.status.problem.text and "Out of date" in user.panel("monitor").verdict.text()
    assert "2 blocks" in user.go_to("report").notice.text and smokers(user.state.report.blocks[1]) < 0.6
    user.press_button("Refresh all")
    user.settle()
    fit, beliefs = user.state.report.blocks
    assert f"{only_smokers.rows:,} rows" in fit.excerpt.headline and smokers(beliefs) > 0.99
    assert "fitted again" in beliefs.excerpt.warnings[0] and not user.panel("report").notice.text
    assert beliefs.excerpt.illustrations
    explaining = user.go_to("explain").page
    user.settle()
    assert "has changed since" in explaining.view.notice.text


def test_a_copied_fit_begins_where_the_fit_began_even_with_a_learned_network(user, tmp_path):
    user.open_example("Why customers leave")
    user.click(user.panel("structure").search.open_button)
    start_fit(user.panel("network").editing, *user.state.of_kind(Dataset), {})
    user.settle()
    user.will_pick(tmp_path / "customers.wbench")
    assert copied_words(user, "monitor")[1].endswith(" before the fit")


def test_a_block_outlives_its_table(user, tmp_path):
    bound_a_table(user, write_trials(tmp_path / "trials.csv", 10))
    user.go_to(*user.state.items)
    user.keys("Del")
    user.go_to("report")
    user.press_button("Refresh all")
    user.settle()
    assert "no longer in the project" in user.window.notice.text
    assert "50.0%" in Page(exported(user, tmp_path / "report.html")).text


def test_the_page_is_self_contained_light_and_keeps_text_as_text(user, tmp_path):
    apply_theme("dark")
    name = "<b>x</b><img src=y>"
    bound_a_table(user, write_trials(tmp_path / "a&b.csv", 10, name), name)
    panel = user.go_to("report")
    user.fill(panel.title_field, "</title><script>")
    user.fill(panel.form.heading, "{{ 7 * 7 }} <i>")
    page = Page(exported(user, tmp_path / "report.html"))
    apply_theme("light")
    assert not {"b", "i", "script", "link"} & {tag for tag, _ in page.tags}
    assert all(words in page.text for words in (name, "{{ 7 * 7 }} <i>", "a&b.csv"))
    (picture,) = page.pictures()
    shades = np.frombuffer(picture.constBits(), np.uint8)
    assert picture.width() > 1000 and shades.mean() > 230 and shades.min() < 60
    user.wait_until(lambda: panel.preview.is_laid_out)
    (sheet,) = panel.preview.sheets.values()
    assert name in sheet.document.toPlainText()

    tick(user, "Figure: Why")
    first, second = Page(exported(user, tmp_path / "report.html")).pictures()
    tick(user, "Figure: The bound")
    assert first == picture and Page(exported(user, tmp_path / "report.html")).pictures() == [second]


def test_the_example_exports_as_a_pdf_with_its_pictures(user, tmp_path):
    user.open_example("A short report")
    content = exported(user, tmp_path / "report.pdf").read_bytes()
    assert content.startswith(b"%PDF") and content.count(b"/Subtype /Image") == 3
    assert 2 <= len(re.findall(rb"/Type /Page\b", content)) <= 4


def test_the_pdf_loses_no_word_at_a_page_break(qapp, tmp_path, qtlog):

    apply_theme("light")
    random, words = np.random.default_rng(0), (f"w{number}x" for number in count())

    def some(*choices):
        return tuple(islice(words, random.choice(choices)))

    def table():
        headings = some(2, 14)
        return Table(next(words), headings, tuple(some(len(headings)) for _ in range(random.choice([1, 3, 25]))))

    def block(key):
        excerpt = Excerpt(Request("plan", {}), next(words), "", some(0, 2), (), (table(), table()), (some(2),))
        return Block(key, next(words), excerpt, " ".join(some(0, 300)))

    pages = ReportPages("(-0.5): fit", list(map(block, "abcdefghij")), {})
    with ThreadPoolExecutor() as job:
        job.submit(REPORTS.write, pages, tmp_path / "long.pdf", Progress()).result()
    assert [record.message for record in qtlog.records if "Timer" in record.message] == []
    text = "".join(page.extract_text() for page in PdfReader(tmp_path / "long.pdf").pages)
    found = set(re.findall(r"w(\d+)x", re.sub(r"\s", "", text)))
    assert "(-0.5):fit" in re.sub(r"\s", "", text)
    assert found == set(map(str, range(int(next(words)[1:-1]))))


def test_a_long_table_says_that_it_was_cut():
    short = _shortened(Table("Rows", ("n",), tuple((n,) for n in range(5000))))
    assert len(short.rows) == MOST_ROWS and "200 of 5,000 rows" in short.title


def test_the_command_names_what_is_wrong(user, tmp_path, command):
    user.open_example("A short report")
    user.save_and_reopen(project := tmp_path / "clinic.wbench")
    assert ".docx" in command.refusal("report", project, "--out", tmp_path / "report.odt")
    user.workspace.project.apply("Empty", replace(user.state, report=Report()))
    user.save_and_reopen(project)
    assert "Add to report" in command.refusal("report", project, "--out", tmp_path / "report.pdf")
