"""A project names its source files without their folders, which only the machine that saved it remembers."""

import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from workbench.locations import state_folder

_KEY = re.compile("[0-9a-f]{16}")


@dataclass(frozen=True)
class SourceFile:
    """`folder` is a random key to this machine's list of folders. It is empty if the list cannot be written."""

    name: str
    folder: str

    def path(self, beside: Path) -> str:
        """Where it was, if it is still there, or else beside the project."""
        name = _name_in(self.name)
        with suppress(OSError, ValueError):
            if _KEY.fullmatch(self.folder):
                known = Path(_read(_list() / self.folder)) / name
                if known.exists() or not (beside / name).exists():
                    return str(known)
        return str(beside / name)


def source_file(path: str) -> SourceFile:
    name = _name_in(path)
    folder = path.removesuffix(name)
    try:
        _list().mkdir(mode=0o700, exist_ok=True)
        entry = next((entry for entry in _list().iterdir() if _read(entry) == folder), None)
        if entry is None:
            entry = _list() / secrets.token_hex(8)
            entry.write_bytes(folder.encode(errors="surrogateescape"))
    except OSError:
        return SourceFile(name, "")
    return SourceFile(name, entry.name)


def _name_in(path: str) -> str:
    """Also of a path from another system, as an earlier release saved."""
    return re.split(r"[/\\]", path)[-1]


def _list() -> Path:
    """A file for each folder, so that two windows cannot lose each other's."""
    return state_folder() / "folders"


def _read(entry: Path) -> str:
    return entry.read_bytes().decode(errors="surrogateescape")
