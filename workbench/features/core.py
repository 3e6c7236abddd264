"""The welcome view, and the types that every project holds."""

from workbench.features import Feature, PanelEntry

FEATURE = Feature(
    rank=0,
    panels=(
        PanelEntry(
            "welcome",
            "Welcome",
            "home-outline",
            "",
            "workbench.ui.shell.welcome:WelcomePanel",
            help="tutorial.md",
            words="home, start, examples, gallery, recent",
        ),
    ),
    saved_types={
        "project": "workbench.projects.state:ProjectState",
        "page": "workbench.projects.pages:PageState",
        "result": "workbench.models.result:Result",
        "table": "workbench.models.result:Table",
        "figure": "workbench.models.figures.figure:Figure",
        "axis": "workbench.models.figures.figure:Axis",
        "line": "workbench.models.figures.figure:Line",
        "points": "workbench.models.figures.figure:Points",
        "band": "workbench.models.figures.figure:Band",
        "bars": "workbench.models.figures.figure:Bars",
        "rule": "workbench.models.figures.figure:Rule",
        "heatmap": "workbench.models.figures.figure:Heatmap",
    },
)
