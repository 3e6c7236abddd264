"""The character matrix of a NEXUS file. It has symbols instead of text."""

import re
from pathlib import Path

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.files import plain_name
from workbench.formats.text import read_text
from workbench.models.stemma.collation import Collation, check_size

QUOTED = r"'(?:[^']|'')*+'"
_SYMBOL = re.compile(r"[({][^(){}]*[)}]|\S")


def without_comments(text: str) -> str:
    return re.sub(rf"({QUOTED})|\[[^\[\]]*+\]", lambda match: match[1] or "", text)


def unquoted(name: str) -> str:
    return name[1:-1].replace("''", "'") if re.fullmatch(QUOTED, name) else name


def read(path: Path, progress: Progress) -> Collation:
    source = read_text(path, progress)
    text = without_comments(source.content)
    matrix = re.search(rf"(?i)\bmatrix\s((?:{QUOTED}|[^;])*+);", text)
    head = text[: matrix.start()] if matrix else ""

    def setting(name: str, default: str = "") -> str:
        return match[1] if (match := re.search(rf"(?i)\b{name}\s*=\s*['\"]?([^\s;'\"]+)", head)) else default

    if matrix is None or not setting("nchar").isdecimal():
        raise InputError("it has no complete MATRIX with NCHAR. Save the characters, not trees or distances.")
    if re.search(r"(?i)\b(transpose|nolabels|tokens)\b(?!\s*=\s*no)", head):
        raise InputError("its matrix is transposed, unlabelled or in tokens. Save one labelled row for each witness.")
    length = int(setting("nchar")[:12])
    check_size(0, length)
    symbols = _rows(matrix[1], length, bool(re.search(r"(?i)\binterleave\b(?!\s*=\s*no)", head)))
    if setting("ntax", str(len(symbols))) != str(len(symbols)):
        raise InputError(f"it declares {setting('ntax')} witnesses but has {len(symbols)}. Correct NTAX or the matrix.")
    meanings = {setting("missing", "?"): None, setting("gap", "-"): ""}
    first, same = next(iter(symbols.values()), []), setting("matchchar")
    texts = []
    for name, own in symbols.items():
        if len(own) != length:
            raise InputError(f"“{name}” has {len(own):,} characters where NCHAR is {length:,}. Correct the matrix.")
        own = [above if symbol == same else symbol for symbol, above in zip(own, first, strict=True)]
        texts.append([meanings.get(symbol, symbol if len(symbol) == 1 else None) for symbol in own])
    return Collation.of_texts(plain_name(path), list(symbols), texts, source.remarks, has_text=False)


def _rows(matrix: str, length: int, interleaved: bool) -> dict[str, list[str]]:
    symbols: dict[str, list[str]] = {}
    last: list[str] | None = None
    for line in filter(None, map(str.strip, matrix.splitlines())):
        if last is None or interleaved or len(last) >= length:
            name = re.split(rf"({QUOTED}|\S+)", line, maxsplit=1)[1]
            if len(line.split()[-1]) == length < len(line):
                name = line[:-length].strip()
            last, line = symbols.setdefault(unquoted(name), []), line[len(name) :]
        last += _SYMBOL.findall(line)
    return symbols
