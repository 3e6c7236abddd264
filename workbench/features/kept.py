"""Results that are kept, to be reopened and compared."""

from workbench.features import Example, Feature, PanelEntry

FEATURE = Feature(
    rank=96,
    panels=(
        PanelEntry(
            "kept",
            "Kept results",
            "bookmark-multiple-outline",
            "Output",
            "workbench.ui.panels.kept.panel:KeptPanel",
            help="kept.md",
            words="keep, compare models, side by side, earlier runs, history, duplicate, reopen",
        ),
    ),
    examples=(
        Example(
            "Two regressions side by side",
            "See what one more predictor does to the others' coefficients. Simulated data.",
            "kept",
            "workbench.examples.kept:two_regressions",
        ),
    ),
    saved_types={"kept result": "workbench.models.kept:KeptResult"},
)
