"""Explaining a network's answer."""

from workbench.features import Example, Feature, Page, PanelEntry

FEATURE = Feature(
    rank=22,
    panels=(
        PanelEntry(
            "explain",
            "Explain",
            "lightbulb-on-outline",
            "Models",
            "workbench.ui.panels.explain.panel:ExplainPanel",
            help="explain.md",
            words="why, diagnosis",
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
    ),
    commands={
        "explain": "Explain a network's beliefs, given evidence.",
    },
    examples=(
        Example(
            "Why suspect lung cancer?",
            "See which findings drive a diagnosis and what to test next. Figures from Lauritzen and Spiegelhalter.",
            "explain",
            "workbench.examples.networks:diagnosis",
        ),
    ),
)
