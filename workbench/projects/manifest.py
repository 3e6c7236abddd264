"""A project's state as JSON plus named blobs."""

import json
import math
import secrets
import tokenize
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from workbench import limits
from workbench.errors import InputError
from workbench.models.result import Result
from workbench.models.revision import Excerpt
from workbench.projects.blobs import suffix_for
from workbench.projects.consistency import check_entry, check_fields, check_whole
from workbench.projects.damage import DamagedError
from workbench.projects.migrations import migrate
from workbench.projects.saved_types import outputs_tag, saved_type, tag_of
from workbench.projects.sharing import Sharing
from workbench.projects.source_files import SourceFile
from workbench.projects.state import ProjectState

# A new type, or a new field with a default, keeps old files readable. Any other change needs a migration.
FORMAT_VERSION = 2
MANIFEST = "manifest.json"
_FORMAT = "inference-workbench"
_PLAIN = frozenset({str, int, bool, type(None)})
DAMAGE = (
    ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError, EOFError, SyntaxError, OSError,
    tokenize.TokenError, zipfile.BadZipFile, zlib.error, pa.ArrowException, InputError,
)  # fmt: skip
"""What reading a damaged part may raise."""

Blobs = dict[str, Any]


class _NewerError(Exception):
    pass


@cache
def _layout(kind: type[Any]) -> Mapping[str, bool]:
    """For each field of a saved type, whether its constructor takes it."""
    return {part.name: part.init for part in fields(kind)}


def encode(state: ProjectState, known: Blobs | None = None) -> tuple[bytes, Blobs]:
    """The manifest and its blobs by name. An array that is among the `known` blobs keeps its name."""
    names = {id(blob): name for name, blob in (known or {}).items()}
    blobs: Blobs = {}
    revisions = {item.revision for item in state.items.values()}
    batch, numbers = secrets.token_hex(6), count()
    sharing = Sharing(state)

    def encoded(value: Any, tag: str = "") -> Any:
        if type(value) in _PLAIN:
            return value
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"number": str(value)}
        if isinstance(value, (str, int, float)):
            return value
        if isinstance(value, (list, tuple)):
            return [encoded(item) for item in value]
        if suffix := suffix_for(value):
            name = names.setdefault(id(value), f"{batch}-{next(numbers)}.{suffix}")
            blobs[name] = value
            return {"blob": name}
        if isinstance(value, Excerpt) and value.table_revision not in revisions:
            return None
        if isinstance(value, Mapping):
            return {"map": {key: encoded(item) for key, item in value.items()}}
        if isinstance(value, SourceFile):
            return {"file": value.name, "folder": value.folder}
        parts = {name: getattr(value, name) for name in _layout(value.__class__)} | sharing.changes_to(value)
        tags = {"outputs": outputs_tag(value.analysis)} if isinstance(value, Result) else {}
        written = {name: encoded(part, tags.get(name, "")) for name, part in parts.items()}
        return {"type": tag or tag_of(value.__class__), "fields": written}

    return json.dumps({"format": _FORMAT, "version": FORMAT_VERSION, "project": encoded(state)}).encode(), blobs


def decode(read_manifest: Callable[[], bytes], read_blob: Callable[[str], Any], folder: Path) -> ProjectState:
    """Raises DamagedError, which holds whatever is still whole. Source files are also sought in `folder`."""
    blob, lost = cache(read_blob), list[str]()

    def decoded(value: Any, depth: int) -> Any:
        if not isinstance(value, (list, dict)):
            return value
        limits.NESTING.check(depth, "the project")
        if isinstance(value, list):
            return tuple([decoded(item, depth + 1) for item in value])
        if "number" in value:
            return float(value["number"])
        if "file" in value:
            return SourceFile(value["file"], value["folder"]).path(folder)
        if "blob" in value:
            return blob(value["blob"])
        if "map" in value:
            return {key: decoded(item, depth + 1) for key, item in value["map"].items()}
        return _built(value["type"], {key: decoded(item, depth + 1) for key, item in value["fields"].items()})

    def whole_entries(part: str, value: Any) -> Any:
        """Each item, result, block of the report or other entry of the project stands or falls alone."""
        is_list, whole = isinstance(value, list), {}
        if not is_list and not isinstance(value, dict):
            return value
        if not is_list and "type" in value:
            return _built(value["type"], {name: whole_entries(name, inner) for name, inner in value["fields"].items()})
        for key, written in enumerate(value, 1) if is_list else value["map"].items():
            try:
                entry = decoded(written, 2)
                if part in _layout(ProjectState):
                    check_fields("project", {part: {key: entry}})
                check_entry(part, entry)
                whole[key] = entry
            except DAMAGE as error:
                if isinstance(error, MemoryError):
                    raise
                lost.append(f"{_called(part, key, written)} ({_cause(error)})")
        return tuple(whole.values()) if is_list else whole

    try:
        # The hook lets the GUI thread run meanwhile.
        manifest = json.loads(read_manifest(), object_hook=lambda entry: entry)
        if manifest["format"] != _FORMAT:
            raise ValueError("it belongs to another program")
        if manifest["version"] > FORMAT_VERSION:
            raise _NewerError
        migrate(manifest["project"], manifest["version"])
        if not isinstance(state := whole_entries("", manifest["project"]), ProjectState):
            raise ValueError("it holds no project")
    except _NewerError:
        raise InputError("it was saved by a newer release. Update Inference Workbench to open it.") from None
    except DAMAGE as error:
        if isinstance(error, MemoryError):
            raise
        raise InputError(f"the project is damaged ({_cause(error)}). Open a backup copy.") from error
    if lost:
        raise DamagedError(lost, state)
    return state


def _cause(error: Exception) -> str:
    if isinstance(error, KeyError | FileNotFoundError):
        return "a part is missing"
    return str(error)[:120] if type(error) in (ValueError, InputError) else "its content is garbled"


def _called(part: str, key: object, written: Any) -> str:
    if part != "items":
        return {
            "results": f"the result “{key}”",
            "kept": "a kept result",
            "pages": f"the options of “{key}”",
            "blocks": f"block {key} of the report",
        }.get(part, f"the {part} of “{key}”")
    try:
        return f"“{written['fields'].get('network', written)['fields']['name']}”"
    except DAMAGE:
        return "a dataset or model"


def _built(tag: str, values: dict[str, Any]) -> Any:
    if (kind := saved_type(tag)) is None:
        raise _NewerError
    initial = _layout(kind)
    if not values.keys() <= initial.keys():
        raise _NewerError
    check_fields(tag, values)
    instance = kind(**{name: value for name, value in values.items() if initial[name]})
    for name, value in values.items():
        if not initial[name]:
            object.__setattr__(instance, name, value)
    check_whole(tag, instance)
    return instance
