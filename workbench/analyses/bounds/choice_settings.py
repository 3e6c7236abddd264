"""The options for bounding a model that was chosen on the cases that scored it."""

from typing import Any, Literal

from workbench.analyses.bounds import confidence as sure
from workbench.analyses.settings import Settings, option
from workbench.analyses.tables.typed_cells import Cells

FROM_DATA = ("columns", "stumps")
MEASURES = {"vc": "VC dimension", "size": "Number of models", "bits": "Bits", "rademacher": "Rademacher complexity"}
_MADE_UP_CLASSES = (
    ("Straight line", "3100", "3", ""),
    ("Degree 2", "1900", "6", ""),
    ("Degree 3", "1250", "10", ""),
    ("Degree 5", "1050", "21", ""),
    ("Degree 8", "950", "45", ""),
    ("Degree 12", "900", "91", ""),
)


def _for(*methods: str, **others: tuple[str, ...]) -> dict[str, Any]:
    return {"shown_if": {"method": methods, **others}}


class ChoiceSettings(Settings):
    method: Literal["classes", "occam", "vc", "rademacher", "pac-bayes", "columns", "stumps"] = option(
        "classes", "Method", "How to allow for the model having been chosen to fit these cases.",
        choices={
            "classes": "Compare classes of models", "occam": "Occam's razor", "vc": "VC dimension",
            "rademacher": "Rademacher, typed", "pac-bayes": "PAC-Bayes",
            "columns": "Rademacher, prediction columns", "stumps": "Rademacher, decision stumps",
        },
    )  # fmt: skip
    trials: int = option(
        10_000, "Training cases", "How many cases the model was chosen on.", ge=1, le=sure.MOST_CASES,
        **_for("classes", "occam", "vc", "rademacher", "pac-bayes"),
    )  # fmt: skip
    errors: int = option(
        1250, "Training errors", "How many of them it gets wrong.", ge=0, **_for("occam", "vc", "rademacher")
    )
    measure: Literal["vc", "size", "bits", "rademacher"] = option(
        "vc", "Complexity is given as", "What the table's third column holds.", choices=MEASURES, **_for("classes")
    )
    classes: Cells = option(
        _MADE_UP_CLASSES, "Classes, each with its best model's errors",
        "Fix the classes and their priors before seeing the cases; empty priors share what the others leave.",
        in_form=False, **_for("classes"),
    )  # fmt: skip
    described_by: Literal["size", "prior", "bits"] = option(
        "size", "Describe the choice by", "Any of these must be fixed before seeing the cases.",
        choices={"size": "Size of the class", "prior": "Prior of the model", "bits": "Code length"}, **_for("occam"),
    )  # fmt: skip
    size: float = option(
        1_000_000, "Models in the class", "How many models could have been chosen.", ge=1,
        **_for("occam", described_by=("size",)),
    )  # fmt: skip
    prior: float = option(
        0.001, "Prior probability", "The chosen model's prior; all models' priors sum to at most 1.", gt=0, le=1,
        **_for("occam", described_by=("prior",)),
    )  # fmt: skip
    bits: float = option(
        100, "Code length in bits", "The length of the model's description in a prefix code.", ge=0, le=1e15,
        **_for("occam", described_by=("bits",)),
    )  # fmt: skip
    dimension: int = option(
        10, "VC dimension", "The most cases that the class can label in every way; for a flat boundary, inputs + 1.",
        ge=0, le=10**15, **_for("vc"),
    )  # fmt: skip
    complexity: float = option(
        0.05, "Rademacher complexity", "The expected best correlation of the class's ±1 answers with random signs.",
        ge=0, le=1, **_for("rademacher"),
    )  # fmt: skip
    average_error: float = option(
        0.125, "Average training error", "The training error of a model drawn from the posterior, on average.",
        ge=0, le=1, percent=True, **_for("pac-bayes"),
    )  # fmt: skip
    divergence: float = option(
        20, "Distance from the prior", "How far training moved belief: KL(posterior ‖ prior), in natural logarithms.",
        ge=0, **_for("pac-bayes"),
    )  # fmt: skip
    truth: str | None = option(
        None, "True answers", "The column with the right answers.", columns=(), blank="Choose…", **_for(*FROM_DATA)
    )
    predictions: tuple[str, ...] = option(
        (), "Prediction columns", "Every model that you are choosing among.", columns=(), **_for("columns")
    )
    columns: tuple[str, ...] = option(
        (), "Inputs (if none is ticked, all but identifiers)", "The columns that a stump may ask about.",
        columns=(), **_for("stumps"),
    )  # fmt: skip
    confidence: float = sure.confidence_option()
    draws: int | None = option(
        None, "Draws of random signs", "More draws tighten the bound a little, and take longer.",
        ge=1, le=100_000, advanced=True, **_for(*FROM_DATA),
    )  # fmt: skip
    seed: int = option(
        0, "Seed", "Fixes the random signs, so that a result can be repeated.", ge=0, lt=2**63, advanced=True,
        **_for(*FROM_DATA),
    )  # fmt: skip
    delta: float | None = sure.delta_option()
