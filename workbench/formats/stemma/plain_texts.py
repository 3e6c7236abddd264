"""Plain text files, one for each witness, which are aligned as they are read."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from workbench.arrays import Integers
from workbench.engine.progress import Progress
from workbench.engine.stemma.alignment import align
from workbench.errors import InputError
from workbench.formats.files import extension, plain_name, reading
from workbench.formats.stemma import table
from workbench.formats.text import read_text
from workbench.models.stemma.collation import Collation, check_size, plain
from workbench.wording import quoted

_GAP_MARK = re.compile(r"#LACUNA#|\[\s*(?:…|\.\s?\.\s?\.)[.\s]*\]", re.IGNORECASE)
_SHORTEST_LOST_END = 20


def read_alone(path: Path, progress: Progress) -> Collation:
    if "\t" not in read_text(path, progress).content.strip():
        raise InputError("one text is not a tradition. Open all the witnesses' text files together, or their folder.")
    return table.read(path, progress)


def read_folder(folder: Path, progress: Progress) -> Collation:
    return read_together(sorted(path for path in folder.iterdir() if extension(path) == ".txt"), progress)


def read_together(paths: Sequence[Path], progress: Progress) -> Collation:
    """Each file's name is its witness's siglum."""
    if len(paths) < 2:
        raise InputError("Fewer than two .txt files were found. Give each witness a text file of its own.")
    check_size(len(paths), 0)
    texts = []
    remarks = []
    for path in paths:
        with reading(path):
            text = read_text(path, progress)
        texts.append((plain_name(path), text.content))
        remarks += [f"{path.name}: {remark}" for remark in text.remarks]
    with reading(folder := paths[0].resolve().parent):
        return aligned(folder.name or "texts", texts, progress, remarks)


def aligned(
    name: str, witnesses: Sequence[tuple[str, str]], progress: Progress, remarks: Sequence[str] = ()
) -> Collation:
    pieces = [[piece.split() for piece in _GAP_MARK.split(text)] for _, text in witnesses]
    words = [[word for piece in text for word in piece] for text in pieces]
    check_size(len(words), max(map(len, words), default=0))
    simplified = cache(plain)
    places = align([[simplified(word) or word for word in text] for text in words], progress)
    texts, cut_short = [], []
    for (siglum, _), own, parts, column in zip(witnesses, words, pieces, places.T, strict=True):
        text: list[str | None] = [own[place] if place >= 0 else "" for place in column.tolist()]
        marked = set(np.cumsum([len(part) for part in parts])[:-1].tolist())
        for before, (start, stop) in enumerate(_gaps(column)):
            lacks_end = (
                before in (0, len(own)) and ((places[start:stop] >= 0).mean(axis=1) > 0.25).sum() >= _SHORTEST_LOST_END
            )
            if before in marked or lacks_end:
                text[start:stop] = [None] * (stop - start)
                cut_short += [] if before in marked else [siglum]
        texts.append(text)
    notes = [*remarks, "The texts were aligned automatically; look over the collation."]
    if cut_short:
        notes.append(f"The missing beginning or end of {quoted(dict.fromkeys(cut_short))} was taken as lost.")
    return Collation.of_texts(name, [siglum for siglum, _ in witnesses], texts, notes)


def _gaps(places: Integers) -> list[tuple[int, int]]:
    """The rows before each word, and after the last."""
    return [(row + 1, later) for row, later in pairwise([-1, *np.flatnonzero(places >= 0).tolist(), len(places)])]
