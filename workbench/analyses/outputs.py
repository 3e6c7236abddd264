"""The outputs that a command can save, declared once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar, get_origin

from workbench.analyses.annotated import marked_fields
from workbench.engine.progress import Progress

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
    """

    help: str
    argument: str = "--out"
    needs: str = ""
    suggested: str = ""
    formats: str = ""
    way_out: str = ""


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
