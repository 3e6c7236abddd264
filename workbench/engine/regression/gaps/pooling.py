"""What is kept of a fit, and Rubin's rules for making one of several."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Floats
from workbench.engine.regression.censored import CensoredFit
from workbench.engine.regression.uncertainty import Uncertainty


@dataclass(frozen=True, eq=False)
class Findings:
    """`model_variances` are the coefficients' by likelihood alone. The centred covariance is about `centre`.

    `missing_information` is each coefficient's share that was lost to gaps, for findings that were pooled.
    """

    coefficients: Floats
    sigma: float
    uncertainty: Uncertainty
    centre: Floats
    model_variances: Floats
    r_squared: float
    log_likelihood: float
    missing_information: Floats | None = None

    @classmethod
    def of(cls, fit: CensoredFit, uncertainty: Uncertainty) -> "Findings":
        variances = fit.covariance().diagonal()[:-1].clip(0)
        estimate = fit.estimate
        return cls(
            estimate.coefficients,
            estimate.sigma,
            uncertainty,
            fit.readings.means,
            variances,
            fit.r_squared,
            fit.log_likelihood,
        )


def pooled(each: Sequence[Findings]) -> Findings:
    """From two or more imputations, with Barnard and Rubin's (1999) degrees of freedom. The centre is the first's."""
    first = each[0]
    count = len(each)
    estimates = np.array([[*found.coefficients, np.log(found.sigma)] for found in each])
    distances = (estimates - estimates.mean(axis=0)) * np.sqrt((1 + 1 / count) / (count - 1))
    between = distances.T @ distances
    covariance = np.mean([found.uncertainty.covariance for found in each], axis=0) + between
    distances[:, 0] += distances[:, :-1] @ first.centre
    centred = np.mean([_centred_about(found, first.centre) for found in each], axis=0) + distances.T @ distances

    share = between.diagonal()[:-1] / covariance.diagonal()[:-1]
    whole = np.mean([found.uncertainty.freedom for found in each], axis=0)
    freedom = 1 / (share**2 / (count - 1) + (whole + 3) / (whole * (whole + 1) * np.maximum(1 - share, 1e-12)))
    return Findings(
        estimates.mean(axis=0)[:-1],
        float(np.exp(estimates[:, -1].mean())),
        replace(
            first.uncertainty,
            covariance=covariance,
            centred_covariance=centred,
            freedom=np.maximum(freedom, 1.0),
            shift=np.mean([found.uncertainty.shift for found in each], axis=0),
        ),
        first.centre,
        np.mean([found.model_variances for found in each], axis=0) + between.diagonal()[:-1],
        float(np.mean([found.r_squared for found in each])),
        float(np.mean([found.log_likelihood for found in each])),
        share + 2 * (1 - share) / (freedom + 3),
    )


def _centred_about(found: Findings, centre: Floats) -> Floats:
    jacobian = np.eye(len(centre) + 1)
    jacobian[0, :-1] += centre - found.centre
    return jacobian @ found.uncertainty.centred_covariance @ jacobian.T
