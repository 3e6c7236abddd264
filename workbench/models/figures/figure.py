"""Descriptions of plots, free of any drawing library."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from workbench.arrays import Array, Floats
from workbench.checks import Checked, check_shapes

Colour: TypeAlias = int | Literal["accent", "evidence", "good", "bad", "muted", "faint", "text"]
"""A place in the series palette, or one of the theme's roles."""


@dataclass(frozen=True, eq=False)
class Axis:
    """`categories` label the positions 0, 1, 2… or `category_positions`; a `date` axis counts seconds since 1970."""

    title: str
    scale: Literal["linear", "log"] = "linear"
    style: Literal["number", "whole", "percent", "date"] = "number"
    categories: tuple[str, ...] = ()
    limits: tuple[float, float] | None = None
    inverted: bool = False
    category_positions: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class Line(Checked):
    """NaN breaks the line. Layers with a `label` are in the legend."""

    x: Array
    y: Array
    label: str = ""
    colour: Colour = 0
    dashed: bool = False
    width: float = 2.0

    def check(self) -> None:
        check_shapes((self.x, "n"), (self.y, "n"))


@dataclass(frozen=True, eq=False)
class Points(Checked):
    x: Array
    y: Array
    label: str = ""
    colour: Colour = 0
    shape: Literal["circle", "square", "up", "down", "diamond", "cross"] = "circle"
    size: float = 8.0

    def check(self) -> None:
        check_shapes((self.x, "n"), (self.y, "n"))


@dataclass(frozen=True, eq=False)
class Band(Checked):
    """NaN breaks the band."""

    x: Array
    low: Array
    high: Array
    label: str = ""
    colour: Colour = 0

    def check(self) -> None:
        check_shapes((self.x, "n"), (self.low, "n"), (self.high, "n"))


@dataclass(frozen=True, eq=False)
class Bars(Checked):
    """Bars centred on `positions`, from `starts` (or 0) to `ends`."""

    positions: Array
    ends: Array
    label: str = ""
    colour: Colour = 0
    thickness: float | Floats = 0.8
    starts: Array | None = None
    horizontal: bool = False

    def check(self) -> None:
        check_shapes((self.positions, "n"), (self.ends, "n"), (self.starts, "n"))


@dataclass(frozen=True, eq=False)
class Rule:
    """A labelled line across the whole plot."""

    position: float
    label: str = ""
    colour: Colour = "muted"
    vertical: bool = False


@dataclass(frozen=True, eq=False)
class Heatmap(Checked):
    """`values[row, column]` fills `extent` (left, bottom, width, height), row 0 at the bottom. NaN is blank."""

    values: Array
    extent: tuple[float, float, float, float]
    label: str = ""
    colour: Colour = 0

    def check(self) -> None:
        check_shapes((self.values, "rows columns"), (self.extent, "4"))


Layer: TypeAlias = Line | Points | Band | Bars | Rule | Heatmap


@dataclass(frozen=True, eq=False)
class Figure:
    title: str
    x: Axis
    y: Axis
    layers: tuple[Layer, ...] = field(default=())
    equal_axes: bool = False
