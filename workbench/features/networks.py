"""Bayesian networks: their panel, files, inference and fitting."""

from workbench.features import AnalysisEntry, Example, Feature, FileKind, PanelEntry

FEATURE = Feature(
    rank=20,
    panels=(
        PanelEntry(
            "network",
            "Network",
            "graph-outline",
            "Models",
            "workbench.ui.panels.networks.panel:NetworkPanel",
            formats="workbench.formats.networks:NETWORKS",
            item="workbench.models.networks.document:NetworkDocument",
            has_menu=True,
            help="network.md",
            words="Bayesian network, belief network, DAG, causal, evidence, what if, inference, GeNIe, Netica, Hugin, "
            "influence diagram, decision, utility, LIMID, continuous, Gaussian, hybrid, dynamic, DBN",
        ),
    ),
    examples=(
        Example(
            "Chest clinic",
            "Learn a diagnosis network from visits with gaps in their records. Simulated data.",
            "network",
            "workbench.examples.networks:chest_clinic",
        ),
        Example(
            "Blood tests",
            "Fit numbers and categories together, through gaps and a detection limit. Simulated data.",
            "network",
            "workbench.examples.mixed_network:blood_tests",
        ),
        Example(
            "Project risk",
            "Build a model from judgement, with a ranked node, a noisy-OR and a submodel. Made-up figures.",
            "network",
            "workbench.examples.project_risk:project_risk",
        ),
        Example(
            "Burglary and earthquake",
            "Work out how an alarm behaves although nobody ever recorded it. Simulated data.",
            "network",
            "workbench.examples.networks:burglary",
        ),
        Example(
            "Candy from unlabelled bags",
            "Tell two bags apart after their sweets were mixed. Counts from Russell and Norvig.",
            "network",
            "workbench.examples.networks:candy",
        ),
    ),
    analyses=(
        AnalysisEntry(
            "infer",
            "workbench.analyses.networks.beliefs:BELIEFS",
            command="Compute every node's beliefs, given evidence.",
            drawings="workbench.ui.panels.networks.drawings:beliefs",
        ),
        AnalysisEntry(
            "fit",
            "workbench.analyses.networks.fit:FIT",
            command="Learn a network's tables from a table of cases.",
            drawings="workbench.ui.panels.networks.drawings:fitted_network",
        ),
        AnalysisEntry(
            "sample", "workbench.analyses.networks.sample:SAMPLE", command="Draw a table of cases from a network."
        ),
    ),
    files=(
        FileKind(
            "networks", "workbench.models.networks.document:NetworkDocument", "workbench.formats.networks:NETWORKS"
        ),
    ),
    saved_types={
        "network": "workbench.models.networks.network:Network",
        "node": "workbench.models.networks.node:Node",
        "parent": "workbench.models.networks.node:Parent",
        "fault": "workbench.models.networks.diagnostic_parts:Fault",
        "observable": "workbench.models.networks.diagnostic_parts:Observable",
        "states": "workbench.models.networks.domains:States",
        "probability table": "workbench.models.networks.definitions.table:Table",
        "deterministic rule": "workbench.models.networks.definitions.rule:Rule",
        "noisy max": "workbench.models.networks.definitions.noisy_max:NoisyMax",
        "ranked": "workbench.models.networks.definitions.ranked:Ranked",
        "real": "workbench.models.networks.domains:Real",
        "number equations": "workbench.models.networks.definitions.linear_gaussian:LinearGaussian",
        "fit record": "workbench.models.networks.fit_record:FitRecord",
        "fitted cases": "workbench.models.networks.fit_record:FittedCases",
        "network document": "workbench.models.networks.document:NetworkDocument",
        "drawing": "workbench.models.networks.document:Drawing",
        "submodel": "workbench.models.networks.submodels:Submodel",
        "note": "workbench.models.networks.document:Note",
        "scenario": "workbench.models.networks.scenario:Scenario",
        "in state": "workbench.models.networks.findings:InState",
        "likelihood": "workbench.models.networks.findings:Likelihood",
        "at value": "workbench.models.networks.findings:AtValue",
        "within limits": "workbench.models.networks.findings:WithinLimits",
    },
)
