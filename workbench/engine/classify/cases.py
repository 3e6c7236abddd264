"""A classifier's data, before and after the choices that may look only at training rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Floats, Integers
from workbench.engine.progress import Progress
from workbench.engine.subjects import subject_folds
from workbench.engine.tables.discretisation import default_cuts, interval_codes
from workbench.engine.tables.supervised_cuts import cuts_of_sorted

_NUMBERS_AS_STATES, _MOST_WORDS, _FEWEST_TEXTS = 6, 20_000, 2


def _of_rows(values: Floats | None, rows: Integers) -> Floats | None:
    return None if values is None else values.take(rows, axis=1)


@lru_cache(maxsize=32)
def _no_words(rows: int) -> sparse.csr_array:
    return sparse.csr_array((rows, 0))


def _words_of(words: sparse.csr_array, rows: Integers) -> sparse.csr_array:
    return words[rows] if words.shape[1] else _no_words(len(rows))


@dataclass(frozen=True, eq=False)
class Cases:
    """`codes` has shape (inputs, rows) and `words` (rows, words). -1 is a missing cell or label.

    `numbers` (columns, rows) are uncut, with NaN for missing. `given` (networks, rows, classes) are the log chances
    that networks give as they stand.
    """

    codes: Integers
    sizes: tuple[int, ...]
    words: sparse.csr_array
    labels: Integers
    classes: int
    numbers: Floats | None = None
    given: Floats | None = None

    def take(self, rows: Integers) -> "Cases":
        return replace(
            self,
            codes=self.codes.take(rows, axis=1),
            words=_words_of(self.words, rows),
            labels=self.labels[rows],
            numbers=_of_rows(self.numbers, rows),
            given=_of_rows(self.given, rows),
        )

    def labelled(self) -> "Cases":
        return self if self.labels.min() >= 0 else self.take(np.flatnonzero(self.labels >= 0))

    def vocabulary(self) -> Integers:
        """The commonest of the words that occur in more than one row."""
        if not self.words.shape[1]:
            return np.zeros(0, dtype=np.int64)
        texts = np.bincount(self.words.indices, minlength=self.words.shape[1])
        commonest = np.argsort(-texts, kind="stable")[:_MOST_WORDS]
        return np.sort(commonest[texts[commonest] >= _FEWEST_TEXTS])


@dataclass(frozen=True, eq=False)
class RawCases:
    """A column of size 0 holds numbers that are still to be cut; any other holds codes.

    Rows with the same number in `subjects` stay in one fold. `numbers` and `given` are as for `Cases`.
    """

    columns: tuple[Array, ...]
    sizes: tuple[int, ...]
    words: sparse.csr_array
    labels: Integers
    classes: int
    subjects: Integers | None = None
    numbers: Floats | None = None
    given: Floats | None = None

    def folds(self, rows: Integers, most: int, random: np.random.Generator) -> Integers:
        """Each of these rows' fold. There are fewer than the `most` only for want of labelled rows or subjects.

        A row without a label has -1, unless its subject has a fold. One lone subject is dealt out row by row.
        """
        labels = self.labels[rows]
        labelled = labels >= 0
        if self.subjects is None or np.ptp(self.subjects[rows][labelled]) == 0:
            return stratified_folds(labels, most, random)
        subjects = self.subjects[rows]
        fold_of = np.full(subjects.max() + 1, -1)
        fold_of[subjects[labelled]] = subject_folds(subjects[labelled], most, random, labels[labelled])
        return fold_of[subjects]

    def cuts(self, rows: Integers, progress: Progress) -> dict[int, Floats]:
        """Cuts that tell the classes apart in these rows. Where there are none, even ones may still help in a pair."""
        is_chosen = np.zeros(len(self.labels), dtype=np.bool_)
        is_chosen[rows] = True
        is_all_labelled = self.labels.min() >= 0
        found = {}
        for index, (order, values, labels) in self._in_order.items():
            progress.check()
            chosen = is_chosen[order].nonzero()[0]
            numbers = values[chosen]
            if np.count_nonzero(numbers[1:] != numbers[:-1]) <= _NUMBERS_AS_STATES:
                found[index] = default_cuts(numbers, _NUMBERS_AS_STATES + 1)
            else:
                classes = labels[chosen]
                labelled = slice(None) if is_all_labelled else classes >= 0
                cuts = cuts_of_sorted(numbers[labelled], classes[labelled])
                found[index] = cuts if len(cuts) else default_cuts(numbers)
        return found

    @cached_property
    def _in_order(self) -> dict[int, tuple[Integers, Floats, Integers]]:
        """For each column to cut, its known rows by rising value, with their values and labels."""
        found: dict[int, tuple[Integers, Floats, Integers]] = {}
        for index in np.flatnonzero(np.equal(self.sizes, 0)).tolist():
            values = self.columns[index]
            order = np.argsort(values)
            order = order[np.isfinite(values[order])]
            found[index] = order, values[order], self.labels[order]
        return found

    def cut(self, cuts: Mapping[int, Floats], rows: Integers) -> Cases:
        codes = np.empty((len(self.columns), len(rows)), dtype=np.int16)
        for index, column in enumerate(self.columns):
            codes[index] = interval_codes(column[rows], cuts[index]) if index in cuts else column[rows]
        sizes = tuple(size or len(cuts[index]) + 1 for index, size in enumerate(self.sizes))
        return Cases(
            codes,
            sizes,
            _words_of(self.words, rows),
            self.labels[rows],
            self.classes,
            _of_rows(self.numbers, rows),
            _of_rows(self.given, rows),
        )


def stratified_folds(labels: Integers, folds: int, random: np.random.Generator) -> Integers:
    """Each row's fold, -1 if it has no label. Every class is dealt out evenly."""
    shuffled = random.permutation(np.flatnonzero(labels >= 0))
    dealt = np.full(len(labels), -1)
    dealt[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(shuffled)) % folds
    return dealt
