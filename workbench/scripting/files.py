"""Reads a script's inputs and saves its outputs. An input is a file, or `PROJECT.wbench#NAME` for a project's item."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.analyses.tables.importing import ImportSettings
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.features.catalogue import FILE_KINDS
from workbench.formats.networks import NetworkFile
from workbench.formats.registry import Formats
from workbench.formats.tables import IDLE_FOR_FRAMES, idle_options
from workbench.lazy import reference_to, resolve
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.network import Network
from workbench.models.tables.dataset import Dataset
from workbench.wording import listed, quoted

if TYPE_CHECKING:
    from workbench.formats.tables.parsed import ImportOptions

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
    """`notes` gathers what reading and writing had to say."""

    def __init__(self, reading: ImportSettings, progress: Progress) -> None:
        self._reading = reading
        self._progress = progress
        self._idle_options: dict[str, frozenset[str]] = {}
        self.notes: list[str] = []

    def item(self, given: object, kinds: Sequence[type[Any]]) -> object:
        """Reads a path, a DataFrame or an Arrow table. Anything else comes back as it is."""
        if isinstance(given, Path):
            return self.read(given, kinds)
        from workbench.formats.tables.frames import is_frame, open_frame

        if not is_frame(given):
            return given
        self._idle_options["a table in memory"] = IDLE_FOR_FRAMES
        return open_frame(given, self._import_options(), self._progress)

    def refuse_idle_options(self, flags: Mapping[str, str]) -> None:
        """Each import option that was set must mean something for one of the tables read. `flags` spell them."""
        options = ImportSettings.options()
        chosen = [name for name in flags if getattr(self._reading, name) != options[name].default]
        if idle := [name for name in chosen if all(name in idle for idle in self._idle_options.values())]:
            cause = (
                f"The format of {listed(self._idle_options)} leaves nothing for that to choose"
                if self._idle_options
                else "No table file is read here: a project's table has been read already"
            )
            raise InputError(f"{cause}. Leave out {listed(flags[name] for name in idle)}.")

    def read(self, path: Path, kinds: Sequence[type[Any]]) -> object:
        """An item of the first of the kinds that the file can hold."""
        if in_project := _IN_PROJECT.fullmatch(str(path)):
            return self._from_project(Path(in_project[1]), in_project[2], path, kinds)
        known = [(kind, formats) for kind in kinds if (formats := formats_of(kind))]
        if not known:
            raise InputError(f"{path.name}: such a model is kept only in a project. Name it as PROJECT.wbench#NAME.")
        kind, formats = max(known, key=lambda pair: pair[1].claim_on(path))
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

        self._idle_options[path.name] = idle_options(path)
        return open_table(path, self._import_options(), self._progress).table

    def _import_options(self) -> "ImportOptions":
        from workbench.formats.tables.parsed import ImportOptions

        return ImportOptions(**self._reading.model_dump())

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
