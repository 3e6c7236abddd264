"""Structure learning and hidden classes."""

from workbench.features import AnalysisEntry, Example, Feature, Page, PanelEntry

FEATURE = Feature(
    rank=25,
    panels=(
        PanelEntry(
            "structure",
            "Structure",
            "auto-fix",
            "Models",
            "workbench.ui.panels.structure.panel:StructurePanel",
            help="structure.md",
            pages=(
                Page("Arcs", "structure.md#arcs", "learn structure, causal discovery, dependence, hill climbing"),
                Page("Review", "structure.md#review", "suggest arcs, compare networks, check a network"),
                Page("Classes", "structure.md#classes", "cluster, k-means, segments, latent class, mixture, groups"),
                Page("Over time", "temporal.md#learning-the-arcs", "dynamic Bayesian network, DBN, panel, lag"),
            ),
        ),
    ),
    examples=(
        Example(
            "Why customers leave",
            "Watch a network grow from customer records with a tenth of their cells missing. Simulated data.",
            "structure",
            "workbench.examples.structure:customers",
        ),
        Example(
            "What drives a harvest",
            "Learn a network of measurements and categories, with nothing cut into ranges. Simulated data.",
            "structure",
            "workbench.examples.structure:harvests",
        ),
        Example(
            "Kinds of commuter",
            "Find the groups hidden in a travel survey, and how many there are. Simulated data.",
            "structure",
            "workbench.examples.structure:commuters",
        ),
        Example(
            "Styles of wine",
            "Watch ellipses settle on the groups in laboratory measurements that have gaps. Simulated data.",
            "structure",
            "workbench.examples.structure:wines",
        ),
    ),
    analyses=(
        AnalysisEntry(
            "structure",
            "workbench.analyses.structure.search:STRUCTURE",
            command="Learn a network's arcs and tables from a table.",
            drawings="workbench.ui.panels.structure.drawings:learned_graph",
        ),
        AnalysisEntry(
            "review",
            "workbench.analyses.structure.review:REVIEW",
            command="Suggest arcs for a network, and compare it with another.",
        ),
        AnalysisEntry(
            "cluster",
            "workbench.analyses.structure.cluster:CLUSTER",
            command="Group a table's rows into hidden classes.",
        ),
    ),
)
