"""The bundle's main script."""

import os

from workbench.__main__ import start

# A browser or file manager that the program opens must not load the bundle's libraries. This process has already
# read its search path, and a second copy of the program is told to set its own.
os.environ.pop("LD_LIBRARY_PATH", None)
if "LD_LIBRARY_PATH_ORIG" in os.environ:
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG")
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"

raise SystemExit(start())
