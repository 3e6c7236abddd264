"""The `.wbench` file: a zip of the manifest and its blobs."""

import threading
import zipfile
import zlib
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO, cast

import numpy as np

from workbench import limits
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.files import reading, writing
from workbench.projects.blobs import read_blob, write_blob
from workbench.projects.manifest import DAMAGE, MANIFEST, decode, encode
from workbench.projects.state import ProjectState

_LARGE_BYTES = 1 << 20
_SAMPLE_CELLS = 4096


def _is_worth_deflating(array: Any) -> bool:
    """Deflating is the slow part of a save, and gains little on measurements with many digits."""
    if array.nbytes < _LARGE_BYTES:
        return array.nbytes > 256
    sample = array.flat[array.size // 2 : array.size // 2 + _SAMPLE_CELLS].tobytes()
    return len(zlib.compress(sample, 1)) < 0.5 * len(sample)


def save_project(state: ProjectState, path: Path, progress: Progress) -> None:
    with writing(path, as_project=True) as file:
        write_archive(state, file, progress)


def write_archive(state: ProjectState, file: BinaryIO, progress: Progress, mark: str = "") -> None:
    """A `mark` names an empty first member, which tells the file's kind from its opening bytes."""
    manifest, blobs = encode(state)
    total, turn = sum(blob.nbytes for blob in blobs.values()), threading.Lock()
    done = 0
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def add(name: str) -> None:
            nonlocal done
            blob, content = blobs[name], BytesIO()
            is_array = isinstance(blob, np.ndarray)
            if not (is_streamed := is_array and blob.nbytes >= _LARGE_BYTES):
                write_blob(blob, content)
            with turn:
                progress.report(done / max(1, total))
                done += blob.nbytes
                archive.compression = (
                    zipfile.ZIP_DEFLATED if is_array and _is_worth_deflating(blob) else zipfile.ZIP_STORED
                )
                with archive.open(name, "w", force_zip64=blob.nbytes >= _LARGE_BYTES) as member:
                    write_blob(blob, cast(BinaryIO, member)) if is_streamed else member.write(content.getbuffer())

        if mark:
            archive.writestr(mark, b"")
        archive.writestr(MANIFEST, manifest)
        for name in (name for name, blob in blobs.items() if blob.nbytes < _LARGE_BYTES):
            add(name)
        parallel_map(add, [name for name, blob in blobs.items() if blob.nbytes >= _LARGE_BYTES], progress)


def load_project(path: Path, progress: Progress) -> ProjectState:
    with reading(path), path.open("rb") as file:
        return read_archive(file, progress, path.absolute().parent)


def read_archive(file: BinaryIO, progress: Progress, folder: Path) -> ProjectState:
    try:
        archive = zipfile.ZipFile(file)
    except DAMAGE as error:
        raise InputError("it is damaged, cut short or not a project. Open a backup copy.") from error
    sizes = {member.filename: member.file_size for member in archive.infolist()}
    limits.PROJECT_BYTES.check(sum(sizes.values()), "the project")
    early: dict[str, Any] = {}

    def read(name: str) -> Any:
        progress.check()
        if name in early:
            return early[name]
        with archive.open(name) as member:
            return read_blob(name, cast(BinaryIO, member), sizes[name])

    def read_early(name: str) -> None:
        """A damaged blob is met again, and named, when the manifest asks for it."""
        with suppress(*DAMAGE):
            early[name] = read(name)
        progress.report(len(early) / len(large))

    large = [name for name, size in sizes.items() if size >= _LARGE_BYTES // 4 and name != MANIFEST]
    parallel_map(read_early, large, progress)
    return decode(lambda: archive.read(MANIFEST), read, folder)
