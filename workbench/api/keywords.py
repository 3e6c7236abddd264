"""Turns the arguments of `wb.run` into a call."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from workbench.analyses.settings import Option
from workbench.api.things import item_from, origin_of
from workbench.errors import InputError
from workbench.scripting.call import Call
from workbench.scripting.flags import flag_value
from workbench.scripting.usage import Usage
from workbench.wording import listed


def call_from(usage: Usage, positional: Sequence[object], keywords: Mapping[str, Any]) -> Call:
    """An input goes by its argument or its own name, and an option by its flag or its own name."""
    command = usage.analysis.name
    files = [
        argument for argument in (*usage.inputs, *usage.outputs) if usage.is_required(argument) or argument[0] != "-"
    ]
    if len(positional) > len(files):
        raise InputError(f"“{command}” takes at most {len(files)} inputs in order. Give the others by name.")
    arguments = {source.name: argument for argument, sources in usage.inputs.items() for source in sources}
    arguments |= {_keyword(argument): argument for argument in (*usage.inputs, *usage.outputs)}
    options = _by_keyword(usage.analysis.settings.options())
    import_options = {key: option for key, option in _by_keyword(usage.import_options).items() if key not in options}
    role_options = {key: option for key, option in _by_keyword(usage.role_options).items() if key not in options}
    given = dict(zip(files, positional, strict=False))
    values = {}
    reading = {}
    roles = {}
    for keyword, value in keywords.items():
        # `update` has both a file and a typed table of hypotheses.
        is_typed = keyword in options and isinstance(value, list | tuple)
        if keyword in arguments and not is_typed:
            given[arguments[keyword]] = value
        elif keyword in options:
            values[options[keyword].name] = _value(options[keyword], value)
        elif keyword in import_options:
            reading[import_options[keyword].name] = _value(import_options[keyword], value)
        elif keyword in role_options:
            roles[role_options[keyword].name] = _value(role_options[keyword], value)
        elif keyword != "seed":
            raise _unknown(keyword, [*arguments, *options, *import_options, *role_options], f"“{command}”")
    given = {argument: value for argument, value in given.items() if value is not None}
    for argument, sources in usage.inputs.items():
        if argument not in given and not sources[0].has_default:
            raise InputError(f"“{command}” needs {sources[0].name}=…: {sources[0].shown.help}")
    inputs = {argument: item_from(given[argument]) for argument in usage.inputs if argument in given}
    outputs = {argument: _path(argument, given[argument]) for argument in usage.outputs if argument in given}
    origins = {argument: path for argument in inputs if (path := origin_of(given[argument]))}
    return Call(usage, inputs, outputs, values, reading, roles, origins)


def option_values(declared: Mapping[str, Option], keywords: Mapping[str, Any], taker: str) -> dict[str, Any]:
    options = _by_keyword(declared)
    for keyword in keywords.keys() - options.keys():
        raise _unknown(keyword, list(options), taker)
    return {options[keyword].name: _value(options[keyword], value) for keyword, value in keywords.items()}


def _keyword(argument: str) -> str:
    return argument.lstrip("-").replace("-", "_")


def _by_keyword(options: Mapping[str, Option]) -> dict[str, Option]:
    return {**options, **{_keyword(option.flag): option for option in options.values()}}


def _value(option: Option, value: Any) -> Any:
    """Takes the text that would follow the flag, as well as what Python would write."""
    if option.control in ("names", "pairs") and isinstance(value, str):
        return flag_value(option, [value])
    if option.control == "pairs" and isinstance(value, Mapping):
        return {str(key): _text(item) for key, item in value.items()}
    if option.control == "names" and hasattr(value, "__iter__"):
        return [str(name) for name in value]
    if option.control == "text" and value is not None:
        return _text(value)
    if option.control == "choice" and isinstance(value, int):
        return str(value)
    return value


def _text(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _path(argument: str, value: object) -> Path:
    path = item_from(value)
    if not isinstance(path, Path):
        raise InputError(f"“{_keyword(argument)}” names a file to write. Give a path, or leave it out.")
    return path


def _unknown(keyword: str, known: Sequence[str], taker: str) -> InputError:
    near = get_close_matches(keyword, known, 1)
    way_out = f"Did you mean “{near[0]}”?" if near else f"It takes {listed(dict.fromkeys(known), len(known))}."
    return InputError(f"{taker} takes no “{keyword}”. {way_out}")
