"""Examples for the Denoise panel, all generated. Each comes with its clean original, for comparing the methods."""

import numpy as np

from workbench.arrays import Array
from workbench.engine.denoise.standard_signals import standard_signals
from workbench.models.denoise.recording import Recording
from workbench.projects.pages import PageId, PageState
from workbench.projects.state import ProjectState, new_id


def doppler() -> ProjectState:
    return _project("Doppler", standard_signals()["Doppler"][None], 20, "float64")


def landscape() -> ProjectState:
    """A sun over hills, with a ploughed field and a fence for fine detail."""
    down, across = np.mgrid[0:1:384j, 0:1.5:576j]
    fence = ((across * 26) % 1 < 0.25) & (abs(down - 0.72) < 0.06) | (abs(abs(down - 0.72) - 0.03) < 0.005)
    scene = [
        (down >= 0, (120, 170, 235), 0.85 + 0.4 * down),
        (np.hypot(across - 1.15, down - 0.2) < 0.1, (250, 225, 130), 1.0),
        (down > 0.42 + 0.08 * np.sin(5 * across) + 0.02 * np.sin(17 * across), (95, 115, 150), 1.0),
        (down > 0.58 + 0.05 * np.cos(3 * across), (85, 150, 80), 1.5 - 0.8 * down),
        (down > 0.77, (150, 115, 75), 1 + 0.25 * np.sin(28 * (across - 0.75) / (abs(down - 0.5) + 0.01))),
        (fence, (235, 230, 220), 1.0),
    ]
    planes = np.zeros((3, *down.shape))
    for inside, colour, shading in scene:
        planes = np.where(inside, np.array(colour)[:, None, None] * shading, planes)
    return _project("landscape", planes.clip(0, 255).astype(np.uint8), 25, "uint8")


def _project(name: str, planes: Array, noise_sd: float, depth: str) -> ProjectState:
    clean, noisy = new_id(), new_id()
    spoiled = Recording(f"noisy {name}", planes + np.random.default_rng(0).normal(0, noise_sd, planes.shape), depth)
    items = {
        clean: Recording(f"clean {name}", planes, depth),
        noisy: spoiled.with_planes(spoiled.name, np.moveaxis(spoiled.as_stored(), -1, 0)),
    }
    pages = {page: PageState({"recording": key}) for page, key in (("denoise", noisy), ("compare denoising", clean))}
    return ProjectState(items, pages).handed_over(PageId("denoise", "denoise"))
