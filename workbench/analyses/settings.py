"""An analysis's options, declared once. Forms, command flags and saved state are all made from them."""

import types
import typing
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from workbench.errors import InputError

Control = Literal["flag", "whole", "number", "choice", "text", "names", "pairs", "custom"]
REQUIRED: Any = ...
_PLAIN_CONTROLS: dict[object, Control] = {
    bool: "flag", int: "whole", float: "number", str: "text", tuple[str, ...]: "names", dict[str, str]: "pairs",
}  # fmt: skip
_BOUNDS = {
    "greater_than": ("above", "gt"), "greater_than_equal": ("at least", "ge"),
    "less_than": ("below", "lt"), "less_than_equal": ("at most", "le"),
}  # fmt: skip


class ChoiceNeededError(InputError):
    """A question that one of an option's values answers. `answers` gives each value's caption."""

    def __init__(self, message: str, field: str, answers: Mapping[str, str]) -> None:
        super().__init__(f"{message} Choose {' or '.join(answers)}.", field)
        self.question = message
        self.answers = answers


@dataclass(frozen=True)
class Presentation:
    """How an option is shown.

    `choices` labels a Literal's values. `columns` makes a name, or a tuple of names, a choice among the columns of
    those kinds (all kinds if empty), taken from the input `of`. `shown_if` maps other options to the values with which
    this one matters. `blank` says what None means. `flag` replaces the command flag made from the name. An option that
    is not `in_form` is set by the panel's own controls, and one that is not `in_command` has no flag. `first` is what
    the form starts with where the command must have no default. A script that gives an option which is not shown with
    the value of an `exclusive` one is refused. An option with a `role` sets that role of the table for one run.
    `values_of` makes a tuple of names a choice among the values of the column that another option names.
    """

    advanced: bool = False
    percent: bool = False
    choices: Mapping[str, str] = field(default_factory=dict)
    columns: tuple[str, ...] | None = None
    of: str = "table"
    shown_if: Mapping[str, tuple[object, ...]] = field(default_factory=dict)
    blank: str = "Automatic"
    flag: str | None = None
    metavar: str | None = None
    in_form: bool = True
    in_command: bool = True
    first: Any = None
    exclusive: bool = False
    role: str = ""
    values_of: str = ""


def option(default: Any, label: str, help: str, **details: Any) -> Any:
    """Declares a field of `Settings`. `details` are bounds (ge, gt, le, lt) and the fields of `Presentation`."""
    bounds = {name: details.pop(name) for name in ("ge", "gt", "le", "lt") if name in details}
    declared = Field(default, title=label, description=help, **bounds)
    declared.metadata.append(Presentation(**details))
    return declared


@dataclass(frozen=True)
class Option:
    name: str
    label: str
    help: str
    control: Control
    default: Any
    required: bool
    optional: bool
    choices: Mapping[str, str]
    shown: Presentation

    @property
    def flag(self) -> str:
        return "--" + (self.shown.flag or self.name.replace("_", "-"))

    @property
    def initial(self) -> Any:
        """What a form starts with."""
        return self.default if self.shown.first is None else self.shown.first

    def applies(self, values: Mapping[str, Any]) -> bool:
        return all(values.get(name) in wanted for name, wanted in self.shown.shown_if.items())


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def options(cls) -> Mapping[str, Option]:
        return _options(cls)

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validates typed, saved or command-line values, blaming the first option at fault."""
        try:
            return cls.model_validate(dict(values))
        except ValidationError as error:
            problem = error.errors()[0]
        at_fault = cls.options().get(str(problem["loc"][0])) if problem["loc"] else None
        if at_fault is None:
            raise InputError(f"{' '.join(map(str, problem['loc']))}: {problem['msg']}.")
        if problem["type"] in _BOUNDS:
            words, key = _BOUNDS[problem["type"]]
            bound = problem["ctx"][key]
            shown = f"{bound:g} ({100 * bound:g}%)" if at_fault.shown.percent and bound else f"{bound:,.15g}"
            raise InputError(f"{at_fault.label} must be {words} {shown}.", at_fault.name)
        if problem["type"] == "missing" or problem["input"] is None:
            verb = "Choose" if at_fault.shown.columns is not None else "Enter"
            raise InputError(f"{verb} a value for “{at_fault.label}”.", at_fault.name)
        wanted = {"whole": "a whole number", "number": "a number such as 0.5"}.get(at_fault.control)
        reason = f"“{problem['input']}” is not {wanted}" if wanted else problem["msg"]
        raise InputError(f"{at_fault.label}: {reason}.", at_fault.name)


@cache
def _options(settings: type[Settings]) -> Mapping[str, Option]:
    options = {}
    for name, declared in settings.model_fields.items():
        shown = next(item for item in declared.metadata if isinstance(item, Presentation))
        is_union = typing.get_origin(declared.annotation) in (types.UnionType, typing.Union)
        members = typing.get_args(declared.annotation) if is_union else (declared.annotation,)
        values = typing.get_args(members[0]) if typing.get_origin(members[0]) is Literal else ()
        options[name] = Option(
            name,
            declared.title or name,
            declared.description or "",
            "choice" if values else _PLAIN_CONTROLS.get(members[0], "custom"),
            None if declared.is_required() else declared.default,
            declared.is_required(),
            type(None) in members,
            {value: shown.choices.get(value, value.capitalize()) for value in values},
            shown,
        )
    return options


def seed_option() -> Any:
    return option(0, "Seed", "Fixes all randomness, so that a result can be repeated.", ge=0, lt=2**63, advanced=True)
