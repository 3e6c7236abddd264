"""Required and forbidden arcs, time tiers and the parent limit, as the user states them."""

import math
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

import numpy as np

from workbench.analyses.settings import Settings, option
from workbench.engine.structure.constraints import Constraints
from workbench.engine.structure.counting_kernels import MOST_CELLS
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.wording import counted, quoted

ARROW = "->"
_ARC = f"PARENT{ARROW}CHILD"


class ArcRules(Settings):
    max_parents: int | None = option(
        None, "Most parents", "The most arcs that may point to one node.", ge=0, blank="No limit"
    )
    require: tuple[str, ...] = option((), "Required arcs", "Arcs that must be there.", metavar=_ARC, in_form=False)
    forbid: tuple[str, ...] = option((), "Forbidden arcs", "Arcs that must not be there.", metavar=_ARC, in_form=False)
    tiers: dict[str, str] = option(
        {}, "Time tiers", "No arc points to an earlier tier. A column without a tier is free.",
        flag="tier", metavar="COLUMN=N", in_form=False,
    )  # fmt: skip


def split_arc(arc: str, names: Sequence[str]) -> tuple[str, str] | None:
    """A name may itself hold an arrow, so every place is tried."""
    parts = arc.split(ARROW)
    for place in range(1, len(parts)):
        ends = ARROW.join(parts[:place]), ARROW.join(parts[place:])
        found = match_names(ends, names)
        if all(end in found for end in ends):
            return found[ends[0]], found[ends[1]]
    return None


def constraints_from(rules: ArcRules, names: Sequence[str], sizes: Sequence[int]) -> Constraints:
    def ends(arc: str, field: str) -> tuple[int, int]:
        if (found := split_arc(arc, names)) is None:
            raise InputError(
                f"The arc “{arc}” does not join two of the columns in use, which are {quoted(names, 12)}. "
                f"Remove it, or write it as {_ARC}.",
                field,
            )
        return names.index(found[0]), names.index(found[1])

    tiers = np.full(len(names), np.nan)
    for name, tier in rules.tiers.items():
        if (column := match_names([name], names).get(name)) is None or not tier.strip().isdecimal():
            raise InputError(
                f"A tier needs a column in use and a whole number, not “{name}={tier}”. Remove it.", "tiers"
            )
        tiers[names.index(column)] = float(tier)
    allowed = ~np.eye(len(names), dtype=np.bool_) & ~(tiers[:, None] > tiers)
    for arc in rules.forbid:
        allowed[ends(arc, "forbid")] = False
    required: list[set[int]] = [set() for _ in names]
    for arc in rules.require:
        parent, child = ends(arc, "require")
        if not allowed[parent, child]:
            problem = f"The required arc “{arc}” is forbidden, points to an earlier tier or joins a column to itself."
            raise InputError(f"{problem} Remove one of these constraints.", "require")
        required[child].add(parent)
    most = len(names) if rules.max_parents is None else min(rules.max_parents, len(names))
    _check_required(required, most, names, sizes)
    return Constraints(allowed, tuple(tuple(sorted(parents)) for parents in required), most)


def _check_required(required: list[set[int]], most: int, names: Sequence[str], sizes: Sequence[int]) -> None:
    for child, parents in enumerate(required):
        problem = f"“{names[child]}” has {counted(len(parents), 'required parent')}"
        if len(parents) > most:
            raise InputError(f"{problem}. Raise the limit, or require fewer.", "max_parents")
        if math.prod(sizes[member] for member in (child, *parents)) > MOST_CELLS:
            raise InputError(f"{problem}, which make a table of over {MOST_CELLS:,} entries. Require fewer.", "require")
    try:
        TopologicalSorter(dict(enumerate(required))).prepare()
    except CycleError as error:
        cycle = " → ".join(names[node] for node in error.args[1])
        raise InputError(f"The required arcs form a cycle: {cycle}. Remove one of them.", "require") from None
