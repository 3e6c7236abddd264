"""Starts the window, or says what the system lacks. Qt aborts the process when it cannot start, so this looks first."""

import ctypes
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from workbench.startup.first_use import preparing_in_background

_ALWAYS = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_FOR_X11 = {
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
}


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def missing_libraries(x11: bool) -> str | None:
    needed = {**_ALWAYS, **(_FOR_X11 if x11 else {})} if sys.platform == "linux" else {}
    if packages := [package for library, package in needed.items() if not _loads(library)]:
        return f"Qt needs system libraries. On Debian or Ubuntu, run:\n  sudo apt install {' '.join(packages)}"
    return None


def _obstacle() -> str | None:
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    if problem := missing_libraries(x11=platform == "xcb"):
        return problem
    if sys.platform == "linux" and platform == "xcb" and not os.environ.get("DISPLAY"):
        return "There is no display to open the window on. `workbench --help` lists the commands that need none."
    return None


def launch(files: Sequence[Path]) -> int:
    if problem := _obstacle():
        print(f"workbench: {problem}", file=sys.stderr)
        return 2
    with preparing_in_background():
        from workbench.ui.shell.application import run_application

        return run_application(files)
