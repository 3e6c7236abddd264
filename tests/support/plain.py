from dataclasses import fields, is_dataclass

import numpy as np


def plain(value):
    """Everything that a value holds, in a form that == compares."""
    if is_dataclass(value):
        return type(value), {part.name: plain(getattr(value, part.name)) for part in fields(value)}
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if hasattr(value, "items"):
        return [(key, plain(item)) for key, item in value.items()]
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value.to_pylist() if hasattr(value, "to_pylist") else "nan" if value != value else value
