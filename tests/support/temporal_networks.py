"""Small temporal networks, and panels drawn from them."""

import numpy as np

from workbench.analyses.networks.beliefs import BELIEFS, BeliefInputs, BeliefSettings
from workbench.engine.progress import Progress
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.domains import States
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, Parent
from workbench.models.temporal.nodes import repeating


def constant(name, rows, parents=()):
    rows = np.array(rows, dtype=float)
    return Node(name, States(tuple("abcdef"[: rows.shape[-1]])), tuple(map(Parent, parents)), Table(rows))


def over_time(name, *stages):
    """Each stage is its parents, as names or (name, lag), and its table."""
    tables = [
        (tuple(Parent(one) if isinstance(one, str) else Parent(*one) for one in parents), Table(np.array(rows, float)))
        for parents, rows in stages
    ]
    return repeating(constant(name, tables[0][1].rows[0]), tables)


def chain():
    """A hidden Markov model."""
    state = over_time("State", ((), [0.6, 0.4]), ([("State", 1)], [[0.9, 0.1], [0.2, 0.8]]))
    return Network("chain", (state, over_time("Sign", (["State"], [[0.85, 0.15], [0.1, 0.9]]))))


def random_network(random):
    """With unchanging and final nodes, lags of up to 3, and parents that only some stages have."""
    sizes = dict(zip(["c", "d", "x", "y", "z", "f", "g"], random.integers(1, 4, 7).tolist(), strict=True))

    def stage(name, candidates):
        parents = [candidates[at] for at in random.permutation(len(candidates))[: random.integers(0, 4)]]
        return parents, random.dirichlet(np.ones(sizes[name]), [sizes[parent] for parent, _ in parents])

    def once(name, candidates):
        parents, rows = stage(name, [(other, 0) for other in candidates])
        return constant(name, rows, [parent for parent, _ in parents])

    nodes = [once("c", ""), once("d", "c")]
    for place, name in enumerate("xyz"):
        now = [(other, 0) for other in "cd" + "xyz"[:place]]
        earlier = [(other, lag) for lag in (1, 2, 3) for other in "xyz"]
        nodes.append(over_time(name, *(stage(name, now + earlier[: 3 * at]) for at in range(random.integers(1, 5)))))
    return Network("random", (*nodes, once("f", "cxyz"), once("g", "dzf")))


def beliefs(network, **options):
    return BELIEFS(BeliefInputs(network), BeliefSettings.parse(options), Progress()).outputs.beliefs
