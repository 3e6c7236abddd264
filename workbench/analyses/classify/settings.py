"""What a user gives and chooses to train classifiers."""

from dataclasses import dataclass
from typing import Annotated, Literal

from workbench.analyses.classify.decisions import CostSettings
from workbench.analyses.inputs import Input
from workbench.analyses.settings import REQUIRED, Settings, option, seed_option
from workbench.analyses.tables.number_variables import NumbersAs, numbers_option
from workbench.analyses.tables.variables import ignore_option, include_option
from workbench.models.networks.network import Network
from workbench.models.tables.dataset import Dataset

WAYS = (
    "Standard training describes each class, as discriminant analysis does; a model tuned to predict fits only the "
    "target, as logistic regression does."
)


@dataclass(frozen=True)
class ClassifyInputs:
    table: Annotated[Dataset, Input("Training data", "The training cases, one a row.", part="training")]
    test: Annotated[
        Dataset | None, Input("Test set", "Cases to measure the error on, not cross-validating.", part="test")
    ] = None
    network: Annotated[
        Network | None, Input("Also compare a network", "A network to compare, as it stands and refitted.")
    ] = None
    network_2: Annotated[Network | None, Input("And a second", "A second network to compare.")] = None
    network_3: Annotated[Network | None, Input("And a third", "A third network to compare.")] = None
    predict: Annotated[Dataset | None, Input("Table to classify", "A table to classify.", in_form=False)] = None

    @property
    def networks(self) -> dict[str, Network]:
        """Those that are given, by the name of their input."""
        given = {"network": self.network, "network_2": self.network_2, "network_3": self.network_3}
        return {name: network for name, network in given.items() if network is not None}


class _Choices(Settings):
    target: str = option(REQUIRED, "Target", "The column to predict.", columns=("category", "number"), metavar="COLUMN")
    model: Literal["auto", "naive", "tan", "logistic", "covariance", "network"] = option(
        "auto", "Model", "Automatic compares them all inside each fold and picks one.",
        choices={
            "auto": "Automatic", "naive": "Naive Bayes", "tan": "Tree-augmented", "logistic": "Logistic regression",
            "covariance": "Class covariances", "network": "The chosen network",
        },
    )  # fmt: skip
    training: Literal["auto", "generative", "discriminative"] = option(
        "auto", "Training", WAYS,
        choices={"auto": "Automatic", "generative": "Standard", "discriminative": "Tuned to predict"},
    )  # fmt: skip
    numbers: NumbersAs = numbers_option("Automatic tries measurements both as numbers and in ranges.", advanced=True)


class ClassifySettings(CostSettings, _Choices):
    text: tuple[str, ...] = option(
        (), "Read as words", "Columns whose words become inputs; by default, every column of prose.",
        columns=("text", "category"), advanced=True,
    )  # fmt: skip
    ignore: tuple[str, ...] = ignore_option(advanced=True)
    include: tuple[str, ...] = include_option()
    prune: bool = option(
        True, "Prune useless inputs", "Drops inputs that say nothing, alone or in a pair.", advanced=True
    )
    folds: int | None = option(
        None, "Folds", "The parts of the cross-validation, when there is no test set: 10, or 4 from 10,000 rows.",
        ge=2, le=100, advanced=True,
    )  # fmt: skip
    prior_variance: float | None = option(
        None, "Prior variance", "The variance of each logistic weight's prior; smaller is more cautious.",
        ge=1e-6, le=1e6, advanced=True,
    )  # fmt: skip
    confidence: float = option(
        0.95, "Confidence", "How sure the guarantee from a test set is.", gt=0, lt=1, percent=True, advanced=True
    )
    seed: int = seed_option()
