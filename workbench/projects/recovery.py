"""Keeps unsaved work on disk, so that it outlives a crash. Each window has a folder of its own."""

import json
import shutil
import threading
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from workbench.engine.progress import Progress
from workbench.formats.files import reading, writing
from workbench.locations import state_folder
from workbench.projects.state import ProjectState

_MANIFEST = "manifest.json"
_ORIGIN = "origin.json"


def _root() -> Path:
    return state_folder() / "recovery"


def _new_folder() -> Path:
    """Named after this process, whose start time tells it from a later one with the same number."""
    process = psutil.Process()
    return _root() / f"{process.pid}-{round(process.create_time())}-{uuid.uuid4().hex[:8]}"


def _owner_is_running(folder: Path) -> bool:
    pid, started, _ = folder.name.split("-")
    try:
        process = psutil.Process(int(pid))
        return abs(process.create_time() - int(started)) < 5 and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Recovery:
    def __init__(self) -> None:
        self._folder = _new_folder()
        self._written: dict[str, object] = {}
        self._lock = threading.Lock()

    def write(self, state: ProjectState, path: Path | None, progress: Progress) -> None:
        """Writes the blobs that are new, then the manifest, and only then removes the blobs that have gone."""
        from workbench.projects.blobs import write_blob
        from workbench.projects.manifest import encode

        with self._lock:
            progress.check()
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            manifest, blobs = encode(state, self._written)
            for name in blobs.keys() - self._written.keys():
                progress.check()
                with (self._folder / name).open("wb") as file:
                    write_blob(blobs[name], file)
                self._written[name] = blobs[name]
            for name, content in ((_ORIGIN, json.dumps(path and str(path)).encode()), (_MANIFEST, manifest)):
                with writing(self._folder / name) as replacement:
                    replacement.write(content)
            for file_there in self._folder.iterdir():
                if file_there.name not in (_ORIGIN, _MANIFEST) and file_there.name not in blobs:
                    file_there.unlink()
            self._written = blobs

    def clear(self) -> None:
        with self._lock:
            shutil.rmtree(self._folder, ignore_errors=True)
            self._written = {}

    def take_over(self, abandoned: "Abandoned") -> None:
        """Makes recovered work this window's own copy, so that it is on disk at every moment."""
        self.clear()
        with suppress(OSError):
            abandoned.folder.rename(self._folder)


@dataclass(frozen=True)
class Abandoned:
    """Unsaved work of a window that is no longer running. `path` is its project's file, if it had one."""

    folder: Path
    path: Path | None
    modified: float

    def load(self) -> ProjectState:
        from workbench.projects.blobs import read_blob
        from workbench.projects.manifest import decode

        def read(name: str) -> object:
            with (path := self.folder / Path(name).name).open("rb") as file:
                return read_blob(name, file, path.stat().st_size)

        with reading(Path("The recovery copy")):
            return decode((self.folder / _MANIFEST).read_bytes, read, self.path.parent if self.path else Path.cwd())

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def abandoned_work() -> list[Abandoned]:
    """Newest first."""
    found = []
    for manifest in _root().glob(f"*-*-*/{_MANIFEST}"):
        with suppress(OSError, ValueError):
            if not _owner_is_running(manifest.parent):
                path = json.loads(manifest.with_name(_ORIGIN).read_bytes())
                found.append(Abandoned(manifest.parent, path and Path(path), manifest.stat().st_mtime))
    return sorted(found, key=lambda work: -work.modified)
