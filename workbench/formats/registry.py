"""Chooses a file's reader or writer by its extension, importing it only when it is needed."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.files import check_place, extension, reading, writing
from workbench.lazy import resolve
from workbench.wording import listed

Model = TypeVar("Model")
_SIGNED_BYTES = 4_096


@dataclass(frozen=True)
class Format:
    """`reader(path, progress)` gives a model; `writer(model, file, path, progress)` says what it could not hold.

    Where other kinds of model share an extension, a `signature` is a pattern that the start of such a file matches.
    A format that goes `under_any_name` can be saved under any extension, and is known again by its signature.
    """

    title: str
    extensions: tuple[str, ...]
    reader: str | None
    writer: str | None = None
    signature: bytes = b""
    under_any_name: bool = False


@dataclass(frozen=True)
class Formats(Generic[Model]):
    """The formats of one kind of model. `Model` is what their readers return and their writers take."""

    noun: str
    formats: tuple[Format, ...]
    folder_reader: str | None = None

    @property
    def readable(self) -> dict[str, str]:
        return {suffix: form.reader for form in self.formats if form.reader for suffix in form.extensions}

    @property
    def writable(self) -> dict[str, str]:
        return {suffix: form.writer for form in self.formats if form.writer for suffix in form.extensions}

    def claim_on(self, path: Path) -> int:
        """0 if the extension is not theirs. Otherwise 2, or with a signature 3 if the file bears it and 1 if not."""
        form = next((form for form in self.formats if form.reader and extension(path) in form.extensions), None)
        if form is not None and not form.signature:
            return 2
        if signed := form or self.under_any_name:
            with suppress(OSError), path.open("rb") as file:
                if re.search(signed.signature, file.read(_SIGNED_BYTES)):
                    return 3
        return 0 if form is None else 1

    @property
    def under_any_name(self) -> Format | None:
        return next((form for form in self.formats if form.under_any_name), None)

    def read(self, path: Path, progress: Progress) -> Model:
        if self.folder_reader and path.is_dir():
            return resolve(self.folder_reader)(path, progress)
        reader = self._choose(path, self.readable, "opened")
        with reading(path):
            return resolve(reader)(path, progress)

    def check_writable(self, path: Path) -> None:
        """Lets a command refuse before its long work rather than after."""
        self._choose(path, self.writable, "saved")
        check_place(path)

    def write(self, model: Model, path: Path, progress: Progress) -> tuple[str, ...]:
        writer = self._choose(path, self.writable, "saved")
        with writing(path) as file:
            return resolve(writer)(model, file, path, progress)

    def _choose(self, path: Path, known: dict[str, str], verb: str) -> str:
        if extension(path) not in known and self.under_any_name:
            return known[self.under_any_name.extensions[0]]
        if extension(path) not in known:
            raise InputError(f"{path.name}: {self.noun} can be {verb} as {listed(known, 30)}. Use one of those.")
        return known[extension(path)]
