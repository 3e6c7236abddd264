"""Diagrams written, reopened and typed by hand."""

import json

import numpy as np
import pytest

from tests.decisions.diagrams import decide, decision, pigs, utility
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.network import Network

XDSL = """<smile id="a"><nodes><decision id="D"><state id="x"/><state id="y"/></decision>
<utility id="U"><parents>D</parents><utilities>1 2</utilities></utility>
<utility id="V"><parents>D</parents><utilities>10 0</utilities></utility>
<mau id="M"><parents>U V</parents>{}</mau>
<mau id="N"><parents>M U</parents><weights>2 1</weights></mau></nodes></smile>"""
DNE = """bnet a {{ node D {{ kind = DECISION; discrete = TRUE; states = (x, y); parents = (); }};
node U {{ kind = UTILITY; discrete = FALSE; parents = (D); functable = ({}, -5); }}; }};"""


def read(path, text=None):
    if text:
        path.write_text(text)
    return NETWORKS.read(path, Progress())


def write(network, path):
    return NETWORKS.write(NetworkFile(NetworkDocument(network)), path, Progress())


@pytest.mark.parametrize("suffix", ["xdsl", "net", "dne"])
def test_each_written_file_reopens_to_the_same_answers(reference, tmp_path, suffix):
    folder = reference / "decisions"
    for name in json.loads((folder / "answers.json").read_text())["files"]:
        network = read(folder / name).document.network
        write(network, path := tmp_path / f"again.{suffix}")
        again = read(path)
        before, after = decide(network).values, decide(again.document.network).values
        assert not again.warnings and again.document.network.names == network.names, name
        assert (after["memory"], after["order"]) == (before["memory"], before["order"]), name
        assert after["expected_utility"] == pytest.approx(before["expected_utility"], rel=1e-12), name
        assert after["options"] == pytest.approx(before["options"], rel=1e-12), name


def test_memory_follows_the_format_and_a_change_is_warned_of(reference, tmp_path):
    assert decide(read(reference / "decisions/made_pigs.net").document.network).values["memory"] == "limited"
    assert "has full memory" in " ".join(write(pigs(3), tmp_path / "pigs.net"))
    assert "memory" not in " ".join(write(pigs(3), tmp_path / "pigs.xdsl"))


def test_genies_weights_are_applied_and_its_formulas_refused(tmp_path):
    opened = read(tmp_path / "a.xdsl", XDSL.format("<weights>3 0.5</weights>"))
    assert decide(opened.document.network).values["options"] == {"x": 17, "y": 14}
    assert "multiplied by their weights" in opened.warnings[0]
    with pytest.raises(InputError, match="“M” combines utilities by something other"):
        read(tmp_path / "a.xdsl", XDSL.format("<maux>U*V</maux>"))


def test_neticas_marks(tmp_path):
    network = read(tmp_path / "a.dne", DNE.format("@imposs")).document.network
    assert decide(network).values["options"] == {"x": None, "y": -5}
    write(network, tmp_path / "b.dne")
    assert read(tmp_path / "b.dne").document.network["U"].definition.amounts[0] == -np.inf
    with pytest.raises(InputError, match="“U” forbids a case"):
        write(network, tmp_path / "b.xdsl")
    with pytest.raises(InputError, match="a utility of “U” is missing"):
        read(tmp_path / "a.dne", DNE.format("@undef"))


@pytest.mark.parametrize("suffix", ["bif", "xmlbif", "json", "uai", "dsc"])
def test_other_formats_refuse_by_name(tmp_path, suffix):
    with pytest.raises(InputError, match=r"“D” is a decision node, .* Save as .xdsl"):
        write(Network("a", (decision("D", "xy"), utility("U", ["D"], [1, 2]))), tmp_path / f"a.{suffix}")
