"""The classifiers that enter the comparison, and their names."""

from collections.abc import Sequence
from dataclasses import replace

from workbench.analyses.classify.inputs import TrainingData, has_seen
from workbench.analyses.classify.parts import equivalence_note
from workbench.analyses.classify.settings import ClassifyInputs, ClassifySettings
from workbench.engine.classify.selection import Candidate, Family
from workbench.errors import InputError
from workbench.models.networks.network import Network

_FAMILIES = {"majority": "Majority baseline", "naive": "Naive Bayes", "tan": "Tree-augmented"}


def family_name(candidate: Candidate, networks: Sequence[Network]) -> str:
    return _FAMILIES.get(candidate.family) or f"“{networks[candidate.network].name}”"


def candidate_name(candidate: Candidate, networks: Sequence[Network]) -> str:
    way = " (discriminative)" if candidate.discriminative else " (generative)"
    return family_name(candidate, networks) + way * (candidate.family != "majority")


def candidates_for(
    inputs: ClassifyInputs, data: TrainingData, settings: ClassifySettings
) -> tuple[tuple[Candidate, ...], list[str]]:
    """The baseline comes first. With notes on the networks."""
    if settings.model == "network" and not inputs.networks:
        raise InputError("No network is chosen. Choose one, or another model.", "model")
    families: list[Family] = ["naive", "tan"] if len(data.columns) > 1 else ["naive"]
    families = families if settings.model == "auto" else [] if settings.model == "network" else [settings.model]
    ways = [way for way in (False, True) if settings.training in ("auto", "discriminative" if way else "generative")]
    candidates = [Candidate("majority", eligible=settings.model == "auto")]
    candidates += [Candidate(family, way) for family in families for way in ways]
    notes = []
    for index, (network, shape) in enumerate(zip(inputs.networks.values(), data.networks, strict=True)):
        names = {column: data.drawn[column - len(data.columns)].name for column in shape.inputs}
        hidden = [names[column] for column in shape.blanket().inputs if data.raw.columns[column].max() < 0]
        notes.append(equivalence_note(network.name, shape, [data.target.name, *names.values()], hidden))
        if settings.model == "network" and hidden and settings.training == "discriminative":
            raise InputError(f"{notes[-1]} Choose generative training.", "training")
        is_fair = not has_seen(network, inputs.test or inputs.table)
        if not is_fair:
            notes.append(
                f"“{network.name}” was learned or fitted on the rows being tested. If they chose its arcs, its figures "
                "are flattering, so it is never picked automatically."
            )
        eligible = settings.model == "network" or (is_fair and settings.model == "auto")
        candidates += [Candidate("network", way, eligible, network=index) for way in ways if not (way and hidden)]
    tuned = (replace(each, tuning=settings.prior_variance) if each.discriminative else each for each in candidates)
    return tuple(tuned), notes
