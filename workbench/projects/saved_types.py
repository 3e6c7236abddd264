"""The only types that a project file can hold, by their tags."""

from functools import cache
from typing import Any

from workbench.features.catalogue import ANALYSES, SAVED_TYPES
from workbench.lazy import reference_to, resolve

_TAGS = {reference: tag for tag, reference in SAVED_TYPES.items()}
_OUTPUTS = " outputs"


def tag_of(kind: type[Any]) -> str:
    return _TAGS[reference_to(kind)]


def outputs_tag(analysis: str) -> str:
    """An analysis's outputs need no entry of their own among the saved types."""
    return analysis + _OUTPUTS


@cache
def saved_type(tag: str) -> Any:
    """None for a tag that this release does not know."""
    if tag in SAVED_TYPES:
        return resolve(SAVED_TYPES[tag])
    entry = ANALYSES.get(tag.removesuffix(_OUTPUTS)) if tag.endswith(_OUTPUTS) else None
    return entry and resolve(entry.reference).outputs
