"""Finding and rewriting the parts of a project's JSON. docs/reference/project-file.md describes its values."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

Tree: TypeAlias = dict[str, Any]
DAMAGED = (LookupError, TypeError, AttributeError, ValueError)
"""What changing a part that is not as it was written may raise."""


def saved(tag: str, **fields: Any) -> Tree:
    return {"type": tag, "fields": fields}


def mapping(entries: Mapping[str, Any]) -> Tree:
    return {"map": dict(entries)}


def change_each(project: Tree, tag: str, change: Callable[[Tree], None]) -> None:
    """Calls `change` on the fields of each object with this tag.

    One that is too damaged to change is emptied, so that reading names it as lost and keeps the rest of the project.
    """
    for found in _objects(project, tag):
        try:
            change(found["fields"])
        except DAMAGED:
            del found["type"]


def _objects(project: Tree, tag: str) -> list[Tree]:
    found = []
    waiting: list[Any] = [project]
    while waiting:
        part = waiting.pop()
        if isinstance(part, dict) and part.get("type") == tag and "fields" in part:
            found.append(part)
        inner = part.values() if isinstance(part, dict) else part
        waiting.extend(value for value in inner if isinstance(value, dict | list))
    return found
