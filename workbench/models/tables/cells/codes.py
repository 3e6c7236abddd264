"""Whole numbers that stand for categories, as 1 to 9 may for regions."""

import re

import numpy as np

from workbench.arrays import Floats

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|#")
# Things that have no order. Ranks, grades, levels and classes often have one, and are not here.
_UNORDERED = re.compile(
    r"branch|brand|borough|campus|canton|cent(er|re)|channel|city|clinic|country|county|cultivar|department|dept|"
    r"diagnosis|district|division|ethnicity|hospital|industry|location|marital|municipality|nationality|"
    r"neighbou?rhood|prefecture|product|province|race|reason|region|religion|sector|segment|shop|site|state|store|"
    r"supplier|team|territory|vendor|ward|zone|type|category|kind"
)
# Alone, these may be years of school, a count of species, a mark for language or a rank of occupations.
_UNORDERED_WITH_KEY = ("area", "colour", "color", "language", "occupation", "party", "school", "species")
_SAYS_CODE = ("code", "cd")
_SAYS_KEY = ("id", "no", "nr", "status", "group")
_SAYS_AMOUNT = frozenset(
    ("n", "no", "num", "number", "count", "total", "per", "of", "in", "at", "to", "from", "by", "#")
)
_SAYS_SCORE = frozenset(("rating", "rate", "score", "rank", "satisfaction", "age", "years", "size", "how", "quality"))
# Two codes act alike as numbers and as categories. With more than this many, a model would need them grouped first.
_FEWEST_CODES = 3
_MOST_CODES = 60
_FEWEST_ROWS_A_CODE = 3
_EARLY_ROWS = 1000


def named_as_codes(name: str, numbers: Floats, rows: int) -> bool:
    """Whether the name is of something without an order, and a few whole numbers recur under it."""
    words = [word.lower() for word in _WORD.findall(name)]
    has_key = len(words) > 1 and words[-1] in _SAYS_KEY
    if has_key:
        words.pop()
    if not words or set(words) & (_SAYS_AMOUNT | _SAYS_SCORE):
        return False
    is_explicit = words[-1] in _SAYS_CODE or (has_key and words[-1] in _UNORDERED_WITH_KEY)
    if not is_explicit and not _UNORDERED.fullmatch(words[-1]):
        return False
    if len(np.unique(numbers[:_EARLY_ROWS])) > _MOST_CODES + 1:
        return False
    codes = np.unique(numbers[~np.isnan(numbers)])
    are_few = _FEWEST_CODES <= len(codes) <= min(_MOST_CODES, rows / _FEWEST_ROWS_A_CODE)
    if not are_few or (codes != np.floor(codes)).any():
        return False
    # Codes are handed out from 0 or 1 on. Miles a gallon in the city are not.
    return bool(codes[0] in (0, 1) or ((is_explicit or has_key) and codes[0] > 0))
