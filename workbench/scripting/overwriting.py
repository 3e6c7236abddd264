"""Keeps a script's outputs off its inputs, and off each other."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from workbench.errors import InputError
from workbench.formats.files import extension


def refuse_overwriting(
    outputs: Mapping[str, Path], inputs: Mapping[str, Path], refits: Iterable[tuple[str, str]] = ()
) -> None:
    """Files go by their arguments. `refits` pairs an output with the model that it is a new fit of, and may replace."""
    allowed = set(refits)
    for place, (argument, path) in enumerate(outputs.items()):
        for other, read in inputs.items():
            if (argument, other) not in allowed and any(_are_one_file(path, file) for file in _files_of(read)):
                raise InputError(f"{argument} would replace {read.name}, which is read here. Name another file.")
        for other, earlier in list(outputs.items())[:place]:
            if _are_one_file(path, earlier):
                raise InputError(f"{other} and {argument} are one file, {path.name}. Give each a name of its own.")


def _files_of(read: Path) -> list[Path]:
    """Of a folder, the texts that are read from it."""
    return [path for path in read.iterdir() if extension(path) == ".txt"] if read.is_dir() else [read]


def _are_one_file(first: Path, second: Path) -> bool:
    """Also through symbolic and hard links, and if neither exists yet."""
    try:
        return first.samefile(second)
    except OSError:
        return os.path.normcase(os.path.realpath(first)) == os.path.normcase(os.path.realpath(second))
