"""An analysis's inputs, declared once. Its pickers, its command's files and its Python arguments come from them."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, Literal

from workbench.analyses.annotated import marked_fields

Part = Literal["training", "test"]


@dataclass(frozen=True)
class Input:
    """Annotates a field of an analysis's inputs: `table: Annotated[Dataset, Input("Data", "The cases, one a row.")]`.

    `argument` is how the analysis's own command takes it: a word, or a `--flag`. By default that is the field's name,
    behind a flag if the field has a default. Inputs that share an argument are told apart by the kind of file.
    `needed_if` maps options to the values with which the input is used. One that is not `in_form` has no picker.
    A table that is wanted `as_read` from a file keeps the cells that its roles would change, such as missing codes.
    After a split, a table's picker starts on the `part` that it names; "training" also asks before it takes the other.
    """

    label: str
    help: str
    argument: str = ""
    needed_if: Mapping[str, tuple[object, ...]] = field(default_factory=dict)
    in_form: bool = True
    as_read: bool = False
    part: Part | None = None


@dataclass(frozen=True)
class Source:
    """A declared input, with what its field says of it."""

    name: str
    kind: type[Any]
    has_default: bool
    shown: Input

    @property
    def label(self) -> str:
        return self.shown.label

    @property
    def flag(self) -> str:
        """How `workbench run` takes it."""
        return "--" + self.name.replace("_", "-")

    @property
    def argument(self) -> str:
        return self.shown.argument or (self.flag if self.has_default else self.name)

    @property
    def optional(self) -> bool:
        """Whether it may be left out even where it applies."""
        return self.has_default and not self.shown.needed_if

    def applies(self, options: Mapping[str, Any]) -> bool:
        return all(options.get(name) in wanted for name, wanted in self.shown.needed_if.items())


def sources_of(inputs: type[Any] | None) -> tuple[Source, ...]:
    if inputs is None:
        return ()
    defaulted = {part.name for part in fields(inputs) if part.default is not MISSING}
    return tuple(Source(name, kind, name in defaulted, shown) for name, kind, shown in marked_fields(inputs, Input))


def revisions(inputs: Any) -> dict[str, str]:
    models = {} if inputs is None else {part.name: getattr(inputs, part.name) for part in fields(inputs)}
    return {name: model.revision for name, model in models.items() if hasattr(model, "revision")}
