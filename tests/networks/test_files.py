import json
import math
import random
import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyagrum
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.networks.test_node_kinds import noisy_or
from tests.support.nodes import chance_node, table_of
from tests.support.random_networks import assert_answers, infer, joint, random_network
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.models.decisions.nodes import is_diagram
from workbench.models.networks.definitions.noisy_max import NoisyMax
from workbench.models.networks.definitions.rule import Rule
from workbench.models.networks.document import Drawing, NetworkDocument, Note
from workbench.models.networks.domains import States
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.networks.scenario import Scenario
from workbench.models.temporal.nodes import is_temporal

NAMED = ("bif", "xdsl", "net", "dne", "xmlbif", "dsc")
ALL = (*NAMED, "uai")
MUTATIONS = 120
REFUSED = {
    "carpo_agrum.bif": "no probability table",
    "pedigree1.uai": "unnormalised", "simple5.uai": "Markov network",
    "hybrid_equation.xdsl": "“u_d” uses Bernoulli",
}  # fmt: skip


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("networks")


def read(path):
    return NETWORKS.read(path, Progress())


def write(document, path):
    return NETWORKS.write(NetworkFile(document), path, Progress())


def opened(folder, suffix, text):
    (path := folder / f"typed.{suffix}").write_text(text, encoding="utf-8", newline="")
    return read(path)


def decorated():
    """A bit of everything that a network can hold."""
    age = chance_node(
        "Age (years)", ("below 9", "9 to 30.5", ">=30.5"), (), np.array([0.2, 0.8 - 1e-7, 1e-7]),
        intervals=((-math.inf, 9), (9, 30.5), (30.5, math.inf)), description='Said "so"\n50% -- of // it', locked=True,
    )  # fmt: skip
    adult = chance_node("Adult", ("yes", "no"), (age.name,), np.eye(2)[[1, 1, 0]], kind=Rule, title="Grown up?")
    rows = np.array([[0, 1], [0.3, 0.7], [0.6, 0.4], [0.5, 0.5], [0, 1], [0.1, 0.9]])
    cough = chance_node("Cough", ("3, 0", "None"), (age.name, "Adult"), rows, kind=NoisyMax)
    network = Network("A clinic", (cough, age, adult), None, (("Adult", "Cough"),), "For <tests> & such")
    positions = {"Cough": (100, 300), age.name: (-40, 20), "Adult": (250, 120)}
    return NetworkDocument(network, Drawing(positions, {"Adult": "#00cc88"}, (Note("Two\nlines", (5, 7)),)))


def apart_from_numbers(node):
    return {**vars(node), "definition": (type(node.definition), {**vars(node.definition), "probabilities": 0})}


def assert_same(found, document):
    assert found.network.names == document.network.names
    for node, original in zip(found.network.nodes, document.network.nodes, strict=True):
        assert table_of(node) == pytest.approx(table_of(original), abs=1e-12)
        assert apart_from_numbers(node) == apart_from_numbers(original)


def test_other_programs_files_match_their_answers_or_are_refused_by_name(reference):
    paths = [path for path in (reference / "network-files").glob("*/*") if path.suffix != ".json"]
    assert len(paths) > 40
    for path in paths:
        if path.name in REFUSED:
            with pytest.raises(InputError, match=REFUSED[path.name]):
                read(path)
            continue
        network = read(path).document.network
        if is_diagram(network) or is_temporal(network) or any(node.is_number for node in network.nodes):
            continue
        answers = path.with_name(f"{path.name}.answers.json")
        assert_answers(network, answers)
        counts = json.loads(answers.read_text(encoding="utf-8"))
        assert (len(network.nodes), len(network.arcs)) == (counts["nodes"], counts["arcs"])
        for own in path.parent.glob(f"{path.name}.netica.answers.json"):
            assert_answers(network, own, 1e-5)


