"""A rate that the program states, beside the one that a simulation found."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rate:
    """One row of `python -m tests.benchmarks coverage`. `simulated` should lie from `least` to `most`.

    For an interval or a bound both rates say how often it holds; for a claim, how often it is made in noise.
    """

    what: str
    nominal: float
    simulated: float
    runs: int
    least: float = 0.0
    most: float = 1.0
    remark: str = ""

    @property
    def holds(self):
        return self.least <= self.simulated <= self.most

    @property
    def target(self):
        if self.most >= 1:
            return f"at least {self.least:.1%}"
        if self.least <= 0:
            return f"at most {self.most:.1%}"
        return f"{self.least:.1%} to {self.most:.1%}"
