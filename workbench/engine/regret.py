"""The price of not knowing a multinomial's probabilities, under normalised maximum likelihood."""

import numpy as np
from scipy.special import gammaln, xlogy

from workbench.arrays import Floats, Integers

_SUMMED_UP_TO = 500


def multinomial_regrets(sizes: Integers, cases: Integers) -> Floats:
    """ln C(n, k), with a row for each number of states k in the rising `sizes` and a column for each n in `cases`.

    C(n, 2) is summed for small n and otherwise taken from its asymptotic series, which is then within 1e-9. Larger k
    follow from C(n, k + 2) = C(n, k + 1) + C(n, k) · n / k (Kontkanen and Myllymäki 2007).
    """
    n = np.maximum(cases, 1.0)
    binary = np.sqrt(np.pi * n / 2) * (1 + 1 / (12 * n) + 1 / (288 * n**2)) + 2 / 3 - 4 / (135 * n) + 8 / (2835 * n**2)
    for place in np.flatnonzero(cases <= _SUMMED_UP_TO):
        part = xlogy(heads := np.arange(cases[place] + 1), heads) - gammaln(heads + 1)
        binary[place] = np.exp(part + part[::-1] - part[-1]).sum()
    regrets, lower, upper = [], np.zeros(len(cases)), np.log(binary)
    for size in range(1, int(sizes[-1]) + 1):
        if size in sizes:
            regrets.append(lower)
        lower, upper = upper, upper + np.log1p(cases / size * np.exp(lower - upper))
    return np.array(regrets)


def approximate_regret(cases: Floats | float, states: Floats | float) -> Floats:
    """ln C(n, k) for any n above 0, also where the states outnumber the cases (Szpankowski and Weinberger 2012)."""
    ratio = states / cases
    root = (1 + np.sqrt(1 + 4 / ratio)) / 2
    return cases * (np.log(ratio) + (ratio + 2) * np.log(root) - 1 / root) - np.log(root + 2 / ratio) / 2
