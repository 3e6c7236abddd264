"""A subcommand: its file arguments, the flags made from its settings, and its exit status."""

import argparse
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

from workbench.analyses.flags import flag_value, json_value
from workbench.analyses.settings import Option, Settings
from workbench.cli.files import Files
from workbench.cli.output import as_json, as_text, shown_on_terminal
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.result import Result

Chosen = TypeVar("Chosen", bound=Settings)


@dataclass(frozen=True)
class Command(Generic[Chosen]):
    """`files` and `optional_files` map `name` (positional) or `--name` to a line of help.

    With `every_option`, even those that usually follow from the files have flags, and `--set` takes any value.
    """

    settings: type[Chosen]
    run: Callable[[Files, Chosen, Progress], Result]
    files: Mapping[str, str] = field(default_factory=dict)
    optional_files: Mapping[str, str] = field(default_factory=dict)
    every_option: bool = False

    def main(self, name: str, summary: str, words: Sequence[str]) -> int:
        options = self._options()
        given = vars(self._parser(name, summary).parse_args(words))
        try:
            values = {key: flag_value(options[key], given[key]) for key in options if given[key] is not None}
            for key, _, text in (pair.partition("=") for pair in given.get("set") or ()):
                values[key] = json_value(text, key)
            paths = {key.lstrip("-"): given[_destination(key)] for key in (*self.files, *self.optional_files)}
            with shown_on_terminal(Progress()) as progress:
                result = self.run(files := Files(paths, progress), self.settings.parse(values), progress)
            result = replace(result, warnings=tuple(dict.fromkeys((*files.notes, *result.warnings))))
            _print(as_json(result) if given["json"] else as_text(result))
        except InputError as error:
            flag = f" (see {options[error.field].flag})" if error.field and error.field in options else ""
            print(f"workbench {name}: {error}{flag}", file=sys.stderr)
            return 2
        except MemoryError:
            print(f"workbench {name}: out of memory. Close other programs, or use a smaller input.", file=sys.stderr)
            return 2
        except KeyboardInterrupt:
            return 130
        return 0

    def _options(self) -> dict[str, Option]:
        options = self.settings.options().items()
        return {name: option for name, option in options if option.shown.in_command or self.every_option}

    def _parser(self, name: str, summary: str) -> argparse.ArgumentParser:
        parser = argparse.ArgumentParser(f"workbench {name}", description=summary, allow_abbrev=False)
        for key, help in {**self.files, **self.optional_files}.items():
            shared: dict[str, Any] = {"type": Path, "help": help, "metavar": key.lstrip("-").upper()}
            if key.startswith("--"):
                parser.add_argument(key, dest=_destination(key), required=key in self.files, **shared)
            else:
                parser.add_argument(_destination(key), nargs=None if key in self.files else "?", **shared)
        options = self._options()
        for option in sorted(options.values(), key=lambda option: option.shown.advanced):
            required = option.required and not self.every_option
            parser.add_argument(option.flag, dest=option.name, required=required, **_flag_details(option))
        if self.every_option:
            help = "Sets an option to a value that its flag cannot spell."
            parser.add_argument("--set", action="append", metavar="OPTION=JSON", help=help)
        if "seed" not in options:
            parser.add_argument("--seed", type=int, metavar="N", help="Accepted everywhere; nothing here is random.")
        parser.add_argument("--json", action="store_true", help="Prints one JSON object instead of a summary.")
        return parser


def _print(text: str) -> None:
    try:
        print(text, flush=True)
    except OSError as error:
        # Python would complain again when it flushes at exit. A broken pipe only means that `head` has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"Cannot write the output: {error.strerror}. Send it somewhere else.") from error


def _destination(key: str) -> str:
    return f"file {key.lstrip('-')}"


def _flag_details(option: Option) -> dict[str, Any]:
    default = "" if option.default in (None, (), {}, "") else f" Default: {option.default}."
    help = (option.help + default).replace("%", "%%")
    if option.control == "flag":
        return {"help": help, "action": argparse.BooleanOptionalAction}
    if option.control == "choice":
        return {"help": help, "choices": list(option.choices)}
    usual = {"whole": "N", "number": "X", "names": "A,B", "custom": "JSON"}.get(option.control, "NAME")
    action = "append" if option.control in ("pairs", "names") else "store"
    return {"help": help, "metavar": option.shown.metavar or usual, "action": action}
