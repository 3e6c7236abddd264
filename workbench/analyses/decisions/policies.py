"""A strategy's policies: in full for scripts, and as a few rules for people."""

import math
from dataclasses import dataclass
from itertools import product, repeat
from typing import Any

import numpy as np

from workbench.analyses.decisions.solved import Solved
from workbench.engine.decisions.rules import Condition, rules
from workbench.engine.decisions.solving import Policy
from workbench.models.networks.network import Network
from workbench.models.result import Cell, Table
from workbench.wording import counted, quoted

_MOST_DECISIONS_SHOWN = 25
_MOST_NEIGHBOURS_NAMED = 3


@dataclass(frozen=True)
class Rule:
    """`when` is empty if nothing matters. `chance` is how often the strategy meets it."""

    when: str
    choose: str
    ties: tuple[str, ...]
    chance: float
    utility: float


def policy_values(solved: Solved, most_situations: int) -> dict[str, list[dict[str, Any]]]:
    """A row for each situation. One that cannot arise has no utilities."""
    network = solved.network
    values = {}
    for place, policy in solved.strategy.policies.items():
        if policy.choices.size > most_situations:
            continue
        options = network.nodes[place].states
        seen = [network.nodes[node] for node in policy.given]
        utilities = policy.utilities.reshape(len(options), -1).T
        if not (policy.possible.all() and utilities.min() > -math.inf):
            utilities = np.where(policy.possible.reshape(-1, 1) & np.isfinite(utilities), utilities, None)  # type: ignore[call-overload]
        rows = zip(
            map(dict, product(*[[(node.name, state) for state in node.states] for node in seen])),
            policy.choices.ravel().tolist(),
            map(dict, map(zip, repeat(options), utilities.tolist())),
            policy.chances.ravel().tolist(),
            policy.possible.ravel().tolist(),
            strict=True,
        )
        values[network.names[place]] = [
            {
                "given": given,
                "choose": options[choice],
                "options": worth,
                "probability": chance,
                "possible": possible,
            }
            for given, choice, worth, chance, possible in rows
        ]
    return values


def unlisted_warning(solved: Solved, most_situations: int) -> list[str]:
    sizes = {solved.network.names[place]: policy.choices.size for place, policy in solved.strategy.policies.items()}
    if not (names := quoted(name for name, size in sizes.items() if size > most_situations)):
        return []
    return [
        f"The policy of {names} counts in the result but is not listed: it covers up to {max(sizes.values()):,} "
        "situations. Raise “Situations listed” to see it."
    ]


def rules_of(network: Network, place: int, policy: Policy) -> list[Rule]:
    """For the situations that the strategy reaches."""
    options = network.nodes[place].states
    reached = policy.chances > 0
    will_do = policy.are_best | ~reached
    weighted = np.where(reached, policy.utilities.max(axis=0), 0.0) * policy.chances
    # One stack, so that each rule's situations are picked out and added up once.
    stack = np.concatenate([~will_do, policy.chances[None], weighted[None]])
    found = []
    for condition, choice in rules(policy.are_best, reached):
        part = stack
        for axis, states in condition.items():
            part = part.take(states, axis + 1)
        *misses, chance, total = part.reshape(len(stack), -1).sum(axis=1).tolist()
        ties = tuple(option for at, option in enumerate(options) if not misses[at] and at != choice)
        found.append(
            Rule(_in_words(network, policy, condition), options[choice], ties, min(chance, 1.0), total / chance)
        )
    return found


def policy_table(solved: Solved, most_situations: int) -> Table:
    rows: list[tuple[Cell, ...]] = []
    policies = list(solved.strategy.policies.items())
    for place, policy in policies[:_MOST_DECISIONS_SHOWN]:
        label = solved.network.nodes[place].label
        if policy.choices.size > most_situations:
            rows.append((label, f"{policy.choices.size:,} situations", "not listed", None, None, ""))
            continue
        for rule in rules_of(solved.network, place, policy):
            rows.append((label, rule.when or "always", rule.choose, rule.chance, rule.utility, ", ".join(rule.ties)))
    if later := policies[_MOST_DECISIONS_SHOWN:]:
        rows.append((counted(len(later), "later decision"), "In the command's JSON", "not listed", None, None, ""))
    return Table(
        "Policy", ("Decision", "When", "Choose", "Chance", "Expect", "Tied with"), tuple(rows), {"Chance": "percent"}
    )


def _in_words(network: Network, policy: Policy, condition: Condition) -> str:
    parts = []
    for axis, kept in condition.items():
        node = network.nodes[policy.given[axis]]
        states = [node.states[state] for state in kept]
        is_run = len(kept) > _MOST_NEIGHBOURS_NAMED and kept[-1] - kept[0] == len(kept) - 1
        parts.append(f"{node.label} = " + (f"{states[0]} to {states[-1]}" if is_run else " or ".join(states)))
    return ", ".join(parts)
