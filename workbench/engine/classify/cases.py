"""A classifier's data, before and after the choices that may look only at training rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Floats, Integers
from workbench.engine.progress import Progress
from workbench.engine.subjects import subject_folds
from workbench.engine.tables.discretisation import default_cuts, fayyad_irani, interval_codes

_NUMBERS_AS_STATES, _MOST_WORDS, _FEWEST_TEXTS = 6, 20_000, 2


@dataclass(frozen=True, eq=False)
class Cases:
    """`codes` has shape (inputs, rows) and `words` (rows, words). -1 is a missing cell or label."""

    codes: Integers
    sizes: tuple[int, ...]
    words: sparse.csr_array
    labels: Integers
    classes: int

    def take(self, rows: Integers) -> "Cases":
        return replace(self, codes=self.codes.take(rows, axis=1), words=self.words[rows], labels=self.labels[rows])

    def labelled(self) -> "Cases":
        return self if self.labels.min() >= 0 else self.take(np.flatnonzero(self.labels >= 0))

    def vocabulary(self) -> Integers:
        """The commonest of the words that occur in more than one row."""
        texts = np.bincount(self.words.indices, minlength=self.words.shape[1])
        commonest = np.argsort(-texts, kind="stable")[:_MOST_WORDS]
        return np.sort(commonest[texts[commonest] >= _FEWEST_TEXTS])


@dataclass(frozen=True, eq=False)
class RawCases:
    """A column of size 0 holds numbers that are still to be cut; any other holds codes.

    Rows with the same number in `subjects` stay in one fold.
    """

    columns: tuple[Array, ...]
    sizes: tuple[int, ...]
    words: sparse.csr_array
    labels: Integers
    classes: int
    subjects: Integers | None = None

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
        found = {}
        for index in np.flatnonzero(np.equal(self.sizes, 0)).tolist():
            progress.check()
            numbers = self.columns[index][rows]
            if len(np.unique(numbers)) <= _NUMBERS_AS_STATES + 1:
                found[index] = default_cuts(numbers, _NUMBERS_AS_STATES + 1)
            else:
                found[index] = cuts if len(cuts := fayyad_irani(numbers, self.labels[rows])) else default_cuts(numbers)
        return found

    def cut(self, cuts: Mapping[int, Floats], rows: Integers) -> Cases:
        codes = np.empty((len(self.columns), len(rows)), dtype=np.int16)
        for index, column in enumerate(self.columns):
            codes[index] = interval_codes(column[rows], cuts[index]) if index in cuts else column[rows]
        sizes = tuple(size or len(cuts[index]) + 1 for index, size in enumerate(self.sizes))
        return Cases(codes, sizes, self.words[rows], self.labels[rows], self.classes)


def stratified_folds(labels: Integers, folds: int, random: np.random.Generator) -> Integers:
    """Each row's fold, -1 if it has no label. Every class is dealt out evenly."""
    shuffled = random.permutation(np.flatnonzero(labels >= 0))
    dealt = np.full(len(labels), -1)
    dealt[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(shuffled)) % folds
    return dealt
