"""Positioning from signal strengths."""

from workbench.features import Example, Feature, Page, PanelEntry

FEATURE = Feature(
    rank=50,
    panels=(
        PanelEntry(
            "positioning",
            "Positioning",
            "map-marker-radius-outline",
            "Models",
            "ui.panels.positioning.panel:PositioningPanel",
            help="positioning.md",
            words="map, signal strength, RSSI, wifi, Bluetooth, indoor",
            pages=(
                Page("Locate", "positioning.md#locate", "survey, fingerprinting, tracking, floor plan, GeoJSON"),
                Page("Simulator", "positioning.md#simulator", "coverage, antennas, radio planning"),
            ),
        ),
    ),
    commands={"locate": "Find where scans were made, from a survey of signals."},
    examples=(
        Example(
            "Follow a phone through town",
            "Learn how 64 transmitters fade, then track a drive by signal strength. Simulated data.",
            "positioning",
            "examples.positioning:drive",
        ),
        Example(
            "Plan a radio network",
            "Move and turn transmitters, and see how well phones could be located. Simulated data.",
            "positioning",
            "examples.positioning:planner",
        ),
    ),
    drawings={
        "locate": "ui.panels.positioning.drawings:located_maps",
        "simulate network": "ui.panels.positioning.drawings:simulated_map",
    },
    saved_types={
        "site map": "models.site_map:SiteMap",
        "signals": "models.site_map:Signals",
        "located scans": "models.site_map:Located",
        "map frame": "models.frame:Frame",
        "map grid": "engine.positioning.grid:Grid",
        "transmitters": "engine.positioning.survey:Transmitters",
        "propagation": "engine.positioning.propagation:Propagation",
        "floor plan": "models.floor_plan:FloorPlan",
    },
)
