"""Compiles every analysis once after an install or an upgrade, so that nobody waits for it on first use.

A process of its own does this, since compiling holds the interpreter's lock and numba's. The results reach the window
through numba's cache, whose files are replaced whole, so several windows may prepare at once.
"""

import os
import pkgutil
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

from workbench.locations import engine_edition, has_room, installation_cache, kernel_cache_folder, own_program

_children: list[subprocess.Popen[bytes]] = []


def _ready_mark() -> Path:
    return kernel_cache_folder() / f"ready-{engine_edition()}"


def first_warm_ups() -> Iterator[Callable[[], None]]:
    """Those that the first clicks need, each imported only when its turn comes."""
    from workbench.engine.networks.exact import propagation

    yield propagation.warm_up
    from workbench.engine import arc_routes

    yield arc_routes.warm_up
    from workbench.engine.networks.learning import expected_counts

    yield expected_counts.warm_up


def warm_ups() -> Iterator[Callable[[], None]]:
    """The first ones come before the other analyses are even imported."""
    yield from first_warm_ups()
    from workbench import analyses
    from workbench.analyses.analysis import Analysis

    for module in pkgutil.walk_packages(analyses.__path__, f"{analyses.__name__}."):
        for value in list(vars(import_module(module.name)).values()):
            if isinstance(value, Analysis) and value.warm_up is not None:
                yield value.warm_up
    from workbench.startup.rehearsal import rehearse

    yield rehearse


def _give_way_to(window: int) -> None:
    import psutil

    def end_with_it() -> None:
        # A pipe would tell too, but on Windows a blocked read of standard input stops libraries from loading.
        with suppress(psutil.NoSuchProcess):
            psutil.Process(window).wait()
        os._exit(0)

    psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS if sys.platform == "win32" else 19)
    threading.Thread(target=end_with_it, daemon=True).start()


def prepare(window: int | None) -> int:
    """In the background, if given the process id of the window that it serves."""
    if window is not None:
        _give_way_to(window)
    for edition in installation_cache().glob("*"):
        if edition.name != engine_edition():
            shutil.rmtree(edition, ignore_errors=True)
    try:
        kernel_cache_folder().mkdir(parents=True, exist_ok=True)
        if not (os.access(kernel_cache_folder(), os.W_OK) and has_room(kernel_cache_folder())):
            raise OSError(f"{kernel_cache_folder()} is read-only or nearly full")
        print(f"Compiling the analyses for this computer into {kernel_cache_folder()}", flush=True)
        for warm_up in warm_ups():
            warm_up()
        _ready_mark().touch()
    except OSError as error:
        print(f"workbench: {error}. Set NUMBA_CACHE_DIR to a folder that can be written.", file=sys.stderr)
        return 2
    return 0


def is_preparing() -> bool:
    return any(child.poll() is None for child in _children)


@contextmanager
def preparing_in_background() -> Iterator[None]:
    if not os.access(_ready_mark(), os.F_OK):
        words = [*own_program(), "--prepare-for", str(os.getpid())]
        nowhere = subprocess.DEVNULL
        _children.append(subprocess.Popen(words, stdin=nowhere, stdout=nowhere, stderr=nowhere))
    try:
        yield
    finally:
        while _children:
            with _children.pop() as child:
                child.kill()
