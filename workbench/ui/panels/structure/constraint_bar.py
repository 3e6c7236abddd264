"""Sets required and forbidden arcs and time tiers from what is selected on the canvas."""

from collections.abc import Collection, Sequence
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from workbench.analyses.structure.arc_rules import ARROW, split_arc
from workbench.ui.panels.structure.canvas import StructureCanvas
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.controls import action, as_tooltip, button, drop_down_button, row, tool_button
from workbench.ui.widgets.graph.view import Arc

_TIERS = 9


def arcs_in(written: Sequence[str], names: Sequence[str]) -> tuple[Arc, ...]:
    return tuple(arc for text in written if (arc := split_arc(text, names)))


class ConstraintBar(QWidget):
    def __init__(self, page: AnalysisPage, canvas: StructureCanvas) -> None:
        super().__init__()
        self._page, self._canvas = page, canvas
        how = "the selected arcs, or an arc from the first selected column to the second"
        self.require = button("Require", lambda: self._require(self._chosen()), tip=f"Requires {how}.")
        self.forbid = button("Forbid", self._forbid, tip=f"Forbids {how}. An undecided arc is forbidden both ways.")
        self.tiers = QMenu(self)
        self.tier = drop_down_button("Tier", self.tiers)
        self.tier.setToolTip(as_tooltip("Puts the selected columns in a time tier. No arc points to an earlier tier."))
        for tier in range(1, _TIERS + 1):
            self.tiers.addAction(f"Tier {tier}" + " (earliest)" * (tier == 1), partial(self._set_tier, str(tier)))
        self.clear = button("Clear", self._clear, tip="Removes the constraints on the selection, or else all of them.")
        fit = action(canvas, "Zoom to fit", canvas.zoom_to_fit, "F", "fit-to-screen-outline")
        row(self.require, self.forbid, self.tier, self.clear, None, tool_button(fit), spacing=6, on=self)
        canvas.arc_drawn.connect(lambda parent, child: self._require([(parent, child)]))
        canvas.selection_changed.connect(self.refresh)

    def refresh(self) -> None:
        options = self._page.options()
        for control in (self.require, self.forbid):
            control.setEnabled(bool(self._chosen()))
        self.tier.setEnabled(bool(self._canvas.selected))
        self.clear.setEnabled(any(options[name] for name in ("require", "forbid", "tiers")))
        self.clear.setText("Clear" if self._has_selection else "Clear all")

    @property
    def _has_selection(self) -> bool:
        return bool(self._canvas.selected or self._canvas.selected_arcs)

    def _chosen(self) -> list[Arc]:
        nodes = self._canvas.selected
        return self._canvas.selected_arcs or ([(nodes[0], nodes[1])] if len(nodes) == 2 else [])

    def _without(self, option: str, arcs: Collection[Arc]) -> list[str]:
        return [text for text in self._page.options()[option] if split_arc(text, self._canvas.sketch.names) not in arcs]

    def _require(self, arcs: list[Arc]) -> None:
        kept = self._without("require", {*arcs, *(arc[::-1] for arc in arcs)})
        changes = {"require": (*kept, *map(ARROW.join, arcs)), "forbid": tuple(self._without("forbid", arcs))}
        self._page.change("Require arc", changes)

    def _forbid(self) -> None:
        arcs = self._chosen()
        arcs = [*arcs, *(arc[::-1] for arc in self._canvas.selected_arcs if arc in self._canvas.sketch.undecided)]
        forbidden = (*self._without("forbid", arcs), *map(ARROW.join, arcs))
        self._page.change("Forbid arc", {"forbid": forbidden, "require": tuple(self._without("require", arcs))})

    def _set_tier(self, tier: str) -> None:
        self._page.change(
            "Set tier", {"tiers": {**self._page.options()["tiers"], **dict.fromkeys(self._canvas.selected, tier)}}
        )

    def _clear(self) -> None:
        if self._has_selection:
            self.clear_selection()
        else:
            self._page.change("Clear constraints", {"require": (), "forbid": (), "tiers": {}})

    def clear_selection(self) -> None:
        if not self._has_selection:
            return
        nodes, sketch = set(self._canvas.selected), self._canvas.sketch
        arcs = {arc for arc in (*sketch.required, *sketch.forbidden) if nodes.intersection(arc)}
        arcs.update(turned for arc in self._canvas.selected_arcs for turned in (arc, arc[::-1]))
        tiers = {name: tier for name, tier in self._page.options()["tiers"].items() if name not in nodes}
        changes = {name: tuple(self._without(name, arcs)) for name in ("require", "forbid")}
        self._page.change("Clear constraints", {**changes, "tiers": tiers})
