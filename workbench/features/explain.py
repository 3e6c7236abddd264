"""Explaining a network's answer."""

from workbench.features import AnalysisEntry, Example, Feature, Page, PanelEntry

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
                Page("Drivers", "explain.md#drivers", "key drivers, what moves it, influence, risk factors"),
                Page("Most probable", "explain.md#most-probable", "MPE, MAP, best explanation"),
                Page("What next", "explain.md#what-next", "value of information, best test"),
                Page("Sensitivity", "explain.md#sensitivity", "tornado, robustness"),
                Page("Joint table", "explain.md#joint-table", "combinations, joint probability"),
                Page("Arcs", "explain.md#arcs", "strength of influence, d-separation"),
                Page("Scenarios", "explain.md#scenarios", "what if, side by side"),
                Page("Diagnose", "diagnose.md", "faults, tests, troubleshoot, costs"),
            ),
        ),
    ),
    analyses=(
        AnalysisEntry("findings", "workbench.analyses.explain.findings:FINDINGS"),
        AnalysisEntry("most probable", "workbench.analyses.explain.most_probable:MOST_PROBABLE"),
        AnalysisEntry("next observation", "workbench.analyses.explain.next_observation:NEXT_OBSERVATION"),
        AnalysisEntry("sensitivity", "workbench.analyses.explain.tornado:TORNADO"),
        AnalysisEntry("joint table", "workbench.analyses.explain.joint:JOINT"),
        AnalysisEntry("arcs", "workbench.analyses.explain.arcs:ARCS"),
        AnalysisEntry("scenarios", "workbench.analyses.explain.scenarios:SCENARIOS"),
        AnalysisEntry(
            "diagnose",
            "workbench.analyses.explain.diagnose:DIAGNOSE",
            command="Rank a network's faults, and the tests to make next.",
        ),
        AnalysisEntry(
            "drivers",
            "workbench.analyses.explain.drivers:DRIVERS",
            command="Find which nodes move a target, and which way.",
        ),
        AnalysisEntry(
            "explain",
            "workbench.analyses.explain.everything:EXPLAIN",
            command="Explain a network's beliefs, given evidence.",
        ),
    ),
    examples=(
        Example(
            "Why suspect lung cancer?",
            "See which findings drive a diagnosis and what to test next. Figures from Lauritzen and Spiegelhalter.",
            "explain",
            "workbench.examples.networks:diagnosis",
        ),
        Example(
            "Diagnose a breathless patient",
            "Enter results and watch the diseases reorder. Lauritzen and Spiegelhalter's figures; invented costs.",
            "explain",
            "workbench.examples.networks:faults_and_tests",
        ),
    ),
)
