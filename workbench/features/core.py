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
            "ui.shell.welcome:WelcomePanel",
            help="tutorial.md",
            words="home, start, examples, gallery, recent",
        ),
    ),
    saved_types={
        "project": "project.state:ProjectState",
        "result": "models.result:Result",
        "table": "models.result:Table",
        "figure": "models.figure:Figure",
        "axis": "models.figure:Axis",
        "line": "models.figure:Line",
        "points": "models.figure:Points",
        "band": "models.figure:Band",
        "bars": "models.figure:Bars",
        "rule": "models.figure:Rule",
        "heatmap": "models.figure:Heatmap",
    },
)
