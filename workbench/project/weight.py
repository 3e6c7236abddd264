"""Estimates the memory that one state holds beyond the next, which is what keeping it for Undo costs."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

_ENTRY_BYTES = 64


def bytes_only_in(old: object, new: object) -> int:
    """It never looks inside a part that both share, so a small edit to a large project is weighed at once."""
    gone: list[object] = []
    come: list[object] = []
    _differences(old, new, gone, come)
    kept = dict(_pieces(come))
    return sum(size for key, size in dict(_pieces(gone)).items() if key not in kept)


def _parts(value: Any) -> Mapping[str, Any] | None:
    if is_dataclass(value):
        return {part.name: getattr(value, part.name) for part in fields(value)}
    return value if isinstance(value, Mapping) else None


def _differences(old: Any, new: Any, gone: list[object], come: list[object]) -> None:
    if old is new:
        return
    if type(old) is type(new) and (before := _parts(old)) is not None and (after := _parts(new)) is not None:
        gone.append(range(len(before)))
        for key in before.keys() | after.keys():
            _differences(before.get(key), after.get(key), gone, come)
    elif isinstance(old, tuple) and isinstance(new, tuple) and old and is_dataclass(old[0]):
        shared = set(map(id, old)).intersection(map(id, new))
        gone += [range(len(old)), *(part for part in old if id(part) not in shared)]
        come += [part for part in new if id(part) not in shared]
    else:
        gone.append(old)
        come.append(new)


def _pieces(values: Iterable[Any]) -> Iterator[tuple[int, int]]:
    """Each array and container by identity, with its size. A `range` stands for a container of that many entries."""
    for value in values:
        if _is_cell(value):
            continue
        if hasattr(value, "nbytes"):
            yield id(value), value.nbytes
        elif isinstance(value, tuple | list | range):
            first, last = (value[0], value[-1]) if value else (None, None)
            row = first if isinstance(first, tuple) and all(map(_is_cell, first)) else ()
            yield id(value), _ENTRY_BYTES * len(value) * max(1, len(row))
            if not row and not (_is_cell(first) and _is_cell(last)):
                yield from _pieces(value)
        elif (parts := _parts(value)) is not None:
            yield id(value), _ENTRY_BYTES * len(parts)
            yield from _pieces(parts.values())


def _is_cell(value: object) -> bool:
    return value is None or isinstance(value, str | int | float)
