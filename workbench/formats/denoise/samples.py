"""WAV sounds and NumPy arrays."""

import math
from io import BytesIO
from pathlib import Path
from tokenize import TokenError
from typing import BinaryIO

import numpy as np
import soundfile

from workbench import limits
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.files import plain_name, read_bytes
from workbench.models.denoise.recording import MOST_CHANNELS, Recording

_UNCOMPRESSED = ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW")


def read_wav(path: Path, progress: Progress) -> Recording:
    """Samples run from -1 to 1 at full scale."""
    try:
        with soundfile.SoundFile(BytesIO(read_bytes(path, progress))) as sound:
            limits.SIGNAL_SAMPLES.check(sound.frames * sound.channels, "the sound")
            depth = "float64" if sound.subtype in ("DOUBLE", "PCM_32") else "float32"
            samples = sound.read(sound.frames, dtype=depth, always_2d=True)
            return Recording(plain_name(path), samples.T.copy(), depth, rate=sound.samplerate, encoding=sound.subtype)
    except soundfile.LibsndfileError as error:
        raise InputError(f"it is damaged or not a WAV file ({error.error_string}). Save it again.") from error


def write_wav(sound: Recording, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    if sound.rate is None:
        raise InputError("Only what was opened as a sound has the sample rate that WAV needs. Choose another format.")
    is_compressed = sound.encoding not in (None, *_UNCOMPRESSED)
    encoding = "PCM_16" if is_compressed else sound.encoding
    soundfile.write(content := BytesIO(), sound.as_stored(), sound.rate, encoding, format="WAV")
    file.write(content.getbuffer())
    remark = f"Saved as 16-bit samples, since compressing it as {sound.encoding} again would add noise."
    return (remark,) if is_compressed else ()


def read_npy(path: Path, progress: Progress) -> Recording:
    """One axis is a signal, two a grey image, and a short third one its channels."""
    try:
        array = np.lib.format.read_array(BytesIO(read_bytes(path, progress)), allow_pickle=False)
    except (ValueError, MemoryError, SyntaxError, TokenError) as error:
        raise InputError(f"it is damaged or not an array of numbers ({error}).") from error
    if array.dtype.kind not in "iuf" or array.ndim not in (1, 2, 3) or array.shape[2:] > (MOST_CHANNELS,):
        raise InputError(
            f"it holds {array.dtype} in the shape {array.shape}. Use real numbers in the shape (samples), "
            "(rows, columns) or (rows, columns, up to 4 channels)."
        )
    (limits.SIGNAL_SAMPLES if array.ndim == 1 else limits.IMAGE_PIXELS).check(math.prod(array.shape[:2]), "the array")
    planes = np.moveaxis(array, -1, 0).copy() if array.ndim == 3 else array[None]
    return Recording(plain_name(path), planes, array.dtype.name, encoding="channels" if array.ndim == 3 else None)


def write_npy(recording: Recording, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    """Neither rounded nor clipped."""
    planes = recording.planes if recording.alpha is None else np.concatenate([recording.planes, [recording.alpha]])
    has_channels = len(planes) > 1 or recording.encoding == "channels"
    np.save(content := BytesIO(), np.moveaxis(planes, 0, -1) if has_channels else planes[0], allow_pickle=False)
    file.write(content.getbuffer())
    return ()
