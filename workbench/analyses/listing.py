"""Every analysis whose result can be added to a report or repeated by a command, by its name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from workbench.analyses.analysis import Analysis
from workbench.analyses.flags import input_flag
from workbench.errors import InputError
from workbench.lazy import resolve


@dataclass(frozen=True)
class Usage:
    """How an analysis's own command takes its inputs: after `command` in order, or each behind its flag.

    Options that have no flag there must follow from the files and the other flags. `out` is formatted with the items.
    """

    command: str
    positional: tuple[str, ...] = ()
    flagged: Mapping[str, str] = field(default_factory=dict)
    out: str = ""


@dataclass(frozen=True)
class Listing:
    """`workbench run` serves any request that none of the `usages` can express."""

    title: str
    reference: str
    usages: tuple[Usage, ...] = ()

    @property
    def analysis(self) -> Analysis[Any, Any]:
        return resolve(self.reference)


def _of(title: str, reference: str, *usages: Usage) -> Listing:
    return Listing(title, reference, usages)


def _flags(*inputs: str) -> dict[str, str]:
    return {name: input_flag(name) for name in inputs}


_TABLE, _BOTH = ("table",), ("network", "table")
_STATIONS = _flags("transmitters", "ids")
LISTINGS = {
    "describe": _of("The table", "workbench.analyses.tables.describe:DESCRIBE", Usage("describe", _TABLE)),
    "profile": _of("One column", "workbench.analyses.tables.profile:PROFILE"),
    "missing cells": _of("Missing cells", "workbench.analyses.tables.missingness:MISSINGNESS"),
    "pair plot": _of("Two columns", "workbench.analyses.tables.pair_plot:PAIR_PLOT"),
    "infer": _of("Beliefs", "workbench.analyses.networks.beliefs:BELIEFS", Usage("infer", ("network",))),
    "fit": _of("Network fit", "workbench.analyses.networks.fit:FIT", Usage("fit", _BOTH, out="fitted.xdsl")),
    "findings": _of("What each finding contributes", "workbench.analyses.explain.findings:FINDINGS"),
    "most probable": _of("The most probable explanation", "workbench.analyses.explain.most_probable:MOST_PROBABLE"),
    "next observation": _of("What to observe next", "workbench.analyses.explain.next_observation:NEXT_OBSERVATION"),
    "sensitivity": _of("Sensitivity", "workbench.analyses.explain.tornado:TORNADO"),
    "joint table": _of("Joint table", "workbench.analyses.explain.joint:JOINT"),
    "arcs": _of("Strength of the arcs", "workbench.analyses.explain.arcs:ARCS"),
    "scenarios": _of("Scenarios", "workbench.analyses.explain.scenarios:SCENARIOS"),
    "impute": _of(
        "The network applied to data",
        "workbench.analyses.impute.apply_network:IMPUTE",
        Usage("impute", _BOTH, out="filled.csv"),
    ),
    "structure": _of("Learned structure", "workbench.analyses.structure.search:STRUCTURE", Usage("structure", _TABLE)),
    "review": _of(
        "Review of a network",
        "workbench.analyses.structure.review:REVIEW",
        Usage("review", _BOTH, _flags("rival", "rival_2", "rival_3")),
    ),
    "cluster": _of("Hidden classes", "workbench.analyses.structure.cluster:CLUSTER", Usage("cluster", _TABLE)),
    "classify": _of(
        "Classifiers compared",
        "workbench.analyses.classify.compare:CLASSIFY",
        Usage("classify", _TABLE, _flags("test", "network", "network_2", "network_3")),
    ),
    "predict": _of("A classifier applied", "workbench.analyses.classify.predict:PREDICT"),
    "regress": _of("Regression", "workbench.analyses.regression.fit:REGRESS", Usage("regress", _TABLE)),
    "regression residuals": _of("Regression residuals", "workbench.analyses.regression.residuals:CHECK_RESIDUALS"),
    "regression prediction": _of("Regression prediction", "workbench.analyses.regression.predict:PREDICT"),
    "hmm": _of("Hidden states", "workbench.analyses.sequences.hmm_fit:HMM", Usage("hmm", _TABLE, {"model": "--adapt"})),
    "hmm-use": _of(
        "A sequence model applied",
        "workbench.analyses.sequences.hmm_use:USE_HMM",
        Usage("hmm-use", ("model", "table")),
        Usage("hmm-use", ("model",), out="simulated.csv"),
    ),
    "kalman": _of("Kalman model", "workbench.analyses.sequences.kalman:KALMAN", Usage("kalman", _TABLE)),
    "markov": _of("Markov chain", "workbench.analyses.sequences.markov:MARKOV", Usage("markov", _TABLE)),
    "locate": _of(
        "Positioning",
        "workbench.analyses.positioning.locate:LOCATE",
        Usage("locate", ("survey", "scans"), _STATIONS, "positions.csv"),
    ),
    "simulate network": _of("Simulated radio network", "workbench.analyses.positioning.simulate:SIMULATE"),
    "bound": _of(
        "Bound on the true error", "workbench.analyses.bounds.held_out:HELD_OUT", Usage("bound"), Usage("bound", _TABLE)
    ),
    "unseen": _of("Unseen cases", "workbench.analyses.bounds.unseen:UNSEEN", Usage("unseen"), Usage("unseen", _TABLE)),
    "choose": _of("Choice of a model", "workbench.analyses.bounds.choice:CHOICE"),
    "plan": _of("Sample size", "workbench.analyses.bounds.planning:PLAN"),
    "update": _of("Bayesian update", "workbench.analyses.bayes.hypotheses:UPDATE"),
    "proportions": _of("Proportions", "workbench.analyses.bayes.proportions:PROPORTIONS"),
    "denoise": _of(
        "Noise removed",
        "workbench.analyses.denoise.denoise:DENOISE",
        Usage("denoise", ("recording",), out="denoised{recording.usual_extension}"),
        Usage("denoise", _TABLE, out="denoised.csv"),
    ),
    "compare denoising": _of("Denoising methods compared", "workbench.analyses.denoise.comparison:COMPARE"),
    "stemma": _of("Stemma", "workbench.analyses.stemma.trace:STEMMA", Usage("stemma", ("collation",))),
}
BY_WORD = {name.replace(" ", "-"): name for name in LISTINGS}
"""The names as `workbench run` takes them."""


def listing(name: str) -> Listing:
    if name not in LISTINGS:
        raise InputError(f"“{name}” comes from a newer release. Update Inference Workbench.")
    return LISTINGS[name]
