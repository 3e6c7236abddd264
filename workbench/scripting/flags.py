"""An option's value as it is written on a command line, in both directions."""

import json
from typing import Any

from workbench.analyses.settings import Option
from workbench.errors import InputError


def placeholder(option: Option) -> str:
    """What stands for the flag's value in its help."""
    usual = {"whole": "N", "number": "X", "names": "A,B", "custom": "JSON"}.get(option.control, "NAME")
    return option.shown.metavar or usual


def flag_value(option: Option, given: Any) -> Any:
    """`given` is what followed the flag: a list of texts for names and pairs, since those flags may be repeated."""
    if option.control == "names":
        return [name.strip() for names in given for name in names.split(",") if name.strip()]
    if option.control == "custom":
        return json_value(given, option.name)
    if option.control != "pairs":
        return given
    pairs: dict[str, str] = {}
    for pair in given:
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"“{pair}” has no “=”. Write {option.shown.metavar}.", option.name)
        if pairs.setdefault(key, value) != value:
            raise InputError(f"“{key}” is given as both “{pairs[key]}” and “{value}”. Keep one.", option.name)
    return pairs


def json_value(text: str, name: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"“{text[:60]}” is not JSON ({error}). Put texts in double quotes.", name) from None


def as_json_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def flag_words(option: Option, value: Any) -> list[str] | None:
    """The words that give an option this JSON value; None if its flag cannot, as for a name with a comma in it."""
    if value is None or value in ([], {}):
        return None
    if option.control == "flag":
        return [option.flag if value else f"--no-{option.flag[2:]}"]
    if option.control == "names":
        texts = [",".join(value)]
    elif option.control == "pairs":
        texts = [f"{key}={item}" for key, item in value.items()]
    else:
        texts = [as_json_text(value) if option.control == "custom" else str(value)]
    if option.control == "pairs" and any("=" in key for key in value):
        return None
    if option.control == "names" and flag_value(option, texts) != value:
        return None
    # A value that begins with a dash would pass for a flag.
    pairs = ([f"{option.flag}={text}"] if text.startswith("-") else [option.flag, text] for text in texts)
    return [word for pair in pairs for word in pair]
