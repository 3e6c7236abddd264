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
            formats="workbench.formats.positioning.sites:SITES",
            item="workbench.models.positioning.fitted_site:FittedSite",
            help="positioning.md",
            words="map, signal strength, RSSI, wifi, Bluetooth, indoor",
            pages=(
                Page("Locate", "positioning.md#locate", "survey, fingerprinting, tracking, floor plan, GeoJSON"),
                Page("Plan", "positioning.md#plan", "expected error, where to survey, new transmitter"),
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
            "plan-site",
            "workbench.analyses.positioning.plan:PLAN",
            command="Map a fitted site's expected error, and say where to survey next.",
            drawings="workbench.ui.panels.positioning.drawings:planned_maps",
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
        FileKind(
            "site", "workbench.models.positioning.fitted_site:FittedSite", "workbench.formats.positioning.sites:SITES"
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
            "Improve a surveyed site",
            "See where to survey next, and what a new transmitter would change. Simulated data.",
            "positioning",
            "workbench.examples.positioning:site_to_improve",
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
        "site outlook": "workbench.models.positioning.site_map:Outlook",
        "fitted site": "workbench.models.positioning.fitted_site:FittedSite",
        "locator": "workbench.engine.positioning.locator:Locator",
        "survey": "workbench.engine.positioning.survey:Survey",
        "powing": "workbench.engine.positioning.fingerprints:Powing",
        "auto locator": "workbench.engine.positioning.auto:Auto",
        "radio map": "workbench.engine.positioning.radio_map:RadioMap",
        "typical signal": "workbench.engine.positioning.radio_map:TypicalSignal",
        "agreement baseline": "workbench.engine.positioning.agreement:Baseline",
        "floor plan": "workbench.models.positioning.floor_plan:FloorPlan",
    },
)
