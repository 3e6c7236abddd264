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
        return resolve(f"analyses.{self.reference}")


def _of(title: str, reference: str, *usages: Usage) -> Listing:
    return Listing(title, reference, usages)


def _flags(*inputs: str) -> dict[str, str]:
    return {name: input_flag(name) for name in inputs}


_TABLE, _BOTH = ("table",), ("network", "table")
_STATIONS = _flags("transmitters", "ids")
LISTINGS = {
    "describe": _of("The table", "describe:DESCRIBE", Usage("describe", _TABLE)),
    "profile": _of("One column", "profile:PROFILE"),
    "missing cells": _of("Missing cells", "missingness:MISSINGNESS"),
    "pair plot": _of("Two columns", "pair_plot:PAIR_PLOT"),
    "infer": _of("Beliefs", "beliefs:BELIEFS", Usage("infer", ("network",))),
    "fit": _of("Network fit", "fit:FIT", Usage("fit", _BOTH, out="fitted.xdsl")),
    "findings": _of("What each finding contributes", "explain.findings:FINDINGS"),
    "most probable": _of("The most probable explanation", "explain.most_probable:MOST_PROBABLE"),
    "next observation": _of("What to observe next", "explain.next_observation:NEXT_OBSERVATION"),
    "sensitivity": _of("Sensitivity", "explain.tornado:TORNADO"),
    "joint table": _of("Joint table", "explain.joint:JOINT"),
    "arcs": _of("Strength of the arcs", "explain.arcs:ARCS"),
    "scenarios": _of("Scenarios", "explain.scenarios:SCENARIOS"),
    "impute": _of("The network applied to data", "impute:IMPUTE", Usage("impute", _BOTH, out="filled.csv")),
    "structure": _of("Learned structure", "learning.structure:STRUCTURE", Usage("structure", _TABLE)),
    "review": _of(
        "Review of a network", "learning.review:REVIEW", Usage("review", _BOTH, _flags("rival", "rival_2", "rival_3"))
    ),
    "cluster": _of("Hidden classes", "learning.cluster:CLUSTER", Usage("cluster", _TABLE)),
    "classify": _of(
        "Classifiers compared",
        "learning.classify:CLASSIFY",
        Usage("classify", _TABLE, _flags("test", "network", "network_2", "network_3")),
    ),
    "predict": _of("A classifier applied", "learning.predict:PREDICT"),
    "regress": _of("Regression", "regression.fit:REGRESS", Usage("regress", _TABLE)),
    "regression residuals": _of("Regression residuals", "regression.residuals:CHECK_RESIDUALS"),
    "regression prediction": _of("Regression prediction", "regression.predict:PREDICT"),
    "hmm": _of("Hidden states", "sequences.hmm_fit:HMM", Usage("hmm", _TABLE, {"model": "--adapt"})),
    "hmm-use": _of(
        "A sequence model applied",
        "sequences.hmm_use:USE_HMM",
        Usage("hmm-use", ("model", "table")),
        Usage("hmm-use", ("model",), out="simulated.csv"),
    ),
    "kalman": _of("Kalman model", "sequences.kalman:KALMAN", Usage("kalman", _TABLE)),
    "markov": _of("Markov chain", "sequences.markov:MARKOV", Usage("markov", _TABLE)),
    "locate": _of(
        "Positioning", "positioning.locate:LOCATE", Usage("locate", ("survey", "scans"), _STATIONS, "positions.csv")
    ),
    "simulate network": _of("Simulated radio network", "positioning.simulate:SIMULATE"),
    "bound": _of("Bound on the true error", "bounds.held_out:HELD_OUT", Usage("bound"), Usage("bound", _TABLE)),
    "unseen": _of("Unseen cases", "bounds.unseen:UNSEEN", Usage("unseen"), Usage("unseen", _TABLE)),
    "choose": _of("Choice of a model", "bounds.choice:CHOICE"),
    "plan": _of("Sample size", "bounds.planning:PLAN"),
    "update": _of("Bayesian update", "bayes.hypotheses:UPDATE"),
    "proportions": _of("Proportions", "bayes.proportions:PROPORTIONS"),
    "denoise": _of(
        "Noise removed",
        "denoising.denoise:DENOISE",
        Usage("denoise", ("recording",), out="denoised{recording.usual_extension}"),
        Usage("denoise", _TABLE, out="denoised.csv"),
    ),
    "compare denoising": _of("Denoising methods compared", "denoising.comparison:COMPARE"),
    "stemma": _of("Stemma", "stemma.trace:STEMMA", Usage("stemma", ("collation",))),
}
BY_WORD = {name.replace(" ", "-"): name for name in LISTINGS}
"""The names as `workbench run` takes them."""


def listing(name: str) -> Listing:
    if name not in LISTINGS:
        raise InputError(f"“{name}” comes from a newer release. Update Inference Workbench.")
    return LISTINGS[name]
