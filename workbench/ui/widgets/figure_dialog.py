"""Asks how a figure should look, and shows it as it will be on paper."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QLabel, QLineEdit, QListWidget, QListWidgetItem, QWidget

from workbench.errors import InputError
from workbench.models.figures.figure import Figure
from workbench.models.figures.style import (
    LEAST_CM,
    MOST_CM,
    PIXELS_PER_CM,
    PLAIN,
    FigureStyle,
    fingerprint,
    series_names,
)
from workbench.ui.widgets.controls import boxed, button, column, delayed, label, row
from workbench.ui.widgets.dialog import Dialog
from workbench.ui.widgets.option_form import Field

_PREVIEW = QSize(560, 340)
_FORM_WIDTH, _UNIT_WIDTH = 320, 84
_MOST_SERIES_ON_VIEW = 5
_LONGEST_TEXT = 300
_UNIT_HELP = "Follows the label, in brackets. The numbers are not converted."


def _text_box(placeholder: str = "") -> QLineEdit:
    return QLineEdit(placeholderText=placeholder, maxLength=_LONGEST_TEXT)


def _centimetres() -> QDoubleSpinBox:
    return QDoubleSpinBox(minimum=LEAST_CM, maximum=MOST_CM, decimals=1, singleStep=0.5, suffix=" cm")


def _axis_row(caption: str, name: QLineEdit, unit: QLineEdit) -> QWidget:
    unit.setFixedWidth(_UNIT_WIDTH)
    unit_field = Field("Unit", unit, _UNIT_HELP)
    unit.setAccessibleName(f"{caption}: unit")
    return boxed(row(Field(caption, name, "Leave it empty for the usual label."), unit_field))


class FigureDialog(Dialog):
    """A picture without a `figure`, such as a network, has only a title and a size. `size` is its usual one."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        figure: Figure | None,
        style: FigureStyle,
        size: QSize,
        draw: Callable[[FigureStyle], QImage],
        apply: Callable[[FigureStyle], None],
    ) -> None:
        super().__init__(parent, "Edit figure", "Apply")
        self._figure, self._before, self._usual_size, self._draw, self._apply = figure, style, size, draw, apply
        self.title = _text_box(title)
        self.x_label, self.x_unit = _text_box(figure.x.title if figure else ""), _text_box()
        self.y_label, self.y_unit = _text_box(figure.y.title if figure else ""), _text_box()
        self.sized, self.across, self.down = QCheckBox("Choose the size on paper"), _centimetres(), _centimetres()
        self.series, self._names = QListWidget(), series_names(figure) if figure else []
        for name in self._names:
            QListWidgetItem(name, self.series)
        self.preview, self._scale = QLabel(alignment=Qt.AlignmentFlag.AlignCenter), label(role="caption")
        self._timer = delayed(self, 150, self._show_preview)
        self._lay_out()
        self._show(style)
        for text in (self.title, self.x_label, self.x_unit, self.y_label, self.y_unit):
            text.textChanged.connect(lambda: self._timer.start())
        for signal in (self.sized.toggled, self.across.valueChanged, self.down.valueChanged, self.series.itemChanged):
            signal.connect(lambda _: self._timer.start())
        self.sized.toggled.connect(self._sides.setEnabled)
        self._show_preview()

    def _lay_out(self) -> None:
        axes = column(
            _axis_row("Horizontal axis", self.x_label, self.x_unit),
            _axis_row("Vertical axis", self.y_label, self.y_unit),
            spacing=10,
        )
        self._sides = boxed(row(Field("Width", self.across), Field("Height", self.down)))
        series, axes_box = Field("Series to show", self.series), boxed(axes)
        reset = button("Reset", lambda: self._show(PLAIN), tip="Goes back to the figure as the analysis drew it.")
        title = Field("Title", self.title, "Leave it empty for the usual title.")
        form = boxed(column(title, axes_box, series, self.sized, self._sides, None, row(reset, None), spacing=10))
        form.setFixedWidth(_FORM_WIDTH)
        self.preview.setFixedSize(_PREVIEW)
        self.preview.setAccessibleName("Preview of the figure")
        self.fill(row(form, column(boxed(column(self.preview, margins=8), "canvas"), self._scale, None), spacing=16))
        axes_box.setVisible(self._figure is not None)
        series.setVisible(bool(self._names))
        rows = min(len(self._names), _MOST_SERIES_ON_VIEW)
        self.series.setFixedHeight(max(self.series.sizeHintForRow(0), 22) * rows + 8)
        self.title.setFocus()

    def _show(self, style: FigureStyle) -> None:
        self.title.setText(style.title)
        self.x_label.setText(style.x_label)
        self.x_unit.setText(style.x_unit)
        self.y_label.setText(style.y_label)
        self.y_unit.setText(style.y_unit)
        self.sized.setChecked(style.size is not None)
        self._sides.setEnabled(style.size is not None)
        usual = (self._usual_size.width() / PIXELS_PER_CM, self._usual_size.height() / PIXELS_PER_CM)
        for box, side in zip((self.across, self.down), style.size or usual, strict=True):
            box.setValue(side)
        for place, name in enumerate(self._names):
            is_hidden = fingerprint(name) in style.hidden
            self.series.item(place).setCheckState(Qt.CheckState.Unchecked if is_hidden else Qt.CheckState.Checked)

    def chosen(self) -> FigureStyle:
        texts = (box.text().strip() for box in (self.title, self.x_label, self.x_unit, self.y_label, self.y_unit))
        title, x_label, x_unit, y_label, y_unit = texts
        size = (self.across.value(), self.down.value()) if self.sized.isChecked() else None
        hidden = tuple(
            fingerprint(name)
            for place, name in enumerate(self._names)
            if self.series.item(place).checkState() != Qt.CheckState.Checked
        )
        return FigureStyle(title, x_label, x_unit, y_label, y_unit, size, hidden)

    def _show_preview(self) -> None:
        image, ratio = self._draw(self.chosen()), self.devicePixelRatioF()
        size = image.deviceIndependentSize().toSize()
        shown = image.scaled(
            size.boundedTo(_PREVIEW) * ratio,
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )
        shown.setDevicePixelRatio(ratio)
        self.preview.setPixmap(QPixmap.fromImage(shown))
        self._scale.setText(f"{size.width() / PIXELS_PER_CM:.1f} × {size.height() / PIXELS_PER_CM:.1f} cm on paper")

    def commit(self) -> None:
        style = self.chosen()
        if self._figure is not None and style.hidden and not any(style.shows(self._figure)):
            raise InputError("The figure would be empty. Tick at least one series.")
        if style != self._before:
            self._apply(style)
