"""Positioning from signal strengths."""

from workbench.features import AnalysisEntry, Example, Feature, FileKind, Page, PanelEntry

FEATURE = Feature(
    rank=50,
    panels=(
        PanelEntry(
            "positioning",
            "Positioning",
            "map-marker-radius-outline",
            "Models",
            "workbench.ui.panels.positioning.panel:PositioningPanel",
            help="positioning.md",
            words="map, signal strength, RSSI, wifi, Bluetooth, indoor",
            pages=(
                Page("Locate", "positioning.md#locate", "survey, fingerprinting, tracking, floor plan, GeoJSON"),
                Page("Simulator", "positioning.md#simulator", "coverage, antennas, radio planning"),
            ),
        ),
    ),
    analyses=(
        AnalysisEntry(
            "locate",
            "workbench.analyses.positioning.locate:LOCATE",
            command="Find where scans were made, from a survey of signals.",
            drawings="workbench.ui.panels.positioning.drawings:located_maps",
        ),
        AnalysisEntry(
            "simulate network",
            "workbench.analyses.positioning.simulate:SIMULATE",
            drawings="workbench.ui.panels.positioning.drawings:simulated_map",
        ),
    ),
    files=(
        FileKind(
            "positions", "workbench.models.tables.dataset:Dataset", "workbench.formats.positioning.geojson:POSITIONS"
        ),
    ),
    examples=(
        Example(
            "Follow a phone through town",
            "Learn how 64 transmitters fade, then track a drive by signal strength. Simulated data.",
            "positioning",
            "workbench.examples.positioning:drive",
        ),
        Example(
            "Plan a radio network",
            "Move and turn transmitters, and see how well phones could be located. Simulated data.",
            "positioning",
            "workbench.examples.positioning:planner",
        ),
    ),
    saved_types={
        "site map": "workbench.models.positioning.site_map:SiteMap",
        "signals": "workbench.models.positioning.site_map:Signals",
        "located scans": "workbench.models.positioning.site_map:Located",
        "map frame": "workbench.models.positioning.frame:Frame",
        "map grid": "workbench.engine.positioning.grid:Grid",
        "transmitters": "workbench.engine.positioning.survey:Transmitters",
        "propagation": "workbench.engine.positioning.propagation:Propagation",
        "floor plan": "workbench.models.positioning.floor_plan:FloorPlan",
    },
)
