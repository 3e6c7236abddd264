"""A diagram solved under one scenario."""

import math
from dataclasses import dataclass

from workbench.analyses.networks.query import impossible, pose
from workbench.arrays import Floats
from workbench.engine.decisions.solving import Solver, Strategy
from workbench.engine.networks.exact.propagation import propagator_for
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.decisions.definitions import Memory
from workbench.models.decisions.diagram_form import DiagramForm, diagram_form
from workbench.models.decisions.nodes import memory_of
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.networks.scenario import Scenario
from workbench.wording import listed, number, quoted


@dataclass(frozen=True, eq=False)
class Solved:
    """`options` are those of the `first` open decision, each taken whatever is seen. `exact` covers them too."""

    form: DiagramForm
    scenario: Scenario
    memory: Memory
    solver: Solver
    strategy: Strategy
    options: Floats | None
    exact: bool

    @property
    def network(self) -> Network:
        return self.form.network

    @property
    def first(self) -> Node | None:
        return next((self.network.nodes[place] for place in self.form.diagram.decisions), None)

    def warnings(self) -> list[str]:
        found = []
        if self.memory == "full" and not self.form.is_ordered:
            order = listed((f"“{self.network.names[place]}”" for place in self.form.order), 12)
            found.append(f"No path of arcs runs through the decisions, so they are taken as listed: {order}.")
        if self.strategy.ceiling is not None:
            found.append(
                "A better strategy may exist: there are too many to try. None is worth more than "
                f"{amount(self.strategy.ceiling)}, the value with full memory."
            )
        elif not self.strategy.exact:
            found.append("A better strategy may exist: there are too many to try.")
        elif not self.exact:
            found.append("This strategy is the best, but the other options may be worth more than is shown.")
        return found


def solve(network: Network, scenario: Scenario, memory: Memory | None, progress: Progress) -> Solved:
    """With the diagram's own memory, unless another is given."""
    memory = memory or memory_of(network)
    form = diagram_form(network, scenario, memory)
    solver = Solver(form.diagram, progress)
    strategy = solver.strategy()
    if math.isnan(strategy.expected_utility):
        query = pose(form.solved(strategy), scenario)
        raise impossible(query, propagator_for(query.form.structure, progress), progress)
    if math.isinf(strategy.expected_utility):
        tables = form.diagram.tables
        names = (
            name for place, name in enumerate(network.names) if place in tables and tables[place].min() == -math.inf
        )
        raise InputError(
            f"No strategy was found that avoids what {quoted(names)} forbids. Clear a choice, or give those cases a "
            "utility."
        )
    options, exact = solver.options(strategy) if form.diagram.decisions else (None, True)
    return Solved(form, scenario, memory, solver, strategy, options, exact and strategy.exact)


def evidence_in_words(network: Network, scenario: Scenario) -> str:
    given = listed(scenario.lines(network), 12)
    return given and f"Given {given}."


def amount(utility: float) -> str:
    """Cents survive up to a million, and rounding errors never show."""
    if utility == -math.inf:
        return "forbidden"
    if 1e3 <= abs(utility) < 1e6:
        return f"{utility:,.2f}".removesuffix(".00")
    return number(round(utility, 12) + 0.0, 5)
