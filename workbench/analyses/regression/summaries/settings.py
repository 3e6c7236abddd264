"""The options of a summary."""

from workbench.analyses.regression.settings import (
    ONE_COLUMN,
    WITH_EVENTS,
    ReadingSettings,
    column_option,
    confidence_option,
    group_option,
)
from workbench.analyses.settings import option


class SummarySettings(ReadingSettings):
    response: str | None = column_option(
        "Column", "The numbers, times or categories to sum up.", shown_if=ONE_COLUMN, flag="column"
    )
    by: str | None = column_option("Compare by", "Each of this column's values makes a group.", "One group of all rows")
    horizon: float | None = option(
        None,
        "Mean up to time",
        "Lifetimes count in the mean for at most this long.",
        gt=0,
        blank="As far as all groups are known",
        shown_if=WITH_EVENTS,
        advanced=True,
    )
    group: str | None = group_option("Subject", advanced=True)
    confidence: float = confidence_option()
