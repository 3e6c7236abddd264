"""The EM monitor."""

from workbench.features import Feature, PanelEntry

FEATURE = Feature(
    rank=90,
    panels=(
        PanelEntry(
            "monitor",
            "EM monitor",
            "chart-line",
            "Output",
            "workbench.ui.panels.monitor.panel:MonitorPanel",
            at_side=True,
            help="em-monitor.md",
            words="convergence, iterations, log-likelihood, expectation maximisation, progress",
        ),
    ),
    saved_types={
        "em history": "workbench.engine.em_history:EmHistory",
        "em start": "workbench.engine.em_history:StartHistory",
    },
)
