"""From probabilities to decisions, and the plots and tables that show how good those are."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from workbench.analyses.settings import Settings, option
from workbench.arrays import Floats, Integers
from workbench.errors import InputError
from workbench.models.figures.figure import Axis, Bars, Figure, Layer, Line, Points, Rule
from workbench.models.matching import match_names
from workbench.models.result import Cell, Table
from workbench.wording import number, percent, quoted, unused_name

_CALIBRATION_BINS, _MOST_CURVE_POINTS = 10, 1000
_DIAGONAL = np.array([0.0, 1.0])


class CostSettings(Settings):
    positive: str | None = option(
        None, "Class to catch", "The class that costs, the ROC curve and log-odds are about.",
        blank="The rarest", advanced=True, in_form=False, metavar="CLASS",
    )  # fmt: skip
    miss_cost: float = option(
        1.0, "Cost of missing it", "How many false alarms one missed case is worth; this sets the threshold.",
        gt=0, le=1e9, advanced=True,
    )  # fmt: skip


def positive_class(classes: Sequence[str], labels: Integers, settings: CostSettings) -> int:
    if settings.positive is None:
        counts = np.bincount(labels[labels >= 0], minlength=len(classes))[: len(classes)]
        return len(classes) - 1 - int(np.where(counts, counts, np.inf)[::-1].argmin())
    if (found := match_names([settings.positive], classes).get(settings.positive)) is None:
        raise InputError(f"There is no class “{settings.positive}”. The classes are {quoted(classes, 12)}.", "positive")
    return classes.index(found)


class Scored(Protocol):
    """Each class's probability in rows whose true class is known. `scored_rows` names those rows."""

    @property
    def classes(self) -> tuple[str, ...]: ...
    @property
    def held_out(self) -> Floats: ...
    @property
    def held_out_labels(self) -> Integers: ...
    @property
    def scored_rows(self) -> str: ...


