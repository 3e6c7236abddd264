"""A report as a Word document, in Word's own styles, tables and fields, so that it can be worked on there."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT, WD_TAB_LEADER
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from workbench.engine.progress import Progress
from workbench.formats.report_layout import (
    APPENDIX,
    PAGE_WIDTH,
    NumberedFigure,
    NumberedTable,
    ReportPages,
    Section,
    contents_of,
    sections_of,
)
from workbench.models.figures.style import PIXELS_PER_CM

_A4, _LETTER = (21.0, 29.7), (21.59, 27.94)
_TEXT_CM = PAGE_WIDTH / PIXELS_PER_CM
_LONGEST_PROPERTY = 255
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_OWN_STYLES = {
    # The size of the letters, and the space above and below, in points.
    "Finding": (11, 0, 6),
    "Remark": (9.5, 0, 4),
    "Figure": (10, 4, 2),
    "Method": (9, 0, 1),
    "Table Text": (9, 1, 1),
    "Table Number": (9, 1, 1),
    "toc 1": (10, 0, 2),
    "TOC Title": (12, 6, 4),
}


def write(pages: ReportPages, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    document, sections = _blank_document(pages), sections_of(pages)
    contents = contents_of(sections)
    document.add_paragraph(_legal(pages.title), "Title")
    _add_contents(document, contents)
    for done, section in enumerate(sections):
        progress.report(done / len(sections))
        _add_section(document, section, contents)
    if any(section.excerpt for section in sections):
        _add_heading(document, APPENDIX, contents)
        for section in sections:
            _add_method(document, section)
    document.save(file)
    return ()


def _legal(text: str) -> str:
    return _NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", text)


def _element(tag: str, **attributes: str) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})


def _blank_document(pages: ReportPages) -> Document:
    document = docx.Document()
    about = document.core_properties
    about.title, about.author, about.comments = _legal(pages.title)[:_LONGEST_PROPERTY], "", ""
    about.created = about.modified = datetime.now(UTC)
    # The library's template would open in the compatibility mode of Word 2010.
    for setting in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")
    paper, (width, height) = document.sections[0], _LETTER if pages.on_letter_paper else _A4
    paper.page_width, paper.page_height = Cm(width), Cm(height)
    paper.left_margin = paper.right_margin = Cm((width - _TEXT_CM) / 2)
    paper.top_margin = paper.bottom_margin = Cm(2)
    foot = paper.footer.paragraphs[0]
    foot.alignment = WD_ALIGN_PARAGRAPH.CENTER
    _add_field(foot, "PAGE", "1")
    _define_styles(document.styles)
    return document


def _define_styles(styles: Any) -> None:
    styles["Normal"].font.name, styles["Normal"].font.size = "Calibri", Pt(10.5)
    styles["Normal"].paragraph_format.line_spacing = 1.0
    styles["Heading 1"].paragraph_format.space_before = Pt(16)
    styles["Heading 2"].font.size = Pt(11)
    for name, (size, above, below) in _OWN_STYLES.items():
        style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, builtin=name == "toc 1")
        style.base_style, style.font.size = styles["Normal"], Pt(size)
        style.paragraph_format.space_before, style.paragraph_format.space_after = Pt(above), Pt(below)
    styles["Finding"].font.bold = styles["TOC Title"].font.bold = True
    styles["Remark"].font.color.rgb = RGBColor(0x8A, 0x4B, 0x08)
    styles["Figure"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    for name in ("Finding", "Remark", "Figure"):
        styles[name].paragraph_format.keep_with_next = True
    styles["Table Number"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    styles["toc 1"].paragraph_format.tab_stops.add_tab_stop(Cm(_TEXT_CM), WD_TAB_ALIGNMENT.RIGHT, WD_TAB_LEADER.DOTS)


def _begin_field(paragraph: Paragraph, instruction: str) -> None:
    code = _element("instrText")
    code.text = instruction
    for part in (_element("fldChar", fldCharType="begin"), code, _element("fldChar", fldCharType="separate")):
        paragraph.add_run().element.append(part)


def _end_field(paragraph: Paragraph) -> None:
    paragraph.add_run().element.append(_element("fldChar", fldCharType="end"))


def _add_field(paragraph: Paragraph, instruction: str, shown: str) -> None:
    _begin_field(paragraph, instruction)
    paragraph.add_run(shown)
    _end_field(paragraph)


def _bookmark(place: int) -> str:
    return f"_Toc{place + 1:09}"


def _add_contents(document: Document, contents: Sequence[str]) -> None:
    """Only Word knows where its pages break, so the entries are links until it updates the field."""
    if not contents:
        return
    document.add_paragraph("Contents", "TOC Title")
    for place, heading in enumerate(contents):
        entry = document.add_paragraph(style="toc 1")
        if place == 0:
            _begin_field(entry, r'TOC \o "1-1" \h')
        link, words = _element("hyperlink", anchor=_bookmark(place)), entry.add_run(_legal(heading)).element
        words.addprevious(link)
        link.append(words)
    _end_field(entry)


def _add_heading(document: Document, heading: str, contents: Sequence[str]) -> None:
    words = document.add_paragraph(style="Heading 1").add_run(_legal(heading)).element
    if heading in contents:
        place = contents.index(heading)
        words.addprevious(_element("bookmarkStart", id=str(place), name=_bookmark(place)))
        words.addnext(_element("bookmarkEnd", id=str(place)))


def _add_section(document: Document, section: Section, contents: Sequence[str]) -> None:
    excerpt = section.excerpt
    if section.heading:
        _add_heading(document, section.heading, contents)
    if section.caveat:
        document.add_paragraph(_legal(section.caveat), "Remark")
    if excerpt:
        document.add_paragraph(_legal(excerpt.headline), "Finding")
    for line in section.block.note.splitlines():
        document.add_paragraph(_legal(line))
    for warning in excerpt.warnings if excerpt else ():
        document.add_paragraph(_legal(warning), "Remark")
    for figure in section.figures:
        _add_figure(document, figure)
    for table in section.tables:
        for part, columns in enumerate(table.column_groups()):
            _add_table(document, table, columns, is_continued=part > 0)


def _add_caption(document: Document, noun: str, number: int, text: str, is_continued: bool = False) -> Paragraph:
    caption = document.add_paragraph(f"{noun} ", "Caption")
    _add_field(caption, f"SEQ {noun}" + r" \c" * is_continued, str(number))
    caption.add_run(_legal(f". {text}{', continued' * is_continued}"))
    return caption


def _add_figure(document: Document, figure: NumberedFigure) -> None:
    width, height = (Cm(pixels / PIXELS_PER_CM) for pixels in figure.size())
    run = document.add_paragraph(style="Figure").add_run()
    run.add_picture(BytesIO(figure.picture.png.tobytes()), width, height)
    for properties in run.element.xpath(".//wp:docPr"):
        properties.set("descr", _legal(figure.caption or figure.picture.title))
    _add_caption(document, "Figure", figure.number, figure.caption).alignment = WD_ALIGN_PARAGRAPH.CENTER


def _add_table(document: Document, numbered: NumberedTable, columns: Sequence[int], is_continued: bool) -> None:
    table = numbered.table
    look = _add_caption(document, "Table", numbered.number, table.title, is_continued).paragraph_format
    look.keep_with_next, look.space_before, look.space_after = True, Pt(10), Pt(3)
    grid = document.add_table(0, len(columns), "Table Grid")
    characters = numbered.column_widths()
    for shown, column in zip(grid.columns, columns, strict=True):
        shown.width = Cm(_TEXT_CM * characters[column] / sum(characters[other] for other in columns))
    # The library looks a style up anew for each paragraph, which would take most of the time.
    styles = [document.styles["Table Number" if table.is_numeric(column) else "Table Text"] for column in columns]
    style_ids = [style.style_id for style in styles]

    def add_row(texts: Sequence[str], is_bold: bool) -> Any:
        row = grid.add_row()
        for cell, text, style_id in zip(row.cells, texts, style_ids, strict=True):
            run = cell.paragraphs[0].add_run(_legal(text))
            run.element.getparent().style = style_id
            if is_bold:
                run.bold = True
        return row

    header = add_row([table.headings[column] for column in columns], True)
    header._tr.get_or_add_trPr().append(_element("tblHeader"))
    for cell in header.cells:
        cell.paragraphs[0].paragraph_format.keep_with_next = True
        cell._tc.get_or_add_tcPr().append(_element("shd", val="clear", fill="F4F5F8"))
    for row in range(len(table.rows)):
        add_row([table.shown(row, column) for column in columns], row == table.emphasised)


def _add_method(document: Document, section: Section) -> None:
    if (excerpt := section.excerpt) is None:
        return
    document.add_paragraph(_legal(section.heading or excerpt.headline), "Heading 2")
    if excerpt.detail:
        document.add_paragraph(_legal(excerpt.detail), "Method")
    for label, text in excerpt.method:
        line = document.add_paragraph(style="Method")
        line.add_run(_legal(f"{label}: ")).bold = True
        line.add_run(_legal(text))
