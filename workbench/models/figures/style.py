"""What a user changes in how a figure looks, kept apart from the figure so that it outlasts a new run."""

import hashlib
import re
from dataclasses import dataclass, replace

from workbench.checks import Checked, require
from workbench.models.figures.figure import Axis, Band, Figure, Layer, Rule

PIXELS_PER_CM = 41
LEAST_CM, MOST_CM = 4.0, 40.0
_AMOUNT = re.compile(r"(?<![\w“])\d[\d,.]*(?=%| [a-z])")


@dataclass(frozen=True)
class FigureStyle(Checked):
    """An empty text leaves the figure's own. `size` is in centimetres, and `hidden` has the fingerprints of series."""

    title: str = ""
    x_label: str = ""
    x_unit: str = ""
    y_label: str = ""
    y_unit: str = ""
    size: tuple[float, float] | None = None
    hidden: tuple[str, ...] = ()

    def check(self) -> None:
        require(all(0 < side <= MOST_CM for side in self.size or ()), "a figure's size is out of range")

    @property
    def pixels(self) -> tuple[int, int] | None:
        return self.size and (round(self.size[0] * PIXELS_PER_CM), round(self.size[1] * PIXELS_PER_CM))

    def labelled(self, figure: Figure) -> Figure:
        x, y = _labelled(figure.x, self.x_label, self.x_unit), _labelled(figure.y, self.y_label, self.y_unit)
        return replace(figure, title=self.title or figure.title, x=x, y=y)

    def shows(self, figure: Figure) -> list[bool]:
        """For each layer."""
        if not self.hidden:
            return [True] * len(figure.layers)
        return [fingerprint(_series_of(layer, figure)) not in self.hidden for layer in figure.layers]


PLAIN = FigureStyle()


def fingerprint(text: str) -> str:
    """Stands for a label in a saved project, which must not keep the cells of a column that was dropped."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def without_amounts(title: str) -> str:
    """What stays of a title such as “Errors on 120 scans” when the data changes."""
    return _AMOUNT.sub("#", title)


def figure_key(figure: Figure) -> str:
    """The same for a figure that is drawn again from newer data, and another once it shows other columns."""
    return fingerprint("\n".join((without_amounts(figure.title), figure.x.title, figure.y.title)))


def series_names(figure: Figure) -> list[str]:
    return list(dict.fromkeys(layer.label for layer in figure.layers if layer.label))


def _labelled(axis: Axis, label: str, unit: str) -> Axis:
    return replace(axis, title=" ".join(filter(None, [label or axis.title, unit and f"({unit})"])))


def _series_of(layer: Layer, figure: Figure) -> str:
    """A band without a label goes with the one series of its colour, and so does any layer where colours are groups."""
    if layer.label or isinstance(layer, Rule):
        return layer.label
    named = [other for other in figure.layers if other.label and not isinstance(other, Rule)]
    alike = {other.label for other in named if other.colour == layer.colour}
    are_groups = len({other.colour for other in named if isinstance(other.colour, int)}) > 1
    return alike.pop() if len(alike) == 1 and (are_groups or isinstance(layer, Band)) else ""
