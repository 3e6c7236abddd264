"""Inference Workbench: Bayesian networks and EM for incomplete data. docs/reference/python.md describes these names."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from workbench.api.functions import network, project, run, save, table
    from workbench.errors import InputError

__all__ = ["InputError", "network", "project", "run", "save", "table"]


def __getattr__(name: str) -> Any:
    """Imports the interface on first use, since the window and every command also begin by importing this package."""
    if name not in __all__:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    from workbench import errors
    from workbench.api import functions

    return getattr(errors if name == "InputError" else functions, name)


def __dir__() -> list[str]:
    return __all__
