"""A text file's bytes as UTF-8. Its encoding is guessed by one call on all of them."""

import codecs
import io
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.engine.parallel import parallel_map, spans
from workbench.engine.progress import Progress
from workbench.formats.files import read_bytes
from workbench.formats.text import guess_encoding

_UTF8 = ("ascii", "utf-8", "utf-8-sig")
_PART_BYTES = 1 << 20


@dataclass(frozen=True)
class Utf8:
    """`utf8` may begin with a byte order mark. `checksum` is the CRC of the rest, if it is known."""

    utf8: bytes
    encoding: str
    checksum: int | None = None


def without_mark(utf8: bytes) -> memoryview:
    return memoryview(utf8)[len(codecs.BOM_UTF8) * utf8.startswith(codecs.BOM_UTF8) :]


def read_utf8(path: Path, encoding: str | None, progress: Progress) -> Utf8:
    content = read_bytes(path, progress)
    if encoding:
        return Utf8(content.decode(encoding, errors="replace").encode(), encoding)
    steps: list[Callable[[], Any]] = [lambda: zlib.crc32(without_mark(content)), lambda: guess_encoding(content)]
    summed, guessed = parallel_map(lambda step: step(), steps, progress)
    if guessed.lower() in _UTF8 and not content.startswith(2 * codecs.BOM_UTF8):
        return Utf8(content, guessed, summed)
    parts, utf8 = (content[start:stop] for start, stop in spans(len(content), _PART_BYTES)), io.BytesIO()
    for text in codecs.iterdecode(parts, guessed, errors="replace"):
        progress.check()
        utf8.write(text.encode())
    return Utf8(utf8.getvalue(), guessed)
