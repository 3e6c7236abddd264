"""Cells that are labels or free text."""

import re
import unicodedata
from collections import defaultdict

import pyarrow as pa
import pyarrow.compute as pc

from workbench.models.matching import folded
from workbench.models.tables import arrow
from workbench.models.tables.cells.spelled import Conventions, Remarks, Spelled, blanked, flags
from workbench.models.tables.column import Column, Kind, recoded
from workbench.wording import listed, quoted

MARKS_AMONG_LABELS = ("?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL")
_MOST_STATES = 1000
_SHORT_CODE = re.compile("[A-Z]{2}")


def read_labels(name: str, cells: Spelled, kind: Kind | None, given: Conventions, remarks: Remarks) -> Column:
    """A category column, or a text column if asked for or if few cells repeat."""
    if (
        kind is None
        and cells.codes is None
        and len(cells.labels.slice(0, 3 * _MOST_STATES).unique()) > 2 * _MOST_STATES
    ):
        kind = "text"
    cells = cells if kind == "text" else cells.encoded()
    labels = without_marks(cells.labels, _marks(cells) if given.missing is None else given.missing, remarks)
    if kind is None and len(labels) > min(2 * _MOST_STATES, max(50, len(cells.typed) // 2)):
        kind = "text"
    if kind == "text":
        return Column(name, "text", cells.for_rows(flags(labels.is_valid()), False), typed=cells.typed)
    assert cells.codes is not None
    spellings = labels.to_pylist()
    state_of = _states(name, cells, spellings, given, remarks)
    states = sorted(set(state_of.values()), key=natural_order)
    index = {state: place for place, state in enumerate(states)}
    order = [-1 if spelling is None else index[state_of[spelling]] for spelling in spellings]
    return Column(name, "category", recoded(cells.codes, order), tuple(states), cells.typed)


def without_marks(labels: pa.ChunkedArray, marks: tuple[str, ...], remarks: Remarks) -> pa.ChunkedArray:
    """Trimmed, and null where empty or marked as missing."""
    labels = pc.utf8_trim(labels, " \t\r\n\0\xa0\u3000\u200b\ufeff")
    marked = pc.is_in(labels, arrow.strings(["", *marks]))
    remarks.marks = [mark for mark in labels.filter(marked).unique().to_pylist() if mark]
    return blanked(labels, flags(marked))


def natural_order(label: str) -> list[str]:
    return [*(part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", label.casefold())), label]


def _marks(cells: Spelled) -> tuple[str, ...]:
    """Among codes such as EU and AS, NA is one more code."""
    others = [label for label in cells.sample if label and label not in MARKS_AMONG_LABELS]
    are_codes = len(others) > 1 and all(map(_SHORT_CODE.fullmatch, others))
    return tuple(mark for mark in MARKS_AMONG_LABELS if mark != "NA" or not are_codes)


def _states(
    name: str, cells: Spelled, spellings: list[str | None], given: Conventions, remarks: Remarks
) -> dict[str, str]:
    """Spellings that differ only in case or spaces all go to the commonest of them."""
    groups: dict[str, list[int]] = defaultdict(list)
    for place, spelling in enumerate(spellings):
        if spelling is not None:
            groups[spelling if given.keep_spellings else folded(unicodedata.normalize("NFKC", spelling))].append(place)
    state_of, merged = {}, []
    for places in groups.values():
        ranked = sorted(places, key=lambda place: -cells.counts[place]) if len(places) > 1 else places
        alike = list(dict.fromkeys(spellings[place] or "" for place in ranked))
        state_of.update(dict.fromkeys(alike, unicodedata.normalize("NFC", alike[0])))
        if len(places) > 1:
            merged.append(quoted(cells.labels[place].as_py() for place in ranked))
    if merged:
        more = f", and likewise {listed(merged[1:], 3)}" if len(merged) > 1 else ""
        remarks.notes.append(f"In “{name}”, {merged[0]} differ only in case or spaces and are one state{more}.")
    if dotted := [key for key in groups if key.endswith(".") and key[:-1] in groups]:
        pair = (spellings[groups[key][0]] for key in (dotted[0][:-1], dotted[0]))
        remarks.notes.append(f"In “{name}”, {quoted(pair)} are separate states. Merge them if they mean the same.")
    return state_of
