"""The one thing that a reader should take from a network's beliefs."""

import math
from collections.abc import Mapping

from workbench.analyses.decisions.solved import amount
from workbench.analyses.networks.evidence import read_scenario
from workbench.analyses.networks.infer import InferSettings, NetworkInputs, before_evidence, run
from workbench.engine.progress import Progress
from workbench.models.decisions.nodes import is_diagram
from workbench.models.networks.beliefs import NetworkBeliefs, Prospects
from workbench.models.networks.changes import change_of
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.wording import percent, quoted

_MOST_DECISIONS = 3


def belief_sentence(network: Network, settings: InferSettings, found: NetworkBeliefs, progress: Progress) -> str:
    """The best choice, or the belief that moved most, or else that of the likely outcome. Empty if all is known."""
    if is_diagram(network) and not math.isnan(found.prospects.total):
        return _best_choices(network, found.prospects)
    scenario = read_scenario(network, settings)
    unknown = [network[name] for name in (*found.posteriors, *found.numbers) if scenario.known(name) is None]
    if not unknown:
        return ""
    given = f"Given {scenario.summary()}," if scenario.nodes else "With no evidence,"
    # Sampling noise would pass for a change.
    if scenario.nodes and found.sampling is None:
        before = _before(network, settings, progress)
        moved = max(unknown, key=lambda node: round(change_of(node.name, before, found).size, 9))
        if change_of(moved.name, before, found).size:
            return f"{given} “{moved.label}” moved most: {_movement(moved, before, found)}."
        given += " no belief moved:"
    outcome = max(reversed(unknown), key=lambda node: len(node.parents))
    return f"{given} {_belief(outcome, found)}."


def _before(network: Network, settings: InferSettings, progress: Progress) -> NetworkBeliefs:
    if settings.nodes:
        return run(NetworkInputs(network), InferSettings(nodes=settings.nodes), progress).outputs.beliefs
    return before_evidence(network, progress)


def _about(beliefs: NetworkBeliefs) -> str:
    return "" if beliefs.exact else "about "


def _movement(node: Node, before: NetworkBeliefs, after: NetworkBeliefs) -> str:
    if (state := change_of(node.name, before, after).state) is None:
        old, new = (_mean(node, beliefs) for beliefs in (before, after))
        return f"its mean went from {old} to {new}"
    old, new = (_about(beliefs) + percent(beliefs.posteriors[node.name][state]) for beliefs in (before, after))
    return f"“{state}” rose from {old} to {new}"


def _mean(node: Node, beliefs: NetworkBeliefs) -> str:
    belief = beliefs.numbers[node.name]
    return _about(beliefs) + belief.shown(belief.mean)


def _belief(node: Node, found: NetworkBeliefs) -> str:
    if node.name in found.numbers:
        return f"“{node.label}” has a mean of {_mean(node, found)}"
    chances = found.posteriors[node.name]
    state = max(chances, key=chances.__getitem__)
    return f"“{node.label}” is “{state}” with probability {_about(found)}{percent(chances[state])}"


def _best_choices(network: Network, prospects: Prospects) -> str:
    sentences = [
        f"For “{network[name].label}”, {_advice(options, prospects.depends_on.get(name))}."
        for name, options in list(prospects.options.items())[:_MOST_DECISIONS]
    ]
    return " ".join([*sentences, f"The expected utility is {amount(prospects.total)}."])


def _advice(options: Mapping[str, float], depends_on: tuple[str, ...] | None) -> str:
    if depends_on:
        return f"the best choice depends on {quoted(depends_on)}"
    best = [name for name, worth in options.items() if math.isclose(worth, max(options.values()), rel_tol=1e-11)]
    return f"the best choice is {quoted(best)}" if len(best) == 1 else f"{quoted(best or options)} are equally good"
