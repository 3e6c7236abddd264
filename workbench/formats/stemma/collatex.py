"""The JSON that CollateX writes, and Stemmaweb's variant of it."""

import json
from pathlib import Path
from typing import Any

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.files import plain_name
from workbench.formats.stemma.plain_texts import aligned
from workbench.formats.text import read_text
from workbench.models.stemma.collation import Collation


def read(path: Path, progress: Progress) -> Collation:
    text = read_text(path, progress)
    try:
        document = json.loads(text.content)
        if "alignment" in document:
            sigla = [str(entry["witness"]) for entry in document["alignment"]]
            texts = [list(map(_text, entry["tokens"])) for entry in document["alignment"]]
        elif "table" in document:
            sigla = list(map(str, document["witnesses"]))
            texts = _by_witness([list(map(_text, cells)) for cells in document["table"]], document)
        else:
            unaligned = [
                (str(entry["id"]), _text(entry.get("tokens") or entry["content"])) for entry in document["witnesses"]
            ]
            return aligned(plain_name(path), unaligned, progress, text.remarks)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno:,} is not valid JSON ({error.msg}). Get a fresh copy.") from error
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise InputError("it is not CollateX JSON, which has “witnesses” and “table”, or “alignment”.") from error
    return Collation.of_texts(plain_name(path), sigla, texts, text.remarks)


def _text(cell: Any) -> str:
    if isinstance(cell, list):
        return " ".join(map(_text, cell))
    return _text(cell["t"]) if isinstance(cell, dict) else "" if cell is None else str(cell)


def _by_witness(table: list[list[str]], document: dict[str, Any]) -> list[list[str]]:
    """CollateX for Python lists witnesses, and CollateX for Java places. In a square table, agreement tells which."""
    turned, count = [list(cells) for cells in zip(*table, strict=True)], len(document["witnesses"])
    fitting = [texts for texts in (table, turned) if len(texts) == count]
    return min(fitting, key=lambda texts: sum(len(set(place)) for place in zip(*texts, strict=True)))
