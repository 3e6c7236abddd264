"""Late imports for the lists of commands, panels, examples and saved types, so that start-up stays quick."""

from importlib import import_module
from typing import Any


def resolve(reference: str) -> Any:
    """The object named by `module:name`."""
    module, name = reference.split(":")
    return getattr(import_module(module), name)


def reference_to(kind: type[Any]) -> str:
    """How those lists name a class."""
    return f"{kind.__module__}:{kind.__qualname__}"
