"""Small pieces of the sentences shown to users."""

import math
import re
from collections.abc import Iterable

LEAST_P_SHOWN = 0.0001
_FLAG_OR_QUOTED = re.compile(r"(“[^”]*”)| \((?:[a-z]+ )?--[a-z][a-z-]*(?: [a-z]+)?\)")


def counted(count: float, noun: str, plural: str | None = None) -> str:
    """`1 row`, `2,500 rows`."""
    return f"{count:,.0f} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Iterable[object], most: int = 6) -> str:
    """`a, b and c`, shortened past `most` names."""
    words = [str(name) for name in names]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def quoted(names: Iterable[object], most: int = 6) -> str:
    return listed((f"“{name}”" for name in names), most)


def some_of(shown: int, total: int, words: str) -> str:
    """Ends the title of a plot that leaves some out. `words` has a place for each count: `first {} of {} columns`."""
    return f" ({words.format(f'{shown:,}', f'{total:,}')})" if shown < total else ""


def without_flags(message: str) -> str:
    """For the window and reports. A message names the control, and then the flag in brackets: `(--group none)`."""
    return _FLAG_OR_QUOTED.sub(r"\1", message)


def percent(probability: float) -> str:
    """One decimal, never rounding a possible event to 0% or an uncertain one to 100%."""
    if probability <= 0 or probability >= 1 - 1e-14:
        return f"{probability:.0%}"
    if probability < 0.0005:
        return "<0.1%"
    return ">99.9%" if probability >= 0.9995 else f"{probability:.1%}"


def number(value: float, digits: int = 4) -> str:
    """At least `digits` significant digits, with thousands marks and no exponent at everyday sizes."""
    if math.isnan(value):
        return ""
    if math.isfinite(value) and 10 ** (digits - 1) <= abs(value) < 1e15:
        return f"{value:,.0f}" if value == round(value) else f"{value:,.1f}"
    return f"{value:.{digits}g}"


def p_equals(p_value: float, digits: int = 2) -> str:
    return f"p < {LEAST_P_SHOWN}" if p_value < LEAST_P_SHOWN else f"p = {number(p_value, digits)}"


def from_logarithm(logarithm: float) -> str:
    """exp(logarithm) to three digits, even where it is too small for a float."""
    if logarithm > -700:
        return f"{math.exp(logarithm):.3g}"
    exponent, fraction = divmod(logarithm / math.log(10), 1)
    return f"{10**fraction:.3g}e{exponent:.0f}"


def byte_size(size: float) -> str:
    return f"{number(size / 1e9, 3)} GB" if size >= 1e9 else f"{number(size / 1e6, 3)} MB"


def unused_name(wanted: str, taken: Iterable[str]) -> str:
    """`wanted`, or the first of `wanted 2`, `wanted 3`… that is free."""
    names, name, suffix = set(taken), wanted, 1
    while name in names:
        suffix += 1
        name = f"{wanted} {suffix}"
    return name
