"""A text file that is read in pieces gives exactly what it gives when read whole."""

import math
import random
from decimal import Decimal
from functools import partial

import pytest

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.tables import pieces, text_file
from workbench.formats.tables.opening import open_pasted, open_table
from workbench.formats.tables.parsed import ImportOptions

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
        (part.name, part.kind, part.states, part.stored.tobytes(), part.typed.to_pylist())
        for part in opened.table.columns
    ]
    return columns, opened.table.notes, opened.table.origin, {**opened.guessed, "encoding": None}


def test_cutting_a_file_into_pieces_changes_nothing(monkeypatch):
    for seed in range(40):
        options = ImportOptions(uneven_rows=("refuse", "pad")[seed % 2])
        read = partial(open_pasted, random_text(seed), options, Progress())
        whole = outcome(read)
        with monkeypatch.context() as patch:
            patch.setattr(pieces, "_PIECE_BYTES", 1)
            assert outcome(read) == whole, seed


def test_numbers_are_rounded_as_python_rounds_them():
    draw = random.Random(0)
    numbers = [draw.uniform(1, 8) * 10 ** draw.randrange(15) for _ in range(2000)]
    # As near as 18 digits come to the middle between two floats.
    cells = [f"{Decimal(number) + Decimal(math.ulp(number)) / 2:.18}" for number in numbers]
    (column,) = open_pasted("\n".join(["x", *cells]), ImportOptions(), Progress()).table.columns
    assert column.values.tolist() == list(map(float, cells))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_read_in_parts_with_its_only_accents_at_the_end(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(text_file, "_PART_BYTES", 1001)
    text = "n,ville\n" + "1,Paris\n2,Lyon\n" * 4000 + "3,Besançon à côté de la rivière\n4,Orléans\n"
    (path := tmp_path / "a.csv").write_bytes(text.encode(encoding))
    expected = outcome(lambda: open_pasted(text, ImportOptions(), Progress()))
    assert outcome(lambda: open_table(path, ImportOptions(), Progress()))[0] == expected[0]
