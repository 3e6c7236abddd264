"""Turns texts into the sets of words that they hold."""

import re
import unicodedata
from array import array
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy import sparse

from workbench.engine.progress import Progress

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"\d+|[{_UNSPACED}]|(?:[^\W\d_{_UNSPACED}]|[\u0900-\u0dff])+|[$£€¥%@!?]")
_LONGEST_PLAIN_NUMBER = 2


def words_in(text: str) -> list[str]:
    """Lower-case words, a few signs, and long numbers by their length alone, since few of those recur."""
    tokens = _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())
    return [
        f"({len(token)} digits)" if len(token) > _LONGEST_PLAIN_NUMBER and token.isdecimal() else token
        for token in tokens
    ]


def word_matrix(
    texts: Mapping[str, Iterable[str | None]], rows: int, known: Sequence[str] | None, progress: Progress
) -> tuple[sparse.csr_array, tuple[str, ...]]:
    """A 1 where a row holds a word, and the words: those `known`, or else all. Columns keep their words apart."""
    index = {word: place for place, word in enumerate(known or ())}
    row_of, word_of = array("i"), array("i")
    for name, cells in texts.items():
        prefix = f"{name}: " * (len(texts) > 1)
        for row, cell in enumerate(cells):
            progress.check()
            for word in dict.fromkeys(words_in(cell or "")):
                if known is None or prefix + word in index:
                    row_of.append(row)
                    word_of.append(index.setdefault(prefix + word, len(index)))
    return sparse.csr_array((np.ones(len(row_of)), (row_of, word_of)), shape=(rows, len(index))), tuple(index)
