"""The compiled path for large text files gives exactly what the path for small ones does."""

import codecs
import math
import random
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats import whole_file
from workbench.formats.tables import delimited, pieces, text_file
from workbench.formats.tables.opening import open_pasted, open_table
from workbench.formats.tables.parsed import ImportOptions
from workbench.formats.tables.regular_pieces import regular_cells
from workbench.models.tables.cells.numbers import _read_compiled

ODDITIES = (
    "", '""', "NA", "nan", "NAn", "?", " 5", "+5", "-", ".", "-.5", "5.", "-0", "1e5", "inf", "1.2.3", "<3", "é", "007",
    "'=A1", '"a,b"', '"a;b"', '"x""y"', '"two\nlines"', 'a"b', ' "padded"', '"open', '"shut"x', "a\rb", "1,2", "\n",
    "\0", "\ufeffmark", "0.1234567890123456789", "12345678901234567",
)  # fmt: skip


def random_text(seed):
    draw = random.Random(seed)
    separator, quoting, slips = draw.choice(",;\t"), draw.random() < 0.3, draw.sample(ODDITIES, draw.randrange(6))
    point = "," if separator == ";" else "."
    makers = [
        lambda: f"{draw.gauss(0, 10 ** draw.randrange(8)):.{draw.randrange(8)}f}".replace(".", point),
        lambda: repr(draw.random()).replace(".", point),
        lambda: str(draw.randrange(draw.choice([9, 300]))),
        lambda: draw.choice(["a", "A", "eight is", "a long label no. 1", "a long label no. 2"]),
        lambda: f"text {draw.random()}" * draw.randrange(1, 4),
        lambda: f"2024-{draw.randrange(1, 13):02}-{draw.randrange(1, 29):02}",
    ]
    columns, share = draw.choices(makers, k=draw.randrange(1, 6)), draw.choice([0.005, 0.1])

    def cell(make):
        if slips and draw.random() < share:
            return draw.choice(slips)
        return "" if draw.random() < 0.05 else f'"{make()}"' if quoting and draw.random() < 0.5 else make()

    rows = [separator.join(map(cell, columns)) for _ in range(draw.choice([1, 60, 700]))]
    end = draw.choice(["\n", "\r\n"])
    return end.join([separator.join(f"c{at}" for at in range(len(columns))), *rows]) + draw.choice(["", end])


def outcome(read):
    try:
        opened = read()
    except InputError as error:
        return str(error)
    columns = [
        (part.name, part.kind, part.states, part.values.tobytes(), part.typed.to_pylist())
        for part in opened.table.columns
    ]
    return columns, opened.table.notes, opened.table.origin, {**opened.guessed, "encoding": None}


def test_the_compiled_path_changes_nothing(monkeypatch):
    monkeypatch.setattr(pieces, "_PIECE_BYTES", 1)
    accepted, split = [], pieces.split_if_regular
    monkeypatch.setattr(pieces, "split_if_regular", lambda *given: accepted.append(split(*given)) or accepted[-1])
    for seed in range(40):
        found, text, options = [], random_text(seed), ImportOptions(uneven_rows=("refuse", "pad")[seed % 2])
        for threshold in (0, 2**40):
            monkeypatch.setattr(delimited, "_COMPILED_BYTES", threshold)
            found.append(outcome(lambda text=text, options=options: open_pasted(text, options, Progress())))
        assert found[0] == found[1], seed
    assert 0 < accepted.count(None) < len(accepted) / 2


def compiled_numbers(cells):
    (column,) = regular_cells(pa.py_buffer("\n".join(cells).encode()), ",", False, [pa.string()])
    numbers = np.empty(len(column))
    assert _read_compiled(column, ".", numbers) == np.isnan(numbers).sum()
    return numbers


def test_numbers_are_rounded_as_python_rounds_them():
    draw, cells = random.Random(0), ["-0", "0.", ".5", "-0.0000000000", "8999999999999999999", f".{1:022}"]
    for _ in range(20_000):
        digits = "0" * draw.randrange(5) + "".join(draw.choices("0123456789", k=draw.randrange(1, 19)))
        place = draw.randrange(len(digits) + 1)
        cells.append(draw.choice(["", "-"]) + digits[:place] + draw.choice(["", "."]) + digits[place:])
        # As near as 18 digits come to the middle between two floats.
        number = draw.uniform(1, 8) * 10 ** draw.randrange(17)
        cells.append(f"{Decimal(number) + Decimal(math.ulp(number)) / 2:.18}")
    numbers = compiled_numbers(cells)
    read = ~np.isnan(numbers)
    assert read[:6].all() and read.mean() > 0.9
    assert numbers[read].tobytes() == np.array(list(map(float, cells)))[read].tobytes()


def test_other_cells_are_left_unread():
    cells = ["-", ".", "1..2", "1e3", "--1", "1-", "1/2", "1:2", "12345678.9x", "x2345678901", "9" * 19, "1" * 40, "é"]
    assert np.isnan(compiled_numbers(cells)).all()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_read_in_parts_with_its_only_accents_at_the_end(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(whole_file, "_PART_BYTES", 100_001)
    monkeypatch.setattr(text_file, "_PART_BYTES", 1001)
    text = "n,ville\n" + "1,Paris\n2,Lyon\n" * 4000 + "3,Besançon à côté de la rivière\n4,Orléans\n"
    (path := tmp_path / "a.csv").write_bytes(text.encode(encoding))
    expected = outcome(lambda: open_pasted(text, ImportOptions(), Progress()))
    assert outcome(lambda: open_table(path, ImportOptions(), Progress())) == expected


def test_the_window_has_the_encoding_guessed_by_another_process(tmp_path, monkeypatch):
    monkeypatch.setattr(text_file, "_STALLING_BYTES", 0)
    monkeypatch.setattr(text_file, "guess_encoding", lambda content: pytest.fail("guessed in the window's process"))
    (path := tmp_path / "été.csv").write_bytes(codecs.BOM_UTF8 + b"a\n1\n")
    progress = Progress()
    progress.is_shown = True
    assert text_file.read_utf8(path, None, progress).encoding.lower() == "utf-8-sig"
    path.write_bytes(bytes(range(256)) * 20)
    with pytest.raises(InputError, match="not a text file"):
        text_file.read_utf8(path, None, progress)
