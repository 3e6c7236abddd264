"""Estimates the memory that one state holds beyond the next, which is what keeping it for Undo costs."""

from collections.abc import Iterable
from typing import Any

_ENTRY_BYTES = 64
_CELLS = frozenset({str, int, float, bool, type(None)})


def bytes_only_in(old: object, new: object) -> int:
    """It never looks inside a part that both share, so a small edit to a large project is weighed at once."""
    gone: list[object] = []
    come: list[object] = []
    containers = _differences(old, new, gone, come)
    seen: set[int] = set()
    _weight(come, seen)
    return containers + _weight(gone, seen)


def _parts(value: Any) -> dict[str, Any] | None:
    if isinstance(value, dict):
        return value
    names = getattr(value, "__dataclass_fields__", None)
    return None if names is None else {name: getattr(value, name) for name in names}


def _differences(old: Any, new: Any, gone: list[object], come: list[object]) -> int:
    """Collects the parts that differ, and returns the weight of the containers on the way to them."""
    if type(old) is type(new) and (before := _parts(old)) is not None and (after := _parts(new)) is not None:
        pairs = ((before.get(key), after.get(key)) for key in before.keys() | after.keys())
        return _ENTRY_BYTES * len(before) + sum(
            _differences(first, second, gone, come) for first, second in pairs if first is not second
        )
    if isinstance(old, tuple) and isinstance(new, tuple) and old and _parts(old[0]) is not None:
        shared = set(map(id, old)).intersection(map(id, new))
        gone += [part for part in old if id(part) not in shared]
        come += [part for part in new if id(part) not in shared]
        return 8 * len(old)
    gone.append(old)
    come.append(new)
    return 0


def _weight(values: Iterable[Any], seen: set[int]) -> int:
    """Of the arrays and containers that have not been `seen`. Rows of plain cells are judged by the first."""
    total = 0
    for value in values:
        if type(value) in _CELLS or id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, tuple | list):
            first, last = (value[0], value[-1]) if value else (None, None)
            row = first if type(first) is tuple and _CELLS.issuperset(map(type, first)) else ()
            total += _ENTRY_BYTES * len(value) * max(1, len(row))
            if not row and not (type(first) in _CELLS and type(last) in _CELLS):
                total += _weight(value, seen)
        elif (parts := _parts(value)) is not None:
            total += _ENTRY_BYTES * len(parts) + _weight(parts.values(), seen)
        else:
            total += getattr(value, "nbytes", 0)
    return total
