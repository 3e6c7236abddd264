"""What a reader gets: short numbered blocks, a contents list and an appendix, in Word as in the PDF."""

import re
from dataclasses import replace
from pathlib import Path

import docx
import numpy as np
from pypdf import PdfReader
from PySide6.QtGui import QImage

import workbench as wb
from tests.report.test_report_panel import Page, add, bound_a_table, exported, tick, write_trials
from workbench.engine.progress import Progress
from workbench.formats.report_layout import APPENDIX, ReportPages
from workbench.models.report import Block, Excerpt, Illustration, Request, part_key
from workbench.models.result import Table
from workbench.projects.archive import load_project
from workbench.ui.panels.report.exporting import REPORTS, pages_of
from workbench.ui.theme import apply_theme
from workbench.ui.widgets.picture_export import as_png

VERSION_1 = Path(__file__).parents[1] / "projects" / "fixtures" / "version-1-report.wbench"


def excerpt_with(*parts, headline="A finding.", method=(("Seed", "1"),)):
    pictures = tuple(part for part in parts if isinstance(part, Illustration))
    tables = tuple(part for part in parts if isinstance(part, Table))
    return Excerpt(Request("plan", {}), headline, "An assumption.", (), pictures, tables, method)


def blank(title, height=266):
    image = QImage(8, 8, QImage.Format.Format_RGB32)
    image.fill(len(title) + height)
    return Illustration(title, np.frombuffer(as_png(image), np.uint8), 656, height, True)


def styled(document, style):
    return [paragraph.text for paragraph in document.paragraphs if paragraph.style.name == style]


def test_a_block_has_its_finding_and_main_figure_and_word_gets_real_tables(user, tmp_path, command):
    bound_a_table(user, write_trials(tmp_path / "trials.csv", 10))
    (block,) = user.state.report.blocks
    brief = docx.Document(exported(user, tmp_path / "brief.docx"))
    assert len(block.excerpt.illustrations) == 2 and len(brief.inline_shapes) == 1 and not brief.tables
    assert styled(brief, "Finding") == [block.excerpt.headline]
    words = [paragraph.text for paragraph in brief.paragraphs]
    assert words.index(APPENDIX) < words.index(block.excerpt.detail) and "From trials.csv" in "".join(words)

    tick(user, f"Table: {block.excerpt.tables[-1].title}")
    user.save_and_reopen(project := tmp_path / "trial.wbench")
    command.text("report", project, "--out", tmp_path / "command.docx")
    wb.run("report", project, tmp_path / "python.docx")
    table = block.excerpt.tables[-1]
    rows = [[table.shown(row, column) for column in range(len(table.headings))] for row in range(len(table.rows))]
    for name in ("command.docx", "python.docx"):
        fuller = docx.Document(tmp_path / name)
        (grid,) = fuller.tables
        assert [[cell.text for cell in row.cells] for row in grid.rows] == [list(table.headings), *rows]
        figure = block.excerpt.illustrations[0]
        assert styled(fuller, "Caption") == [f"Figure 1. {figure.title}", f"Table 1. {table.title}"]


def test_word_takes_any_text_and_names_no_author(tmp_path):
    odd = "<w:p>&amp;\x00\x0b\ud800 大"
    block = Block("a", odd, excerpt_with(Table(odd, (odd,), ((odd,),)), headline=odd, method=((odd, odd),)), odd)
    REPORTS.write(ReportPages(odd * 30, [block] * 3, {"a": odd}), tmp_path / "odd.docx", Progress())
    document = docx.Document(tmp_path / "odd.docx")
    assert document.tables[0].cell(1, 0).text == "<w:p>&amp;\ufffd\ufffd\ufffd 大"
    assert styled(document, "toc 1") == styled(document, "Heading 1") and not document.core_properties.author


def test_the_contents_give_the_right_pages_and_captions_stay_with_their_figures(qapp, tmp_path):
    apply_theme("light")
    random = np.random.default_rng(0)
    blocks = []
    for number in range(14):
        pictures = (blank(f"plot{number}{part}", int(random.integers(150, 390))) for part in "abc"[: 1 + number % 3])
        blocks.append(Block(str(number), f"Topic{number}.", excerpt_with(*pictures)))
    REPORTS.write(ReportPages("Study", blocks, {}), tmp_path / "study.pdf", Progress())
    pages = PdfReader(tmp_path / "study.pdf").pages
    texts = [re.sub(r"\s", "", page.extract_text()) for page in pages]
    listed = re.findall(r"Topic(\d+)\.\s*(\d+)\s", pages[0].extract_text())[:14]
    assert len(listed) == 14
    for topic, page in listed:
        assert f"Topic{topic}.Afinding." in texts[int(page) - 1]
    assert re.findall(r"Figure(\d+)\.", "".join(texts)) == [str(number) for number in range(1, 28)]
    drawn = [sum(step == b"Do" for _, step in page.get_contents().operations) for page in pages]
    assert drawn == [text.count("Figure") for text in texts]


def test_a_report_of_version_1_keeps_every_figure_table_and_sentence(qapp, tmp_path):
    state = load_project(VERSION_1, Progress())
    for name in ("old.html", "old.docx"):
        REPORTS.write(pages_of(state, ""), tmp_path / name, Progress())
    page, document = Page(tmp_path / "old.html"), docx.Document(tmp_path / "old.docx")
    blocks = [block for block in state.report.blocks if block.excerpt]
    pictures = [part for block in blocks for part in block.excerpt.illustrations if part.title not in block.left_out]
    assert len(page.pictures()) == len(document.inline_shapes) == len(pictures) > len(blocks)
    for text in (page.text, "".join(paragraph.text for paragraph in document.paragraphs)):
        for block in blocks:
            tables = (part.title for part in block.excerpt.tables if block.includes(part))
            method = (line for _, line in block.excerpt.method)
            assert all(words in text for words in (block.excerpt.detail, *block.excerpt.warnings, *tables, *method))


def test_refreshing_keeps_what_was_ticked_when_counts_in_titles_change(qapp):
    def errors(scans):
        return excerpt_with(blank("Map"), blank(f"Errors on {scans} scans"), blank(f"Fit to {scans} scans"))

    block = Block("a", "", errors(120), shown=(part_key(errors(120).parts[1]),)).refreshed(errors(130))
    assert [part.title for part in block.excerpt.parts if block.includes(part)] == ["Errors on 130 scans"]


def test_a_convergence_plot_is_never_the_main_figure_unless_it_was_asked_for(qapp):
    table, curve = Table("Estimates", ("a",), ((1,),)), replace(blank("Log-likelihood"), is_diagnostic=True)
    assert excerpt_with(curve, Table("Rows", ("Row",), ((1,),)), table).main_part() == (part_key(table),)


def test_a_learned_structure_opens_with_its_graph_and_no_score(user, tmp_path):
    user.open_example("Why customers leave")
    add(user, "structure")
    before, after = Page(exported(user, tmp_path / "a.html")).text.split(APPENDIX)
    assert "Figure 1. The learned graph" in before and "BIC" not in before and "BIC" in after
