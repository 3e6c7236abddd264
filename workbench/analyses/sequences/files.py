"""What the analyses of sequences take and make in common."""

from typing import Annotated, TypeAlias

from workbench.analyses.inputs import Input
from workbench.analyses.outputs import Saved
from workbench.models.tables.dataset import Dataset

Steps: TypeAlias = Annotated[Dataset, Input("Data", "The steps, one a row.", part="training")]
ForecastTable: TypeAlias = Annotated[
    Dataset | None,
    Saved("Where to save the forecast, as a table.", "--forecast-out", way_out="Say how many steps with --forecast."),
]
