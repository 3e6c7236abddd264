import json

import openpyxl
import pytest

from workbench.engine.progress import Progress
from workbench.formats.stemma import COLLATIONS

TEXTS = {
    "A": ["in", "principio", "erat", "verbum", "et", "deus"],
    "B": ["in", "principio", "", "verbum", "et", "NA"],
    "C": ["in", "initio", "erat", "verbum", "#LACUNA#", "#LACUNA#"],
}
COLUMNS = [list(TEXTS), *map(list, zip(*TEXTS.values(), strict=True))]
TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body><p>in <app><lem>prin<hi>cipio</hi></lem>
<rdg wit="#C">initio</rdg></app><note>a gloss</note> <app><rdg wit="#A #C">erat</rdg><rdg wit="#B"/></app> verbum
<app><rdg wit="#C"><witEnd/></rdg></app> et <app><rdg wit="#A">deus</rdg><rdg wit="#B">NA</rdg></app>
</p></body></text></TEI>"""


def lines(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


def tokens(rows):
    return [[[{"t": word + " "}] if word else None for word in row] for row in rows]


def texts_in(path):
    collation = COLLATIONS.read(path, Progress())
    words = [*collation.words, "#LACUNA#"]
    return {
        name: [words[code] for code in own] for name, own in zip(collation.witnesses, collation.rows.T, strict=True)
    }


@pytest.fixture
def written(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


FORMS = {
    "columns.csv": lines(COLUMNS),
    "titled.csv": "John 1\n\n" + lines(COLUMNS, ";"),
    "numbered.csv": lines([str(index or "line"), *row] for index, row in enumerate(COLUMNS)),
    "rows.tsv": lines(([name, *text] for name, text in TEXTS.items()), "\t"),
    "python.json": json.dumps({"witnesses": list(TEXTS), "table": tokens(TEXTS.values())}),
    "java.json": json.dumps({"witnesses": list(TEXTS), "table": tokens(COLUMNS[1:])}),
    "tei.xml": TEI,
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_collation(written, name):
    assert texts_in(written(name, FORMS[name])) == TEXTS


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in COLUMNS:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    assert texts_in(tmp_path / "book.xlsx") == TEXTS


def test_nexus_has_no_text_to_compress(written, command):
    head = "#NEXUS [a; remark]\nbegin data; dimensions ntax=2 nchar=4; format interleave matchchar=.;"
    path = written("a.nex", head + "matrix\n'ms A' 01\nB .-\n\n'ms A' 1?\nB {01}0\n;end;")
    assert texts_in(path) == {"ms A": ["0", "1", "1", "#LACUNA#"], "B": ["0", "", "#LACUNA#", "0"]}
    assert "NEXUS matrix has none" in command.refusal("stemma", path, "--method", "rhm")


@pytest.mark.parametrize("suffix", ["dot", "nwk", "csv"])
def test_a_saved_tree_reads_back_whatever_its_names(written, command, tmp_path, suffix):
    names = ["it's (a)", "=A1+1", "12", "a->b", "lost1"]
    path = written("odd.tsv", lines([names, *("aabbb", "cccdd", "efeee", "gggih", "jjjjj", "kkkkk")], "\t"))
    out = tmp_path / f"tree.{suffix}"
    answer = command.json("stemma", path, "--out", out, "--root", "12")
    assert sorted(answer["witnesses"]) == sorted(names) and "12" not in [copy for _, copy in answer["edges"]]
    again = command.json("stemma", path, "--reference", out)
    assert again["sign_similarity"] == 1 and not again["warnings"]


def test_layers_count_once_unless_kept_apart(written, command):
    path = written("layers.csv", "A,A (a.c.),B,C\nά,x,x,α\nb,b,b,b\nc,c,c,c\n")
    assert command.json("stemma", path)["witnesses"] == ["A", "B", "C"]
    assert "“A” and “B”" in command.text("stemma", path, "--layers", "uncorrected")
    assert "“A” and “C”" in command.text("stemma", path, "--ignore-accents")
    assert len(command.json("stemma", path, "--layers", "separate")["witnesses"]) == 4


def test_a_folder_of_texts_with_a_marked_gap(written, command, tmp_path):
    for name, text in {"A": "one two three four five", "B": "one [...] five", "C": "one two three four five"}.items():
        written(f"{name}.txt", text)
    assert "agree everywhere" in command.text("stemma", tmp_path)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("twice.csv", "A,A,B\nx,x,x\ny,y,y\nz,z,z\n", "more than one witness is called “A”"),
        ("wide.csv", lines([map(str, range(501)), "x" * 501, "y" * 501]), "limit of 500 witnesses"),
        ("long.csv", "A,B\nx,x\ny,y,y\nz,z\n", "line 3"),
        ("other.json", "[1]", "not CollateX"),
        ("other.xml", "<a/>", "no <app>"),
        ("one.txt", "some words", "together"),
        ("short.nex", "dimensions nchar=3; matrix\nA 010\nB 01\n;", "“B” has 2"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_input_names_its_cause(written, command, name, text, cause):
    assert cause in command.refusal("stemma", written(name, text))


def test_every_reference_collation_opens(reference, command):
    paths = sorted(path for path in (reference / "collations").iterdir() if path.suffix != ".dot")
    counts = [len(command.json("stemma", path, "--bootstrap", 0)["witnesses"]) for path in paths]
    assert counts == [92, 2, 13, 88, 4, 13]


def test_tei_aligns_the_words_of_an_app_and_reads_a_witness_cited_only_by_layers(written):
    apps = """<TEI><text><body><app><rdg wit="#A">the holy spirit</rdg><rdg wit="#B">holy spirit</rdg></app>
    <app><rdg wit="#A">shut</rdg><rdg wit="#B" type="a.c.">shot</rdg><rdg wit="#B" type="s.l.">shut</rdg></app>
    </body></text></TEI>"""
    texts = texts_in(written("layers.xml", apps))
    assert (texts["B"], texts["B (a.c.)"][-1]) == (["", "holy", "spirit", "shut"], "shot")


def test_every_text_of_a_tei_group_is_read(command, tmp_path):
    app = '<app><rdg wit="#A #B">{}</rdg><rdg wit="#C #D">other</rdg></app>'
    texts = "".join(f"<text><body><p>and {app.format(word)}</p></body></text>" for word in ("one", "two", "three"))
    (path := tmp_path / "group.xml").write_text(f"<TEI><text><group>{texts}</group></text></TEI>")
    assert "3 varying places" in command.text("stemma", path)


def test_the_reference_group_has_three_varying_places(command, reference):
    assert "3 varying places" in command.text("stemma", reference / "faults/files/two_texts.xml")
