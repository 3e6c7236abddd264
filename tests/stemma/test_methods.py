import zlib
from itertools import permutations, product

import numpy as np
import pytest

from workbench.analyses.stemma.settings import StemmaInputs, StemmaSettings
from workbench.analyses.stemma.trace import STEMMA
from workbench.engine.progress import Progress
from workbench.engine.stemma import parsimony
from workbench.engine.stemma.alignment import align
from workbench.engine.stemma.ancestors import ancestral_readings
from workbench.engine.stemma.distances import neighbour_joining, spanning_tree
from workbench.engine.stemma.rhm import Annealing
from workbench.engine.stemma.segments import cut_into_segments
from workbench.engine.stemma.simulator import simulate
from workbench.engine.stemma.trees import Tree, sign_similarity
from workbench.engine.stemma.variants import variants
from workbench.examples.stemma import as_collation
from workbench.models.stemma.collation import Collation

WORDS = ("", "lorem", "ipsum", "dolor", "amet")


def random_tree(random, witnesses):
    apart = random.random((witnesses, witnesses))
    return neighbour_joining((apart + apart.T) * (1 - np.eye(witnesses)))


def cheapest(edges, choices, cost):
    return min(sum(cost(chosen[one], chosen[other]) for one, other in edges) for chosen in product(*choices))


def fewest_changes(tree, readings):
    choices = [
        [reading] if reading >= 0 else range(3) for reading in [*readings, *[-1] * (tree.nodes - tree.witnesses)]
    ]
    return cheapest(tree.edges.tolist(), choices, lambda one, other: one != other)


def trace(collation, **options):
    return STEMMA(StemmaInputs(collation), StemmaSettings(**options), Progress())


@pytest.mark.parametrize("seed", range(4))
def test_the_dynamic_programme_matches_brute_force_before_and_after_moves(seed):
    random = np.random.default_rng(seed)
    rows = random.integers(0, 5, (9, 5))
    rows[3:6, seed] = -1
    annealing = Annealing(cut_into_segments(rows, WORDS, 3, Progress()), np.ones(3), random_tree(random, 5))

    def copying(source, copy):
        return 0 if source == copy else len(zlib.compress(source + copy, 9)) - len(zlib.compress(source, 9))

    for _ in range(3):
        edges = [(parent, node) for node, parent in enumerate(annealing.parents.tolist()) if parent >= 0]
        expected = 0
        for segment in rows.reshape(3, 3, 5):
            texts = [None if own[0] < 0 else "".join(WORDS[w] + " " for w in own if w).encode() for own in segment.T]
            seen = {text for text in texts if text is not None}
            expected += cheapest(edges, [seen if text is None else [text] for text in texts + [None] * 4], copying)
        assert annealing.cost == expected >= annealing.least
        annealing.advance(0, 60, 1000, random)


@pytest.mark.parametrize("seed", range(4))
def test_parsimony_and_the_worth_of_an_edge_match_brute_force(seed):
    random = np.random.default_rng(seed)
    tree, readings = random_tree(random, 5), random.integers(-1, 3, (5, 12)).astype(np.int16)
    expected = np.array([fewest_changes(tree, place) for place in readings.T])
    parents, children = tree.as_binary()
    assert (parsimony.changes(parents, children, parsimony.as_sets(readings)) == expected).all()
    chosen = ancestral_readings(tree, readings)
    assert ((chosen[tree.edges[:, 0]] != chosen[tree.edges[:, 1]]).sum(axis=0) == expected).all()
    savings = parsimony.savings(parents, children, parsimony.as_sets(readings))
    for one, other in np.sort(tree.edges):
        merged = Tree.joining(
            5, [edge for edge in np.where(tree.edges == other, one, tree.edges) if edge[0] != edge[1]]
        )
        lower = other if parents[other] == one else one
        assert (savings[lower] == [fewest_changes(merged, place) for place in readings.T] - expected).all()


def test_distance_methods_recover_a_tree_from_its_own_distances():
    tree = random_tree(np.random.default_rng(0), 12)
    assert set(neighbour_joining(tree.steps()[:12, :12]).splits()) == set(tree.splits())
    assert (spanning_tree(tree.steps()).steps() == tree.steps()).all()


def test_sign_similarity_follows_its_definition():
    one, other = (random_tree(np.random.default_rng(seed), 7).steps()[:7, :7] for seed in (1, 2))
    terms = [
        1 - abs(np.sign(one[a, b] - one[a, c]) - np.sign(other[a, b] - other[a, c])) / 2
        for a, b, c in permutations(range(7), 3)
    ]
    assert sign_similarity(one, other) == pytest.approx(np.mean(terms))


def test_a_long_omission_and_a_transposition_each_count_once():
    rows = np.tile(np.arange(1, 13)[:, None], 5)
    rows[2:7, :2], rows[9:11, 4] = 0, (11, 10)
    assert sorted(variants(rows).T.tolist()) == [[0, 0, 0, 0, 1], [1, 1, 0, 0, 0]]


def test_auto_beats_the_distance_methods():
    collation = as_collation(simulate(3, witnesses=20))
    auto, nj, mst = (trace(collation, method=method, bootstrap=5).values for method in ("auto", "nj", "mst"))
    assert auto["sign_similarity"] > max(nj["sign_similarity"], mst["sign_similarity"])
    assert np.median(auto["support"]) == 1


def test_a_witness_that_mixes_two_sources_is_flagged():
    tradition = simulate(7, witnesses=20, words=800, contaminated=1)
    values = trace(as_collation(tradition), bootstrap=0).values
    assert list(values["contaminated"]) == [values["witnesses"][tradition.contaminated[0]]]


@pytest.mark.parametrize("method", ["auto", "rhm", "nj", "mst"])
@pytest.mark.parametrize(
    "texts", [["ab", "ac"], ["ab", "ac", "bc"], ["ab"] * 6, [["a", None], [None, "b"], ["a", "c"]]]
)
def test_few_or_identical_witnesses_give_a_tree(method, texts):
    stemma = trace(Collation.of_texts("", "ABCDEF"[: len(texts)], texts), method=method, steps=300).outputs.stemma
    assert len(stemma.edges) == len(stemma.names) - 1 and np.isfinite(stemma.tree.steps()).all()


def test_alignment_keeps_every_word_in_order_and_finds_the_true_rows():
    true = simulate(0, witnesses=6, words=200).texts
    rows = [[row for row, word in enumerate(text) if word] for text in true]
    places = align([[word for word in text if word] for text in true], Progress())
    for own, column in zip(rows, places.T, strict=True):
        assert column[column >= 0].tolist() == list(range(len(own)))
    origins = [{rows[text][place] for text, place in enumerate(row) if place >= 0} for row in places]
    assert np.mean([len(origin) == 1 for origin in origins]) > 0.9
