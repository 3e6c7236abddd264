"""Refuses saved parts whose fields are of the wrong kind, or that fail their own `check`."""

from collections.abc import Callable, Mapping
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from workbench.checks import Checked
from workbench.features.catalogue import PANELS, SAVED_TYPES
from workbench.lazy import reference_to, resolve
from workbench.projects.saved_types import saved_type


def check_fields(tag: str, values: Mapping[str, Any]) -> None:
    """Raises ValueError unless each value is of the sort that its field is declared to hold."""
    tests = _field_tests(tag)
    for name, value in values.items():
        if not tests[name](value):
            raise ValueError(f"the {name} of a {tag} is of the wrong kind")


def check_whole(tag: str, part: Any) -> None:
    """Raises ValueError unless the sizes and indices of its fields agree."""
    try:
        if isinstance(part, Checked):
            part.check()
    except ValueError as error:
        raise ValueError(f"the parts of a {tag} do not fit together") from error


def check_entry(part: str, entry: Any) -> None:
    """Raises ValueError for what cannot be among the project's items."""
    if part == "items" and not _is_item(entry):
        raise ValueError("it is not a dataset or a model")


def _is_item(value: object) -> bool:
    return any(entry.item == reference_to(type(value)) for entry in PANELS)


class _SavedClasses(dict[str, Any]):
    """For the annotations that name a class which their module does not import."""

    def __missing__(self, name: str) -> Any:
        for reference in SAVED_TYPES.values():
            if reference.endswith(f":{name}"):
                return resolve(reference)
        raise KeyError(name)


@cache
def _field_tests(tag: str) -> Mapping[str, Callable[[Any], bool]]:
    hints = get_type_hints(saved_type(tag), localns=_SavedClasses())
    return {name: _test_for(hint) for name, hint in hints.items()}


def _test_for(hint: Any) -> Callable[[Any], bool]:
    """It forgives what the program itself may write, such as a whole number for a float or a list for an array."""
    origin, parts = get_origin(hint) or hint, get_args(hint)
    if origin in (Union, UnionType):
        if set(parts) <= {str, int, float, type(None)}:
            return lambda value: isinstance(value, (*parts, int) if float in parts else parts)
        tests = [_test_for(part) for part in parts]
        return lambda value: any(test(value) for test in tests)
    if origin is Literal:
        return lambda value: value in parts
    if origin is np.ndarray:
        kinds = "iu" if "integer" in str(hint) else "fiubM"
        return lambda value: (
            isinstance(value, np.ndarray) and value.dtype.isnative and (value.dtype.kind in kinds or not value.size)
        )
    if origin is tuple and parts[-1] is not ...:
        tests = [_test_for(part) for part in parts]
        return lambda value: (
            isinstance(value, tuple)
            and len(value) == len(tests)
            and all(test(item) for test, item in zip(tests, value, strict=True))
        )
    if origin is tuple:
        each = _test_for(parts[0])
        return lambda value: isinstance(value, tuple) and all(map(each, value))
    if origin is Mapping:
        each = _test_for(parts[1])
        return lambda value: isinstance(value, dict) and all(map(each, value.values()))
    if origin is Any or not isinstance(origin, type) or getattr(origin, "_is_protocol", False):
        return lambda value: True
    accepted = (int, float) if origin in (float, bool) else origin
    return lambda value: isinstance(value, accepted)
