"""Reads a command's inputs: from their own files, or as `PROJECT.wbench#NAME` from a saved project."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.lazy import resolve
from workbench.wording import quoted

if TYPE_CHECKING:
    from workbench.formats.networks import NetworkFile
    from workbench.models.dataset import Dataset

Model = TypeVar("Model")
_IN_PROJECT = re.compile(r"(.*?\.wbench)#(.+)", re.IGNORECASE | re.DOTALL)


def project_item(path: Path, progress: Progress, kind: type[Model] | tuple[type[Model], ...]) -> Model | None:
    """None if the path does not point into a project."""
    if (found := _IN_PROJECT.fullmatch(str(path))) is None:
        return None
    project = Path(found[1])
    state = resolve("project.archive:load_project")(project, progress)
    made = (model for result in state.results.values() for model in result.outputs.values())
    items: list[Any] = [item for item in state.items.values() if isinstance(item, kind)]
    models: list[Any] = items or [model for model in made if isinstance(model, kind)]
    for model in models:
        if Path(f"{project}#{model.name}") == path:
            return model
    choices = f"Choose from {quoted((model.name for model in models), 12)}" if models else "It has none of that kind"
    raise InputError(f"{project.name} holds no suitable item named “{found[2]}”. {choices}.")


def read_model(kind: type[Model], reader: Callable[[Path, Progress], Model], path: Path, progress: Progress) -> Model:
    item = project_item(path, progress, kind)
    return reader(path, progress) if item is None else item


def read_table(path: Path, progress: Progress) -> "Dataset":
    return read_model(resolve("models.dataset:Dataset"), resolve("formats.tables:TABLES").read, path, progress)


def read_network(path: Path, progress: Progress) -> "NetworkFile":
    from workbench.formats.networks import NETWORKS, NetworkFile
    from workbench.models.network_document import NetworkDocument

    if (document := project_item(path, progress, NetworkDocument)) is None:
        return NETWORKS.read(path, progress)
    document.finished_network()
    return NetworkFile(document)
