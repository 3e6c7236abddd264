"""Pairs names that people meant to be the same."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

_PLAIN_NUMBER = re.compile(r"[+-]?(\d{1,15}\.?\d*|\.\d+)")


def folded(name: str) -> str:
    """Without differences of case, of runs of spaces, or of how accents are encoded."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def with_every_word(typed: str, texts: Iterable[str]) -> list[str]:
    """The texts that hold each typed word. First come those in which more of them begin a word, and do so in order."""
    words = folded(typed).split()
    starts = [rf"(?<![^\W_]){re.escape(word)}" for word in words]
    patterns = [re.compile(pattern) for pattern in (*starts, ".*".join(starts[:2]))]
    found = {text: plain for text in texts for plain in [folded(text)] if all(word in plain for word in words)}
    return sorted(found, key=lambda text: sum(not pattern.search(found[text]) for pattern in patterns))


def _squeezed(name: str) -> Hashable:
    name = folded(name)
    return float(name) if _PLAIN_NUMBER.fullmatch(name) else re.sub(r"[ _]|(?<=[^\W\d])-(?=[^\W\d])", "", name)


def match_names(wanted: Iterable[str], available: Iterable[str]) -> dict[str, str]:
    """For each wanted name, the one available name that it can mean; ambiguous and unknown names are left out.

    An exact match wins, then one up to case and spaces, then up to underscores, hyphens and a number's spelling.
    """
    names, unmatched, matches = list(available), list(wanted), {}
    keys: tuple[Callable[[str], Hashable], ...] = (str, folded, _squeezed)
    for key in keys:
        groups = defaultdict(list)
        for name in names if unmatched else ():
            groups[key(name)].append(name)
        matches.update({name: group[0] for name in unmatched if len(group := groups[key(name)]) == 1})
        unmatched = [name for name in unmatched if name not in matches]
    return matches


def pair_names(wanted: Iterable[str], available: Iterable[str]) -> dict[str, str]:
    """Like `match_names`, but no available name is used twice."""
    matches = match_names(wanted, available)
    claims = defaultdict(list)
    for name, match in matches.items():
        claims[match].append(name)
    return {name: match for name, match in matches.items() if name == match or len(claims[match]) == 1}