class Decisions:
    """Picks the class of least expected cost, when missing the `positive` one costs `miss_cost` and other errors 1."""

    def __init__(self, classifier: Scored, settings: CostSettings) -> None:
        self._classes, self._cost = classifier.classes, settings.miss_cost
        self._held_out, self._labels = classifier.held_out, classifier.held_out_labels
        self._scored_rows = classifier.scored_rows
        self.positive = positive_class(self._classes, self._labels, settings)
        self.name = self._classes[self.positive]
        self.threshold = 1 / (1 + self._cost) if len(self._classes) == 2 else None
        self._chances, self._is_positive = self._held_out[:, self.positive], self._labels == self.positive

    def __call__(self, probabilities: Floats) -> Integers:
        return (probabilities * np.where(np.arange(len(self._classes)) == self.positive, self._cost, 1)).argmax(axis=1)

    def rule(self) -> str:
        if self.threshold is not None:
            return f"A row is called “{self.name}” when its probability is over {percent(self.threshold)}."
        return (
            "Each row gets its likeliest class"
            + f", with “{self.name}” weighted {number(self._cost)} times" * (self._cost != 1)
            + "."
        )

    def confusion(self, probabilities: Floats, labels: Integers, scored_rows: str) -> Table:
        count, called = len(self._classes), self(probabilities)
        cells = np.bincount(labels.astype(np.intp) * count + called, minlength=(count + 1) * count).reshape(-1, count)
        names = (*self._classes, "(not in training)")
        rows: tuple[tuple[Cell, ...], ...] = tuple(
            (names[label], row[label] / sum(row) if label < count else 0.0, *row)
            for label, row in enumerate(cells.tolist())
            if sum(row)
        )
        right = unused_name("Right", self._classes)
        headings = ("True class", right, *(f"Called {name}" for name in self._classes))
        return Table(f"Confusion matrix on {scored_rows}. {self.rule()}", headings, rows, {right: "percent"})

    def roc(self) -> Figure:
        _, caught, alarms = self._sweep()
        x, y = alarms / max(1, alarms[-1]), caught / max(1, caught[-1])
        shown, called = _thinned(len(x)), self(self._held_out) == self.positive
        here = [
            np.array([(called & group).sum() / max(1, group.sum())])
            for group in (~self._is_positive, self._is_positive)
        ]
        layers = (
            Line(_DIAGONAL, _DIAGONAL, "guessing", "faint", dashed=True),
            Line(x[shown], y[shown], f"area {np.trapezoid(y, x):.3f}"),
            Points(here[0], here[1], "threshold in use", "evidence", "diamond", 11),
        )
        return Figure(f"ROC curve for “{self.name}”", _share("False alarms"), _share("Caught"), layers, equal_axes=True)

    def area(self) -> float | None:
        """Under the ROC curve. None unless the rows have the class and another."""
        _, caught, alarms = self._sweep()
        return float(np.trapezoid(caught / caught[-1], alarms / alarms[-1])) if caught[-1] and alarms[-1] else None

    def lift(self) -> Figure:
        _, caught, alarms = self._sweep()
        taken = ((caught + alarms) / len(self._labels))[1:]
        lift = caught[1:] / max(1, caught[-1]) / taken
        shown = _thinned(len(taken))
        layers = (Line(np.append(0, taken[shown]), np.append(lift[0], lift[shown])), Rule(1, "guessing", "faint"))
        return Figure(
            f"Lift for “{self.name}”", _share("Rows taken, likeliest first"), Axis("Times the overall rate"), layers
        )

    def calibration(self) -> Figure:
        bins = np.minimum(self._chances * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
        counts = np.bincount(bins)
        said, seen = (
            np.bincount(bins, values)[counts > 0] / counts[counts > 0] for values in (self._chances, self._is_positive)
        )
        margin = np.sqrt(said * (1 - said) / counts[counts > 0]) * 1.96
        layers: tuple[Layer, ...] = (
            Bars(said, np.minimum(said + margin, 1), "expected range", "faint", 0.012, np.maximum(said - margin, 0)),
            Line(_DIAGONAL, _DIAGONAL, "", "faint", dashed=True),
            Points(said, seen, self._scored_rows),
        )
        return Figure(
            f"Calibration for “{self.name}”",
            _share("Probability given"),
            _share(f"Share that were “{self.name}”"),
            layers,
            equal_axes=True,
        )

    def cost_curve(self) -> Figure:
        thresholds, caught, alarms = self._sweep()
        costs, shown = (self._cost * (caught[-1] - caught) + alarms) / len(self._labels), _thinned(len(thresholds))
        layers = (
            Line(thresholds[shown], costs[shown]),
            Rule(1 / (1 + self._cost), "least expected cost", "evidence", True),
        )
        return Figure(
            f"Cost on training's {self._scored_rows}",
            _share(f"Threshold for “{self.name}”"),
            Axis("Mean cost"),
            layers,
        )

    def _sweep(self) -> tuple[Floats, Floats, Floats]:
        """Falling thresholds, and the cases caught and false alarms at each."""
        levels, places = np.unique(-self._chances, return_inverse=True)
        caught, alarms = (
            np.append(0, np.bincount(places, group).cumsum()) for group in (self._is_positive, ~self._is_positive)
        )
        return np.append(1, -levels), caught, alarms


def _share(title: str) -> Axis:
    return Axis(title, style="percent", limits=(0, 1))


def _thinned(points: int) -> Integers:
    return np.unique(np.linspace(0, points - 1, _MOST_CURVE_POINTS).round().astype(int))


def log_odds_bars(title: str, names: Sequence[str], log_odds: Floats, positive: str) -> Figure:
    places = np.arange(len(names))
    layers = tuple(
        Bars(places[side], log_odds[side], f"{word} “{positive}”", colour, horizontal=True)
        for side, word, colour in ((log_odds > 0, "for", 1), (log_odds <= 0, "against", 0))
        if side.any()
    )
    return Figure(title, Axis("Log-odds"), Axis("", categories=tuple(names), inverted=True), layers)
