"""Reading a file within the size limit, and writing one so that a failure leaves the old file whole."""

import errno
import gzip
import io
import os
import re
import secrets
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

from workbench import limits
from workbench.engine.progress import Progress
from workbench.errors import InputError

_PIECE_BYTES = 1 << 23
_PROJECT_SUFFIX = ".wbench"
_PROJECT_START = re.compile(rb"PK\x03\x04.{26}manifest\.json", re.DOTALL)
_NO_ROOM = "Free some space, or choose another place."
_OBSTACLES = {
    errno.ENOSPC: ("the disk is full", _NO_ROOM),
    errno.EDQUOT: ("your share of the disk is used up", _NO_ROOM),
    errno.EFBIG: ("the file is too large for this disk", "Choose another place."),
    errno.EROFS: ("the folder is read-only", "Choose another place."),
    errno.EACCES: ("you may not write there", "Choose another place, or change its permissions."),
    errno.ENOENT: ("there is no such folder", "Choose another place."),
    errno.ENAMETOOLONG: ("the name is too long", "Choose a shorter one."),
    errno.EISDIR: ("a folder has that name", "Choose another name."),
}


def extension(path: Path) -> str:
    """The lower-case extension that chooses the format, looking through `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def plain_name(path: Path) -> str:
    """Bytes of a file's name that are not UTF-8 could not be written into a table or a report, so they become �."""
    stem = Path(path.stem).stem if _is_gzip(path) else path.stem
    return stem.encode(errors="surrogateescape").decode(errors="replace")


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
        advice = f"{error.strerror or error}. Check the name and its permissions."
        # Windows answers alike for a file that Excel holds open, which is far commoner than one that may not be read.
        if sys.platform == "win32" and isinstance(error, PermissionError) and path.is_file():
            advice = "another program may have it open. Close it there. Failing that, check its permissions."
        raise InputError(f"Cannot read {path}: {advice}") from error


def read_bytes(path: Path, progress: Progress) -> bytes:
    limits.FILE_BYTES.check(path.stat().st_size, "The file")
    if not _is_gzip(path):
        return path.read_bytes()
    pieces: list[bytes] = []
    with gzip.open(path) as file:
        while piece := file.read(_PIECE_BYTES):
            progress.check()
            limits.FILE_BYTES.check(len(pieces) * _PIECE_BYTES + len(piece), "The file")
            pieces.append(piece)
    return b"".join(pieces)


def obstacle(error: OSError) -> tuple[str, str]:
    """Why a write failed, and the way out."""
    # The new file could be written beside the old one, and only taking its place was refused.
    if sys.platform == "win32" and isinstance(error, PermissionError) and error.filename2:
        return "it is open in another program", "Close it there, or choose another name."
    return _OBSTACLES.get(error.errno or 0, (error.strerror or str(error), "Choose another place."))


def _is_project(path: Path) -> bool:
    """Also under another name, as through a hard link."""
    if not path.is_file():
        return False
    with suppress(OSError), path.open("rb") as file:
        return path.suffix.lower() == _PROJECT_SUFFIX or _PROJECT_START.match(file.read(64)) is not None
    return False


@contextmanager
def _beside(path: Path, as_project: bool = False) -> Iterator[tuple[Path, Path]]:
    """The file that `path` leads to, and a temporary name in its folder, which is free again afterwards."""
    target = Path(os.path.realpath(path))
    temporary = target.parent / f".{target.name[:40]}.{secrets.token_hex(4)}.part"
    try:
        if target.is_dir():
            raise OSError(errno.EISDIR, "")
        if not as_project and _is_project(target):
            raise InputError(f"Cannot write {path}: that would replace a project. Choose another name.")
        # Replacing needs only the folder's permission, but a file is made read-only to protect it.
        if target.exists() and os.access(target.parent, os.W_OK) and not os.access(target, os.W_OK):
            raise InputError(f"Cannot write {path}: the file is read-only. Choose another name.")
        yield target, temporary
    except InputError:
        raise
    except Exception as error:
        # Some libraries wrap the system's refusal in an error of their own.
        if not isinstance(refusal := error if isinstance(error, OSError) else error.__context__, OSError):
            raise
        cause, way_out = obstacle(refusal)
        raise InputError(f"Cannot write {path}: {cause}. {way_out}") from refusal
    finally:
        with suppress(OSError):
            temporary.unlink()


def check_place(path: Path) -> None:
    """Refuses a place that cannot be written, so that long work need not be done in vain."""
    with _beside(path) as (_, temporary):
        temporary.write_bytes(b"0")


class _Unnumbered(io.BufferedWriter):
    """Given the file's number, Pillow writes to it directly and does not notice when a full disk cuts it short."""

    def fileno(self) -> int:
        raise io.UnsupportedOperation


@contextmanager
def writing(path: Path, as_project: bool = False) -> Iterator[BinaryIO]:
    """A file that replaces `path` only once it is complete and on disk. `.gz` is compressed.

    Only a project may replace a project.
    """
    with _beside(path, as_project) as (target, temporary):
        with _Unnumbered(raw := io.FileIO(temporary, "x")) as file:
            if target.exists():
                shutil.copymode(target, temporary)
            if _is_gzip(path):
                with gzip.GzipFile(path.stem, "wb", 3, file, mtime=0) as compressed:
                    yield cast(BinaryIO, compressed)
            else:
                yield file
            file.flush()
            os.fsync(raw.fileno())
        temporary.replace(target)
