"""Loads in the background what the first clicks will need."""

import gc

from workbench.engine.progress import Progress
from workbench.features.catalogue import PANELS
from workbench.lazy import resolve
from workbench.startup.first_use import first_warm_ups, is_preparing

_FIRST_PANELS = ("data", "network", "monitor")


def warm_up(progress: Progress) -> None:
    for entry in PANELS:
        if entry.name in _FIRST_PANELS:
            progress.check()
            resolve(entry.build)
    for load in first_warm_ups():
        progress.check()
        if not is_preparing():
            load()
    # While the kernels compile, the other panels can wait.
    for entry in () if is_preparing() else PANELS:
        progress.check()
        resolve(entry.build)
    # Imported modules live for good, and leaving them out keeps a full collection from stalling the window.
    gc.freeze()
