"""A hidden Markov model as a JSON file, which is how the commands pass one on."""

import json
from pathlib import Path
from typing import BinaryIO, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from workbench import limits
from workbench.arrays import Floats
from workbench.engine.progress import Progress
from workbench.engine.sequences.emissions import Categorical, Emission, FullGaussian, Gaussian, Poisson
from workbench.engine.sequences.hmm import Hmm
from workbench.errors import InputError
from workbench.formats.files import plain_name, read_bytes
from workbench.formats.registry import Format, Formats
from workbench.models.sequences.hidden_markov import HiddenMarkovModel
from workbench.models.tables.row_set import RowSet

_WAY_OUT = "Use a file written by `workbench hmm --save-model`."


class _File(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)
    emission: Literal["gaussian", "full", "poisson", "categorical"]
    states: tuple[str, ...]
    columns: tuple[str, ...]
    categories: tuple[tuple[str, ...], ...] = ()
    start: list[float]
    transitions: list[list[float]]
    means: list[list[float]] = []
    variances: list[list[float]] = []
    covariances: list[list[list[float]]] = []
    probabilities: list[list[list[float]]] = []
    trained_on: list[tuple[int, int]] = []


HIDDEN_MARKOV_MODELS: Formats[HiddenMarkovModel] = Formats(
    "hidden Markov models",
    (
        Format(
            "Hidden Markov model",
            (".json",),
            "workbench.formats.sequences.hidden_markov:read",
            "workbench.formats.sequences.hidden_markov:write",
        ),
    ),
)


def write(model: HiddenMarkovModel, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    hmm, rows = model.hmm, model.trained_on
    arrays = {"start": hmm.start, "transitions": hmm.transitions, **vars(hmm.emission)}
    if rows is not None:
        arrays["trained_on"] = np.column_stack([rows.starts, rows.stops])
    names = {"emission": model.family, "states": model.states, "columns": model.columns, "categories": model.categories}
    file.write(json.dumps({**names, **{key: array.tolist() for key, array in arrays.items()}}, indent=1).encode())
    return ()


def read(path: Path, progress: Progress) -> HiddenMarkovModel:
    try:
        file = _File.model_validate_json(read_bytes(path, progress))
        states = len(file.states)
        limits.HIDDEN_STATES.check(states, "The model")
        limits.SEQUENCE_COLUMNS.check(len(file.columns), "The model")
        hmm = Hmm(_chances(file, "start", states), _chances(file, "transitions", states, states), _emission(file))
        rows = RowSet(*np.array(file.trained_on, dtype=np.int64).T) if file.trained_on else None
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"{' '.join(map(str, problem['loc'])) or 'the file'}: {problem['msg']}. {_WAY_OUT}") from error
    except (ValueError, OverflowError) as error:
        raise InputError(f"it is not a valid model ({error}). {_WAY_OUT}") from error
    categories = file.categories if file.emission == "categorical" else ()
    return HiddenMarkovModel(plain_name(path), hmm, file.states, file.columns, categories, rows)


def _array(file: _File, key: str, *shape: int, positive: bool = False) -> Floats:
    array = np.array(getattr(file, key), dtype=float)
    if array.shape != shape or not array.size or (positive and array.min() <= 0):
        raise ValueError(f"{key} must hold {' × '.join(map(str, shape))} {'positive ' * positive}numbers")
    return array


def _chances(file: _File, key: str, *shape: int) -> Floats:
    array = _array(file, key, *shape)
    if array.min() < 0 or np.abs(array.sum(axis=-1) - 1).max() > 1e-6:
        raise ValueError(f"each row of {key} must add up to 1")
    return array / array.sum(axis=-1, keepdims=True)


def _emission(file: _File) -> Emission:
    shape = len(file.states), len(file.columns)
    if file.emission == "categorical":
        if len(file.categories) != len(file.columns):
            raise ValueError("each column needs its categories")
        return Categorical(_chances(file, "probabilities", *shape, max(map(len, file.categories))))
    means = _array(file, "means", *shape, positive=file.emission == "poisson")
    if file.emission == "poisson":
        return Poisson(means)
    if file.emission == "gaussian":
        return Gaussian(means, _array(file, "variances", *shape, positive=True))
    covariances = _array(file, "covariances", *shape, shape[1])
    np.linalg.cholesky(covariances)
    return FullGaussian(means, covariances)
