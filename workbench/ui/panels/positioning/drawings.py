"""The map, for the report."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.analyses.positioning.layout import Mapped
from workbench.arrays import Integers
from workbench.models.positioning.site_map import SiteMap
from workbench.models.report import View
from workbench.models.result import Result
from workbench.ui.panels.positioning.map_view import MapView
from workbench.ui.panels.positioning.plans import decoded, plan_for
from workbench.ui.panels.positioning.scene import LAYERS, PlacedPicture, Scene
from workbench.ui.panels.positioning.shading import shading_named
from workbench.ui.widgets.picture_export import Picture
from workbench.ui.workspace import Workspace

_SIZE = (708, 520)


def located_maps(workspace: Workspace, result: Result[Mapped], items: Mapping[str, Any], view: View) -> list[Picture]:
    """One for each floor, beginning with the one on view. Shading would hide a floor plan, unless it was chosen."""
    site = result.outputs.map
    pictures = []
    for floor, name in sorted(enumerate(site.floors or [""]), key=lambda pair: pair[1] != view.choices.get("floor")):
        plan = plan_for(workspace.state, name)
        placed = PlacedPicture(decoded(plan.content)[0], site.frame.to_metres(plan.corners)) if plan else None
        pictures.append(_picture(workspace, site, floor, "" if plan else "signal", placed, view))
    return pictures


def planned_maps(workspace: Workspace, result: Result[Mapped], items: Mapping[str, Any], view: View) -> list[Picture]:
    return located_maps(workspace, result, items, replace(view, choices={"shading": "error", **view.choices}))


def simulated_map(workspace: Workspace, result: Result[Mapped], items: Mapping[str, Any], view: View) -> list[Picture]:
    return [_picture(workspace, result.outputs.map, 0, "error", None, view)]


def _picture(
    workspace: Workspace, site: SiteMap, floor: int, usual_shade: str, plan: PlacedPicture | None, view: View
) -> Picture:
    transmitter = view.choices.get("transmitter")
    drawn = MapView(workspace)
    drawn.chosen = site.ids.index(transmitter) if transmitter in site.ids else None
    shading = shading_named(view.choices.get("shading", usual_shade), site, site.signals, drawn.chosen, floor)
    layers = frozenset(view.names.get("layers", LAYERS.keys() - {"names", "scan"}))
    scans = _scans(site, view.choices.get("track"))
    place = view.choices.get("scan", "")
    scan = int(scans[int(place)]) if place.isdecimal() and int(place) < len(scans) else None
    drawn.resize(*_SIZE)
    drawn.show_scene(Scene(site, layers, floor, shading, plan, scans, scan), site.transmitters)
    drawn.zoom_as_in(view)
    return drawn.picture()


def _scans(site: SiteMap, track: str | None) -> Integers:
    if (located := site.located) is None:
        return np.empty(0, int)
    if track not in located.track_names:
        return located.order
    return located.order[located.tracks[located.order] == located.track_names.index(track)]
