"""Explaining a network's answer, and taking a network back to the data."""

from workbench.features import Example, Feature, Page, PanelEntry

FEATURE = Feature(
    rank=22,
    panels=(
        PanelEntry(
            "explain", "Explain", "lightbulb-on-outline", "Models", "ui.panels.explain.panel:ExplainPanel",
            help="explain.md", words="why, diagnosis",
            pages=(
                Page("Findings", "explain.md#findings", "impact of evidence, conflict"),
                Page("Most probable", "explain.md#most-probable", "MPE, MAP, best explanation"),
                Page("What next", "explain.md#what-next", "value of information, best test"),
                Page("Sensitivity", "explain.md#sensitivity", "tornado, robustness"),
                Page("Joint table", "explain.md#joint-table", "combinations, joint probability"),
                Page("Arcs", "explain.md#arcs", "strength of influence, d-separation"),
                Page("Scenarios", "explain.md#scenarios", "what if, side by side"),
            ),
        ),
        PanelEntry(
            "impute", "Apply to data", "table-edit", "Models", "ui.panels.impute.panel:ImputePanel",
            help="apply-to-data.md", words="impute, fill gaps, missing values, outliers, anomaly, posteriors, score",
        ),
    ),
    commands={
        "explain": "Explain a network's beliefs, given evidence.",
        "impute": "Fill a table's missing cells from a network.",
    },
    examples=(
        Example(
            "Why suspect lung cancer?",
            "See which findings drive a diagnosis and what to test next. Figures from Lauritzen and Spiegelhalter.",
            "explain",
            "examples.networks:diagnosis",
        ),
        Example(
            "Fill the gaps in clinic records",
            "Guess each missing cell from the rest of its row, and find the odd rows. Simulated data.",
            "impute",
            "examples.networks:gappy_records",
        ),
    ),
)  # fmt: skip
