"""Finds a stemma, its support, the changes on its edges and signs of contamination."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.outputs import Saved
from workbench.analyses.stemma import report
from workbench.analyses.stemma.compared import Compared, compared
from workbench.analyses.stemma.settings import StemmaInputs, StemmaSettings
from workbench.arrays import Floats, Integers
from workbench.engine.progress import Progress
from workbench.engine.stemma import LOST
from workbench.engine.stemma.ancestors import ancestral_readings
from workbench.engine.stemma.contamination import suspects
from workbench.engine.stemma.distances import neighbour_joining, spanning_tree
from workbench.engine.stemma.methods import Auto, ByDistance, Estimate, Method, Rhm, bootstrap_support
from workbench.engine.stemma.variants import ranked, variants, varies
from workbench.errors import InputError
from workbench.models.result import Result
from workbench.models.stemma.collation import Collation
from workbench.models.stemma.stemma import Stemma
from workbench.wording import counted, percent, quoted

_RESAMPLES, _FEWEST_RESAMPLES, _RESAMPLING_WORK = 100, 20, 2e9
_WATCHED_SECONDS = 0.04


@dataclass(frozen=True)
class Growing:
    """The best tree so far."""

    stemma: Annotated[Stemma, Saved("Where to save the tree, as .dot, .nwk or .csv.")]


@dataclass(frozen=True)
class Traced(Growing):
    """`readings` are each node's at the `places` that vary, and `columns` each witness's in the collation.

    `centres` are where the user has moved the nodes to.
    """

    places: Integers
    readings: Integers
    columns: Integers
    centres: Floats | None = None


def _run(inputs: StemmaInputs, settings: StemmaSettings, progress: Progress) -> Result[Traced]:
    collation = inputs.collation
    if settings.method == "rhm" and not collation.has_text:
        raise InputError("RHM compresses text, and a NEXUS matrix has none. Choose another method.", "method")
    text = compared(collation, settings)
    progress.report(None, "Searching")
    found = variants(text.rows)
    method = _method(text, found, settings, progress)
    estimate = method.estimate(np.random.default_rng(settings.seed), progress, partial(_show, text, progress))
    resamples = settings.bootstrap if settings.bootstrap is not None else _affordable(found, settings)
    support = bootstrap_support(method, estimate.tree, resamples, settings.seed, progress) if resamples else None
    stemma = Stemma.of_tree(estimate.tree, text.witnesses, support)

    places = np.flatnonzero(varies(text.rows))
    readings = ancestral_readings(estimate.tree, ranked(text.rows[places]).T)
    changes = np.array([(readings[one] != readings[other]).sum() for one, other in stemma.edges])
    mixed = suspects(estimate.tree, found)
    reference = inputs.reference or collation.reference
    score, remarks = report.similarity(stemma, reference) if reference else (None, [])
    agreement = "" if score is None else f" Sign similarity to the reference is {percent(score)}."
    result = Result(
        report.shape_of(stemma) + agreement,
        f"{_how_found(estimate, settings, len(places))}{report.firmness(stemma, resamples)} "
        "Readings alone cannot show the root.",
        () if estimate.trace is None else (report.cost_figure(estimate.trace),),
        (*([report.suspect_table(stemma, mixed)] if mixed else []), report.edge_table(stemma, changes)),
        (*collation.notes, *text.warnings, *_doubts(text, places), *remarks),
        {
            "witnesses": text.witnesses,
            "edges": stemma.named_edges,
            "lost": stemma.names[stemma.witnesses :],
            "method": settings.method,
            "changes": changes,
            "support": support,
            "resamples": resamples,
            "cost": None if estimate.trace is None else int(estimate.trace[-1, 2]),
            "contaminated": {stemma.names[one.witness]: stemma.names[one.source] for one in mixed},
            "sign_similarity": score,
        },
        Traced(stemma, places, readings, text.columns),
    )
    return rooted(result, settings.root) if settings.root else result


def rooted(result: Result[Traced], root: str | None) -> Result[Traced]:
    """The same tree with its edges running away from `root`, or with no direction."""
    stemma = replace(result.outputs.stemma, root=None) if root is None else result.outputs.stemma.rooted_at(root)
    return replace(
        result,
        values={**result.values, "edges": stemma.named_edges},
        outputs=replace(result.outputs, stemma=stemma, centres=None),
        settings={**result.settings, "root": root},
    )


def _method(text: Compared, found: Integers, settings: StemmaSettings, progress: Progress) -> Method:
    if settings.method == "auto":
        return Auto(found)
    if settings.method == "rhm":
        return Rhm(text.rows, text.words, settings.segment, settings.steps, progress)
    return ByDistance(text.rows, neighbour_joining if settings.method == "nj" else spanning_tree)


def _affordable(found: Integers, settings: StemmaSettings) -> int:
    if settings.method == "rhm":
        return _FEWEST_RESAMPLES
    return int(np.clip(_RESAMPLING_WORK // max(1, len(found) * found.size), _FEWEST_RESAMPLES, _RESAMPLES))


def _show(text: Compared, progress: Progress, estimate: Estimate, done: float) -> None:
    trace = estimate.trace
    progress.report(done, "Searching")
    so_far = Result(
        "Searching…" if trace is None else f"Searching… the best tree so far costs {trace[-1, 2]:,.0f} bytes.",
        figures=() if trace is None else (report.cost_figure(trace),),
        outputs=Growing(Stemma.of_tree(estimate.tree, text.witnesses)),
    )
    progress.publish(so_far, _WATCHED_SECONDS)


def _how_found(estimate: Estimate, settings: StemmaSettings, places: int) -> str:
    varied = counted(places, "varying place")
    if estimate.trace is not None:
        return f"RHM's cheapest tree costs {estimate.trace[-1, 2]:,.0f} bytes; all witnesses are leaves."
    if estimate.threshold is not None:
        few = f"at most {counted(estimate.threshold, 'change')}" if estimate.threshold else "no change"
        return f"Auto sought the tree that explains {varied} most briefly, and merged copies with {few} between them."
    if settings.method == "nj":
        return f"Neighbour joining on {varied}; all witnesses are leaves."
    return f"The minimum spanning tree on {varied} assumes that no copy is lost."


def _doubts(text: Compared, places: Integers) -> list[str]:
    if not len(places):
        return ["The witnesses agree everywhere, so any tree fits as well as this one."]
    doubts, twins = [], dict[bytes, list[str]]()
    for name, readings in zip(text.witnesses, text.rows.T, strict=True):
        twins.setdefault(readings.tobytes(), []).append(name)
    if same := [quoted(names) for names in twins.values() if len(names) > 1]:
        doubts.append(
            f"Identical witnesses could change places: {'; '.join(same[:4])}{'; and more' * (len(same) > 4)}."
        )
    preserved = (text.rows != LOST).astype(np.float32)
    if strangers := int((preserved.T @ preserved == 0).sum()) // 2:
        doubts.append(f"For {counted(strangers, 'pair')} of witnesses no passage survives in both.")
    return doubts


def _warm_up() -> None:
    small = StemmaInputs(Collation.of_texts("", "ABCD", ["aab", "aac", "bbc", "bba"]))
    _run(small, StemmaSettings(bootstrap=0), Progress())
    _run(small, StemmaSettings(method="rhm", steps=1, bootstrap=0), Progress())


STEMMA = Analysis("stemma", "Stemma", _run, _warm_up)
