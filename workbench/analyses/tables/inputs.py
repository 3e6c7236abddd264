"""The input that most analyses of a table share."""

from dataclasses import dataclass
from typing import Annotated, TypeAlias

from workbench.analyses.inputs import Input
from workbench.models.tables.dataset import Dataset

Cases: TypeAlias = Annotated[Dataset, Input("Data", "The cases, one a row.", part="training")]


@dataclass(frozen=True)
class TableInputs:
    table: Cases
