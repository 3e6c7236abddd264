"""Runs a script with the bundle's own Python and modules: `probe SCRIPT [ARGUMENT ...]`."""

import sys
from pathlib import Path

del sys.argv[0]
# numba stamps its cache with the executable.
sys.executable = str(Path(sys.executable).with_name("workbench"))
exec(compile(Path(sys.argv[0]).read_bytes(), sys.argv[0], "exec"), {"__name__": "__main__"})
