"""Refuses saved parts that contradict themselves. Kernels do not check their indices, so none may reach one."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from operator import attrgetter
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from workbench.features.catalogue import PANELS, SAVED_TYPES
from workbench.lazy import resolve

_SHAPES = {
    "line": "x n; y n",
    "points": "x n; y n",
    "band": "x n; low n; high n",
    "bars": "positions n; ends n; starts n",
    "heatmap": "values rows columns; extent 4",
    "em start": "trace n",
    "rows": "starts n; stops n",
    "column": "values n; typed n",
    "classifier": "held_out n classes; held_out_labels n; classes classes; model.offset classes",
    "classifier model": "offset classes; words n; word_weights n classes; tables entries",
    "regression model": "coefficients n; covariance m m",
    "regression scene": "lower n; upper n",
    "hidden markov model": "states n; hmm.start n; columns columns; hmm.emission.means n columns",
    "hmm": "start n; transitions n n; emission.means n columns",
    "gaussian emission": "means n columns; variances n columns",
    "full gaussian emission": "means n columns; covariances n columns columns",
    "categorical emission": "probabilities n columns categories",
    "linear gaussian": "transition n n; observation m n; state_covariance n n; observation_covariance m m",
    "site map": "ids n; transmitters.powers n; survey scans 3; strengths 2",
    "signals": "levels n cells; grid.points cells 3",
    "located scans": "estimates n 3; radii n; truth n 3; order n; tracks n; times n",
    "map grid": "corner 2; mask floors rows columns",
    "transmitters": "positions n 2; directions n; powers n",
    "propagation": "coefficients 3",
    "floor plan": "content n; corners 3 2",
    "collation": "rows rows n; witnesses n",
    "stemma": "edges n 2; support n",
}
"""By tag, each field and its axes. Axes of the same name are equally long."""


def _within(indices: Any, stop: int, least: int = 0) -> bool:
    indices = np.asarray(indices)
    return not indices.size or (indices.dtype.kind in "iu" and least <= indices.min() and indices.max() < stop)


def _are_chances(table: Any) -> bool:
    return not table.size or bool(table.min() >= -1e-9 and table.max() <= 1.1)


def _column_holds(column: Any) -> bool:
    if column.kind == "category":
        return _within(column.values, len(column.states), -1) and len(column.intervals or column.states) == len(
            column.states
        )
    held = {"number": "fiu", "date": "M", "text": "b"}[column.kind]
    return column.values.dtype.kind in held and (column.kind != "text" or column.typed is not None)


def _node_holds(node: Any) -> bool:
    counts = (part.size for part in (node.cases, node.seen) if part is not None)
    return (
        _are_chances(node.table)
        and node.table.shape[-1] == len(node.states)
        and node.table.ndim == (2 if node.kind == "noisy" else len(node.parents) + 1)
        and all(count == len(node.rows) for count in counts)
        and len(node.intervals or node.states) == len(node.states)
    )


def _document_holds(document: Any) -> bool:
    scenarios, network = (document.scenario, *document.scenarios.values()), document.network
    return all(scenario.within(network) == scenario for scenario in scenarios) and all(
        rows.shape == network[name].rows.shape for name, rows in document.drafts.items()
    )


def _classifier_holds(classifier: Any) -> bool:
    model, shape = classifier.model, classifier.model.shape
    if not (_within(shape.inputs, len(classifier.inputs)) and _within(model.words, len(classifier.words))):
        return False
    sizes = [len(classifier.classes), *(len(classifier.inputs[index].states) for index in shape.inputs)]
    entries = sum(size * np.prod([sizes[at] for at in up]) for size, up in zip(sizes, shape.parents, strict=True))
    return (model.tables is None or len(model.tables) == entries) and all(
        factor.weights.shape == (*(sizes[node] + 1 for node in factor.nodes), sizes[0]) for factor in model.factors
    )


def _hidden_markov_holds(model: Any) -> bool:
    chances = getattr(model.hmm.emission, "probabilities", None)
    return chances is None or (
        len(model.categories) == len(model.columns) and max(map(len, model.categories)) <= chances.shape[2]
    )


_RULES: Mapping[str, Callable[[Any], bool]] = {
    "table": lambda table: set(map(len, table.rows)) <= {len(table.headings)},
    "em history": lambda history: 0 <= history.best < len(history.starts),
    "column": _column_holds,
    "dataset": lambda table: table.positions is None or not table.columns or table.positions.shape == (table.rows,),
    "node": _node_holds,
    "network document": _document_holds,
    "classifier": _classifier_holds,
    "classifier shape": lambda shape: all(_within(parents, len(shape.inputs) + 1) for parents in shape.parents),
    "regression model": lambda model: len(model.covariance) == len(model.coefficients) + 1,
    "hmm": lambda hmm: _are_chances(hmm.start) and _are_chances(hmm.transitions),
    "hidden markov model": _hidden_markov_holds,
    "site map": lambda site: site.errors is None or site.errors.shape == (len(site.area.points),),
    "located scans": lambda scans: _within(scans.order, len(scans.order)),
    "recording": lambda recording: recording.planes.ndim in (2, 3) and np.dtype(recording.depth).kind in "fiub",
    "collation": lambda collation: _within(collation.rows, len(collation.words), -1),
    "stemma": lambda stemma: _within(stemma.edges, len(stemma.names)) and stemma.witnesses <= len(stemma.names),
}


def check_fields(tag: str, values: Mapping[str, Any]) -> None:
    """Raises ValueError unless each value is of the sort that its field is declared to hold."""
    tests = _field_tests(tag)
    for name, value in values.items():
        if not tests[name](value):
            raise ValueError(f"the {name} of a {tag} is of the wrong kind")


def check_whole(tag: str, part: Any) -> None:
    """Raises ValueError unless the sizes and indices of its fields agree."""
    lengths = defaultdict[str, set[int]](set)
    for name, *axes in (entry.split() for entry in _SHAPES.get(tag, "").split(";") if entry):
        if (value := attrgetter(name)(part)) is not None:
            shape = value.shape if isinstance(value, np.ndarray) else (len(value),)
            lengths[f"axes of {name}"] |= {len(axes), len(shape)}
            for axis, length in zip(axes, shape, strict=False):
                lengths[axis] |= {length, int(axis) if axis.isdecimal() else length}
    if any(len(found) > 1 for found in lengths.values()) or (tag in _RULES and not _RULES[tag](part)):
        raise ValueError(f"the parts of a {tag} do not fit together")


def check_entry(part: str, entry: Any) -> None:
    """Raises ValueError for what cannot be among the project's items or its pages' settings."""
    if part == "items" and not _is_item(entry):
        raise ValueError("it is not a dataset or a model")
    if part == "settings":
        items, options = entry.get("items", {}), entry.get("options", {})
        if not (isinstance(options, dict) and _test_for(Mapping[str, str])(items)):
            raise ValueError("its choices are garbled")


def _is_item(value: object) -> bool:
    return any(entry.item == f"{type(value).__module__}:{type(value).__qualname__}" for entry in PANELS)


class _SavedClasses(dict[str, Any]):
    """For the annotations that name a class which their module does not import."""

    def __missing__(self, name: str) -> Any:
        for reference in SAVED_TYPES.values():
            if reference.endswith(f":{name}"):
                return resolve(reference)
        raise KeyError(name)


@cache
def _field_tests(tag: str) -> Mapping[str, Callable[[Any], bool]]:
    hints = get_type_hints(resolve(SAVED_TYPES[tag]), localns=_SavedClasses())
    return {name: _test_for(hint) for name, hint in hints.items()}


def _test_for(hint: Any) -> Callable[[Any], bool]:
    """It forgives what the program itself may write, such as a whole number for a float or a list for an array."""
    origin, parts = get_origin(hint) or hint, get_args(hint)
    if origin in (Union, UnionType):
        if set(parts) <= {str, int, float, type(None)}:
            return lambda value: isinstance(value, (*parts, int) if float in parts else parts)
        tests = [_test_for(part) for part in parts]
        return lambda value: any(test(value) for test in tests)
    if origin is Literal:
        return lambda value: value in parts
    if origin is np.ndarray:
        kinds = "iu" if "integer" in str(hint) else "fiubM"
        return lambda value: (
            isinstance(value, np.ndarray) and value.dtype.isnative and (value.dtype.kind in kinds or not value.size)
        )
    if origin is tuple and parts[-1] is not ...:
        tests = [_test_for(part) for part in parts]
        return lambda value: (
            isinstance(value, tuple)
            and len(value) == len(tests)
            and all(test(item) for test, item in zip(tests, value, strict=True))
        )
    if origin is tuple:
        each = _test_for(parts[0])
        return lambda value: isinstance(value, tuple) and all(map(each, value))
    if origin is Mapping:
        each = _test_for(parts[1])
        return lambda value: isinstance(value, dict) and all(map(each, value.values()))
    if origin is Any or not isinstance(origin, type) or getattr(origin, "_is_protocol", False):
        return lambda value: True
    accepted = (int, float) if origin in (float, bool) else origin
    return lambda value: isinstance(value, accepted)
