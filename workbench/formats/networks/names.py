"""Names and words as other programs' readers can take them."""

import re
from collections.abc import Callable, Sequence

from anyascii import anyascii

Spelling = Callable[[str], str]

_SIGNS = {"<=": "le_", ">=": "ge_", "<": "lt_", ">": "gt_", "+": "_plus_", "%": "_pct_"}
"""Signs that tell one state from another, as in `A+` and `<5`, so they become words."""
_MINUS = re.compile(r"(?<![\w.])-(?=\.?\d)")


def word(name: str, also: str = "", any_alphabet: bool = False) -> str:
    """Letters, digits, underscores and the characters in `also`. Other alphabets are transliterated unless allowed."""
    allowed = rf"\w{re.escape(also)}"
    if re.fullmatch(f"[{allowed}]+", name) and (any_alphabet or name.isascii()):
        return name
    name = name.replace("−", "-") if any_alphabet else anyascii(name)
    if "-" not in also:
        name = _MINUS.sub("minus_", name)
    for sign, spoken in _SIGNS.items():
        if sign[0] not in also:
            name = name.replace(sign, spoken)
    return re.sub(f"(?:[^{allowed}]|_)+", "_", name).strip("_") or "x"


def identifier(name: str, also: str = "", longest: int = 1000, any_alphabet: bool = False) -> str:
    """A `word` that starts with a letter."""
    name = word(name, also, any_alphabet)
    if name.startswith("-"):
        name = f"minus_{name[1:]}"
    return (name if name[0].isalpha() else f"x{name}")[:longest]


def disguised(text: str, keywords: re.Pattern[str]) -> str:
    """Readers that search a file for their keywords, wherever they stand, pass over one with a capital letter."""
    return keywords.sub(lambda found: found[0].capitalize(), text)


def legal_names(names: Sequence[str], legal: Spelling, compared: Spelling = str) -> dict[str, str]:
    """Names that are legal already are kept, unless an earlier one is the same once `compared`."""
    kept = {compared(name): name for name in reversed(names) if legal(name) == name}
    taken = set(kept)
    return {
        name: name if kept.get(compared(name)) == name else free_name(name, legal, taken, compared) for name in names
    }


def free_name(name: str, legal: Spelling, taken: set[str], compared: Spelling = str) -> str:
    """A legal name that is not yet `taken`, and now is."""
    candidate = stem = legal(name)
    number = 1
    while compared(candidate) in taken or legal(candidate) != candidate:
        number += 1
        stem = stem if legal(f"{stem}_{number}") == f"{stem}_{number}" else legal(stem[:-2])
        candidate = f"{stem}_{number}"
    taken.add(compared(candidate))
    return candidate
