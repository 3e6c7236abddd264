"""How the total utility may turn out under the best strategy."""

from typing import Any

import numpy as np

from workbench.analyses.decisions.solved import Solved, amount
from workbench.analyses.networks.query import pose
from workbench.engine.decisions.outcomes import Outcomes, outcomes
from workbench.engine.progress import Progress
from workbench.models.decisions.definitions import Utility
from workbench.models.figures.figure import Axis, Bars, Figure, Rule
from workbench.models.result import Table
from workbench.wording import percent

_MOST_BARS = 40


def outcomes_of(solved: Solved, progress: Progress) -> Outcomes:
    query = pose(solved.form.solved(solved.strategy), solved.scenario)
    nodes = enumerate(solved.network.nodes)
    amounts = {place: node.definition.amounts for place, node in nodes if isinstance(node.definition, Utility)}
    structure = query.form.structure
    return outcomes(structure, query.tables, query.findings, amounts, progress)


def outcome_sentence(found: Outcomes) -> str:
    totals = found.totals
    if len(totals) == 1:
        return f"The outcome is sure to be {amount(totals[0])}."
    loss = float(found.chances[totals < 0].sum())
    risk = f", with a {percent(loss)} chance of ending below 0" if totals[0] < 0 <= totals[-1] else ""
    if found.cases is None:
        return f"Outcomes run from {amount(totals[0])} to {amount(totals[-1])}{risk}."
    low, high = (amount(found.quantile(share)) for share in (0.05, 0.95))
    return f"In a simulation worth {found.cases:,.0f} cases, 90% of outcomes lie from {low} to {high}{risk}."


def outcome_values(found: Outcomes) -> dict[str, Any]:
    totals, chances, _ = _grouped(found) if found.cases else (found.totals, found.chances, 0)
    rows = zip(totals.tolist(), chances.tolist(), strict=True)
    return {
        "outcomes": [{"utility": total, "probability": chance} for total, chance in rows],
        "outcomes_exact": found.cases is None,
    }


def outcome_table(found: Outcomes) -> Table:
    totals, chances, width = _grouped(found)
    rows = tuple(zip(totals.tolist(), chances.tolist(), np.minimum(chances.cumsum(), 1).tolist(), strict=True))
    headings = (f"Utility, ± {amount(width / 2)}" if width else "Utility", "Chance", "This or less")
    return Table("Outcomes", headings, rows, dict.fromkeys(headings[1:], "percent"))


def outcome_figure(found: Outcomes, expected: float) -> Figure:
    totals, chances, width = _grouped(found)
    span = float(np.ptp(totals)) or 1.0
    thickness = 0.9 * width or max(span / 150, min(span / 25, 0.9 * float(np.diff(totals).min(initial=span))))
    layers = (Bars(totals, chances, colour="accent", thickness=thickness), Rule(expected, "expected", vertical=True))
    return Figure("Outcomes of the best strategy", Axis("Total utility"), Axis("Chance", style="percent"), layers)


def _grouped(found: Outcomes) -> tuple[np.ndarray, np.ndarray, float]:
    """Many totals go into equal ranges, whose width comes last."""
    if len(found.totals) <= _MOST_BARS:
        return found.totals, found.chances, 0.0
    chances, edges = np.histogram(found.totals, _MOST_BARS, weights=found.chances)
    return (edges[:-1] + edges[1:]) / 2, chances, float(edges[1] - edges[0])
