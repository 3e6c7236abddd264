"""The arguments of a subcommand, made from its usage."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from workbench.analyses.settings import Option
from workbench.scripting.flags import placeholder
from workbench.scripting.usage import Usage


def parser_for(name: str, summary: str, usage: Usage) -> argparse.ArgumentParser:
    """Each value is filed under its argument or flag, as that is written."""
    parser = bare_parser(name, summary, has_seed="seed" in usage.options)
    for argument, help in usage.file_helps.items():
        add_file(parser, argument, help, usage.is_required(argument))
    add_options(parser, usage.options.values(), insists=usage.own)
    if not usage.own:
        help = "Sets an option to a value that its flag cannot spell."
        parser.add_argument("--set", dest="--set", action="append", metavar="OPTION=JSON", help=help)
    add_options(parser.add_argument_group("reading tables"), usage.import_options.values())
    add_options(parser.add_argument_group("roles of columns"), usage.role_options.values())
    return parser


def bare_parser(name: str, summary: str, has_seed: bool = False) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(f"workbench {name}", description=summary, allow_abbrev=False)
    parser.add_argument("--json", dest="--json", action="store_true", help="Prints one JSON object, not a summary.")
    if not has_seed:
        parser.add_argument("--seed", type=int, metavar="N", help="Accepted everywhere; nothing here is random.")
    return parser


def add_file(parser: argparse.ArgumentParser, argument: str, help: str, required: bool) -> None:
    shared: dict[str, Any] = {"type": Path, "help": help.replace("%", "%%"), "metavar": argument.lstrip("-").upper()}
    if argument.startswith("--"):
        parser.add_argument(argument, dest=argument, required=required, **shared)
    else:
        parser.add_argument(argument, nargs=None if required else "?", **shared)


def add_options(parser: argparse._ActionsContainer, options: Iterable[Option], insists: bool = True) -> None:
    for option in sorted(options, key=lambda option: option.shown.advanced):
        parser.add_argument(option.flag, dest=option.flag, required=option.required and insists, **_details(option))


def _details(option: Option) -> dict[str, Any]:
    default = "" if option.default in (None, (), {}, "") else f" Default: {option.default}."
    help = (option.help + default).replace("%", "%%")
    if option.control == "flag":
        return {"help": help, "action": argparse.BooleanOptionalAction}
    if option.control == "choice":
        return {"help": help, "choices": list(option.choices)}
    action = "append" if option.control in ("pairs", "names") else "store"
    return {"help": help, "metavar": placeholder(option), "action": action}
