"""A command's file arguments. An input is a file of its own, or `PROJECT.wbench#NAME` for an item of a project."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.registry import Formats
from workbench.lazy import resolve
from workbench.wording import quoted

if TYPE_CHECKING:
    from workbench.models.networks.document import NetworkDocument
    from workbench.models.networks.network import Network
    from workbench.models.tables.dataset import Dataset

Model = TypeVar("Model")
_IN_PROJECT = re.compile(r"(.*?\.wbench)#(.+)", re.IGNORECASE | re.DOTALL)


class Files:
    """Arguments go by their bare names. `notes` gathers what reading and writing had to say."""

    def __init__(self, paths: Mapping[str, Path | None], progress: Progress) -> None:
        self._paths, self._progress = paths, progress
        self._formats: dict[str, Formats[Any]] = {}
        self.notes: list[str] = []

    def __getitem__(self, name: str) -> Any:
        """The path, or None for an optional argument that was not given."""
        return self._paths[name]

    def is_in_project(self, name: str) -> bool:
        return _IN_PROJECT.fullmatch(str(self[name])) is not None

    def in_project(self, name: str, kind: type[Model] | tuple[type[Model], ...]) -> Model | None:
        """None if the argument does not point into a project."""
        if (found := _IN_PROJECT.fullmatch(str(self[name]))) is None:
            return None
        project = Path(found[1])
        state = resolve("workbench.projects.archive:load_project")(project, self._progress)
        made = (model for result in state.results.values() for model in result.outputs.values())
        models: list[Any] = [model for model in (*state.items.values(), *made) if isinstance(model, kind)]
        for model in models:
            if Path(f"{project}#{model.name}") == self[name]:
                return model
        names = quoted({model.name: None for model in models}, 12)
        way_out = f"Choose from {names}" if names else "It has none of that kind"
        raise InputError(f"{project.name} holds no suitable item named “{found[2]}”. {way_out}.")

    def model(self, name: str, kind: type[Model], read: Callable[[Path, Progress], Model]) -> Model:
        item = self.in_project(name, kind)
        return read(self[name], self._progress) if item is None else item

    def table(self, name: str = "table", read: "Callable[[Path, Progress], Dataset] | None" = None) -> "Dataset":
        table = self.model(
            name,
            resolve("workbench.models.tables.dataset:Dataset"),
            read or resolve("workbench.formats.tables:TABLES").read,
        )
        self.notes += table.notes
        return table

    def document(self, name: str = "network") -> "NetworkDocument":
        def read(path: Path, progress: Progress) -> "NetworkDocument":
            opened = resolve("workbench.formats.networks:NETWORKS").read(path, progress)
            self.notes += opened.warnings
            return opened.document

        return self.model(name, resolve("workbench.models.networks.document:NetworkDocument"), read)

    def network(self, name: str = "network") -> "Network":
        return self.document(name).finished_network()

    def will_save(self, name: str, formats: Formats[Any]) -> None:
        """Refuses a bad place before the long work rather than after."""
        if self[name] is not None:
            formats.check_writable(self[name])
            self._formats[name] = formats

    def save(self, name: str, model: object) -> None:
        """Does nothing unless the argument was given."""
        if self[name] is not None:
            self.notes += self._formats[name].write(model, self[name], self._progress)
