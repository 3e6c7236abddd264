"""What it costs, by compression, to copy one version of a stretch of text into another."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench import limits
from workbench.arrays import Array, Integers
from workbench.engine.progress import Progress
from workbench.engine.stemma import LOST

IMPOSSIBLE = 8000
_DEAREST = IMPOSSIBLE // 2 - 1
_LANES = 32


@dataclass(frozen=True, eq=False)
class Segments:
    """`costs[x, y, segment]` is the bytes for copying version x into y, and `versions[witness, segment]` may be LOST.

    Segments lie side by side, most varied first, so that loops over them vectorise. Only the first `reach[x]` can
    have a version x. Those past `count` are padding. `starts` are their first rows.
    """

    costs: Array
    versions: Integers
    reach: Integers
    starts: Integers

    @property
    def count(self) -> int:
        return len(self.starts)


def cut_into_segments(rows: Integers, words: Sequence[str], length: int, progress: Progress) -> Segments:
    """`rows` (rows, witnesses) index `words`. Segments on which all agree cost nothing and are left out."""
    found = []
    for start in range(0, len(rows), length):
        progress.check()
        texts = _texts(rows[start : start + length], words)
        if len(distinct := sorted({text for text in texts if text is not None})) > 1:
            found.append((start, distinct, [LOST if text is None else distinct.index(text) for text in texts]))
    found.sort(key=lambda segment: -len(segment[1]))
    sizes = np.array([len(distinct) for _, distinct, _ in found], dtype=np.int64)
    most, width = int(sizes.max(initial=1)), _padded(max(1, len(found)))
    limits.check_memory(2.0 * most * width * (most + 8 * rows.shape[1]), "RHM", "Choose Auto, which needs far less.")
    costs, versions = np.full((most, most, width), IMPOSSIBLE, np.int16), np.full((rows.shape[1], width), LOST)
    costs[0, 0] = 0
    for index, (_, distinct, chosen) in enumerate(found):
        progress.report(index / len(found), "Compressing segments")
        costs[: len(distinct), : len(distinct), index], versions[:, index] = _copying_costs(distinct), chosen
    reach = [width, *(_padded(int((sizes > version).sum())) for version in range(1, most))]
    return Segments(costs, versions, np.array(reach), np.array([start for start, *_ in found], dtype=np.int64))


def _padded(count: int) -> int:
    return -(-count // _LANES) * _LANES


def _texts(rows: Integers, words: Sequence[str]) -> list[bytes | None]:
    """A partly lost segment is completed from the fullest witness that agrees best, so that damage is no variant."""
    texts: list[bytes | None] = []
    for own in rows.T:
        lost = own == LOST
        if lost.any() and not lost.all():
            merit = (len(rows) + 1) * (rows[lost] != LOST).sum(axis=0) + (rows[~lost] == own[~lost, None]).sum(axis=0)
            own = np.where(lost, rows[:, merit.argmax()], own)
        texts.append(None if lost.all() else "".join(f"{words[code]} " for code in own.tolist() if code > 0).encode())
    return texts


def _copying_costs(texts: Sequence[bytes]) -> Array:
    # A window no larger than the texts need makes deflate several times quicker to set up.
    window = min(15, max(9, (2 * max(map(len, texts)) + 262).bit_length()))

    def deflated(text: bytes) -> int:
        stream = zlib.compressobj(9, zlib.DEFLATED, -window, window - 6)
        return len(stream.compress(text) + stream.flush())

    together = np.array([[deflated(source + copy) for copy in texts] for source in texts])
    costs = np.clip(together - np.array([deflated(source) for source in texts])[:, None], 0, _DEAREST)
    np.fill_diagonal(costs, 0)
    return costs
