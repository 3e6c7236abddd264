"""Gives a builder the decisions and utilities that a reader finds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element

import numpy as np

from workbench.arrays import Floats
from workbench.errors import InputError
from workbench.formats.networks.builder import NetworkBuilder, shaped
from workbench.formats.networks.tokens import parse_numbers
from workbench.models.decisions.definitions import Utility
from workbench.models.networks.family import Family
from workbench.wording import quoted


def set_utilities(builder: NetworkBuilder, name: str, parents: Sequence[str], numbers: Floats | None) -> None:
    """A table that was never filled in counts as 0, with a warning."""
    shape = builder.counted_in(Utility.checked_shape(Family(builder.node(name), tuple(map(builder.node, parents)))))
    if numbers is None:
        builder.warnings.append(f"The file has no utilities for “{name}”, so they were made 0.")
        numbers = np.zeros(math.prod(shape))
    try:
        builder.define(name, parents, Utility(shaped(name, numbers, shape)))
    except ValueError:
        raise InputError(f"a utility of “{name}” is missing or too large. Finish its table.") from None


def netica_utilities(words: Sequence[str]) -> Floats | None:
    marks = {"@imposs": "-inf", "@undef": "nan", "*": "nan"}
    return parse_numbers(" ".join(marks.get(word, word) for word in words)) if words else None


def apply_weights(builder: NetworkBuilder, sums: Sequence[Element]) -> None:
    """GeNIe's `mau` nodes weigh utilities and each other. Here utilities just add up, so each takes its weight in."""
    terms = {element.get("id", ""): _terms(element) for element in sums}
    used = {name for parts in terms.values() for name in parts}
    weights = {name: 1.0 for name in terms if name not in used}
    # GeNIe lists parents first, so every sum has its whole weight by the time that it is reached.
    for name in reversed(terms):
        weight = weights.pop(name, 0.0)
        for part, share in terms[name].items():
            weights[part] = weights.get(part, 0.0) + weight * share
    for name, weight in weights.items():
        node = None if name in terms else builder.node(name)
        if node is None or not isinstance(node.definition, Utility):
            raise InputError(f"“{name}” is weighed as a utility, but is not one listed earlier. Correct that in GeNIe.")
        builder.replace(replace(node, definition=Utility(weight * node.definition.amounts)))
    if scaled := quoted(name for name, weight in weights.items() if weight != 1):
        builder.warnings.append(f"Utilities add up here, so those of {scaled} were multiplied by their weights.")


def _terms(element: Element) -> Mapping[str, float]:
    parts = element.findtext("parents", "").split()
    weights = parse_numbers(element.findtext("weights", ""))
    if len(weights) != len(parts) or not (np.abs(weights) < 1e12).all():
        raise InputError(
            f"“{element.get('id', '')}” combines utilities by something other than one weight for each, which cannot "
            "be opened. Give it weights in GeNIe."
        )
    return dict(zip(parts, weights.tolist(), strict=True))
