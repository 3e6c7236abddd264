"""Answers that list several options in one cell, as “Email, Post” and `1,4` do."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa

from workbench.models.matching import folded
from workbench.models.tables.cells.labels import MARKS_AMONG_LABELS, natural_order
from workbench.models.tables.cells.ticks import yes_or_no
from workbench.models.tables.column import Column

SEPARATORS = (";", "|", "\n", ",")
MOST_OPTIONS = 60
_OTHER = "other"
_EARLY_ROWS = 300
_EARLY_BYTES = 2000
_DECIMAL = re.compile(r",0|,[4-9]\d|,\d{3}|\b(\d),\1\b")
_ANY_SEPARATOR = re.compile(f"[{''.join(SEPARATORS)}]")
_MOST_COMBINATIONS = 50_000
# What people write under “Other” is rare. More than this is free text.
_MOST_WRITTEN_IN = 0.15
_FEWEST_COMBINATIONS = 3
# The digits of so many different decimals would rise, or all differ, in one column of a hundred at most.
_FEWEST_RISING = 7
_FEWEST_UNORDERED = 12
_MOSTLY = 0.8

Verdict = Literal["yes", "perhaps", "no"]


@dataclass(frozen=True)
class Choices:
    """The options in each of a column's spellings, and how many rows have that spelling."""

    lists: Sequence[Sequence[str]]
    rows: Sequence[int]

    @classmethod
    def of(cls, column: Column, separator: str) -> "Choices":
        codes, spellings = column.spellings()
        rows = np.bincount(codes[codes >= 0], minlength=len(spellings)).tolist()
        # A separator within brackets is part of its option.
        between = re.compile(rf"{re.escape(separator)}(?![^()]*\))")
        names: dict[str, str] = {}
        lists = []
        for spelling in spellings:
            parts = [] if spelling.strip() in MARKS_AMONG_LABELS else map(str.strip, between.split(spelling))
            lists.append([names.setdefault(folded(part), part) for part in parts if part])
        return cls(lists, rows)

    def mentions(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for options, rows in zip(self.lists, self.rows, strict=True):
            counts.update(dict.fromkeys(options, rows))
        return +counts

    def verdict(self) -> Verdict:
        """Options can each stand alone or come first. The parts of “Leeds, UK” and “Yes, always” cannot."""
        several = [options for options in self.lists if len(options) > 1]
        if len(several) < _FEWEST_COMBINATIONS or any(len(set(options)) < len(options) for options in several):
            return "no"
        mentions = self.mentions()
        common = {option for option, count in mentions.most_common(MOST_OPTIONS) if count > 1}
        if sum(mentions[option] for option in common) < (1 - _MOST_WRITTEN_IN) * mentions.total():
            return "no"
        alone = {options[0] for options in self.lists if len(options) == 1}
        first = {options[0] for options in several}
        later = {option for options in several for option in options[1:]}
        free = alone | (first & later)
        if all(option.isdecimal() for option in mentions):
            return _verdict_on_numbers(several, free >= set(mentions))
        combined = [options for options in several if len(free.intersection(options)) > 1]
        known = [options for options in several if len(common.intersection(options)) > 1]
        # Lists that are all equally long are rankings or routes, whose order matters.
        varies = len({len(options) for options in self.lists if options}) > 1
        return "yes" if varies and len(combined) >= max(_FEWEST_COMBINATIONS, _MOSTLY * len(known)) else "no"


def _verdict_on_numbers(several: Sequence[Sequence[str]], all_free: bool) -> Verdict:
    """`1,4` may have a decimal comma, and `1,400` a thousands mark."""
    if any(len(option) > 2 for options in several for option in options):
        return "no"
    if sum(len(options) > 2 for options in several) > 1:
        return "yes"
    are_halves = {options[1] for options in several} == {"5"}
    if are_halves or not all_free:
        return "no"
    if all(int(options[0]) < int(options[1]) for options in several):
        return "yes" if len(several) >= _FEWEST_RISING else "perhaps"
    return "perhaps" if len(several) >= _FEWEST_UNORDERED else "no"


def likely_separator(column: Column) -> tuple[str, Verdict]:
    """Cheap for a column of any other sort: its first rows rule that out."""
    if column.typed is None or column.kind == "date" or column.limits is not None:
        return "", "no"
    if not _has_separators(column, column.typed):
        return "", "no"
    early = column.typed[:_EARLY_ROWS].to_pylist()
    # One decimal such as 2,75 or 3,3 settles it for a column of numbers.
    if column.kind == "number" and any(cell and _DECIMAL.search(cell) for cell in early):
        return "", "no"
    head = Column.of_text("", early)
    for separator in SEPARATORS:
        sample = Choices.of(head, separator)
        has_lists = any(len(options) > 1 for options in sample.lists)
        repeats = any(len(set(options)) < len(options) for options in sample.lists)
        if not has_lists or repeats or len(sample.mentions()) > 2 * MOST_OPTIONS:
            continue
        if len(column.typed.unique()) <= _MOST_COMBINATIONS:
            verdict = Choices.of(column, separator).verdict()
            if verdict != "no":
                return separator, verdict
    return "", "no"


def _has_separators(column: Column, typed: pa.ChunkedArray) -> bool:
    if column.kind == "category":
        return _ANY_SEPARATOR.search("".join(column.states)) is not None
    # The bytes of the first cells are searched far faster than Arrow can set up a search.
    first = typed.chunk(0)
    content = (first.dictionary if pa.types.is_dictionary(first.type) else first).buffers()[2]
    return bool(content and _ANY_SEPARATOR.search(content[:_EARLY_BYTES].to_pybytes().decode("latin-1")))


def option_columns(column: Column, separator: str) -> list[Column]:
    """A yes/no column for each option. A blank cell chose none, and one marked as missing is missing in all."""
    choices = Choices.of(column, separator)
    codes, spellings = column.spellings()
    mentions = choices.mentions()
    ranked = [option for option, _ in mentions.most_common()]
    # One option that a single row chose may be an option still. Several are what people wrote in.
    written_in = [option for option in ranked if mentions[option] == 1]
    kept = [option for option in ranked if mentions[option] > 1 or len(written_in) < _FEWEST_COMBINATIONS]
    groups = _inseparable(sorted(kept[:MOST_OPTIONS], key=natural_order), choices, separator)
    if rest := set(ranked).difference(kept[:MOST_OPTIONS]):
        groups[_OTHER] = groups.get(_OTHER, set()) | rest
    marked = [spelling.strip() in MARKS_AMONG_LABELS for spelling in spellings]
    is_blank = np.array([*(not spelling.strip() for spelling in spellings), True])[codes]
    # Lists of numbers such as 1,3,5 were gaps only for not being numbers.
    unknown = np.array([*marked, False])[codes] if column.kind == "number" else column.is_missing() & ~is_blank
    columns = []
    for name, options in groups.items():
        chosen = np.array([*(not options.isdisjoint(listed) for listed in choices.lists), False])
        columns.append(yes_or_no(f"{column.name}: {name}", chosen[codes], unknown).made_from(column))
    return columns


def _inseparable(options: Sequence[str], choices: Choices, separator: str) -> dict[str, set[str]]:
    """By name. Parts that only ever follow each other are one option with a comma in it: “Radio, TV or cinema”."""
    places: dict[str, list[tuple[int, int]]] = {option: [] for option in options}
    for spelling, listed in enumerate(choices.lists):
        for place, option in enumerate(listed):
            if option in places:
                places[option].append((spelling, place))
    follower = {tuple((spelling, place - 1) for spelling, place in found): part for part, found in places.items()}
    joins = separator == "," and not all(map(str.isdecimal, options))
    following = {part: follower.get(tuple(found)) if joins else None for part, found in places.items()}
    groups = {}
    for option in options:
        if option in following.values():
            continue
        parts = [option]
        while part := following[parts[-1]]:
            parts.append(part)
        groups[", ".join(parts)] = set(parts)
    return groups
