"""How the columns of a table become the terms of a regression."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.tables.column import Column

SHAPES = {
    "linear": "Straight",
    "log": "Natural log",
    "log10": "Log, base 10",
    "quadratic": "Quadratic",
    "cubic": "Cubic",
    "quartic": "Quartic",
    "category": "Categories",
}
DEGREES = {"linear": 1, "quadratic": 2, "cubic": 3, "quartic": 4}
SECONDS_IN_A_YEAR = 365.2425 * 86_400

Bases = Mapping[str, Floats]
"""For each predictor's name, its own terms as (terms, rows)."""


@dataclass(frozen=True, eq=False)
class Predictor:
    """A category is compared with the first of its `levels`. Powers above the first are taken about `centre`.

    Its values are floats, NaN where missing: the numbers themselves, dates as years, or places in `levels`.
    """

    name: str
    shape: str
    levels: tuple[str, ...] = ()
    centre: float = 0.0
    is_date: bool = False

    @property
    def is_logged(self) -> bool:
        return self.shape in ("log", "log10")

    def values(self, column: Column) -> Floats:
        if self.shape == "category":
            codes, labels = column.categories()
            matches, places = match_names(labels, self.levels), {name: at for at, name in enumerate(self.levels)}
            return np.array([*(places[matches[label]] if label in matches else np.nan for label in labels), np.nan])[
                codes
            ]
        if not self.is_date:
            return column.numbers()
        if column.kind != "date":
            raise InputError(f"Column “{column.name}” does not hold dates, as it did in the fit. Change its kind.")
        return years(column)

    def term_names(self) -> list[str]:
        if self.shape == "category":
            return [f"{self.name}={level}" for level in self.levels[1:]]
        if self.is_logged:
            return [f"{self.shape}({self.name})"]
        base = f"({self.name}{-self.centre:+.15g})" if self.centre else self.name
        return [self.name, *(f"{base}^{power}" for power in range(2, DEGREES[self.shape] + 1))]

    def basis(self, values: Floats) -> Floats:
        if self.shape == "category":
            return (values == np.arange(1, len(self.levels))[:, None]).astype(float)
        if self.is_logged:
            return (np.log if self.shape == "log" else np.log10)(values)[None]
        powers = [(values - self.centre) ** power for power in range(2, DEGREES[self.shape] + 1)]
        return np.stack([values, *powers]) if powers else values[None]


def years(column: Column) -> Floats:
    return 1970 + (column.values - np.datetime64(0, "s")) / np.timedelta64(1, "s") / SECONDS_IN_A_YEAR


@dataclass(frozen=True, eq=False)
class Terms:
    """An intercept, each predictor's own terms, then the products of the terms of each pair in `interactions`."""

    predictors: tuple[Predictor, ...]
    interactions: tuple[tuple[str, str], ...] = ()

    def count(self) -> int:
        sizes = {predictor.name: len(predictor.term_names()) for predictor in self.predictors}
        return 1 + sum(sizes.values()) + sum(sizes[first] * sizes[second] for first, second in self.interactions)

    def names(self) -> list[str]:
        own = {predictor.name: predictor.term_names() for predictor in self.predictors}
        products = (":".join(pair) for first, second in self.interactions for pair in product(own[first], own[second]))
        return ["Intercept", *(name for names in own.values() for name in names), *products]

    def factors(self) -> Integers:
        """(terms, 2): the places of the two terms whose product each is. One that is no product has the intercept."""
        places = iter(range(1, self.count()))
        own = {predictor.name: [next(places) for _ in predictor.term_names()] for predictor in self.predictors}
        products = (pair for first, second in self.interactions for pair in product(own[first], own[second]))
        return np.array([(0, 0), *((place, 0) for block in own.values() for place in block), *products])

    def bases(self, values: Mapping[str, Floats]) -> Bases:
        return {predictor.name: predictor.basis(values[predictor.name]) for predictor in self.predictors}

    def design(self, bases: Bases, rows: int) -> Floats:
        """(rows, terms). A basis of one row stands for every row."""
        columns = np.empty((self.count(), rows))
        columns[0] = 1
        for index, term in enumerate(self._terms(bases), 1):
            columns[index] = term
        return columns.T

    def _terms(self, bases: Bases) -> Iterator[Floats]:
        for predictor in self.predictors:
            yield from bases[predictor.name]
        for first, second in self.interactions:
            yield from (one * other for one, other in product(bases[first], bases[second]))
