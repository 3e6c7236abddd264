"""One page of the manual, typeset in the current theme."""

from collections.abc import Iterator

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QFont,
    QFontDatabase,
    QImage,
    QTextBlock,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextLength,
    QTextTable,
)
from PySide6.QtWidgets import QFrame, QTextBrowser

from workbench.locations import manual_folder
from workbench.ui.shell.help.manual import anchor
from workbench.ui.theme import colour, font

_HEADING_PIXELS = {1: 24, 2: 18}
_TEXT_PIXELS, _CODE_PIXELS, _LINE_PERCENT, _PICTURE_WIDTH = 14, 13, 118, 700
_DIALECT = QTextDocument.MarkdownFeature.MarkdownDialectGitHub | QTextDocument.MarkdownFeature.MarkdownNoHTML


class PageView(QTextBrowser):
    """It follows no link by itself, and loads nothing but the manual's own pictures."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Page of the manual")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFont(font(_TEXT_PIXELS))
        self.document().setDocumentMargin(24)
        self.document().setIndentWidth(24)

    def show_markdown(self, markdown: str) -> None:
        document = self.document()
        # Straight after a block of code, Qt breaks a table's first heading.
        document.setMarkdown(markdown.replace("```\n\n|", "```\n\n\N{ZERO WIDTH SPACE}\n\n|"), _DIALECT)
        editing = QTextCursor(document)
        editing.beginEditBlock()
        for block in self._blocks():
            self._typeset(block)
        for table in document.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                _rule(table)
        editing.endEditBlock()

    def scroll_to(self, section: str) -> None:
        """Searching then starts from there."""
        headings = [block for block in self._blocks() if block.blockFormat().headingLevel() > 1]
        block = next((block for block in headings if anchor(block.text()) == section), self.document().begin())
        self.setTextCursor(QTextCursor(block))
        layout = self.document().documentLayout()
        layout.blockBoundingRect(self.document().lastBlock())
        self.verticalScrollBar().setValue(round(layout.blockBoundingRect(block).top()) - 24)

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        """Scaled here, because the document would do it coarsely."""
        picture, ratio = QImage(manual_folder() / "images" / QUrl(name).fileName()), self.devicePixelRatioF()
        if not picture.isNull():
            width = round(min(picture.width(), _PICTURE_WIDTH) * ratio)
            picture = picture.convertToFormat(QImage.Format.Format_RGB32)
            picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(ratio)
        return picture

    def _blocks(self) -> Iterator[QTextBlock]:
        return map(self.document().findBlockByNumber, range(self.document().blockCount()))

    def _typeset(self, block: QTextBlock) -> None:
        cursor, shape = QTextCursor(block), block.blockFormat()
        level, is_code = shape.headingLevel(), shape.hasProperty(QTextFormat.Property.BlockCodeLanguage)
        if is_code:
            shape.setBackground(colour("track"))
            shape.setNonBreakableLines(False)
        elif level:
            shape.setTopMargin(22 * (level > 1))
            shape.setBottomMargin(8)
        elif cursor.currentTable() is None:
            shape.setTopMargin(4 if block.textList() else 10)
            shape.setBottomMargin(4 if block.textList() else 10)
        if not is_code and not any(run.format.isImageFormat() for run in block.textFormats()):
            shape.setLineHeight(_LINE_PERCENT, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        cursor.setBlockFormat(shape)
        for run in block.textFormats():
            cursor.setPosition(block.position() + run.start)
            cursor.setPosition(cursor.position() + run.length, QTextCursor.MoveMode.KeepAnchor)
            cursor.setCharFormat(_look(QTextCharFormat(run.format), level, is_code))


def _look(look: QTextCharFormat, heading_level: int, is_code: bool) -> QTextCharFormat:
    if is_code or look.fontFixedPitch():
        look.setFontFamilies(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).families())
        look.clearProperty(QTextFormat.Property.FontPointSize)
        look.setProperty(QTextFormat.Property.FontPixelSize, _CODE_PIXELS)
        look.setBackground(colour("track"))
    if look.isImageFormat():
        look.setProperty(QTextFormat.Property.ImageMaxWidth, QTextLength(QTextLength.Type.PercentageLength, 99))
    if heading_level:
        look.clearProperty(QTextFormat.Property.FontSizeAdjustment)
        look.setProperty(QTextFormat.Property.FontPixelSize, _HEADING_PIXELS.get(heading_level, 15))
        look.setFontWeight(QFont.Weight.DemiBold)
    if look.isAnchor():
        look.setForeground(colour("accent"))
        look.setFontUnderline(True)
    return look


def _rule(table: QTextTable) -> None:
    shape = table.format()
    shape.setWidth(QTextLength(QTextLength.Type.PercentageLength, 99))
    shape.setBorderCollapse(True)
    shape.setBorder(0)
    shape.setCellPadding(6)
    shape.setTopMargin(6)
    shape.setBottomMargin(10)
    table.setFormat(shape)
    for row in range(table.rows()):
        for column in range(table.columns()):
            cell = table.cellAt(row, column)
            look = cell.format().toTableCellFormat()
            look.setBorder(0)
            look.setBottomBorder(1)
            look.setBottomBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
            look.setBottomBorderBrush(colour("border"))
            if row == 0:
                look.setBackground(colour("window"))
            cell.setFormat(look)
