"""Small generated inputs, in every format that the development libraries can write."""

import gzip
import json
import zipfile

import imagecodecs
import numpy as np
import pandas as pd
import pyreadstat
import soundfile
import tifffile
from PIL import Image

from workbench.engine.progress import Progress
from workbench.examples import decisions, networks, positioning, temporal
from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.formats.tables import TABLES
from workbench.models.networks.document import NetworkDocument

_NETWORKS = {
    "network.bif": networks.chest_clinic,
    "diagram.xdsl": decisions.oil_wildcatter,
    "temporal.xdsl": temporal.pumps,
}
_WITNESSES = {"A": "the cat sat on a mat", "B": "the cat lay on a mat", "C": "one cat lay on a rug", "D": "one dog lay"}


def _open_document(table, path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = (f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in [table, *table.values])
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        sheet = f'<table:table table:name="Sheet">{"".join(rows)}</table:table>'
        archive.writestr("content.xml", f"<office:document-content>{sheet}</office:document-content>")


def _tables(folder, random):
    level = np.repeat([0.0, 3, 0, 3], 20) + random.normal(size=80)
    table = pd.DataFrame({"x": random.normal(size=80).round(3), "y": level.round(3)})
    table["kind"], table["sign"] = np.where(level > 1.5, "high", "low"), np.where(table.x > 0, "plus", "minus")
    table.to_csv(folder / "table.csv", index=False)
    table.assign(x=table.x.mask(random.random(80) < 0.2)).to_csv(folder / "gaps.csv", index=False)
    (folder / "table.csv.gz").write_bytes(gzip.compress((folder / "table.csv").read_bytes()))
    table.assign(kind="東京の病院で診察した患者").to_csv(
        folder / "table-japanese.txt", index=False, encoding="shift_jis"
    )
    table.assign(day=pd.date_range("2020-03-01", periods=80)).to_excel(folder / "table.xlsx", index=False)
    _open_document(table, folder / "table.ods")
    for compression in ("snappy", "gzip", "brotli", "zstd", "lz4"):
        dated = table.assign(day=pd.date_range("2020-03-01", periods=80, tz="Europe/Helsinki"))
        dated.to_parquet(folder / f"table-{compression}.parquet", compression=compression)
    table.assign(month=pd.period_range("2020-03", periods=80, freq="M")).to_parquet(folder / "table-periods.parquet")
    table.to_json(folder / "table.json", orient="records")
    table.to_json(folder / "table.jsonl", orient="records", lines=True)
    (folder / "table.arff").write_text("@relation r\n@attribute x numeric\n@attribute k {a,b}\n@data\n1,a\n2,b\n")
    for writer, suffix in (("sav", "sav"), ("por", "por"), ("dta", "dta"), ("xport", "xpt")):
        getattr(pyreadstat, f"write_{writer}")(table, folder / f"table.{suffix}")
    pyreadstat.write_sav(table, folder / "table.zsav", compress=True)
    (folder / "hypotheses.csv").write_text("hypothesis,prior,heads,tails\nfair,0.5,0.5,0.5\nbent,0.5,0.9,0.1\n")


def _recordings(folder, random):
    pixels = (np.linspace(40, 200, 48)[:, None, None] + random.normal(0, 9, (48, 48, 3))).astype(np.uint8)
    for suffix in ("png", "jpg"):
        Image.fromarray(pixels).save(folder / f"picture.{suffix}")
    (folder / "picture-deep.png").write_bytes(imagecodecs.png_encode(pixels.astype(np.uint16) * 257))
    for compression in ("none", "lzw", "packbits", "zlib", "zstd", "lzma", "jpeg", "jpeg2000", "webp", "lerc", "png"):
        tifffile.imwrite(folder / f"picture-{compression}.tif", pixels, compression=compression)
    tifffile.imwrite(folder / "picture-float.tif", np.float32(pixels[..., 0]), compression="lzw", predictor=True)
    signal = np.sin(np.arange(1024) / 30) / 2 + random.normal(0, 0.05, 1024)
    soundfile.write(folder / "signal.wav", signal, 8000)
    np.save(folder / "signal.npy", signal)


def _collations(folder):
    words = {siglum: [*text.split(), "", "", ""][:6] for siglum, text in _WITNESSES.items()}
    pd.DataFrame(words).to_csv(folder / "collation.csv", index=False)
    unaligned = [{"id": siglum, "content": text} for siglum, text in _WITNESSES.items()]
    (folder / "collation.json").write_text(json.dumps({"witnesses": unaligned}))
    reading = '<rdg wit="#{}">{}</rdg>'.format
    places = (f"<app>{''.join(reading(key, text[at]) for key, text in words.items())}</app>" for at in range(6))
    (folder / "collation.tei").write_text(f"<TEI><body>{''.join(places)}</body></TEI>")
    matrix = "dimensions ntax=4 nchar=4;\nmatrix\nA 0000\nB 0100\nC 1101\nD 1111\n;"
    (folder / "collation.nex").write_text(f"#NEXUS\nbegin data;\n{matrix}\nend;\n")


def _from_examples(folder):
    for name, example in _NETWORKS.items():
        (document,) = example().of_kind(NetworkDocument).values()
        NETWORKS.write(NetworkFile(document), folder / name, Progress())
    for dataset in positioning.drive().items.values():
        path = folder / f"{dataset.name.split()[-1]}.csv"
        TABLES.write(dataset, path, Progress())
        table = pd.read_csv(path).iloc[:: 1 if "transmitters" in path.name else 4]
        in_degrees = table.assign(lon=25 + table.x / 55_000, lat=60 + table.y / 111_000)
        in_degrees.drop(columns=["x", "y"]).to_csv(path, index=False)


def write(folder):
    folder.mkdir()
    random = np.random.default_rng(0)
    _tables(folder, random)
    _recordings(folder, random)
    _collations(folder)
    _from_examples(folder)
