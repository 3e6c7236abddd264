"""Where every kind of installation starts."""

import sys
from importlib.util import cache_from_source
from pathlib import Path


def _keep_bytecode_elsewhere() -> None:
    """An installer that compiled no bytecode leaves Python to write it beside the program, or to go without."""
    declined, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    from workbench import locations

    own_bytecode = Path(cache_from_source(locations.__file__))
    if not (declined or sys.pycache_prefix or own_bytecode.exists()) and locations.is_installed():
        sys.pycache_prefix = str(locations.bytecode_folder())
    sys.dont_write_bytecode = declined


def start() -> int:
    _keep_bytecode_elsewhere()
    from workbench.cli import main

    return main()


if __name__ == "__main__":
    raise SystemExit(start())
