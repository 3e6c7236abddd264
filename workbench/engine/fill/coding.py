"""Variables as standardised numbers for one joint normal: a label becomes indicators."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.fill.neighbours import from_related_rows
from workbench.engine.fill.variables import Rows, Variable
from workbench.engine.gaussian.cells import Cells

_MOST_INDICATORS = 24
_INDICATORS_IN_ALL = 150
"""Past these, rare labels share an indicator. They can still be filled in."""


@dataclass(frozen=True, eq=False)
class Code:
    """A variable's `places` among the coded columns, each of which is (x - centre) / scale.

    x is the number, its logarithm if it `is_logged`, or whether the label is that one of the `indicated`.
    """

    places: slice
    centres: Floats
    scales: Floats
    indicated: Integers | None = None
    is_logged: bool = False

    def coded(self, values: Floats) -> Floats:
        """Of shape (places, rows)."""
        if self.indicated is not None:
            values = np.where(np.isnan(values), np.nan, values == self.indicated[:, None])
        elif self.is_logged:
            with np.errstate(divide="ignore"):
                values = np.log(np.maximum(values, 0))
        return (values - self.centres[:, None]) / self.scales[:, None]

    def plain(self, coded: Floats) -> Floats:
        """x, of shape (places, rows)."""
        return coded * self.scales[:, None] + self.centres[:, None]

    def numbers(self, coded: Floats) -> Floats:
        return np.exp(self.plain(coded)[0]) if self.is_logged else self.plain(coded)[0]


def coded_table(variables: Sequence[Variable], rows: Rows) -> tuple[Cells, list[Code]]:
    """After the variables' own columns come those that say what a row's related rows hold."""
    labelled = sum(variable.labels > 0 for variable in variables)
    most = int(np.clip(_INDICATORS_IN_ALL // max(1, labelled), 2, _MOST_INDICATORS))
    columns: list[Floats] = []
    limits = {}
    codes = []
    for variable in variables:
        code = _of_labels(variable, len(columns), most) if variable.labels else _of_numbers(variable, len(columns))
        if variable.limits is not None:
            lower, upper = variable.limits
            if variable.support.floor >= 0:
                lower = np.where(variable.is_limit & (upper > 0), np.maximum(lower, 0), lower)
            limits[len(columns)] = (code.coded(lower)[0], code.coded(upper)[0])
        columns.extend(code.coded(variable.values))
        codes.append(code)
    own = Cells(tuple(columns), limits)
    for variable, code in zip(variables, codes, strict=True):
        if np.isnan(variable.values).any():
            for place in range(code.places.start, code.places.stop):
                columns += from_related_rows(own.rough(place), rows)
    return Cells(columns, limits), codes


def _of_labels(variable: Variable, place: int, most: int) -> Code:
    counts = np.bincount(variable.stated.astype(np.int64), minlength=variable.labels)
    indicated = np.argsort(-counts, kind="stable")[: np.clip(np.count_nonzero(counts) - 1, 1, most)]
    shares = counts[indicated] / counts.sum()
    scales = np.where(shares < 1, np.sqrt(shares * (1 - shares)), 1.0)
    return Code(slice(place, place + len(indicated)), shares, scales, indicated)


def _of_numbers(variable: Variable, place: int) -> Code:
    """Only what lies beyond a limit rests on the normal shape, so only a column with limits needs a log scale."""
    stated = variable.stated
    is_logged = variable.limits is not None and stated.min() > 0 and _suits_logarithms(stated)
    if is_logged:
        stated = np.log(stated)
    scale = stated.std() if np.ptp(stated) else 1.0
    return Code(slice(place, place + 1), np.array([stated.mean()]), np.array([scale]), is_logged=bool(is_logged))


def _suits_logarithms(numbers: Floats) -> bool:
    """Whether the log-normal is likelier than the normal."""
    logarithms = np.log(numbers)
    return bool(logarithms.std() * np.exp(logarithms.mean()) < numbers.std())
