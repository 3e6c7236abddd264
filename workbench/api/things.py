"""Tables, networks, other models and projects, as a notebook holds them. Only these names are promised to last."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from workbench.api.display import MOST_ROWS, Displayed
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.tables.parquet import as_arrow
from workbench.models import result
from workbench.models.networks.definitions.repeating import lagged_label
from workbench.models.networks.document import NetworkDocument
from workbench.models.revision import Revised
from workbench.models.tables.dataset import Dataset
from workbench.projects.state import Item, ProjectState
from workbench.wording import listed, quoted

if TYPE_CHECKING:
    import pandas


class Model(Displayed):
    """Something that one analysis made and another can take, such as a classifier."""

    def __init__(self, item: Any, source: object = None) -> None:
        self._item = item
        self._origin = Path(source).absolute() if isinstance(source, str | os.PathLike) else origin_of(source)

    @property
    def name(self) -> str:
        return self._item.name

    def _glance(self) -> result.Result:
        summary = f": {self._item.summary()}" if isinstance(self._item, Item) else ""
        return result.Result(f"“{self.name}”{summary}.")


class Table(Model):
    _item: Dataset

    @property
    def columns(self) -> tuple[str, ...]:
        return self._item.names

    @property
    def warnings(self) -> tuple[str, ...]:
        """What was assumed in reading it."""
        return self._item.notes

    def __len__(self) -> int:
        return self._item.rows

    def to_arrow(self) -> pa.Table:
        return as_arrow(self._item, Progress())

    def to_pandas(self) -> "pandas.DataFrame":
        return self.to_arrow().to_pandas()

    def _glance(self) -> result.Result:
        first = range(min(len(self), MOST_ROWS))
        rows = tuple(tuple(column.cell(row) for column in self._item.columns) for row in first)
        shown = result.Table("The first rows" if len(self) > MOST_ROWS else "", self.columns, rows)
        return result.Result(super()._glance().headline, tables=(shown,), warnings=self.warnings)


class Network(Model):
    """`warnings` say what had to be repaired in reading it."""

    _item: NetworkDocument

    def __init__(self, item: NetworkDocument, warnings: tuple[str, ...] = (), source: object = None) -> None:
        super().__init__(item, source)
        self.warnings = warnings

    @property
    def nodes(self) -> tuple[str, ...]:
        return self._item.network.names

    @property
    def arcs(self) -> tuple[tuple[str, str], ...]:
        return self._item.network.arcs

    def _glance(self) -> result.Result:
        network = self._item.network
        rows = tuple(
            (node.name, listed(node.states_if_any), listed([lagged_label(one.name, one.lag) for one in node.parents]))
            for node in network.nodes
        )
        shown = result.Table("Nodes", ("Node", "States", "Parents"), rows)
        return result.Result(super()._glance().headline, tables=(shown,), warnings=self.warnings)


class Project(Displayed, Mapping[str, Any]):
    def __init__(self, name: str, state: ProjectState) -> None:
        self._name = name
        self._models = {model.name: model for model in reversed(list(state.models()))}
        self._listed = [item.name for item in state.items.values()]

    def __getitem__(self, name: str) -> Any:
        if name not in self._models:
            raise _NoSuchItemError(
                f"{self._name} holds no item named “{name}”. Choose from {quoted(self._listed, 12)}."
            )
        return wrapped(self._models[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._listed)

    def __len__(self) -> int:
        return len(self._listed)

    def _glance(self) -> result.Result:
        rows = tuple((name, self._models[name].summary()) for name in self._listed)
        return result.Result(self._name, tables=(result.Table("", ("Name", "Holds"), rows),))


class _NoSuchItemError(InputError, KeyError):
    __str__ = Exception.__str__


def wrapped(output: object) -> object:
    if isinstance(output, Dataset):
        return Table(output)
    if isinstance(output, NetworkDocument):
        return Network(output)
    return Model(output) if isinstance(output, Revised) else output


def origin_of(given: object) -> Path | None:
    """The file that one of our things was read from, which no output may replace."""
    return given._origin if isinstance(given, Model) else None


def item_from(given: object) -> object:
    """The item inside one of our things, or a path. Anything else comes back as it is."""
    if isinstance(given, Model):
        return given._item
    return Path(given) if isinstance(given, str | os.PathLike) else given
