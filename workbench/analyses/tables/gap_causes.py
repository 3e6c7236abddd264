"""What each column's gaps depend on, in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from workbench.analyses.tables.identifiers import is_identifier
from workbench.analyses.tables.profile import short
from workbench.analyses.tables.roles import bookkeeping_columns, counts_of, likely_subjects
from workbench.arrays import Flags, Floats, Integers
from workbench.engine.fill.dependence import causes_of_gaps
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.result import Cell, Table
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.wording import listed, percent, quoted

_MOST_ROWS = 10_000
_MOST_GAPPY_COLUMNS = 60
_MOST_CONTRASTS = 400
_MOST_LABELS = 20
_CUTS = np.linspace(0.1, 0.9, 17)


@dataclass(frozen=True, eq=False)
class GapCauses:
    """`causes` has the names of the columns on which each column's gaps depend."""

    sentence: str
    table: Table
    causes: dict[str, list[str]]
    notes: tuple[str, ...]


def gap_causes(table: Dataset, progress: Progress) -> GapCauses:
    rows, notes = _rows(table)
    gappy = sorted((column for column in table.columns if 0 < column.missing < table.rows), key=lambda c: -c.missing)
    passed_over = bookkeeping_columns(table)
    others = (
        column.take(rows)
        for column in table.columns
        if column.kind != "text" and column.trained_on is None and column.name not in passed_over
        if not is_identifier(column)
    )
    contrasts = list(islice(((other, each) for other in others for each in _contrasts(other)), _MOST_CONTRASTS))
    if len(contrasts) == _MOST_CONTRASTS:
        notes.append(f"Causes of gaps were sought only in the columns as far as “{contrasts[-1][0].name}”.")
    if len(gappy) > _MOST_GAPPY_COLUMNS:
        notes.append(f"Causes were sought only for the {_MOST_GAPPY_COLUMNS} columns with the most gaps.")
    gappy = gappy[:_MOST_GAPPY_COLUMNS]
    places = {name: place for place, name in enumerate(table.names)}
    gaps = [(places[column.name], column.is_missing()[rows]) for column in gappy]
    subjects = likely_subjects(table)
    found = causes_of_gaps(
        gaps,
        np.array([values for _, values in contrasts]).reshape(-1, len(rows)),
        np.array([places[other.name] for other, _ in contrasts], dtype=np.int64),
        None if subjects is None else subjects.codes[rows],
        progress,
    )
    causes = {column.name: [contrasts[at][0].name for at in own] for column, own in zip(gappy, found, strict=True)}
    lines: list[tuple[Cell, ...]] = [
        (column.name, listed(causes[column.name]), _how(is_gap, *contrasts[own[0]]))
        if own
        else (column.name, "Nothing found", "")
        for column, (_, is_gap), own in zip(gappy, gaps, found, strict=True)
    ]
    shown = Table("What the gaps depend on", ("Column", "Depends on", "How often it is missing"), tuple(lines))
    return GapCauses(_sentence([name for name, own in causes.items() if own]), shown, causes, tuple(notes))


def _sentence(dependent: Sequence[str]) -> str:
    unseen = "No table can show whether a gap depends on the missing value itself."
    if not dependent:
        return f"No other column was found to tell where they fall. {unseen}"
    return f"Those of {quoted(dependent, 3)} depend on other columns, so the complete rows are no fair sample. {unseen}"


def _rows(table: Dataset) -> tuple[Integers, list[str]]:
    """A view asks nothing, so a doubtful count is passed over. Only whole counts say how much evidence there is."""
    try:
        counts = counts_of(table)
    except InputError:
        counts = None
    rows = np.arange(table.rows) if counts is None or (counts.values % 1).any() else counts.sample()
    if len(rows) <= _MOST_ROWS:
        return rows, []
    sample = np.sort(np.random.default_rng(0).choice(rows, _MOST_ROWS, replace=False))
    return sample, [f"Causes of gaps were sought in {_MOST_ROWS:,} rows, drawn at random."]


def _contrasts(column: Column) -> Iterator[Floats]:
    """Each common label against the rest; or a rise with the ranks, and a bend. They are 0 in the column's own gaps."""
    is_known = ~column.is_missing()
    values, codes, counts = np.unique(column.stored[is_known], return_inverse=True, return_counts=True)
    if column.kind == "category":
        common = np.argsort(-counts, kind="stable")[: _MOST_LABELS if len(values) > 2 else len(values) - 1]
        shapes = [(codes == label).astype(float) for label in common]
    else:
        ranks = ((counts.cumsum() - counts / 2) / max(1, len(codes)) - 0.5)[codes]
        shapes = [ranks, np.square(ranks)][: max(0, len(values) - 1)]
    for shape in shapes:
        contrast = np.zeros(len(column))
        contrast[is_known] = shape - shape.mean()
        yield contrast


def _how(is_gap: Flags, cause: Column, contrast: Floats) -> str:
    """The share of gaps on either side of the line that parts them best."""
    known = np.flatnonzero(~cause.is_missing())
    is_gap = is_gap[known]

    def cell(place: int) -> str:
        return short(cause.cell(int(known[place])) or "", 24)

    if cause.kind == "category":
        inside = contrast[known] > 0
        where = cell(int(inside.argmax()))
    else:
        values = cause.stored[known]
        order = np.argsort(values, kind="stable")
        cuts = [int(order[0]), *order[(_CUTS * len(order)).astype(int)].tolist()]
        sides = {f"above {cell(cut)}": values > values[cut] for cut in cuts}
        for low, high in zip(cuts[1:8], cuts[:-8:-1], strict=True):
            sides[f"from {cell(low)} to {cell(high)}"] = (values[low] <= values) & (values <= values[high])
        where, inside = max(sides.items(), key=lambda side: _separation(is_gap, side[1]))
    shares = percent(float(is_gap[inside].mean())), percent(float(is_gap[~inside].mean()))
    return f"{shares[0]} where {short(cause.name, 24)} is {where}, and {shares[1]} elsewhere"


def _separation(is_gap: Flags, inside: Flags) -> float:
    if inside.all() or not inside.any():
        return -1.0
    return float((is_gap[inside].mean() - is_gap[~inside].mean()) ** 2 * inside.var())