def test_other_programs_layouts_and_words_are_kept(reference):
    files = reference / "network-files"
    hugin = read(files / "net/chest_clinic_hugin.net").document
    assert hugin.network["B"].title == "Has bronchitis"
    assert hugin.drawing.positions["B"][1] < hugin.drawing.positions["D"][1]
    netica = read(files / "dne/coma.dne").document
    assert "(book, p. 196)" in netica.network.description
    assert netica.drawing.notes[0].text == "Cancer Neapolitan"
    radar = read(files / "dne/airid_levels.dne").document
    assert radar.scenario.observed_states["R"] == "InRange"
    assert radar.network["MF"].states_of_numbers(np.array([100, 110, 200, 201])).tolist() == [0, 1, 9, -1]
    andes = read(files / "xdsl/andes_submodels.xdsl").document.drawing
    assert [(each.name, len(each.nodes)) for each in andes.submodels] == [("Sub1", 87), ("Sub2", 46), ("Sub3", 90)]
    assert "0.991" in read(files / "xmlbif/burglary_bnj.xml").warnings[0]


@pytest.mark.parametrize("suffix", NAMED)
def test_everything_comes_back(folder, suffix):
    document = decorated()
    assert "has no place for" in write(document, folder / f"all.{suffix}")[-1]
    again = read(folder / f"all.{suffix}")
    assert not again.warnings
    assert_same(again.document, document)
    assert vars(again.document.drawing) == vars(document.drawing)
    for field in ("name", "description", "undecided_arcs"):
        assert getattr(again.document.network, field) == getattr(document.network, field)


@pytest.mark.parametrize("suffix", NAMED)
@pytest.mark.parametrize("ending", ["\r", "\r\n"])
def test_line_endings_and_a_byte_order_mark_change_nothing(folder, suffix, ending):
    write(decorated(), folder / f"plain.{suffix}")
    text = "\ufeff" + (folder / f"plain.{suffix}").read_text().replace("\n", ending)
    assert_same(opened(folder, suffix, text).document, decorated())


@pytest.mark.parametrize("suffix", ALL)
def test_the_distribution_does_not_rest_on_our_comment(folder, suffix):
    for seed in range(10):
        network, path = random_network(seed), folder / f"random.{suffix}"
        write(NetworkDocument(network), path)
        again = opened(folder, suffix, re.sub(".*inference-workbench.*", "", path.read_text())).document.network
        axes = range(6) if suffix == "uai" else [again.index[name] for name in network.names]
        assert joint(again).transpose(axes) == pytest.approx(joint(network), abs=1e-14)


@pytest.mark.parametrize("suffix", ALL)
def test_forty_causes_are_never_written_as_a_table(folder, suffix):
    document, path = NetworkDocument(noisy_or(np.linspace(0.1, 0.9, 40))), folder / f"forty.{suffix}"
    assert any("chain" in warning for warning in write(document, path)) == (suffix != "xdsl")
    plain = opened(folder, suffix, re.sub(".*inference-workbench.*", "", path.read_text())).document.network
    belief = infer(plain).values["posteriors"]["0" if suffix == "uai" else "Effect"]
    assert list(belief.values()) == pytest.approx(list(infer(document.network).values["posteriors"]["Effect"].values()))
    if suffix != "uai":
        assert_same(read(path).document, document)


def test_a_comment_that_no_longer_fits_never_overrides_the_tables(folder):
    write(NetworkDocument(noisy_or([0.5] * 20)), folder / "chain.bif")
    edited = opened(folder, "bif", (folder / "chain.bif").read_text().replace("(no, no) 0.0, 1.0", "(no, no) 0.5, 0.5"))
    assert len(edited.document.network.nodes) == 61
    assert "no longer fits" in edited.warnings[0]


names = st.lists(
    st.text(st.characters(exclude_categories=["C"]), min_size=1, max_size=40).filter(str.strip),
    min_size=4,
    max_size=4,
    unique=True,
)


@given(names, st.sampled_from(NAMED))
def test_any_name_comes_back(folder, names, suffix):
    parent = Node.uniform(names[0], names[1:])
    document = NetworkDocument(Network("n", (parent, chance_node(names[1], tuple(names[1:]), (names[0],), np.eye(3)))))
    write(document, folder / f"names.{suffix}")
    assert_same(read(folder / f"names.{suffix}").document, document)


