"""Puts one column below another, lining up their states."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pyarrow as pa

from workbench.errors import InputError
from workbench.models.matching import pair_names
from workbench.models.tables.cells.kinds import interpret
from workbench.models.tables.cells.limits import are_bands
from workbench.models.tables.cells.spelled import Conventions
from workbench.models.tables.censoring import Bounds
from workbench.models.tables.column import Column, recoded


def stacked(top: Column, bottom: Column) -> Column:
    trained_on = top.trained_on.union(bottom.trained_on) if top.trained_on else bottom.trained_on
    filled = np.concatenate([top.is_filled(), bottom.is_filled()])
    return replace(_stacked_cells(top, bottom), trained_on=trained_on, filled=filled if filled.any() else None)


def _stacked_numbers(top: Column, bottom: Column, typed: pa.ChunkedArray) -> Column:
    if top.unit and bottom.unit and top.unit != bottom.unit:
        raise InputError(
            f"“{top.name}” is in {top.unit} in one table and in {bottom.unit} in the other. Convert one of them with "
            "a formula first."
        )
    bounds = Bounds.stacked([top.as_bounds(), bottom.as_bounds()])
    whole = Column.of_bounds(top.name, bounds, top.unit or bottom.unit)
    return replace(whole, typed=typed, banded=(top.banded or bottom.banded) and are_bands(bounds))


def _stacked_cells(top: Column, bottom: Column) -> Column:
    name = top.name
    if top.kind != bottom.kind and bottom.missing == len(bottom):
        bottom = top.all_gaps(len(bottom))
    elif top.kind != bottom.kind and top.missing == len(top):
        top = bottom.all_gaps(len(top))
    cells = (half.as_text() if half.typed is None else half.typed.cast(pa.string()) for half in (top, bottom))
    typed = pa.chunked_array([chunk for half in cells for chunk in half.chunks], pa.string())
    if top.kind != bottom.kind:
        kind: Literal["text", "category"] = "text" if "text" in (top.kind, bottom.kind) else "category"
        return interpret(name, typed, Conventions(), kind)[0]
    if top.kind == "number":
        return _stacked_numbers(top, bottom, typed)
    if top.kind != "category":
        return Column(name, top.kind, np.concatenate([top.values, bottom.values]), typed=typed)
    same = pair_names(bottom.states, top.states)
    index = {state: code for code, state in enumerate([*top.states, *(s for s in bottom.states if s not in same)])}
    codes = np.concatenate([top.values, recoded(bottom.values, [index[same.get(s, s)] for s in bottom.states])])
    intervals = top.intervals if len(index) == len(top.states) else None
    whole = Column.of_categories(name, codes, list(index))
    return replace(whole, typed=typed.dictionary_encode(), intervals=intervals)
