"""A collation as it is compared: the chosen witnesses and layers, without the distinctions that are ignored."""

from dataclasses import dataclass

import numpy as np

from workbench.analyses.stemma.settings import StemmaSettings
from workbench.arrays import Integers
from workbench.engine.stemma import LOST, OMITTED
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.stemma.collation import Collation, plain
from workbench.wording import quoted

_FRAGMENT = 0.25


@dataclass(frozen=True, eq=False)
class Compared:
    """`columns` gives the collation's column for each witness. `rows` index `words`."""

    witnesses: tuple[str, ...]
    columns: Integers
    rows: Integers
    words: tuple[str, ...]
    warnings: tuple[str, ...]


def compared(collation: Collation, settings: StemmaSettings) -> Compared:
    ignored = [
        collation.has_text and flag
        for flag in (settings.ignore_case, settings.ignore_punctuation, settings.ignore_accents)
    ]
    words = {"": OMITTED}
    codes = [words.setdefault(plain(word, *ignored), len(words)) for word in collation.words]
    every_column = np.array([*codes, LOST], np.int32)[collation.rows]
    columns, warnings = _columns(collation, settings)
    if empty := [name for name, column in columns.items() if not (every_column[:, column] > OMITTED).any()]:
        warnings.append(f"Left out {quoted(empty)}, of which no text is preserved.")
    # The searches break ties by order, so the file's order of witnesses must not reach them.
    columns = {name: columns[name] for name in sorted(columns, key=lambda name: (len(name), name)) if name not in empty}
    if len(columns) < 2:
        raise InputError("A stemma needs at least two witnesses with text. Add some, or leave out fewer.")
    chosen = np.array(list(columns.values()))
    rows = every_column[:, chosen]
    preserved = (rows != LOST).mean(axis=0)
    if fragments := [name for name, share in zip(columns, preserved, strict=True) if share < _FRAGMENT]:
        warnings.append(
            f"Under a quarter of the text survives in {quoted(fragments)}, whose place is therefore unsure."
        )
    return Compared(tuple(columns), chosen, rows, tuple(words), tuple(warnings))


def _columns(collation: Collation, settings: StemmaSettings) -> tuple[dict[str, int], list[str]]:
    names, warnings = collation.witnesses, []
    layers = {} if settings.layers == "separate" else collation.layers()
    columns = {name: column for column, name in enumerate(names) if column not in layers}
    if settings.layers == "uncorrected":
        columns.update({names[main]: column for column, (main, is_earlier) in layers.items() if is_earlier})
    if unused := [
        names[column] for column in sorted({*layers, *(main for main, _ in layers.values())} - {*columns.values()})
    ]:
        warnings.append(f"Each corrected witness counts once, so the tree does not use {quoted(unused)}.")
    unwanted = match_names(settings.leave_out, names)
    if unknown := [name for name in settings.leave_out if name not in unwanted]:
        raise InputError(f"There is no witness {quoted(unknown)}. There are {quoted(names, 12)}.", "leave_out")
    return {name: column for name, column in columns.items() if name not in unwanted.values()}, warnings
