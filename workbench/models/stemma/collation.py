"""Witnesses of one text, aligned word by word."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from workbench import limits
from workbench.arrays import Integers
from workbench.checks import Checked, check_indices, check_shapes
from workbench.engine.stemma import LOST, OMITTED
from workbench.errors import InputError
from workbench.models.revision import Revised
from workbench.models.stemma.stemma import Stemma
from workbench.wording import counted, quoted

LACUNA = "#LACUNA#"
_LAYER = re.compile(r"(.+?)\s*(\(.+\)|[ _-]?[ap]\.?c\.?|\*)", re.IGNORECASE)
_UNCORRECTED = re.compile(r"\W*_?(a\.? ?c|ante corr\w*)\W*|\*", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Collation(Revised, Checked):
    """`rows` (rows, witnesses) index `words`, of which the first is "", or are LOST. `reference` is a known stemma."""

    witnesses: tuple[str, ...]
    rows: Integers
    words: tuple[str, ...]
    has_text: bool = True
    notes: tuple[str, ...] = ()
    reference: Stemma | None = None

    def check(self) -> None:
        check_shapes((self.rows, "rows n"), (self.witnesses, "n"))
        check_indices(self.rows, len(self.words), least=LOST)

    @classmethod
    def of_texts(
        cls, name: str, sigla: Sequence[str], texts: Sequence[Sequence[str | None]], notes: Iterable[str] = (),
        has_text: bool = True,
    ) -> "Collation":  # fmt: skip
        """In the aligned `texts`, "" is an omission, and None or #LACUNA# is lost."""
        check_size(len(sigla), max(map(len, texts), default=0))
        if len(sigla) < 2 or not any(any(text) for text in texts):
            raise InputError("it needs the text of at least two witnesses. Check that it is a collation.")
        if repeated := [siglum for siglum, count in Counter(sigla).items() if count > 1]:
            raise InputError(f"more than one witness is called {quoted(repeated)}. Give each a name of its own.")
        if uneven := [siglum for siglum, text in zip(sigla, texts, strict=True) if len(text) != len(texts[0])]:
            raise InputError(f"{quoted(uneven)} and “{sigla[0]}” differ in length. Align the witnesses again.")
        words, codes = {"": OMITTED}, {}
        for cell in dict.fromkeys(cell for text in texts for cell in text):
            word = LACUNA if cell is None else unicodedata.normalize("NFC", " ".join(cell.split()))
            codes[cell] = LOST if word.upper() == LACUNA else words.setdefault(word, len(words))
        rows = np.column_stack([np.fromiter(map(codes.__getitem__, text), np.int32) for text in texts])
        return cls(name, tuple(sigla), rows, tuple(words), has_text, tuple(notes))

    def summary(self) -> str:
        return f"{counted(len(self.witnesses), 'witness', 'witnesses')}, {counted(len(self.rows), 'row')}"

    def layers(self) -> dict[int, tuple[int, bool]]:
        """For a column such as `A (a.c.)` beside `A`: the main column, and whether it is the text before correction."""
        matches = {column: _LAYER.fullmatch(siglum) for column, siglum in enumerate(self.witnesses)}
        return {
            column: (self.witnesses.index(match[1]), bool(_UNCORRECTED.fullmatch(match[2])))
            for column, match in matches.items()
            if match and match[1] in self.witnesses and not re.fullmatch(r"\(\d+\)|[apAP][cC]", match[2])
        }


def check_size(witnesses: int, rows: int) -> None:
    limits.WITNESSES.check(witnesses, "the collation", "Leave some out.")
    limits.COLLATION_ROWS.check(rows, "the collation", "Split it into chapters.")


def plain(word: str, case: bool = True, punctuation: bool = True, accents: bool = True) -> str:
    """The word without the chosen distinctions. Accents include breathings and vowel points, but not vowel signs."""
    letters = unicodedata.normalize("NFD", word)
    if accents:
        letters = "".join(letter for letter in letters if not unicodedata.combining(letter))
    if punctuation:
        letters = "".join(letter for letter in letters if not unicodedata.category(letter).startswith("P"))
    return " ".join((letters.casefold() if case else letters).split())
