"""Sets the interpreter up, for every kind of installation."""

import atexit
import gc
import sys
from importlib.util import cache_from_source
from pathlib import Path

from workbench import locations


def _keep_bytecode_elsewhere(declined: bool) -> None:
    """An installer that compiled no bytecode leaves Python to write it beside the program, or to go without."""
    own_bytecode = Path(cache_from_source(locations.__file__))
    if not (declined or sys.pycache_prefix or own_bytecode.exists()) and locations.is_installed():
        sys.pycache_prefix = str(locations.bytecode_folder())
        # Python keeps a file that a full disk has cut short, and then fails on it at every start.
        declined = not locations.has_room(locations.bytecode_folder())
    sys.dont_write_bytecode = declined


def set_up(bytecode_declined: bool) -> None:
    # Collecting during imports and at exit takes a fifth of a short command's time, and frees nothing.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    _keep_bytecode_elsewhere(bytecode_declined)
