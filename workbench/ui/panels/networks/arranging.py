"""Moves cards: by hand, into line, by automatic layout, and into a neighbourhood of their own."""

from collections.abc import Callable, Mapping

from workbench.arrays import Floats
from workbench.models.networks import arrangement, folding, layout
from workbench.models.networks.document import Point
from workbench.ui.jobs import Job
from workbench.ui.panels.networks.canvas import NetworkCanvas
from workbench.ui.panels.networks.editing import Editing


class Arranging:
    def __init__(self, editing: Editing, canvas: NetworkCanvas) -> None:
        self._editing, self._canvas = editing, canvas
        canvas.nodes_moved.connect(lambda positions: self._move("Move nodes", positions, ("move", *positions)))

    def align(self, direction: arrangement.Direction, side: int) -> None:
        self._rearrange("Align nodes", lambda centres, sizes: arrangement.aligned(centres, sizes, direction, side))

    def distribute(self, direction: arrangement.Direction) -> None:
        self._rearrange("Distribute nodes", lambda centres, sizes: arrangement.distributed(centres, sizes, direction))

    def lay_out(self) -> None:
        def use(positions: Mapping[str, Point]) -> None:
            self._canvas.focus_on(None)
            self._editing.apply("Lay out", lambda document: folding.laid_out(document, positions))
            self._canvas.zoom_to_fit()

        document = self._editing.document
        self._in_background(lambda: folding.automatic_positions(document), use)

    def toggle_focus(self) -> None:
        network, selected = self._editing.document.network, self._canvas.selected
        if self._canvas.focused is None:
            self._in_background(
                lambda: layout.automatic_positions(network, arrangement.neighbourhood(network, selected)),
                self._canvas.focus_on,
            )
        else:
            self._canvas.focus_on(None)

    def _in_background(
        self, work: Callable[[], Mapping[str, Point]], use: Callable[[Mapping[str, Point]], None]
    ) -> None:
        """The layout is dropped if the nodes are other ones by the time that it is ready."""

        def shown() -> object:
            return self._editing.key, self._editing.document.network.names, self._editing.document.drawing.submodels

        asked = shown()
        job = Job(
            "layout", "Laying out", lambda _: work(), lambda positions: use(positions) if shown() == asked else None
        )
        self._editing.workspace.jobs.start(job)

    def _rearrange(self, label: str, change: Callable[[Floats, Floats], Floats]) -> None:
        graph, names = self._canvas.graph, self._canvas.selected
        nodes = [graph.index[name] for name in names]
        centres = change(graph.centres[nodes], graph.sizes[nodes]).tolist()
        self._move(label, {name: (x, y) for name, (x, y) in zip(names, centres, strict=True)})

    def _move(self, label: str, positions: Mapping[str, Point], merge: object = None) -> None:
        if self._canvas.focused is None:
            self._editing.apply(label, lambda document: document.moved(positions), merge)
        else:
            self._canvas.focus_on({**self._canvas.focused, **positions})
