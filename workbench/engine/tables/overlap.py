"""Whether two tables share more rows than two samples from one source would."""

import numpy as np

from workbench.arrays import Integers

_DEALS = 2000
"""Independent samples raise the alarm at most once in this many times."""
_DEALS_AT_ONCE = 50
_MOST_KINDS = 1000


def is_beyond_chance(ours: Integers, theirs: Integers) -> bool:
    """A permutation test, given a hash of each row. It assumes nothing about how often rows repeat by chance.

    Dealt afresh between the tables, a row's twin lands in its own table as readily as in the other. Copies do not.
    """
    _, kinds, sizes = np.unique(np.concatenate([ours, theirs]), return_inverse=True, return_counts=True)
    repeated = np.flatnonzero(sizes > 1)[:_MOST_KINDS]
    own = np.bincount(kinds[: len(ours)], minlength=len(sizes))[repeated]
    sizes = sizes[repeated]
    pairs = np.minimum(own, sizes - own).sum()
    if not pairs:
        return False
    with_the_rest = np.append(sizes, len(kinds) - sizes.sum())
    random = np.random.default_rng(0)
    for _ in range(_DEALS // _DEALS_AT_ONCE):
        dealt = random.multivariate_hypergeometric(with_the_rest, len(ours), _DEALS_AT_ONCE)[:, :-1]
        if (np.minimum(dealt, sizes - dealt).sum(axis=1) >= pairs).any():
            return False
    return True
