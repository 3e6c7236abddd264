"""Bytes as text."""

import sys
from dataclasses import dataclass
from pathlib import Path

import chardet

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.files import read_bytes

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "windows-1252")
"""UTF-8, UTF-16 and Windows-1252, under all chardet's names for them.

Among all encodings, the few accents of a Western header pass for Chinese or Korean.
"""


@dataclass(frozen=True)
class Text:
    content: str
    encoding: str

    @property
    def remarks(self) -> tuple[str, ...]:
        return assumed_encoding(self.encoding, "save it as UTF-8")


def guess_encoding(content: bytes) -> str:
    # Any smaller limit, even the content's own length, makes chardet copy it twice while the window waits.
    encoding = chardet.detect(content, max_bytes=sys.maxsize, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(
            "it is not a text file in UTF-8, UTF-16 or Windows-1252. Check that its extension matches what it holds, "
            "or save it as UTF-8."
        )
    return encoding


def assumed_encoding(encoding: str, way_out: str) -> tuple[str, ...]:
    """What to tell the user of a guess, if anything."""
    if encoding.lower().startswith(("ascii", "utf")):
        return ()
    return (f"The file is not Unicode, so it was read as {encoding} (Western). If letters look wrong, {way_out}.",)


def read_text(path: Path, progress: Progress, encoding: str | None = None) -> Text:
    content = read_bytes(path, progress)
    encoding = encoding or guess_encoding(content)
    return Text(content.decode(encoding, errors="replace").removeprefix("\ufeff"), encoding)
