"""Temporal networks, which live in the Network panel and share its commands."""

from workbench.features import AnalysisEntry, Feature

FEATURE = Feature(
    rank=22,
    analyses=(
        AnalysisEntry(
            "unroll", "workbench.analyses.temporal.unroll:UNROLL", command="Spell a temporal network out step by step."
        ),
    ),
    saved_types={
        "repeating tables": "workbench.models.networks.definitions.repeating:Repeating",
        "stage": "workbench.models.networks.definitions.repeating:Stage",
        "over time": "workbench.models.networks.findings:OverTime",
    },
)
