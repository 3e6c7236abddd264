"""An import flag works on a format, or is refused. Encodings are guessed among three."""

import pandas as pd
import pyreadstat
import pytest

import workbench as wb
from tests.tables.test_typed_files import opened, shown
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.networks import NETWORKS

FRAME = pd.DataFrame({"PAY": [1200, -999, 2100.0], "DOSE": ["1,5", "2,25", "none"], "SEEN": ["01/02/2024"] * 3})


def write_arff(frame, path):
    declared = [f"@attribute {name} {'numeric' if name == 'PAY' else 'string'}" for name in frame]
    path.write_text("\n".join(["@relation r", *declared, "@data", frame.to_csv(header=False, index=False)]))


WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False, sep=";", decimal=","),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "json": lambda frame, path: frame.to_json(path, orient="records"),
    "arff": write_arff,
    "sav": pyreadstat.write_sav,
    "por": pyreadstat.write_por,
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_flags_about_cells_work_on_every_format(tmp_path, suffix):
    WRITERS[suffix](FRAME, path := tmp_path / f"a.{suffix}")
    table = opened(path, missing="-999 none", decimal="comma", date_order="month-first")
    assert shown(table) == {"PAY": [1200, None, 2100], "DOSE": [1.5, 2.25, None], "SEEN": ["2024-01-02"] * 3}
    assert opened(path, kinds={"PAY": "category"}).column("PAY").kind == "category"


@pytest.mark.parametrize(
    ("suffix", "flag", "value"),
    [
        ("csv", "--sheet", "A"),
        ("xlsx", "--separator", "tab"),
        ("xlsx", "--encoding", "cp1251"),
        ("parquet", "--header-row", "2"),
        ("sav", "--uneven-rows", "pad"),
        ("json", "--empty-rows", "keep"),
    ],
)
def test_flags_that_mean_nothing_in_a_format_are_refused(command, tmp_path, suffix, flag, value):
    WRITERS[suffix](FRAME, path := tmp_path / f"a.{suffix}")
    assert f"Leave out {flag}" in command.refusal("describe", path, flag, value)


def test_a_flag_need_suit_only_one_of_the_tables(command, tmp_path):
    frame = pd.DataFrame({"x": list("abab" * 10), "y": list("cdcd" * 10)})
    WRITERS["xlsx"](frame, tmp_path / "a.xlsx")
    WRITERS["csv"](frame[:30], tmp_path / "b.csv")
    command.text("classify", tmp_path / "a.xlsx", "--target", "y", "--test", tmp_path / "b.csv", "--sheet", "Sheet1")


def test_python_applies_or_refuses_them_too():
    assert wb.run("describe", FRAME, missing=-999).values["columns"][0]["mean"] == 1650
    with pytest.raises(InputError, match="Leave out sheet"):
        wb.table(FRAME, sheet="A")
    with pytest.raises(InputError, match="Leave out --decimal"):
        wb.run("describe", wb.table(FRAME), decimal="comma")


@pytest.mark.parametrize("name", ["lead (µg/L)", "Größe", "cost £", "temp °C", "área m²", "prix €", "År", "naïve – 1"])
def test_western_headers(command, tmp_path, name):
    (path := tmp_path / "a.csv").write_bytes(f"site,{name}\r\nA,5.7\r\nB,0.4\r\n".encode("cp1252"))
    answer = command.json("describe", path)
    assert answer["columns"][1]["name"] == name
    assert "Windows-1252" in answer["warnings"][0]
    assert "--encoding" in answer["warnings"][0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_unicode_goes_without_a_word(tmp_path, encoding):
    (path := tmp_path / "a.csv").write_bytes("town,people\nМосква,13\nMalmö,0.4\nLund,0.1\n".encode(encoding))
    table = opened(path)
    assert shown(table)["town"] == ["Москва", "Malmö", "Lund"]
    assert not table.notes


@pytest.mark.parametrize("suffix", ["csv", "json", "arff", "dta", "xpt", "sav"])
def test_another_encoding_can_be_chosen(tmp_path, suffix):
    frame = pd.DataFrame({"PAY": [1.0, 2.0], "TOWN": ["Moscow", "Lund"]})
    options = {"version": 13} if suffix == "dta" else {}
    WRITERS[suffix](frame, path := tmp_path / f"a.{suffix}", **options)
    path.write_bytes(path.read_bytes().replace(b"Moscow", "Москва".encode("cp1251")))
    table = opened(path, encoding="cp1251")
    assert shown(table)["TOWN"] == ["Москва", "Lund"]
    assert not table.notes
    if suffix == "sav":
        with pytest.raises(InputError, match="not in the encoding that it declares"):
            opened(path)
    else:
        assert "not Unicode" in opened(path).notes[0]


def test_a_network_says_what_was_assumed(tmp_path):
    text = 'node T { states = ("under 37 °C" "over"); } potential (T) { data = (0.8 0.2); }'
    (path := tmp_path / "a.net").write_bytes(text.encode("cp1252"))
    file = NETWORKS.read(path, Progress())
    assert file.document.network["T"].states[0] == "under 37 °C"
    assert "Windows-1252" in file.warnings[0]


def test_the_preview_says_what_was_assumed_and_offers_only_what_applies(user, tmp_path):
    frame = pd.DataFrame({"PAY": [1.0, -999, 3], "TOWN": ["Moscow", "Lund", "Lund"]})
    pyreadstat.write_dta(frame, path := tmp_path / "a.dta", version=13)
    path.write_bytes(path.read_bytes().replace(b"Moscow", "Москва".encode("cp1251")))
    user.open(path)
    dialog = user.dialog()
    assert "Windows-1252" in dialog.questions.text
    assert not dialog.form.fields["separator"].isVisible()
    user.choose(dialog.encoding, "Cyrillic")
    user.fill(dialog.form.fields["missing"].control, "-999")
    user.wait_until(dialog.confirm.isEnabled)
    user.click(dialog.confirm)
    user.settle()
    (table,) = user.state.items.values()
    assert shown(table) == {"PAY": [1, None, 3], "TOWN": ["Москва", "Lund", "Lund"]}
