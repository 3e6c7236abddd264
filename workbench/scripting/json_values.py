"""A result's values as plain JSON."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from workbench.models.result import Result


def json_values(result: Result) -> dict[str, Any]:
    return _plain({**result.values, "warnings": result.warnings, "seconds": result.seconds})


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and np.isfinite(value).all():
        return value.tolist()
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
