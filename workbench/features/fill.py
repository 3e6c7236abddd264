"""Filling a table's gaps with no model given."""

from workbench.features import AnalysisEntry, Example, Feature, PanelEntry

FEATURE = Feature(
    rank=11,
    panels=(
        PanelEntry(
            "fill",
            "Fill the gaps",
            "auto-fix",
            "",
            "workbench.ui.panels.fill.panel:FillPanel",
            help="fill.md",
            words="impute, multiple imputation, missing values, blanks, mice, missForest",
        ),
    ),
    analyses=(
        AnalysisEntry(
            "fill",
            "workbench.analyses.fill.fill:FILL",
            command="Fill a table's gaps, or draw multiple imputations, with no model given.",
        ),
    ),
    examples=(
        Example(
            "Fill a table of measurements",
            "Generated check-ups of children, with gaps in numbers and labels. See how near the guesses come.",
            "fill",
            "workbench.examples.fill:check_ups",
        ),
    ),
)
