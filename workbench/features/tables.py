"""Tables."""

from workbench.features import AnalysisEntry, Example, Feature, FileKind, Page, PanelEntry

FEATURE = Feature(
    rank=10,
    panels=(
        PanelEntry(
            "data",
            "Data",
            "table",
            "",
            "workbench.ui.panels.tables.panel:DataPanel",
            formats="workbench.formats.tables:TABLES",
            item="workbench.models.tables.dataset:Dataset",
            has_menu=True,
            help="data.md",
            words="csv, excel, spreadsheet, spss, stata, sas, import, clean, prepare, recode, discretise, bin",
            pages=(
                Page("Table", "data.md", "cells, rows, columns, sort, histogram, describe, summary, profile"),
                Page("Missing", "data.md#missing", "missing values, gaps, NA, blanks, patterns"),
                Page("Plot", "data.md#plot", "scatter, crosstab, correlation, box plot, mosaic, chart"),
                Page("Roles", "roles.md", "subject, id, group, weight, frequency, time, limit flag, missing code"),
            ),
        ),
    ),
    examples=(
        Example(
            "Tidy a messy table",
            "Generated clinic visits with a title row, decimal commas and -999 for gaps, and two steps to edit.",
            "data",
            "workbench.examples.tables:clinic",
        ),
        Example(
            "Read a survey and lab results",
            "A generated well survey with detection limits, age bands, lists of options, tick boxes and a typing slip.",
            "data",
            "workbench.examples.tables:survey",
        ),
        Example(
            "Repeat visits",
            "Generated scans of 60 patients with random diagnoses. Set Subject to None to see how a test can flatter.",
            "data",
            "workbench.examples.tables:repeat_visits",
        ),
    ),
    analyses=(
        AnalysisEntry(
            "describe",
            "workbench.analyses.tables.describe:DESCRIBE",
            command="List a table's columns with their kinds and missing counts.",
        ),
        AnalysisEntry("profile", "workbench.analyses.tables.profile:PROFILE"),
        AnalysisEntry("missing cells", "workbench.analyses.tables.missingness:MISSINGNESS"),
        AnalysisEntry("pair plot", "workbench.analyses.tables.pair_plot:PAIR_PLOT"),
        AnalysisEntry(
            "convert",
            "workbench.analyses.tables.convert:CONVERT",
            command="Save a table or a network in another format.",
        ),
    ),
    files=(FileKind("tables", "workbench.models.tables.dataset:Dataset", "workbench.formats.tables:TABLES"),),
    saved_types={
        "rows": "workbench.models.tables.row_set:RowSet",
        "dataset": "workbench.models.tables.dataset:Dataset",
        "column": "workbench.models.tables.column:Column",
        "cells as read": "workbench.models.tables.column:AsRead",
        "cell bounds": "workbench.models.tables.censoring:Bounds",
        "role": "workbench.models.tables.roles.role:Role",
        "roles": "workbench.models.tables.roles.role:Roles",
        "recipe": "workbench.models.tables.dataset:Recipe",
        "step": "workbench.models.tables.dataset:Step",
        "withheld steps": "workbench.models.tables.dataset:Withheld",
    },
)
