"""World files, whose six numbers place an image on a map."""

from pathlib import Path

import numpy as np

from workbench.arrays import Floats
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.files import reading
from workbench.formats.text import read_text
from workbench.models.positioning.floor_plan import corner_pixels

EXTENSIONS = (".pgw", ".jgw", ".tfw", ".bpw", ".gfw", ".wld", ".pngw", ".jpgw", ".tifw")


def beside(image: Path) -> Path | None:
    candidates = (image.with_suffix(spelt) for suffix in EXTENSIONS for spelt in (suffix, suffix.upper()))
    return next((path for path in candidates if path.is_file()), None)


def read_corners(path: Path, size: tuple[int, int], progress: Progress) -> Floats:
    """The top left, top right and bottom left corners of an image of this size."""
    with reading(path):
        try:
            terms = np.array(read_text(path, progress).content.replace(",", ".").split(), float).reshape(3, 2)
        except ValueError:
            raise InputError("a world file holds six numbers, one a line. Choose another file.") from None
        if not np.isfinite(terms).all() or np.linalg.det(terms[:2]) == 0:
            raise InputError("its pixels have no size. Export the world file again.")
    # The last two numbers are the centre of the first pixel, not its corner.
    return (corner_pixels(*size) - 0.5) @ terms[:2] + terms[2]
