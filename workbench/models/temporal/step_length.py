"""How much time one step of a temporal network stands for."""

import math
from dataclasses import dataclass
from typing import Literal

from workbench.checks import Checked, require

Unit = Literal["numbers", "milliseconds", "months"]
"""Those of a column of numbers, or one of two between dates."""


@dataclass(frozen=True)
class StepLength(Checked):
    size: float
    unit: Unit

    def check(self) -> None:
        require(0 < self.size < math.inf, "a step has no length")
