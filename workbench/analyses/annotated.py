"""Reads the declarations that inputs and outputs carry in `Annotated`."""

from collections.abc import Iterator
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

Mark = TypeVar("Mark")


def marked_fields(declared: type[Any], mark: type[Mark]) -> Iterator[tuple[str, Any, Mark]]:
    """Each field that carries such a mark: its name, its type without any `| None`, and the mark."""
    for name, hint in get_type_hints(declared, include_extras=True).items():
        if get_origin(hint) is not Annotated:
            continue
        kind, *marks = get_args(hint)
        if get_origin(kind) in (Union, UnionType):
            kind = get_args(kind)[0]
        yield from ((name, kind, found) for found in marks if isinstance(found, mark))
