"""Influence diagrams, which live in the Network panel."""

from workbench.features import AnalysisEntry, Example, Feature

FEATURE = Feature(
    rank=21,
    examples=(
        Example(
            "Oil wildcatter",
            "Decide whether to test, and then whether to drill. Figures from Raiffa.",
            "network",
            "workbench.examples.decisions:oil_wildcatter",
        ),
    ),
    analyses=(
        AnalysisEntry(
            "decide",
            "workbench.analyses.decisions.decide:DECIDE",
            command="Find the best choices in an influence diagram.",
        ),
    ),
    saved_types={
        "decision": "workbench.models.decisions.definitions:Decision",
        "utility": "workbench.models.decisions.definitions:Utility",
        "payoff": "workbench.models.networks.domains:Payoff",
    },
)
