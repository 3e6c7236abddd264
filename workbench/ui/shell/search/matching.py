"""Ranks entries against what was typed, forgiving word order, endings, unfinished words and small slips."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

_FILLERS = frozenset(("a", "an", "and", "do", "for", "how", "i", "in", "is", "my", "of", "on", "the", "to", "with"))
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ings?|ions?|ies|ed|es|e|s|y)$")


@dataclass(frozen=True, eq=False)
class Entry:
    """`words` count nearly as much as the title, `place` less, and `text` only as a last resort."""

    title: str
    place: str
    icon: str
    run: Callable[[], object]
    words: str = ""
    text: str = ""
    keys: str = ""
    weight: float = 1.0
    enabled: bool = True


def words_of(text: str) -> list[str]:
    """Without case or accents. `k-means` gives `kmeans` as well as its parts."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return re.findall(r"[^\W_]+", plain) + [re.sub("[-/]", "", word) for word in re.findall(r"\w+[-/][-/\w]+", plain)]


class Index:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = list(entries)
        self._holders: dict[str, dict[Entry, float]] = defaultdict(dict)
        for entry in self.entries:
            for text, weight in ((entry.place, 0.55), (entry.words, 0.92), (entry.title, 1.0)):
                for word in words_of(text):
                    self._holders[word][entry] = weight
        self._stems = {word: _ENDING.sub("", word) for word in self._holders}

    def search(self, query: str) -> list[Entry]:
        """Best first. If nothing has all of the words, those that have the most."""
        typed = re.findall(r"[^\W_]+", " ".join(words_of(query.replace("-", " ").replace("/", " "))))
        wanted = [word for word in typed if word not in _FILLERS] or typed
        scores: dict[Entry, list[float]] = defaultdict(list)
        for word in wanted:
            for entry, score in self._scores(word).items():
                scores[entry].append(score)
        most = max(map(len, scores.values()), default=0)
        found = [entry for entry in self.entries if most and len(scores[entry]) == most]
        return sorted(found, key=lambda entry: -_rank(entry, scores[entry], typed))

    def _scores(self, typed: str) -> dict[Entry, float]:
        stem = _ENDING.sub("", typed)
        likeness = {word: score for word in self._holders if (score := self._likeness(typed, stem, word))}
        in_text = re.compile(rf"\b{re.escape(stem)}", re.IGNORECASE)
        mentions = {entry: len(in_text.findall(entry.text)) for entry in self.entries if len(typed) > 2}
        scores = {entry: 0.25 + 0.02 * min(count, 6) for entry, count in mentions.items() if count}
        if len(typed) > 3 and not likeness:
            slips = get_close_matches(typed, self._holders, 4, 0.85 if scores else 0.74)
            likeness = {word: 0.7 - 0.05 * place for place, word in enumerate(slips)}
        for word, score in likeness.items():
            for entry, weight in self._holders[word].items():
                scores[entry] = max(scores.get(entry, 0), score * weight)
        return scores

    def _likeness(self, typed: str, stem: str, word: str) -> float:
        if word == typed:
            return 1.0
        if self._stems[word] == stem:
            return 0.92
        return 0.85 if word.startswith(typed) else 0.5 * (len(typed) > 3 and typed in word)


def _rank(entry: Entry, scores: Sequence[float], typed: Sequence[str]) -> float:
    """Of two that match alike, the one whose title has less besides comes first."""
    title = words_of(entry.title)
    covered = sum(any(word.startswith(part) for part in typed) for word in title) / max(1, len(title))
    match = sum(scores) / len(scores) + 0.15 * covered - 0.001 * len(title)
    return match * entry.weight * (1 if entry.enabled else 0.8)
