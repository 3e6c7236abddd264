"""The report, and the command that repeats any result."""

from workbench.features import Example, Feature, PanelEntry

FEATURE = Feature(
    rank=95,
    panels=(
        PanelEntry(
            "report",
            "Report",
            "file-document-outline",
            "Output",
            "ui.panels.report.panel:ReportPanel",
            help="report.md",
            words="document, pdf, html, print, share, write up, summary",
        ),
    ),
    commands={
        "report": "Bring a project's report up to date and save it as HTML or PDF.",
        "run": "Run any analysis of the window by its name.",
    },
    examples=(
        Example(
            "A short report",
            "Annotate, reorder and export three results about a diagnosis network. Simulated data.",
            "report",
            "examples.report:clinic_report",
        ),
    ),
    saved_types={
        "report": "models.report:Report",
        "report block": "models.report:Block",
        "report excerpt": "models.report:Excerpt",
        "report illustration": "models.report:Illustration",
        "request": "models.report:Request",
    },
)
