"""Temporal networks, which live in the Network panel and share its commands."""

from workbench.features import AnalysisEntry, Example, Feature

FEATURE = Feature(
    rank=22,
    examples=(
        Example(
            "Pump wear",
            "Learn how hidden wear grows from monthly inspections with gaps, and forecast one pump. Simulated data.",
            "network",
            "workbench.examples.temporal:pumps",
        ),
    ),
    analyses=(
        AnalysisEntry(
            "structure-over-time",
            "workbench.analyses.temporal.structure:TIME_STRUCTURE",
            command="Learn the arcs within and between the steps of repeated records.",
        ),
        AnalysisEntry(
            "unroll", "workbench.analyses.temporal.unroll:UNROLL", command="Spell a temporal network out step by step."
        ),
    ),
    saved_types={
        "repeating tables": "workbench.models.networks.definitions.repeating:Repeating",
        "stage": "workbench.models.networks.definitions.repeating:Stage",
        "over time": "workbench.models.networks.findings:OverTime",
        "step length": "workbench.models.temporal.step_length:StepLength",
    },
)
