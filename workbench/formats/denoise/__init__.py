"""The formats in which signals and images are opened and saved."""

from workbench.formats.registry import Format, Formats
from workbench.models.denoise.recording import Recording

IMAGE_FORMATS = (
    Format(
        "PNG image",
        (".png",),
        "workbench.formats.denoise.images:read_png",
        "workbench.formats.denoise.images:write_png",
    ),
    Format(
        "TIFF image",
        (".tif", ".tiff"),
        "workbench.formats.denoise.tiff:read",
        "workbench.formats.denoise.tiff:write",
    ),
    Format(
        "JPEG image",
        (".jpg", ".jpeg"),
        "workbench.formats.denoise.images:read_jpeg",
        "workbench.formats.denoise.images:write_jpeg",
    ),
)
SOUND_FORMAT = Format(
    "WAV sound", (".wav",), "workbench.formats.denoise.samples:read_wav", "workbench.formats.denoise.samples:write_wav"
)
ARRAY_FORMAT = Format(
    "NumPy array",
    (".npy",),
    "workbench.formats.denoise.samples:read_npy",
    "workbench.formats.denoise.samples:write_npy",
)
RECORDINGS: Formats[Recording] = Formats("signals and images", (*IMAGE_FORMATS, SOUND_FORMAT, ARRAY_FORMAT))
