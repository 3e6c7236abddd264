"""Reads a script's inputs and saves its outputs. An input is a file, or `PROJECT.wbench#NAME` for a project's item."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from workbench.analyses.tables.importing import ImportSettings
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.features.catalogue import FILE_KINDS
from workbench.formats.files import extension
from workbench.formats.networks import NetworkFile
from workbench.formats.registry import Formats
from workbench.lazy import reference_to, resolve
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.network import Network
from workbench.models.tables.dataset import Dataset
from workbench.wording import quoted

_IN_PROJECT = re.compile(r"(.*?\.wbench)#(.+)", re.IGNORECASE | re.DOTALL)


def item_type(kind: type[Any]) -> type[Any]:
    """What stands for a model in a file or a project: a network comes with its drawing."""
    return NetworkDocument if kind is Network else kind


def formats_of(kind: type[Any], name: str = "") -> Formats[Any] | None:
    """None for a model that only a project can hold."""
    model = reference_to(item_type(kind))
    found = (entry for entry in FILE_KINDS if (entry.name == name if name else entry.model == model))
    return next((resolve(entry.formats) for entry in found), None)


class Files:
    """`notes` gathers what reading and writing had to say, and `tables_read` counts the tables read from files."""

    def __init__(self, reading: ImportSettings, progress: Progress) -> None:
        self._reading = reading
        self._progress = progress
        self.notes: list[str] = []
        self.tables_read = 0

    def read(self, path: Path, kinds: Sequence[type[Any]]) -> object:
        """An item of the first of the kinds that the file can hold."""
        if in_project := _IN_PROJECT.fullmatch(str(path)):
            return self._from_project(Path(in_project[1]), in_project[2], path, kinds)
        known = [(kind, formats) for kind in kinds if (formats := formats_of(kind))]
        if not known:
            raise InputError(f"{path.name}: such a model is kept only in a project. Name it as PROJECT.wbench#NAME.")
        kind, formats = next((pair for pair in known if extension(path) in pair[1].readable), known[0])
        if kind is Dataset:
            return self._table(path)
        opened = formats.read(path, self._progress)
        if not isinstance(opened, NetworkFile):
            return opened
        self.notes += opened.warnings
        return opened.document

    def save(self, item: object, formats: Formats[Any], path: Path) -> None:
        content = NetworkFile(item) if isinstance(item, NetworkDocument) else item
        self.notes += formats.write(content, path, self._progress)

    def _table(self, path: Path) -> Dataset:
        from workbench.formats.tables.opening import open_table
        from workbench.formats.tables.parsed import ImportOptions

        self.tables_read += 1
        return open_table(path, ImportOptions(**self._reading.model_dump()), self._progress).table

    def _from_project(self, project: Path, name: str, path: Path, kinds: Sequence[type[Any]]) -> object:
        from workbench.projects.archive import load_project

        wanted = tuple(map(item_type, kinds))
        models = [model for model in load_project(project, self._progress).models() if isinstance(model, wanted)]
        for model in models:
            # Compared as paths, since making a path of the argument may have changed the name's slashes.
            if Path(f"{project}#{model.name}") == path:
                return model
        names = quoted({model.name: None for model in models}, 12)
        way_out = f"Choose from {names}" if names else "It has none of that kind"
        raise InputError(f"{project.name} holds no suitable item named “{name}”. {way_out}.")