@pytest.mark.parametrize("suffix", ["bif", "net", "bifxml"])
def test_pyagrum_reads_our_files(folder, suffix):
    network = random_network(4, 7, states=(2, 3)).renamed("Two words")
    first = network.nodes[0]
    cuts = np.array([-math.inf, *range(len(first.states) - 1), math.inf]).tolist()
    domain = States(first.states, tuple(pairwise(cuts)))
    dressed = replace(first, title="A title", description='Why, (and) "how";\n5%', domain=domain)
    rare = chance_node("rare", ("a", "b"), (), np.array([1e-5, 1 - 1e-5]))
    network = replace(network, nodes=(dressed, *network.nodes[1:], rare))
    drawing = Drawing({name: (40 * index - 50, -7 * index) for index, name in enumerate(network.names)})
    write(NetworkDocument(network, drawing), folder / f"peer.{suffix}")
    peer = pyagrum.LazyPropagation(model := pyagrum.loadBN(str(folder / f"peer.{suffix}")))
    assert model.size() == 8
    for name, posterior in infer(network).values["posteriors"].items():
        assert peer.posterior(name).tolist() == pytest.approx(list(posterior.values()), abs=1e-6)


def test_noisy_rows_follow_their_strengths(folder):
    text = """<smile><nodes><cpt id="A"><state id="lo"/><state id="mid"/><state id="hi"/>
    <probabilities>.2 .3 .5</probabilities></cpt><noisymax id="B"><state id="on"/><state id="off"/><parents>A</parents>
    <strengths>2 0 1</strengths><parameters>.9 .1 .4 .6 0 1 .05 .95</parameters></noisymax></nodes></smile>"""
    assert table_of(opened(folder, "xdsl", text).document.network["B"])[:, 0].tolist() == [0.4, 0, 0.9, 0.05]


def test_hugin_classes_intervals_and_unfilled_tables(folder):
    text = """class Yard { inputs = (); node Size { states = ("" "" ""); subtype = interval;
    state_values = (0 0 5 infinity); } discrete node Wet { states = ("" ""); subtype = boolean; }
    potential (Size) { data = (1 % 7 8
    1 2); experience = 4; } potential (Wet | Size) { } }"""
    file = opened(folder, "net", text)
    size, wet = file.document.network.nodes
    assert (size.states, wet.states) == (("0", "0 to 5", "5 to inf"), ("false", "true"))
    assert size.states_of_numbers(np.array([-1, 0, 1e-9, 5])).tolist() == [-1, 0, 1, 2]
    assert "“Wet”, so they were made uniform" in file.warnings[-1]


def test_netica_indices_and_undefined_rows(folder):
    text = """bnet N { node A { numstates = 2; probs = (.3, .7); evidence = #1; };
    node B { discrete = FALSE; levels = (0, 1, 2); parents = (A); functable = (#1, 0.5); };
    node C { states = (x, y); parents = (A); probs = ((1, 0), (@undef, @undef)); }; };"""
    file = opened(folder, "dne", text)
    assert table_of(file.document.network["B"]).tolist() == [[0, 1], [1, 0]]
    assert file.document.scenario.observed_states == {"A": "#1"}
    assert "row (#1) of “C”" in file.warnings[0]


def many_defaults():
    roots = "".join(
        f"variable r{i} {{ type discrete [2] {{a, b}}; }} probability (r{i}) {{ table .5 .5; }}" for i in range(24)
    )
    child = "variable c{0} {{ type discrete [2] {{a, b}}; }} probability (c{0} | {1}) {{ default .5 .5; }}"
    return roots + "".join(child.format(i, " ".join(f"r{j}" for j in range(24))) for i in range(200))


