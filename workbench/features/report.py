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
            "workbench.ui.panels.report.panel:ReportPanel",
            help="report.md",
            words="document, word, docx, pdf, html, print, share, write up, summary",
        ),
    ),
    examples=(
        Example(
            "A short report",
            "Annotate, reorder and export three results about a diagnosis network. Simulated data.",
            "report",
            "workbench.examples.report:clinic_report",
        ),
    ),
    saved_types={
        "report": "workbench.models.report:Report",
        "report block": "workbench.models.report:Block",
        "report excerpt": "workbench.models.report:Excerpt",
        "report view": "workbench.models.report:View",
        "report illustration": "workbench.models.report:Illustration",
        "figure style": "workbench.models.figures.style:FigureStyle",
        "request": "workbench.models.report:Request",
    },
)
