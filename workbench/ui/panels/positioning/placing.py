"""Keeps the transmitters that are moved on a map in its page's option `placed`."""

import numpy as np

from workbench.analyses.positioning.stations import placement
from workbench.arrays import Floats
from workbench.ui.panels.positioning.map_view import MapView
from workbench.ui.widgets.analysis_page import AnalysisPage


def keep_placed(page: AnalysisPage, view: MapView, direction_of_new: float = np.nan) -> None:
    def move(name: str, point: Floats, direction: float) -> None:
        assert view.shown is not None
        place = placement(view.shown.site.frame, point, direction_of_new if np.isnan(direction) else direction)
        page.change(f"Place “{name}”", {"placed": {**page.options()["placed"], name: place}})

    def restore(name: str) -> None:
        if name in (placed := page.options()["placed"]):
            page.change(f"Put back “{name}”", {"placed": {key: placed[key] for key in placed if key != name}})

    view.moved.connect(move)
    view.restored.connect(restore)
