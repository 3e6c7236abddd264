"""Bayesian networks: their files, inference and fitting."""

from workbench.features import Feature

FEATURE = Feature(
    rank=20,
    commands={
        "infer": "Compute every node's beliefs, given evidence.",
        "fit": "Learn a network's tables from a table of cases.",
        "sample": "Draw a table of cases from a network.",
    },
    drawings={"infer": "ui.panels.network.drawings:beliefs", "fit": "ui.panels.network.drawings:fitted_network"},
    saved_types={
        "network": "models.network:Network",
        "node": "models.network:Node",
    },
)
