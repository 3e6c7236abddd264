"""Makes, folds, opens and dissolves submodels."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QLineEdit, QMenu, QPlainTextEdit

from workbench.models.networks import folding
from workbench.models.networks.submodels import Submodel, box_key, submodel_of
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.panels.networks.folding_canvas import FoldingCanvas
from workbench.ui.widgets.controls import action, literal
from workbench.ui.widgets.dialog import Dialog
from workbench.ui.widgets.option_form import Field
from workbench.wording import unused_name


class SubmodelCommands:
    def __init__(self, editing: Editing, canvas: FoldingCanvas) -> None:
        self._editing = editing
        self._canvas = canvas
        self.group = action(canvas, "Group into a submodel…", self._ask_to_group, "Ctrl+G")
        self.toggle = action(canvas, "Open or fold the submodel", self._toggle, "O")
        canvas.fold_requested.connect(lambda name: self.fold([name]))
        canvas.open_requested.connect(lambda name: self.open([name]))
        canvas.uncover_requested.connect(self._uncover)
        canvas.node_double_clicked.connect(self._open_box)

    def update(self) -> None:
        self.group.setEnabled(bool(self._canvas.selected_boxes) and self._canvas.focused is None)
        self.toggle.setEnabled(bool(self._subjects()))

    def fill(self, menu: QMenu) -> None:
        """All that can be done to the selection's submodels, or to all of them."""
        self.add_entries(menu)
        names = self._canvas.nesting.by_name
        for text, command in (("Open all", self.open), ("Fold all", self.fold)):
            menu.addAction(text, partial(command, names)).setEnabled(bool(names))

    def add_entries(self, menu: QMenu, point: QPointF | None = None) -> None:
        """For the selection, or without one for the frame at that point."""
        canvas = self._canvas
        nesting = canvas.nesting
        keys = canvas.selected_boxes
        if keys or point is None:
            menu.addAction(self.group)
        homes = [name for name in nesting.by_name if keys and self._can_take(name)]
        if homes:
            into = menu.addMenu("Move into")
            for name in homes:
                move = partial(folding.moved_into, keys=keys, name=name)
                into.addAction(literal(name), partial(self._editing.apply, "Move into a submodel", move))
        if any(map(nesting.home_of, keys)):
            take_out = partial(folding.taken_out, keys=keys)
            menu.addAction("Take out of its submodel", partial(self._editing.apply, "Take out of a submodel", take_out))
        subjects = self._subjects() if keys or point is None else list(filter(None, [canvas.frame_at(point)]))
        if keys and subjects:
            menu.addAction(self.toggle)
        elif subjects:
            menu.addAction(f"Fold “{literal(subjects[0])}”", partial(self.fold, subjects))
        if len(subjects) == 1 and (point is None or not canvas.selected):
            submodel = nesting.by_name[subjects[0]]
            menu.addAction("Rename or describe the submodel…", partial(self._ask, submodel, ()))
            dissolve = partial(folding.dissolved, names=subjects)
            menu.addAction("Ungroup the submodel", partial(self._editing.apply, "Ungroup a submodel", dissolve))

    def open(self, names: Collection[str]) -> None:
        canvas = self._canvas
        self._editing.apply("Open a submodel", partial(folding.opened, names=names))
        canvas.select(canvas.selected)
        frames = [frame for name, frame in canvas.frames.items() if name in names]
        if len(frames) > 1:
            canvas.zoom_to_fit()
        elif frames:
            canvas.bring_into_view(frames[0])

    def fold(self, names: Collection[str]) -> None:
        canvas = self._canvas
        self._editing.apply("Fold a submodel", partial(folding.folded, names=names))
        canvas.select(map(box_key, names))
        if canvas.content_bounds().width() * canvas.zoom < canvas.width() / 2:
            canvas.zoom_to_fit()
        for key in canvas.selected_boxes[:1]:
            canvas.reveal(key)

    def _subjects(self) -> list[str]:
        """The selected boxes, or else the submodels that the selected nodes are in."""
        keys = self._canvas.selected_boxes
        boxes = list(filter(None, map(submodel_of, keys)))
        return boxes or list(dict.fromkeys(filter(None, map(self._canvas.nesting.home_of, keys))))

    def _can_take(self, name: str) -> bool:
        nesting = self._canvas.nesting
        keys = self._canvas.selected_boxes
        itself = {box_key(name), *(box_key(outer.name) for outer in nesting.around(box_key(name)))}
        return itself.isdisjoint(keys) and name not in map(nesting.home_of, keys)

    def _toggle(self) -> None:
        names = self._subjects()
        if not self._canvas.nesting.by_name[names[0]].folded:
            self.fold(names)
            return
        self.open(names)
        # So that the same key folds it again.
        first = self._canvas.nesting.by_name[names[0]]
        self._canvas.select(first.nodes[:1])

    def _open_box(self, key: str) -> None:
        if name := submodel_of(key):
            self.open([name])

    def _uncover(self, node: str) -> None:
        names = [submodel.name for submodel in self._canvas.nesting.around(node)]
        self._editing.apply("Open a submodel", partial(folding.opened, names=names))

    def _ask_to_group(self) -> None:
        self._ask(Submodel(unused_name("Submodel", self._canvas.nesting.by_name)), self._canvas.selected_boxes)

    def _ask(self, submodel: Submodel, keys: Collection[str]) -> None:
        SubmodelDialog(self._canvas, self._editing, submodel, keys).open()


class SubmodelDialog(Dialog):
    """With `keys`, it makes a new submodel of those nodes and boxes."""

    def __init__(self, canvas: FoldingCanvas, editing: Editing, submodel: Submodel, keys: Collection[str]) -> None:
        super().__init__(canvas, "Group into a submodel" if keys else "Submodel", "Group" if keys else "Apply")
        self._canvas = canvas
        self._editing = editing
        self._old_name = submodel.name
        self._keys = keys
        self.name = QLineEdit(submodel.name)
        self.name.selectAll()
        self.description = QPlainTextEdit(submodel.description, tabChangesFocus=True)
        self.fill(Field("Name", self.name), Field("Description", self.description))
        self.resize(380, 260)

    def commit(self) -> None:
        name = self.name.text().strip()
        description = self.description.toPlainText().strip()
        document = self._editing.document
        if self._keys:
            document = folding.grouped(document, self._keys, name)
        elif name != self._old_name:
            folding.check_name(document, name)
            document = folding.with_submodels(document, document.drawing.nesting.with_name(self._old_name, name))
        floor = folding.Floor(document)
        floor.change(name, lambda submodel: replace(submodel, description=description))
        self._editing.apply("Group into a submodel" if self._keys else "Rename a submodel", lambda _: floor.finished())
        self._canvas.select([box_key(name)])
