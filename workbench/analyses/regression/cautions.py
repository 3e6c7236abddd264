"""Says why a fit shows less than one would expect of it."""

import numpy as np

from workbench.analyses.regression.fit_report import FitReport
from workbench.models.regression.terms import Predictor
from workbench.wording import number

_FEW_DEGREES_OF_FREEDOM = 4
_FAR_OUT = 4.0
"""In standard deviations."""


def cautions(report: FitReport) -> list[str]:
    found = [_resting_on_few_rows(report, predictor) for predictor in report.cases.terms.predictors]
    if report.gaps and report.gaps.cells and report.scene.complete is None:
        found.append("No complete-rows estimate is shown: the rows with no gap are too few, or lack a category.")
    return list(filter(None, found))


def _resting_on_few_rows(report: FitReport, predictor: Predictor) -> str:
    """Robust errors leave out each row in turn, so one far along a predictor can make them very wide."""
    if predictor.shape != "linear" or predictor.is_date or report.groups is not None:
        return ""
    if report.uncertainty.freedom[report.coefficients.names.index(predictor.term_names()[0])] > _FEW_DEGREES_OF_FREEDOM:
        return ""
    values = report.cases.values[predictor.name]
    distances = np.abs(values - values.mean())
    farthest = int(distances.argmax())
    if distances[farthest] < _FAR_OUT * values.std():
        return ""
    way_out = "Check them, or give it a logarithmic shape." if values.min() > 0 else "Check them."
    return (
        f"The interval for “{predictor.name}” is wide because its effect rests on a few extreme values, such as "
        f"{number(values[farthest])} in row {report.cases.rows[farthest] + 1:,}. {way_out}"
    )
