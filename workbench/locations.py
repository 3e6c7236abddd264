"""Where the program finds its own files and keeps the user's. Nothing is kept beside the program."""

import os
import shutil
import sys
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import PlatformDirs

_PLATFORM = PlatformDirs("inference-workbench", appauthor=False)
_PACKAGE = Path(__file__).parent
_ROOM_FOR_A_CACHE = 100_000_000


def is_installed() -> bool:
    """False in a checkout."""
    return (_PACKAGE / "resources").is_dir()


def own_program() -> list[str]:
    """The words that start another copy of this program."""
    # Without -P, a Python file in the working folder could be imported in place of a library.
    return [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-P", "-m", "workbench"]


def _shipped(folder: str) -> Path:
    return (_PACKAGE if is_installed() else _PACKAGE.parent) / folder


def resource(name: str) -> Path:
    return _shipped("resources") / name


def manual_folder() -> Path:
    """Holds the manual's Markdown pages and their `images`."""
    return _shipped("docs")


def state_folder() -> Path:
    """Holds preferences, the log and crash recovery."""
    folder = Path(os.environ.get("WORKBENCH_STATE", _PLATFORM.user_state_dir))
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def has_room(folder: Path) -> bool:
    """Whether a cache would fit there. The folder need not exist yet."""
    nearest = next(filter(os.path.exists, (folder, *folder.absolute().parents)))
    return shutil.disk_usage(nearest).free > _ROOM_FOR_A_CACHE


def _digest(value: object) -> str:
    return f"{zlib.crc32(ascii(value).encode()):08x}"


@cache
def engine_edition() -> str:
    """Changes with every upgrade, and with every edit to the engine."""
    files = (path.stat() for path in sorted((_PACKAGE / "engine").rglob("*.py")))
    return _digest([_PACKAGE, *((file.st_size, file.st_mtime_ns) for file in files)])


def installation_cache() -> Path:
    """Holds a folder for each edition that has been installed in this place."""
    return _PLATFORM.user_cache_path / "installed" / _digest(_PACKAGE)


def bytecode_folder() -> Path:
    return installation_cache() / engine_edition() / "bytecode"


def kernel_cache_folder() -> Path:
    """An upgrade starts with an empty one. A checkout keeps its own, so that an edit recompiles only that file."""
    edition = installation_cache() / engine_edition() if is_installed() else _PLATFORM.user_cache_path
    return Path(os.environ.get("NUMBA_CACHE_DIR") or edition / "kernels")
