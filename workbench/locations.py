"""Where the program finds its own files and keeps the user's."""

import os
from pathlib import Path

from platformdirs import PlatformDirs

_PLATFORM = PlatformDirs("inference-workbench", appauthor=False)


def _shipped(folder: str) -> Path:
    """Inside the package once installed, beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def resource(name: str) -> Path:
    return _shipped("resources") / name


def manual_folder() -> Path:
    """Holds the manual's Markdown pages and their `images`."""
    return _shipped("docs")


def state_folder() -> Path:
    """Holds preferences, the log and crash recovery."""
    folder = Path(os.environ.get("WORKBENCH_STATE", _PLATFORM.user_state_dir))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def kernel_cache_folder() -> Path:
    return _PLATFORM.user_cache_path / "kernels"
