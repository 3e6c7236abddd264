"""The outputs that a command can save, declared once."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, NamedTuple, TypeVar, cast, get_origin

from workbench.analyses.annotated import marked_fields
from workbench.engine.progress import Progress
from workbench.models.result import Result
from workbench.models.tables.dataset import Dataset

Inputs = TypeVar("Inputs")
Chosen = TypeVar("Chosen")
Made = TypeVar("Made")


@dataclass(frozen=True)
class Saved:
    """Annotates a field of an analysis's outputs: `table: Annotated[Dataset, Saved("Where to save the table.")]`.

    A field of columns is saved as the input `table` with those columns added. Of the outputs that share an `argument`,
    a command saves the first whose input it `needs` is given and whose formats include the file's.
    `suggested` is the file that Copy as command names; with one, the command insists on a file. `formats` names a
    `FileKind` other than the model's usual one, and `way_out` says how to get an output that a run did not make.
    `refits` names the input whose file it may replace, as a new fit of the same model. `suits` narrows the formats
    to the extensions that it gives for the inputs at hand. `cuts_by` names the option that, left automatic, is set to
    cut numbers into ranges when the network's file could not hold number nodes.
    """

    help: str
    argument: str = "--out"
    needs: str = ""
    suggested: str = ""
    formats: str = ""
    way_out: str = ""
    refits: str = ""
    suits: Callable[[Mapping[str, Any]], Sequence[str]] | None = None
    cuts_by: str = ""


class Derivation(NamedTuple):
    model: object
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Derived(Generic[Inputs, Chosen, Made]):
    """An output that takes further work, which is done only for someone who asks for it.

    `uses` names the inputs and options that serve nothing else.
    """

    name: str
    kind: type[Any]
    saved: Saved
    make: Callable[[Inputs, Chosen, Made, Progress], Derivation]
    uses: tuple[str, ...] = ()


@dataclass(frozen=True)
class Product:
    """An output that can be saved, whether a field or derived. The `kind` of a field of columns is `tuple`."""

    name: str
    kind: type[Any]
    saved: Saved
    uses: tuple[str, ...] = ()


def products_of(outputs: type[Any] | None, derived: tuple[Derived[Any, Any, Any], ...]) -> tuple[Product, ...]:
    marked = marked_fields(outputs, Saved) if outputs else ()
    return (
        *(Product(name, get_origin(kind) or kind, saved) for name, kind, saved in marked),
        *(Product(later.name, later.kind, later.saved, later.uses) for later in derived),
    )


def with_tables_marked(result: Result[Made], inputs: object) -> Made:
    """The outputs. Tables that carry columns of a file are marked, so that those are written as they were read."""
    given = {id(item) for item in getattr(inputs, "__dict__", {}).values()}
    tables = {
        name: replace(table, is_result=True)
        for name, table in result.named_outputs().items()
        if isinstance(table, Dataset) and id(table) not in given and not table.is_result
        if any(column.as_read for column in table.columns)
    }
    return replace(cast(Any, result.outputs), **tables) if tables else result.outputs
