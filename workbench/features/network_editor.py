"""The Network panel."""

from workbench.features import Example, Feature, PanelEntry

FEATURE = Feature(
    rank=21,
    panels=(
        PanelEntry(
            "network",
            "Network",
            "graph-outline",
            "Models",
            "ui.panels.network.panel:NetworkPanel",
            formats="formats.networks:NETWORKS",
            item="models.network_document:NetworkDocument",
            has_menu=True,
            help="network.md",
            words="Bayesian network, belief network, DAG, causal, evidence, what if, inference, GeNIe, Netica, Hugin",
        ),
    ),
    examples=(
        Example(
            "Chest clinic",
            "Learn a diagnosis network from visits with gaps in their records. Simulated data.",
            "network",
            "examples.networks:chest_clinic",
        ),
        Example(
            "Burglary and earthquake",
            "Work out how an alarm behaves although nobody ever recorded it. Simulated data.",
            "network",
            "examples.networks:burglary",
        ),
        Example(
            "Candy from unlabelled bags",
            "Tell two bags apart after their sweets were mixed. Counts from Russell and Norvig.",
            "network",
            "examples.networks:candy",
        ),
    ),
    saved_types={
        "network document": "models.network_document:NetworkDocument",
        "drawing": "models.network_document:Drawing",
        "note": "models.network_document:Note",
        "scenario": "models.scenario:Scenario",
    },
)
