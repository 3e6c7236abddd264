"""The binomial bound read backwards: what a test must look like to certify an error of at most `level`."""

from bisect import bisect_left

from workbench.engine.bounds.tails import at_most


def trials_needed(errors: int, level: float, delta: float) -> int:
    """The fewest cases among which this many errors still certify `level`."""
    enough = errors + 1
    while at_most(errors, enough, level) > delta:
        enough *= 2
    return bisect_left(range(enough), True, key=lambda trials: at_most(errors, trials, level) <= delta)


def errors_affordable(trials: int, level: float, delta: float) -> int:
    """The most errors among `trials` that certify `level`; −1 if even a faultless test does not."""
    return bisect_left(range(trials), True, key=lambda errors: at_most(errors, trials, level) > delta) - 1


def errors_to_allow(expected: float, chance: float, level: float, delta: float, most: int) -> int | None:
    """Errors with which a model whose true error is `expected` passes with this `chance`. None if over `most`.

    Sizes are whole numbers, so the chance does not rise quite evenly, and an error or two fewer may just do.
    """

    def passes(errors: int) -> bool:
        return bool(at_most(errors, trials_needed(errors, level, delta), expected) >= chance)

    enough = 0
    while not passes(enough):
        if enough >= most:
            return None
        enough = min(2 * enough + 1, most)
    return bisect_left(range(enough), True, key=passes)
