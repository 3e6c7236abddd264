"""A text file's bytes as UTF-8. Its encoding is guessed by one call on all of them."""

import codecs
import io
import subprocess
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.engine.parallel import parallel_map, spans
from workbench.engine.progress import Progress
from workbench.formats.files import guess_encoding, read_bytes
from workbench.locations import own_program

_UTF8 = ("ascii", "utf-8", "utf-8-sig")
_PART_BYTES = 1 << 20
# The guess holds the interpreter, and from this size on for long enough to stall the window.
_STALLING_BYTES = 1 << 26


@dataclass(frozen=True)
class Text:
    """`utf8` may begin with a byte order mark. `checksum` is the CRC of the rest, if it is known."""

    utf8: bytes
    encoding: str
    checksum: int | None = None


def without_mark(utf8: bytes) -> memoryview:
    return memoryview(utf8)[len(codecs.BOM_UTF8) * utf8.startswith(codecs.BOM_UTF8) :]


def read_utf8(path: Path, encoding: str | None, progress: Progress) -> Text:
    content = read_bytes(path, progress)
    if encoding:
        return Text(content.decode(encoding, errors="replace").encode(), encoding)

    def guess() -> str:
        is_apart = progress.is_shown and len(content) > _STALLING_BYTES and path.is_file()
        return (is_apart and _guess_in_another_process(path, progress)) or guess_encoding(content)

    steps: list[Callable[[], Any]] = [lambda: zlib.crc32(without_mark(content)), guess]
    summed, guessed = parallel_map(lambda step: step(), steps, progress)
    if guessed.lower() in _UTF8 and not content.startswith(2 * codecs.BOM_UTF8):
        return Text(content, guessed, summed)
    parts, utf8 = (content[start:stop] for start, stop in spans(len(content), _PART_BYTES)), io.BytesIO()
    for text in codecs.iterdecode(parts, guessed, errors="replace"):
        progress.check()
        utf8.write(text.encode())
    return Text(utf8.getvalue(), guessed)


def _guess_in_another_process(path: Path, progress: Progress) -> str:
    """Empty if that process could not say."""
    words, unheard = [*own_program(), "--guess-encoding", str(path.absolute())], subprocess.DEVNULL
    with suppress(OSError), subprocess.Popen(words, stdin=unheard, stdout=subprocess.PIPE, stderr=unheard) as child:
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    return child.communicate(timeout=0.02)[0].decode().strip()
                progress.check()
        finally:
            child.kill()
    return ""


def print_encoding(path: Path) -> int:
    """That other process."""
    print(guess_encoding(read_bytes(path, Progress())))
    return 0
