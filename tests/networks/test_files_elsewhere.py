"""Networks that we write open in other programs, and theirs open here."""

import re
import shutil
import subprocess

import numpy as np
import pyagrum
import pytest

from tests.networks.test_files import assert_same, opened, read, write
from tests.support.network_peers import by_bnlearn, by_pgmpy, by_pyagrum
from tests.support.nodes import chance_node, table_of
from tests.support.random_networks import infer
from workbench.errors import InputError
from workbench.formats.networks.names import identifier, legal_names
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.network import Network

# pyAgrum reads XDSL and UAI with the parents in reverse, and pgmpy UAI with the child slowest.
PEERS = [
    *((by_pyagrum, suffix) for suffix in ("bif", "net", "bifxml")),
    *((by_pgmpy, suffix) for suffix in ("bif", "net", "bifxml", "xdsl")),
]
AWKWARD = [
    *(
        "blood pressure",
        "Sepal.Length",
        "capital-gain",
        "2nd dose",
        "age",
        "Age",
        "age_group",
        "Größe",
        "Город",
        "年龄",
    ),
    *("type", "default", "defaulted", "table", "table1", "variable", "probability", "property", "network", "net"),
    *("node", "lymph node", "lymph node status", "potential (mV)", "data", "states", "class", "experience", "data = 1"),
    *("below 45.8", "-5 to 3", "-1", "0", "1.5", "1e5", "<=50K", ">50K", "A+", "A-", "60+", "5%", "µg/L", "?", "a,b"),
    *("(0, 1]", "{x}", 'a "b"', "it's", "http://x", "/* y", "a\\b", "a;b", "a|b", "low probability", "states (US)"),
]


def awkward_network(names=AWKWARD):
    """Every name as a node, a parent, a state and a description."""
    draws = np.random.default_rng(0)
    nodes = []
    for index, name in enumerate(names):
        states = tuple(names[(index + step) % len(names)] for step in range(2 + index % 2))
        parents = nodes[-2:]
        table = draws.dirichlet(np.ones(len(states)), [len(parent.states) for parent in parents])
        nodes.append(chance_node(name, states, [parent.name for parent in parents], table, description=f"On {name} x"))
    return Network("My variable node study", tuple(nodes), description="One node for each {thing}, 100%")


def assert_read_alike(found, path):
    """The peer has the tables that we find in the file without our comment."""
    text = re.sub(".*inference-workbench.*", "", path.read_text(encoding="utf-8"))
    network = opened(path.parent, path.suffix[1:], text).document.network
    assert sorted(found) == sorted(network.names)
    for node in network.nodes:
        parents, numbers = found[node.name]
        axes = [len(parents), *(node.parent_names.index(parent) for parent in parents)]
        assert numbers == pytest.approx(table_of(node).transpose(axes).ravel(order="F"), abs=1e-6)


@pytest.fixture(scope="module")
def r_with_bnlearn():
    if not shutil.which("Rscript") or subprocess.run(["Rscript", "-e", "library(bnlearn)"], check=False).returncode:
        pytest.skip("R with bnlearn is not installed")


@pytest.mark.parametrize(("peer", "suffix"), PEERS)
def test_peers_open_awkward_names_and_we_get_them_back(tmp_path, peer, suffix):
    document = NetworkDocument(awkward_network())
    path = tmp_path / f"awkward.{suffix}"
    write(document, path)
    assert_read_alike(peer(path), path)
    again = read(path).document
    assert_same(again, document)
    assert (again.name, again.network.description) == (document.name, document.network.description)


def test_bnlearn_opens_awkward_names(tmp_path, r_with_bnlearn):
    paths = [tmp_path / f"awkward.{suffix}" for suffix in ("bif", "net", "dsc")]
    for path in paths:
        write(NetworkDocument(awkward_network()), path)
    for path, found in zip(paths, by_bnlearn(paths), strict=True):
        assert_read_alike(found, path)
        assert_same(read(path).document, NetworkDocument(awkward_network()))


@pytest.mark.parametrize("table", ["abalone.csv", "labor.arff"])
def test_peers_open_networks_learned_from_real_tables(command, reference, tmp_path, table):
    command.text("structure", reference / "tables" / table, "--numbers", "ranges", "--out", tmp_path / "learned.xdsl")
    for peer, suffix in PEERS:
        command.text("convert", tmp_path / "learned.xdsl", path := tmp_path / f"written.{suffix}")
        assert_read_alike(peer(path), path)


@pytest.mark.parametrize("name", ["names_with_spaces", "binned", "names_with_dots"])
def test_peers_open_the_reference_networks(reference, tmp_path, name):
    document = read(reference / f"faults/files/{name}.xdsl").document
    for peer, suffix in PEERS:
        write(document, path := tmp_path / f"written.{suffix}")
        assert_read_alike(peer(path), path)
        assert_same(read(path).document, document)


def test_respelled_names_keep_their_meaning():
    names = ["A+", "A-", "-5 to 3", "5 to 3", "<=50K", "Größe", "Москва", "5%", "plain_"]
    spelled = ["A_plus", "A", "minus_5_to_3", "x5_to_3", "le_50K", "Grosse", "Moskva", "x5_pct", "plain_"]
    assert list(legal_names(names, identifier).values()) == spelled


@pytest.mark.parametrize("suffix", ["xdsl", "uai"])
def test_files_by_pyagrum_mean_what_it_meant(tmp_path, suffix):
    pyagrum.initRandom(1)
    model = pyagrum.fastBN("a[2]->d[2]<-b[3];c[4]->d;a->e[3]<-d")
    pyagrum.saveBN(model, str(path := tmp_path / f"theirs.{suffix}"))
    file = read(path)
    beliefs = infer(file.document.network).values["posteriors"]
    for node in file.document.network.nodes:
        theirs = pyagrum.getPosterior(model, target=node.label).tolist()
        assert list(beliefs[node.name].values()) == pytest.approx(theirs, abs=1e-5)
    assert any("aGrUM" in warning for warning in file.warnings) == (suffix == "uai")


def test_other_comments_leave_a_uai_file_standard(tmp_path):
    text = "BAYES\n3\n2 2 2\n3\n1 0 # a\n1 1 # b\n3 0 1 2 # c\n2 .5 .5\n2 .5 .5\n8 .1 .9 .2 .8 .3 .7 .4 .6"
    assert table_of(opened(tmp_path, "uai", text).document.network["2"])[0, 1, 0] == 0.2


@pytest.mark.parametrize(("name", "node"), [("asia_by_pyagrum.xdsl", "dysp"), ("asia_by_pyagrum.uai", "7")])
def test_asia_by_pyagrum(reference, name, node):
    beliefs = infer(read(reference / "faults/files" / name).document.network).values["posteriors"]
    assert next(iter(beliefs[node].values())) == pytest.approx(0.4360, abs=5e-5)


def test_disconnected_links_are_named(tmp_path):
    text = """bnet N { param X_1 { kind = DISCONNECTED; states = (a, b); title = "Skill"; };
    node Answer { states = (x, y); parents = (X_1); probs = (1, 0, 0, 1); }; };"""
    with pytest.raises(InputError, match=r"disconnected links.*“Skill” → “Answer”"):
        opened(tmp_path, "dne", text)


def test_the_reference_fragment_names_its_disconnected_links(reference):
    with pytest.raises(InputError, match=r"disconnected links.*“Skill1” → “Obs1a1”"):
        read(reference / "faults/files/rnetica_EMTask1a.dne")
