"""Solves an influence diagram: what to do, what to expect, and what would change it."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.decisions import spread, what_if
from workbench.analyses.decisions.policies import policy_table, policy_values, rules_of, unlisted_warning
from workbench.analyses.decisions.solved import Solved, amount, evidence_in_words, solve
from workbench.analyses.networks.evidence import EvidenceSettings, read_scenario
from workbench.analyses.networks.inputs import GivenNetwork
from workbench.analyses.settings import option
from workbench.engine.decisions import solving
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.decisions.nodes import MEMORY_IN_WORDS, is_decision, is_utility
from workbench.models.result import Result, Table
from workbench.wording import quoted

_MOST_RULES_IN_A_SENTENCE = 3


@dataclass(frozen=True)
class DecideInputs:
    network: GivenNetwork


class DecideSettings(EvidenceSettings):
    memory: Literal["full", "limited"] | None = option(
        None, "Memory", "Whether decisions remember earlier ones and what those knew. In Hugin's files they do not.",
        blank="The diagram's own",
    )  # fmt: skip
    information: tuple[str, ...] = option(
        (), "Worth knowing", "A node whose value is wanted: the gain if it were known first.", metavar="NODE"
    )
    all_information: bool = option(False, "Value every node", "The gain from each node that could be known first.")
    outcomes: bool = option(False, "Outcomes", "Adds the distribution of the total utility.")
    flips: tuple[str, ...] = option(
        (), "Flip points", "A node in whose numbers to find where the best choice flips.", metavar="NODE"
    )
    all_flips: bool = option(False, "Every flip point", "Finds where the best choice flips in every node's numbers.")
    situations: int = option(
        1000,
        "Situations listed",
        "A policy that covers more is used, but not listed.",
        ge=1,
        le=1_000_000,
        advanced=True,
    )


def run(inputs: DecideInputs, settings: DecideSettings, progress: Progress) -> Result:
    network = inputs.network
    if not any(map(is_utility, network.nodes)):
        raise InputError(f"“{network.name}” has no utility node, so no choice is better than another. Add one.")
    solved = solve(network, read_scenario(network, settings), settings.memory, progress)
    result = _advice(solved, settings)
    if settings.outcomes:
        result = _with_outcomes(result, solved, progress)
    if settings.information or settings.all_information:
        result = _with_information(result, solved, settings, progress)
    if settings.flips or settings.all_flips:
        result = _with_flips(result, solved, settings, progress)
    return result


def _advice(solved: Solved, settings: DecideSettings) -> Result:
    first = solved.first
    options = (
        {} if first is None or solved.options is None else dict(zip(first.states, solved.options.tolist(), strict=True))
    )
    adapts = bool(options) and not np.isclose(max(options.values()), solved.strategy.expected_utility)
    headings = ("Option", "Expected utility" + " if always taken" * adapts)
    choices = Table("Options", headings, tuple((name, amount(worth)) for name, worth in options.items()))
    convention = f"{solved.memory.capitalize()} memory: {MEMORY_IN_WORDS[solved.memory]}."
    return Result(
        _headline(solved, options, settings.situations),
        " ".join(filter(None, [evidence_in_words(solved.network, solved.scenario), convention])),
        tables=(choices, policy_table(solved, settings.situations)) if first else (),
        warnings=(*solved.warnings(), *unlisted_warning(solved, settings.situations)),
        values={
            "expected_utility": solved.strategy.expected_utility,
            "memory": solved.memory,
            "exact": solved.exact,
            "ceiling": solved.strategy.ceiling,
            "order": [solved.network.names[place] for place in solved.form.order],
            "decision": first and first.name,
            "options": {name: worth if math.isfinite(worth) else None for name, worth in options.items()},
            "information_value": {},
            "policies": policy_values(solved, settings.situations),
        },
    )


def _headline(solved: Solved, options: dict[str, float], most_situations: int) -> str:
    value = solved.strategy.expected_utility
    if (first := solved.first) is None:
        return f"With no decision left open, the expected utility is {amount(value)}."
    place = solved.network.index[first.name]
    policy = solved.strategy.policies[place]
    rules = rules_of(solved.network, place, policy) if policy.choices.size <= most_situations else []
    expect = f"The expected utility is {amount(value)}"
    if len(rules) != 1:
        fixed = max(options, key=options.__getitem__)
        gain = f", against {amount(options[fixed])} for always choosing “{fixed}”" * math.isfinite(options[fixed])
        if 0 < len(rules) <= _MOST_RULES_IN_A_SENTENCE:
            cases = "; ".join(f"“{rule.choose}” if {rule.when}" for rule in rules)
            return f"For “{first.label}”, choose {cases}. {expect}{gain}."
        seen = quoted(solved.network.nodes[node].label for node in policy.given)
        return f"For “{first.label}”, go by {seen} as the policy says. {expect}{gain}."
    choice = rules[0].choose
    others = {name: worth for name, worth in options.items() if name != choice and math.isfinite(worth)}
    if not others:
        return f"For “{first.label}”, choose “{choice}”, the only option allowed. {expect}."
    rival = max(others, key=others.__getitem__)
    if np.isclose(value, others[rival], rtol=1e-11, atol=0):
        return f"For “{first.label}”, “{choice}” and “{rival}” are equally good. {expect}."
    return f"For “{first.label}”, choose “{choice}”. {expect}, against {amount(others[rival])} for “{rival}”."


def _with_outcomes(result: Result, solved: Solved, progress: Progress) -> Result:
    found = spread.outcomes_of(solved, progress)
    return replace(
        result,
        detail=f"{spread.outcome_sentence(found)} {result.detail}",
        figures=(spread.outcome_figure(found, solved.strategy.expected_utility),) if len(found.totals) > 1 else (),
        tables=(*result.tables, spread.outcome_table(found)),
        values={**result.values, **spread.outcome_values(found)},
    )


def _with_information(result: Result, solved: Solved, settings: DecideSettings, progress: Progress) -> Result:
    names = [*settings.information, *(what_if.knowable(solved) if settings.all_information else ())]
    gains, exact = what_if.information_values(solved, names, progress)
    doubt = () if exact else ("A node may be worth more than is shown: there are too many strategies to try.",)
    return replace(
        result,
        tables=(*result.tables, what_if.information_table(solved, gains)),
        warnings=(*result.warnings, *doubt),
        values={**result.values, "information_value": gains, "exact": solved.exact and exact},
    )


def _with_flips(result: Result, solved: Solved, settings: DecideSettings, progress: Progress) -> Result:
    everything = [node.name for node in solved.network.nodes if not is_decision(node)]
    points, warnings = what_if.flip_points(solved, everything if settings.all_flips else settings.flips, progress)
    return replace(
        result,
        tables=(*result.tables, what_if.flip_table(solved, points)),
        warnings=(*result.warnings, *warnings),
        values={**result.values, "flip_points": what_if.flip_values(points)},
    )


DECIDE = Analysis("decide", "Decision", run, solving.warm_up)
