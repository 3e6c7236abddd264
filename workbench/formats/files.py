"""Reading a file within the size limit, and writing one so that a failure leaves the old file whole."""

import gzip
import os
import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

import chardet

from workbench import limits
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.whole_file import read_whole

_PIECE_BYTES = 1 << 23


def extension(path: Path) -> str:
    """The lower-case extension that chooses the format, looking through `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def plain_name(path: Path) -> str:
    return Path(path.stem).stem if _is_gzip(path) else path.stem


def _is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Makes any problem inside name the file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path.name}: {error}", error.field) from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path.name}: the file is cut short or damaged ({error}). Get a fresh copy.") from error
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror or error}. Check the name and its permissions."
        ) from error


def read_bytes(path: Path, progress: Progress) -> bytes:
    limits.FILE_BYTES.check(path.stat().st_size, "The file")
    if not _is_gzip(path):
        return read_whole(path, progress)
    pieces: list[bytes] = []
    with gzip.open(path) as file:
        while piece := file.read(_PIECE_BYTES):
            progress.check()
            limits.FILE_BYTES.check(len(pieces) * _PIECE_BYTES + len(piece), "The file")
            pieces.append(piece)
    return b"".join(pieces)


def guess_encoding(content: bytes) -> str:
    encoding = chardet.detect(content, max_bytes=max(1, len(content)))["encoding"]
    if encoding is None:
        raise InputError("it is not a text file. Check that its extension matches what it holds.")
    return encoding


def read_text(path: Path, progress: Progress) -> str:
    content = read_bytes(path, progress)
    return content.decode(guess_encoding(content), errors="replace")


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """A file that replaces `path` only once it is complete and on disk. `.gz` is compressed."""
    target = path.resolve()
    temporary = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        with temporary.open("xb") as file:
            if target.exists():
                shutil.copymode(target, temporary)
            if _is_gzip(path):
                with gzip.GzipFile(path.stem, "wb", 3, file, mtime=0) as compressed:
                    yield cast(BinaryIO, compressed)
            else:
                yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}. Choose another place.") from error
    finally:
        if temporary.exists():
            temporary.unlink()
