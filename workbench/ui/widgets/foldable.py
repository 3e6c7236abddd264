"""A column of options with a slim strip beside it that folds the column away, to give the result its room."""

from PySide6.QtCore import QEvent, QObject, QSize
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from workbench.ui.widgets.controls import boxed, row, set_icon, set_role


class Foldable(QWidget):
    """The strip goes while the owner hides `options` itself."""

    def __init__(self, options: QWidget, noun: str = "options") -> None:
        super().__init__()
        self._noun = noun
        self._holder, self.handle = boxed(row(options)), QToolButton()
        self.handle.setIconSize(QSize(14, 14))
        self.handle.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Expanding)
        self.handle.setFixedWidth(14)
        self.handle.clicked.connect(lambda: self.set_folded(not self._holder.isHidden()))
        row(self._holder, self.handle, spacing=0, on=self)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self.set_folded(False)
        options.installEventFilter(self)

    def set_folded(self, folded: bool) -> None:
        self._holder.setVisible(not folded)
        self.handle.setAccessibleName(f"{'Show' if folded else 'Hide'} the {self._noun}")
        self.handle.setToolTip(self.handle.accessibleName())
        set_role(self.handle, "folded handle" if folded else "handle")
        set_icon(self.handle, *(("chevron-right", "accent") if folded else ("chevron-left", "muted")))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self.handle.setVisible(event.type() == QEvent.Type.ShowToParent)
        return False
