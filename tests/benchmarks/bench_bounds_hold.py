"""How often each bound fails in simulation, and how much smaller it would have to be for the simulation to object."""

from tests.bounds.simulations import DELTA, WORLDS, allowed_failures, failure_rates

RUNS = 4000


def run():
    for name in WORLDS:
        failures, caught_at = failure_rates(name, RUNS)
        measured = f"fails {failures:.2%}; caught at {caught_at:.1%} of its margin"
        yield f"{name}, δ = {DELTA}", measured, f"at most {allowed_failures(RUNS):.1%}"
