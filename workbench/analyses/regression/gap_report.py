"""What is said of the gaps in a regression that was pooled from imputations."""

from collections.abc import Mapping
from dataclasses import dataclass

from workbench.analyses.regression.cases import Cases
from workbench.analyses.regression.coefficients import Coefficients, ratios
from workbench.analyses.regression.imputed import unanswered_share
from workbench.arrays import Floats
from workbench.engine.regression.gaps.pooling import Findings
from workbench.models.regression.model import Scene
from workbench.models.result import Table
from workbench.wording import counted, listed

_LOST = "Information lost"
_MOST_NAMED = 3


@dataclass(frozen=True, eq=False)
class GapReport:
    """`lost` is each coefficient's share of information. `cells` counts the gaps in each column, where they are known.

    `unanswered` rows have no response, and are not among the rows of the fit.
    """

    imputations: int
    lost: Floats
    cells: Mapping[str, int] | None = None
    complete_rows: int | None = None
    unanswered: int = 0

    @classmethod
    def of(cls, cases: Cases, completed: Cases, imputations: int, findings: Findings) -> "GapReport":
        assert findings.missing_information is not None
        lost = findings.missing_information
        if unanswered := len(cases.unanswered_rows):
            lost = 1 - (1 - lost) * (1 - unanswered_share(completed))
        return cls(imputations, lost, cases.gap_counts(), len(cases.complete_rows), unanswered)

    def sentence(self) -> str:
        if self.cells is None:
            return f"Pooled from {counted(self.imputations, 'imputation')} by Rubin's rules."
        parts = [f"{count:,} in {name}" for name, count in self.cells.items()]
        if len(parts) > _MOST_NAMED + 1:
            rest = list(self.cells.values())[_MOST_NAMED:]
            parts[_MOST_NAMED:] = [f"{sum(rest):,} in {len(rest):,} other columns"]
        gaps = listed(parts)
        return (
            f"Only {self.complete_rows:,} are complete. The gaps, {gaps}, are imputed {self.imputations:,} times, on "
            "the assumption that they are like the cells of similar rows."
        )

    def table(self, coefficients: Coefficients, scene: Scene) -> Table:
        """For lifetimes in time ratios, as the table before it."""
        are_ratios = scene.distribution is not None and len(coefficients.names) > 1
        estimates = {"Every row": coefficients.estimates, "Complete rows only": scene.complete}
        shown = {
            heading: (ratios(numbers) if are_ratios else numbers).tolist()
            for heading, numbers in estimates.items()
            if numbers is not None
        }
        rows = tuple(zip(coefficients.names, *shown.values(), self.lost.tolist(), strict=True))
        title = f"What the gaps do to the {'time ratios' if are_ratios else 'coefficients'}"
        return Table(title, ("Term", *shown, _LOST), rows[1:] if are_ratios else rows, {_LOST: "percent"})
