"""Which way a list of states runs, as far as their names tell, and the usual lists of states."""

from collections.abc import Sequence

from workbench.models.matching import folded
from workbench.models.networks.domains import StatePlan

PRESETS = (
    ("yes", "no"),
    ("true", "false"),
    ("present", "absent"),
    ("low", "high"),
    ("low", "medium", "high"),
    ("very low", "low", "medium", "high", "very high"),
)
_MUCH = {"yes", "true", "present", "on", "high", "very high", "severe", "large", "good"}
_LITTLE = {"no", "false", "absent", "off", "none", "low", "very low", "small", "poor"}


def runs_downwards(states: Sequence[str]) -> bool:
    """As yes, no does. States whose names say nothing are taken to rise."""
    return folded(states[0]) in _MUCH or folded(states[-1]) in _LITTLE


def preset_plan(old: Sequence[str], preset: Sequence[str]) -> StatePlan:
    """States of the same name carry over. Otherwise the ends do, most to most, and with equally many, all."""
    by_name = {folded(state): index for index, state in enumerate(old)}
    if sum(state in by_name for state in preset) > 1:
        return [(state, by_name.get(state)) for state in preset]
    sources: list[int | None] = list(range(len(old)))
    if runs_downwards(old) != runs_downwards(preset):
        sources.reverse()
    if len(old) != len(preset):
        sources = [sources[0], *[None] * (len(preset) - 2), sources[-1] if len(old) > 1 else None]
    return list(zip(preset, sources, strict=True))
