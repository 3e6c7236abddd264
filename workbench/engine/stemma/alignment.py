"""Aligns texts word by word, adding one at a time to the rows built so far."""

from collections.abc import Sequence

import numpy as np

from workbench import limits
from workbench.arrays import Array, Integers
from workbench.engine.kernel import kernel
from workbench.engine.progress import Progress

_SAME, _ALIKE, _DIFFERENT, _GAP_OPENS, _GAP_GOES_ON = 10, 5, -2, -5, -1
_ADDED, _SKIPPED, _STILL_ADDED, _STILL_SKIPPED = 1, 2, 4, 8
_NEVER = -(2**40)
_ROWS_AT_ONCE = 500


def align(texts: Sequence[Sequence[str]], progress: Progress) -> Integers:
    """Shape (rows, texts): the place in each text of the word on that row, or -1. The longest text goes first."""
    codes: dict[tuple[int, str], int] = {}
    clues = [
        np.array([[codes.setdefault(clue, len(codes)) for clue in _clues(word)] for word in text]).reshape(-1, 3)
        for text in texts
    ]
    places, seen = np.zeros((0, len(texts)), np.int64), np.zeros((0, len(texts), 3), np.int32)
    for done, text in enumerate(sorted(range(len(texts)), key=lambda text: -len(texts[text]))):
        progress.report(done / len(texts), "Aligning")
        rows, words = _best_path(seen.reshape(len(seen), 3 * len(texts)), clues[text], len(codes), progress).T
        limits.COLLATION_ROWS.check(len(rows), "The alignment", "Split the texts into chapters.")
        places = np.concatenate([places, np.full((1, len(texts)), -1)])[rows]
        seen = np.concatenate([seen, np.full((1, len(texts), 3), -1, np.int32)])[rows]
        places[:, text], seen[words >= 0, text] = words, clues[text]
    return places


def _clues(word: str) -> tuple[tuple[int, str], ...]:
    """Words are alike if they begin or end in the same way."""
    return (0, word), (1, word[:3]), (2, word[-4:])


def _best_path(seen: Integers, clues: Integers, kinds: int, progress: Progress) -> Integers:
    """Pairs (row, word), with -1 for a gap, by Gotoh's method: a long gap costs little more than a short one."""
    limits.check_memory(len(seen) * len(clues), "Aligning these texts", "Split them into chapters.")
    moves = np.full((len(seen) + 1, len(clues) + 1), _ADDED, np.uint8)
    scores = _GAP_OPENS * (np.arange(len(clues) + 1) > 0) + _GAP_GOES_ON * np.arange(len(clues) + 1)
    skipping = np.full(len(scores), _NEVER)
    for start in range(0, len(seen), _ROWS_AT_ONCE):
        progress.check()
        stop = start + _ROWS_AT_ONCE
        _score_rows(seen[start:stop], clues, kinds, scores, skipping, moves[start + 1 : stop + 1])
    path, row, word, gap = [], len(seen), len(clues), 0
    while row or word:
        move = int(moves[row, word])
        gap = gap or move & (_ADDED | _SKIPPED)
        row, word = row - (gap != _ADDED), word - (gap != _SKIPPED)
        path.append((-1 if gap == _ADDED else row, -1 if gap == _SKIPPED else word))
        gap = gap if move & (_STILL_ADDED if gap == _ADDED else _STILL_SKIPPED) else 0
    return np.array(path[::-1], dtype=np.int64).reshape(-1, 2)


@kernel
def _score_rows(
    seen: Integers, clues: Integers, kinds: int, scores: Integers, skipping: Integers, moves: Array
) -> None:
    last_row = np.full(kinds + 1, -1)
    for row in range(len(seen)):
        for clue in seen[row]:
            last_row[clue] = row
        diagonal, adding = _NEVER, _NEVER
        for word in range(len(scores)):
            move = _STILL_SKIPPED if skipping[word] > scores[word] + _GAP_OPENS else 0
            skipping[word] = max(skipping[word], scores[word] + _GAP_OPENS) + _GAP_GOES_ON
            paired = _NEVER
            if word:
                move |= _STILL_ADDED if adding > scores[word - 1] + _GAP_OPENS else 0
                adding = max(adding, scores[word - 1] + _GAP_OPENS) + _GAP_GOES_ON
                alike = last_row[clues[word - 1, 1]] == row or last_row[clues[word - 1, 2]] == row
                paired = diagonal + (_SAME if last_row[clues[word - 1, 0]] == row else _ALIKE if alike else _DIFFERENT)
            diagonal, scores[word] = scores[word], max(paired, adding, skipping[word])
            moves[row, word] = move | (0 if scores[word] == paired else _ADDED if scores[word] == adding else _SKIPPED)
