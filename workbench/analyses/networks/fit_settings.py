"""The options of a fit."""

from typing import Literal

import numpy as np

from workbench.analyses.iterative import IterativeSettings
from workbench.analyses.networks.prior import pseudo_count_option
from workbench.analyses.sequences.timeline import OrderSettings
from workbench.analyses.settings import option
from workbench.arrays import Floats


class FitSettings(IterativeSettings, OrderSettings):
    """The order of the rows matters only to a temporal network."""

    prior: Literal["pseudo-counts", "current"] = option(
        "pseudo-counts", "Prior", "What the tables lean on where the data is thin.",
        choices={"pseudo-counts": "Pseudo-counts", "current": "The current tables"},
    )  # fmt: skip
    pseudo_count: float | None = pseudo_count_option(ge=0, le=1e12, shown_if={"prior": ("pseudo-counts",)})
    prior_weight: float = option(
        10.0, "Weight of the current tables", "How many cases each row of the current tables is worth.",
        gt=0, le=1e12, shown_if={"prior": ("current",)},
    )  # fmt: skip
    weight: str | None = option(
        None, "Weight column", "A column that says how many cases each row stands for, or none.",
        columns=("number",), blank="The table's Count, if any", metavar="COLUMN", role="count",
    )  # fmt: skip
    recut: bool = option(
        False, "Rechoose cut points",
        "Cuts each number column again where it best predicts its node's parents and children.",
    )  # fmt: skip
    missing_as_state: tuple[str, ...] = option(
        (), "Missing is a state in", "Columns whose gaps tell you something: their nodes get a state named missing.",
        columns=(),
    )  # fmt: skip
    start: Literal["current", "random"] = option(
        "current", "First start", "Starting from the current tables keeps their zeros; random tables have none.",
        choices={"current": "The current tables", "random": "Random tables"}, advanced=True,
    )  # fmt: skip
    lock: tuple[str, ...] = option((), "Locked nodes", "Nodes whose tables are left as they are.", in_form=False)
    columns: dict[str, str] = option(
        {}, "Columns", "The column that feeds a node; nothing after = hides the node.",
        flag="column", metavar="NODE=COLUMN", in_form=False,
    )  # fmt: skip
    values: dict[str, str] = option(
        {}, "Values", "The state that a value stands for; nothing after = treats it as missing.",
        flag="map", metavar="NODE:VALUE=STATE", in_form=False,
    )  # fmt: skip

    def pseudo_counts(self, tables: Floats) -> Floats | None:
        """For each entry of these flat tables. None leaves them to the data."""
        if self.prior == "current":
            return self.prior_weight * tables
        return None if self.pseudo_count is None else np.full(len(tables), self.pseudo_count)
