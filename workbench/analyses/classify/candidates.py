"""The classifiers that enter the comparison, and their names."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from workbench.analyses.classify.as_it_stands import classes_without_a_state
from workbench.analyses.classify.inputs import TrainingData, has_seen
from workbench.analyses.classify.parts import equivalence_note
from workbench.analyses.classify.settings import ClassifyInputs, ClassifySettings
from workbench.engine.classify.selection import Candidate, Family
from workbench.errors import InputError
from workbench.models.networks.network import Network
from workbench.models.tables.intervals import node_for
from workbench.wording import quoted

_FAMILIES = {
    "majority": "Majority baseline",
    "naive": "Naive Bayes",
    "tan": "Tree-augmented",
    "logistic": "Logistic regression",
    "covariance": "Class covariances",
}
_MOST_NUMBERS_WITH_COVARIANCES = 100
TUNED = "tuned to predict"


def family_name(candidate: Candidate, networks: Sequence[Network]) -> str:
    return _FAMILIES.get(candidate.family) or f"“{networks[candidate.network].name}”"


def way_name(candidate: Candidate) -> str:
    return "as it stands" if candidate.as_it_stands else "discriminative" if candidate.discriminative else "generative"


def way_caption(candidate: Candidate) -> str:
    """On screen. Scripts get the `way_name`."""
    return "as it stands" if candidate.as_it_stands else TUNED if candidate.discriminative else "standard"


def candidate_name(
    candidate: Candidate, networks: Sequence[Network], way: Callable[[Candidate], str] = way_caption
) -> str:
    name = family_name(candidate, networks)
    if candidate.family in ("majority", "logistic", "covariance"):
        return name
    if candidate.as_it_stands:
        return f"{name} as it stands"
    return f"{name}{' refitted' * (candidate.family == 'network')} ({way(candidate)})"


def candidates_for(
    inputs: ClassifyInputs, data: TrainingData, settings: ClassifySettings
) -> tuple[tuple[Candidate, ...], list[str]]:
    """The baseline comes first. With notes on the networks."""
    if settings.model == "network" and not inputs.networks:
        raise InputError("No network is chosen. Choose one, or another model.", "model")
    ways = [way for way in (False, True) if settings.training in ("auto", "discriminative" if way else "generative")]
    candidates = [Candidate("majority", eligible=settings.model == "auto"), *_built_in(data, settings, ways)]
    notes: list[str] = []
    for index, network in enumerate(inputs.networks.values()):
        candidates += _of_network(network, index, inputs, data, settings, ways, notes)
    tuned = (replace(each, tuning=settings.prior_variance) if each.discriminative else each for each in candidates)
    return tuple(tuned), notes


def _built_in(data: TrainingData, settings: ClassifySettings, ways: Sequence[bool]) -> list[Candidate]:
    model = settings.model
    numbers = len(data.uncut)
    if model == "network":
        return []
    if model == "covariance" and not 0 < numbers <= _MOST_NUMBERS_WITH_COVARIANCES:
        raise InputError(
            f"Class covariances need 1 to {_MOST_NUMBERS_WITH_COVARIANCES} columns taken as numbers, and there are "
            f"{numbers:,}. Choose another model, or change Number columns.",
            "model",
        )
    found = []
    if settings.numbers != "gaussian" or not numbers:
        families: list[Family] = ["naive", "tan"] if len(data.columns) > 1 or model == "tan" else ["naive"]
        found += [Candidate(family, way) for family in families for way in ways]
    if (numbers or model == "logistic") and True in ways:
        found.append(Candidate("logistic", discriminative=True))
    if 0 < numbers <= _MOST_NUMBERS_WITH_COVARIANCES and False in ways:
        found.append(Candidate("covariance"))
    if not (found := [candidate for candidate in found if model in ("auto", candidate.family)]):
        raise InputError(
            "No such model is trained in that way with those number columns. Set Model, Training or Number columns to "
            "Automatic.",
            "model",
        )
    return found


def _of_network(
    network: Network,
    index: int,
    inputs: ClassifyInputs,
    data: TrainingData,
    settings: ClassifySettings,
    ways: Sequence[bool],
    notes: list[str],
) -> list[Candidate]:
    """As it stands, and refitted in each way that it can be. Adds to the `notes`."""
    shape = data.networks[index]
    is_chosen = settings.model == "network"
    is_fair = not has_seen(network, inputs.test or inputs.table)
    if any(node.is_number for node in network.nodes):
        notes.append(f"“{network.name}” has number nodes, so it is compared only as it stands.")
        ways = []
    else:
        names = {column: data.drawn[column - len(data.columns)].name for column in shape.inputs}
        hidden = [names[column] for column in shape.blanket().inputs if data.raw.columns[column].max() < 0]
        notes.append(equivalence_note(network.name, shape, [data.target.name, *names.values()], hidden))
        if is_chosen and hidden and settings.training == "discriminative":
            raise InputError(f"{notes[-1]} Set Training to Standard (--training generative).", "training")
        ways = [way for way in ways if not (way and hidden)]
    if lacking := classes_without_a_state(network, node_for(data.target)):
        notes.append(f"As it stands, “{network.name}” can never predict {quoted(lacking)}, having no such state.")
    if not is_fair:
        notes.append(
            f"“{network.name}” was learned or fitted on the rows being tested, which flatters it as it stands, and "
            "refitted too if they chose its arcs. So it is never picked automatically."
        )
    is_open = is_fair and settings.model == "auto"
    # Models are picked on the training rows, where one that was fitted to them would win by having seen the answers.
    stands_open = is_open and not has_seen(network, inputs.table)
    if is_open and not stands_open:
        notes.append(
            f"“{network.name}” was learned or fitted on the training rows, by which the model is picked, so it is not "
            "picked as it stands. Its score on the test set is fair. To use it, set Model to the chosen network."
        )
    is_refit_meant = bool(ways) and (settings.training != "auto" or not is_fair)
    stands = Candidate(
        "network", False, stands_open or (is_chosen and not is_refit_meant), None, index, as_it_stands=True
    )
    refits = (Candidate("network", way, is_open or (is_chosen and is_refit_meant), network=index) for way in ways)
    return [stands, *refits]