BOMB = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))
BAD_FILES = [
    ("bif", "variable A {\n type discrete [2] {a, b};\n}\nprobability (A) {\n table 0.5;\n}", "line 5: “A” needs 2"),
    ("bif", "variable A {\n type discrete [99999999999] {a};\n}", "line 1: .* declares 99999999999 states"),
    ("bif", "variable A {\n type continuous;\n}", "line 2: “A” is a continuous node"),
    ("bif", "network x {" + "{" * 100_000, "nesting"),
    ("bif", 'variable A { property ' + '"\\' * 100_001, "never closed"),
    ("bif", "variable A { property " + "/* " * 100_000, "ends too early"),
    ("bif", many_defaults(), "entries in all"),
    ("bif", "variable A { type discrete [2] {a, b}; } variable B { type discrete [2] {a, b}; } probability (A) "
    "{ table 1 0; } probability (B | A) { property function max; (a) 1 0; }", "“B” .* “function max”"),
    ("dsc", 'belief network "x"\nnode A {\n type : discrete [1] = {"a"};\n}\nprobability (A | B) {}', "line 5: “B”"),
    ("net", 'node A {\n states = ("a")\n label = "x"; }', "line 3: expected “;”"),
    ("net", 'node A { states = ("a"); } potential (A) { data = ' + "(" * 100_000, "nesting"),
    ("net", 'node A { states = ("a"); }\npotential (A) { model_data = (B + 1); }', "line 2: “A” is an equation"),
    ("net", "\n" * 200_000 + "x", "line 200001"),
    ("dne", "bnet x { " + "a { " * 100_000, "nesting"),
    ("dne", "bnet x {\nnode A { numstates = 2000000000; }; };", "line 2: “A” is over the limit"),
    ("dne", "bnet x { node A { discrete = FALSE; }; };", "“A” is a continuous node"),
    ("dne", "bnet x { node A { states = (a); parents = (A); delays = ((1)); }; };", "“A” is a temporal node"),
    ("uai", "BAYES\n2000000000", "line 2: .* over the limit"),
    ("uai", "BAYES 10000" + " 10000" * 10_000, "states in all"),
    ("uai", "BAYES 1 2 1 1 0\n\n49000000 .5", "line 3: “0” needs 2"),
    ("xml", f'<!DOCTYPE BIF [<!ENTITY e0 "x">{BOMB}]><BIF>&e12;</BIF>', "entities"),
    ("xdsl", '<!DOCTYPE s [<!ENTITY e SYSTEM "typed.txt">]><smile>&e;</smile>', "entities"),
    ("xdsl", "<smile>" + "<submodel>" * 100_000, "nesting"),
    ("xdsl", '<smile><nodes>\n<noisyadder id="A"/></nodes></smile>', "line 2: “A” .* “noisyadder”"),
    ("xdsl", "<smile>\n\n<nodes></smile>", "line 3: .* mismatched tag"),
]  # fmt: skip


@pytest.mark.parametrize(("suffix", "text", "message"), BAD_FILES, ids=[case[2] for case in BAD_FILES])
def test_bad_files_are_refused_with_their_cause(folder, suffix, text, message):
    with pytest.raises(InputError, match=message):
        opened(folder, suffix, text)


def mutated(text, draws):
    pieces = re.findall(r"\w+|.", text, re.DOTALL)
    for _ in range(draws.choice([1, 1, 2, 5])):
        at, odd = draws.randrange(len(pieces)), ["-1", "1e999", "nan", "9" * 30, "0", '"', "é", "\0", "", "(", "}"]
        pieces[at : at + draws.choice([0, 1, 1, 1, 4, 30])] = [draws.choice(draws.choice([pieces, odd]))]
    return "".join(pieces)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("suffix", ALL)
def test_mutated_files_open_soundly_or_are_refused(folder, suffix):
    write(decorated(), folder / f"whole.{suffix}")
    text, draws, refused = (folder / f"whole.{suffix}").read_text(), random.Random(0), 0
    for _ in range(MUTATIONS):
        try:
            network = opened(folder, suffix, mutated(text, draws)).document.network
        except InputError:
            refused += 1
        else:
            assert joint(network).sum() == pytest.approx(1)
    assert MUTATIONS / 4 < refused < MUTATIONS


def test_commands_take_every_format(command, folder):
    write(replace(decorated(), scenario=Scenario.observing({"Adult": "yes"})), folder / "first.dne")
    assert "Adult=yes" in command.json("infer", folder / "first.dne")["warnings"][0]
    assert "restricts names" in command.text("convert", folder / "first.dne", folder / "second.xdsl.gz")
    command.text("sample", folder / "second.xdsl.gz", "--out", folder / "cases.csv")
    command.text("fit", folder / "second.xdsl.gz", folder / "cases.csv", "--out", folder / "third.net")
    answer = command.json("infer", folder / "third.net", "--evidence", "Age (years)=12")
    assert answer["posteriors"]["Age (years)"]["9 to 30.5"] == 1
