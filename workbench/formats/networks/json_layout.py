"""This program's own JSON layout: `{"nodes": [...]}`."""

import json
from pathlib import Path
from typing import BinaryIO, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.files import plain_name, read_bytes
from workbench.formats.networks import NetworkFile
from workbench.formats.networks.builder import NetworkBuilder
from workbench.formats.networks.export import Dialect, Export
from workbench.models.networks.plain_layout import plain_nodes
from workbench.wording import counted

_DIALECT = Dialect("The JSON layout", frozenset({"numbers", "logarithmic"}), parents_first=True)


class _Row(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)
    intercept: float
    slopes: list[float] = []
    variance: float


class _Node(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)
    id: str
    states: list[str] | None = None
    parents: list[str] = []
    table: list[list[float]] = []
    numeric_parents: list[str] = []
    rows: list[_Row] = []
    scale: Literal["linear", "log"] = "linear"


class _File(BaseModel):
    nodes: list[_Node]
    comment: str = ""


def read(path: Path, progress: Progress) -> NetworkFile:
    try:
        content = _File.model_validate_json(read_bytes(path, progress).removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        first = error.errors()[0]
        place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
        raise InputError(
            f"it is not a network in the JSON layout ({place}{place and ': '}{first['msg'][:100]}). Correct that."
        ) from None
    builder = NetworkBuilder(plain_name(path))
    for node in content.nodes:
        if node.states is None:
            builder.add_number(node.id)
        else:
            builder.add_node(node.id, node.states)
    for node in content.nodes:
        progress.check()
        _define(builder, node)
    return builder.build(content.comment)


def _define(builder: NetworkBuilder, node: _Node) -> None:
    parents = [*node.parents, *node.numeric_parents]
    if node.states is not None:
        if any(len(row) != len(node.states) for row in node.table):
            raise InputError(
                f"each row of “{node.id}” needs {counted(len(node.states), 'number')}, one for each state."
            )
        builder.set_numbers(node.id, parents, np.array(node.table, dtype=float).ravel())
        return
    if [parent.name for parent in builder.number_family(node.id, parents).numeric_parents] != node.numeric_parents:
        raise InputError(f"“{node.id}” must list its number nodes, and only those, under numeric_parents.")
    if any(len(row.slopes) != len(node.numeric_parents) for row in node.rows):
        raise InputError(f"each row of “{node.id}” needs one slope for each of its numeric parents.")
    rows = [[row.intercept, *row.slopes, row.variance] for row in node.rows]
    builder.set_equations(node.id, parents, rows, node.scale == "log")


def write(content: NetworkFile, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    export = Export(content.document, _DIALECT)
    nodes = ",\n".join(json.dumps(node, ensure_ascii=False) for node in plain_nodes(export.document.network))
    comment = export.comment()
    ending = f',\n"comment": {json.dumps(comment)}' if comment else ""
    return export.write(file, [f'{{"nodes": [\n{nodes}\n]{ending}}}'], "", progress)
