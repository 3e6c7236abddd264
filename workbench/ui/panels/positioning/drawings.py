"""The map, for the report."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from workbench.analyses.positioning.layout import Mapped
from workbench.models.positioning.site_map import SiteMap
from workbench.models.result import Result
from workbench.ui.panels.positioning.map_view import MapView
from workbench.ui.panels.positioning.plans import decoded, plan_for
from workbench.ui.panels.positioning.scene import LAYERS, PlacedPicture, Scene
from workbench.ui.panels.positioning.shading import Shading, error_shading, signal_shading
from workbench.ui.widgets.picture_export import Picture
from workbench.ui.workspace import Workspace

_SIZE = (708, 520)


def located_maps(workspace: Workspace, result: Result[Mapped], items: Mapping[str, Any]) -> list[Picture]:
    """One for each floor. Shading would hide a floor plan."""
    site = result.outputs.map
    pictures = []
    for floor, name in enumerate(site.floors or [""]):
        placed = shading = None
        if plan := plan_for(workspace.state, name):
            placed = PlacedPicture(decoded(plan.content)[0], site.frame.to_metres(plan.corners))
        elif site.signals is not None:
            shading = signal_shading(site, site.signals, None, floor)
        pictures.append(_picture(workspace, site, floor, shading, placed))
    return pictures


def simulated_map(workspace: Workspace, result: Result[Mapped], items: Mapping[str, Any]) -> list[Picture]:
    site = result.outputs.map
    return [_picture(workspace, site, 0, None if site.errors is None else error_shading(site, site.errors), None)]


def _picture(
    workspace: Workspace, site: SiteMap, floor: int, shading: Shading | None, plan: PlacedPicture | None
) -> Picture:
    view, scans = MapView(workspace), np.empty(0, int) if site.located is None else site.located.order
    view.resize(*_SIZE)
    view.show_scene(
        Scene(site, frozenset(LAYERS) - {"names", "scan"}, floor, shading, plan, scans, None), site.transmitters
    )
    return view.picture()
