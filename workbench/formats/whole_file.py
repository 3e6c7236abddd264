"""Reads a file into memory. A large one is read on all cores into huge pages, since fetching pages takes longest."""

import ctypes
import io
import mmap
import sys
from pathlib import Path

from workbench.engine.parallel import parallel_map, spans
from workbench.engine.progress import Progress
from workbench.errors import InputError

_PART_BYTES = 1 << 24


def read_whole(path: Path, progress: Progress) -> bytes:
    size = path.stat().st_size
    if size <= _PART_BYTES:
        return path.read_bytes()
    # BytesIO lends out the bytes object that it alone holds, and gives it back, without a copy.
    holder = io.BytesIO(bytes(size))
    with holder.getbuffer() as view:
        _ask_for_huge_pages(view)

        def read(span: tuple[int, int]) -> None:
            with path.open("rb") as file, view[span[0] : span[1]] as part:
                file.seek(span[0])
                if file.readinto(part) < len(part):
                    raise InputError("it changed while it was being read. Try again.")

        parallel_map(read, spans(size, _PART_BYTES), progress)
    return holder.getvalue()


def _ask_for_huge_pages(view: memoryview) -> None:
    """As numpy does for its arrays. The system is free to refuse."""
    if sys.platform == "linux":
        address = ctypes.addressof(ctypes.c_char.from_buffer(view))
        page = ctypes.c_void_p(address - address % mmap.PAGESIZE)
        ctypes.CDLL(None).madvise(page, ctypes.c_size_t(len(view)), mmap.MADV_HUGEPAGE)
