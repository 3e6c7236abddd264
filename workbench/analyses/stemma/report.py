"""What is said about a stemma once it is found."""

from collections.abc import Sequence

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.stemma.contamination import Suspect
from workbench.engine.stemma.trees import sign_similarity
from workbench.models.figures.figure import Axis, Figure, Line
from workbench.models.matching import match_names
from workbench.models.result import Table
from workbench.models.stemma.stemma import Stemma
from workbench.wording import counted, quoted

_FIRM = 0.7
_ANCESTORS = "witness seems to be an ancestor", "witnesses seem to be ancestors"


def shape_of(stemma: Stemma) -> str:
    links = np.bincount(stemma.edges.ravel())[: stemma.witnesses]
    lost, inner = len(stemma.names) - stemma.witnesses, int((links > 1).sum())
    ancestors = f"; {counted(inner, *_ANCESTORS)} of others" if inner else ""
    through = counted(lost, "lost copy", "lost copies") if lost else "no lost copy"
    return f"The stemma joins {stemma.witnesses:,} witnesses through {through}{ancestors}."


def firmness(stemma: Stemma, resamples: int) -> str:
    """An edge to a leaf makes no group, and would flatter the count."""
    inner = (np.bincount(stemma.edges.ravel())[stemma.edges] > 1).all(axis=1)
    if stemma.support is None or not inner.any():
        return ""
    firm = int((stemma.support[inner] >= _FIRM).sum())
    held = f"held in at least {_FIRM:.0%} of {counted(resamples, 'resample')}"
    if firm in (0, inner.sum()):
        return f" {'Every' if firm else 'No'} grouping of several witnesses {held}."
    return f" Of its {inner.sum():,} groupings of several witnesses, {firm:,} {held}; the rest are unsure."


def cost_figure(trace: Floats) -> Figure:
    lines = Line(trace[:, 0], trace[:, 1], "Present tree", "faint"), Line(trace[:, 0], trace[:, 2], "Best tree")
    return Figure("Cost of the tree while annealing", Axis("Step", style="whole"), Axis("Cost (bytes)"), lines)


def edge_table(stemma: Stemma, changes: Integers) -> Table:
    support = [None] * len(changes) if stemma.support is None else stemma.support.tolist()
    rows = [(*edge, int(count), share) for edge, count, share in zip(stemma.named_edges, changes, support, strict=True)]
    width = 3 if stemma.support is None else 4
    headings = ("Between", "And", "Readings that change", "Support")
    return Table("Edges", headings[:width], tuple(row[:width] for row in rows), {"Support": "percent"})


def suspect_table(stemma: Stemma, suspects: Sequence[Suspect]) -> Table:
    headings = ("Witness", "Second source is near", "Readings shared with it", "Departures from its neighbour")
    rows = tuple((stemma.names[one.witness], stemma.names[one.source], one.shared, one.departures) for one in suspects)
    return Table("Witnesses that seem to draw on two sources", headings, rows)


def similarity(stemma: Stemma, reference: Stemma) -> tuple[float | None, list[str]]:
    """Over the witnesses that both have, with what stood in the way."""
    witnesses = stemma.names[: stemma.witnesses]
    common = match_names(witnesses, reference.names)
    if len(common) < 3:
        return None, ["The reference stemma has fewer than three of these witnesses, so it cannot be compared."]
    steps = reference.steps_between(common.values())
    if not np.isfinite(steps).all():
        return None, ["The reference stemma is in separate pieces, so it cannot be compared. Join them."]
    lacking = [name for name in witnesses if name not in common]
    warnings = [f"The reference stemma lacks {quoted(lacking)}; the others were compared."] if lacking else []
    return sign_similarity(stemma.steps_between(common), steps), warnings
