"""Bayesian networks: their files, inference and fitting."""

from workbench.features import Feature

FEATURE = Feature(
    rank=20,
    commands={
        "infer": ("cli.networks:INFER_COMMAND", "Compute every node's beliefs, given evidence."),
        "fit": ("cli.networks:FIT_COMMAND", "Learn a network's tables from a table of cases."),
        "sample": ("cli.networks:SAMPLE_COMMAND", "Draw a table of cases from a network."),
    },
    drawings={"infer": "ui.panels.network.drawings:beliefs", "fit": "ui.panels.network.drawings:fitted_network"},
    saved_types={
        "network": "models.network:Network",
        "node": "models.network:Node",
    },
)
