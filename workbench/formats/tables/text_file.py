"""A text file's bytes as UTF-8. Its encoding is guessed by one call on all of them."""

import codecs
import io
import subprocess
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.engine.parallel import parallel_map, spans
from workbench.engine.progress import Progress
from workbench.errors import InputError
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
        return _guess_in_another_process(path, progress) if is_apart else guess_encoding(content)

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
    words, unheard = [*own_program(), "--guess-encoding", str(path.absolute())], subprocess.DEVNULL
    with subprocess.Popen(words, stdin=unheard, stdout=subprocess.PIPE, stderr=unheard) as child:
        try:
            while child.poll() is None:
                time.sleep(0.02)
                progress.check()
        finally:
            child.kill()
        answer = child.communicate()[0].decode().strip()
    if child.returncode:
        raise InputError(answer or "it could not be read to the end. Open it again.")
    return answer


def print_encoding(path: Path) -> int:
    """That other process."""
    try:
        print(guess_encoding(read_bytes(path, Progress())))
    except InputError as error:
        print(error)
        return 2
    return 0
