"""Where the Network panel's commands are offered: its toolbar, its menu in the menu bar, and the context menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QToolButton

from workbench.formats.tables import TABLES
from workbench.models.result import Table
from workbench.ui.panels.networks.actions import NetworkActions
from workbench.ui.panels.networks.kinds import kind_of
from workbench.ui.panels.networks.parts import Parts
from workbench.ui.panels.networks.state_presets import add_presets
from workbench.ui.widgets.controls import context_menu, literal, menu_button, set_icon, tool_button
from workbench.ui.widgets.file_dialogs import export_model


class NetworkMenus:
    def __init__(self, parts: Parts, controls: NetworkActions) -> None:
        self._parts = parts
        self._controls = controls
        self.evidence, self.scenarios = (
            self._menu("Evidence", self._fill_evidence),
            self._menu("Scenarios", self._fill_scenarios),
        )
        self.notes = self._menu("Notes", self._fill_notes)
        self.arrange = self._menu(
            "Arrange", lambda menu: menu.addActions([self._controls.lay_out, *self._controls.arrange])
        )
        self.presets = self._menu("Set states to", lambda menu: add_presets(menu, parts.editing, parts.canvas.selected))
        self.submodels = self._menu("Submodels", parts.submodels.fill)
        self.time = self._menu("Time", parts.time.fill)
        self.show = self._menu("Show", self._fill_show)
        parts.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        parts.canvas.customContextMenuRequested.connect(self._show_context_menu)

    def toolbar(self) -> list[QToolButton]:
        controls = self._controls
        commands = (
            controls.undo, controls.redo, controls.add_node, controls.columns, controls.lay_out, controls.zoom_to_fit,
            controls.find, controls.shown["nodes"], controls.clear,
        )  # fmt: skip
        buttons = list(map(tool_button, commands))
        for menu, icon in ((self.scenarios, "bookmark-multiple-outline"), (self.show, "eye-outline")):
            buttons.append(menu_button(menu.title(), icon, menu))
            buttons[-1].setIconSize(buttons[0].iconSize())
            set_icon(buttons[-1], icon)
        return buttons

    def main(self) -> list[QAction | None]:
        controls = self._controls
        return [
            controls.new, controls.open, controls.export, controls.export_picture, None,
            controls.fit, controls.learn, controls.review, controls.validate, controls.explain, controls.diagnose,
            controls.apply, controls.sample, None,
            controls.add_node, controls.add_decision, controls.add_utility,
            controls.rename, controls.details, controls.states, self.presets.menuAction(),
            controls.ranges, controls.table, controls.mark,
            controls.join, controls.reverse, controls.remove_arcs, None,
            *(menu.menuAction() for menu in (self.evidence, self.scenarios, self.notes)),
            *(menu.menuAction() for menu in (self.time, self.submodels, self.arrange, self.show)),
        ]  # fmt: skip

    def fill_export(self, menu: QMenu) -> None:
        menu.addActions([self._controls.export, self._controls.export_picture])
        if (result := self._parts.beliefs_result()) is not None:
            for table in result.tables:
                menu.addAction(f"Table: {table.title}…", partial(self._export, table))

    def _export(self, table: Table) -> None:
        export_model(self._parts.panel, self._parts.editing.workspace, TABLES, table.as_dataset(), table.title)

    def _menu(self, title: str, fill: Callable[[QMenu], object]) -> QMenu:
        """One that is filled afresh whenever it opens."""
        menu = QMenu(title, self._parts.panel)

        def refill() -> None:
            menu.clear()
            for inner in menu.findChildren(QMenu):
                inner.deleteLater()
            fill(menu)

        menu.aboutToShow.connect(refill)
        return menu

    def _fill_evidence(self, menu: QMenu) -> None:
        self._add_findings(menu)
        menu.addAction(self._controls.clear)

    def _add_findings(self, menu: QMenu) -> None:
        canvas = self._parts.canvas
        if canvas.selected:
            node = canvas.document.network[canvas.selected[-1]]
            kind_of(node).card.add_findings(menu, node, self._parts.evidence)
        if self._controls.weigh.isEnabled() or not self._controls.number.isEnabled():
            menu.addAction(self._controls.weigh)
        if self._controls.number.isEnabled():
            menu.addAction(self._controls.number)

    def _fill_scenarios(self, menu: QMenu) -> None:
        menu.addActions([self._controls.save_scenario, self._controls.compare])
        menu.addSeparator()
        self._parts.evidence.add_saved_scenarios(menu)

    def _fill_notes(self, menu: QMenu) -> None:
        menu.addAction(self._controls.add_note)
        for index, note in enumerate(self._parts.canvas.notes):
            menu.addAction(
                f"Edit “{literal(' '.join(note.text.split())[:40])}”…", partial(self._parts.notes.edit, index)
            )

    def _fill_show(self, menu: QMenu) -> None:
        controls = self._controls
        menu.addActions([*controls.shown.values(), controls.focus, self._parts.pinned.pin])
        menu.addSeparator()
        menu.addActions([controls.find, controls.columns, controls.zoom_to_fit, controls.zoom_in, controls.zoom_out])

    def _show_context_menu(self, position: QPoint) -> None:
        canvas = self._parts.canvas
        # The keyboard's menu key asks at the middle of the canvas, and is meant for the selection.
        if position != canvas.inputMethodQuery(Qt.InputMethodQuery.ImCursorRectangle).center():
            canvas.select_at(QPointF(position))
        self.pop_up(canvas.mapToGlobal(position))

    def pop_up(self, on_screen: QPoint) -> None:
        """The context menu of the selection."""
        parts = self._parts
        controls = self._controls
        canvas = parts.canvas
        commands = parts.graph
        point = canvas.to_surface(QPointF(canvas.mapFromGlobal(on_screen)))
        menu = context_menu(canvas)
        if canvas.selected:
            self._add_findings(menu)
            menu.addAction(controls.explain)
            menu.addAction(parts.pinned.pin)
            menu.addSeparator()
            menu.addActions([controls.rename, controls.details, controls.states, controls.join, controls.focus])
            menu.insertMenu(controls.join, self.presets)
            menu.addAction(controls.mark)
            menu.addMenu(self.time)
            if controls.ranges.isEnabled():
                menu.addAction(controls.ranges)
            if len(canvas.selected) > 1:
                menu.addMenu(self.arrange)
            menu.addAction("Copy", commands.copy)
        parts.submodels.add_entries(menu, point)
        if canvas.selected_arcs and canvas.selected_arcs[0] in canvas.document.network.undecided_arcs:
            for caption, orient in parts.evidence.orientations(canvas.selected_arcs[0]).items():
                menu.addAction(f"Orient as {literal(caption)}", orient)
        elif commands.has_arcs_selected():
            menu.addAction(controls.reverse)
        if canvas.selected_boxes or canvas.selected_arcs:
            menu.addAction("Delete", commands.delete_selection)
        elif (note := parts.notes.at(point)) is not None:
            menu.addAction("Edit the note…", partial(parts.notes.edit, note))
            menu.addAction("Delete the note", partial(parts.notes.delete, note))
        else:
            menu.addAction("Add a node here", partial(commands.add_node, point))
            menu.addAction("Add a decision here", partial(commands.add_decision, point))
            menu.addAction("Add a utility here", partial(commands.add_utility, point))
            menu.addAction("Add a note here…", partial(parts.notes.add, point))
            menu.addAction("Paste", commands.paste)
            menu.addAction("Describe the network…", parts.network.edit_details)
            menu.addActions([controls.lay_out, controls.zoom_to_fit, controls.clear])
        menu.popup(on_screen)
