"""What the fitted models have to say for themselves, as curves, tables and JSON."""

from dataclasses import replace
from typing import Any

import numpy as np

from workbench.analyses.iterative import fit_values, fit_warnings
from workbench.analyses.positioning.site import Site
from workbench.engine.positioning.evidence import USUAL_WEIGHTS
from workbench.engine.positioning.fitting import Fit, PropagationFit
from workbench.engine.positioning.propagation import Propagation, path_loss_exponent
from workbench.engine.positioning.propagation_fit import fit_each, fit_heard_only
from workbench.engine.progress import Progress
from workbench.models.figures.figure import Axis, Figure, Layer, Line, Points
from workbench.models.result import Made, Result, Table

_MOST_POINTS = 1200


def with_models(result: Result[Made], site: Site, fit: Fit, progress: Progress) -> Result[Made]:
    if (model := fit.propagation) is not None:
        detail = result.detail
        if model.scans < len(site.survey.points):
            detail += (
                f" The propagation model was fitted to {model.scans:,} of the survey's scans, spread over its places."
            )
        result = replace(
            result,
            detail=detail,
            figures=(*result.figures, attenuation_figure(model, bool(site.transmitters.powers.any()), progress)),
            tables=(*result.tables, transmitter_table(site, model, progress)),
            warnings=(*result.warnings, *(f"Propagation model: {text}" for text in fit_warnings(model.history))),
            values={**result.values, **fit_values(model.history), "propagation": propagation_values(model)},
            history=model.history,
        )
    if (auto := fit.locator.auto) is not None:
        weights = dict(zip(USUAL_WEIGHTS, auto.weights.round(3).tolist(), strict=True))
        table = Table("What Auto weighs", ("Evidence", "Weight"), tuple(weights.items()))
        result = replace(result, tables=(*result.tables, table), values={**result.values, "weights": weights})
    return result


def attenuation_figure(fit: PropagationFit, has_powers: bool, progress: Progress) -> Figure:
    model = fit.model
    # As if on the transmitter's own floor, so that one line serves all.
    restored = -model.floor_loss * fit.links.design[:, 3]
    links = replace(fit.links, lower=fit.links.lower + restored, upper=fit.links.upper + restored)
    distances = np.exp(links.design[:, 1])
    span = np.geomspace(distances.min(), distances.max(), 50)
    layers: list[Layer] = []
    for chosen, label, share in ((links.silent, "Not heard: at most this", 3), (~links.silent, "Heard", 1)):
        rows = np.random.default_rng(0).permutation(np.flatnonzero(chosen))[: _MOST_POINTS // share]
        if len(rows) and share == 1:
            layers.append(Points(distances[rows], (links.lower[rows] + links.upper[rows]) / 2, label, "muted", size=4))
        elif len(rows):
            layers.append(Points(distances[rows], links.upper[rows], label, "faint", "down", 7))
    if links.design[:, 2].any():
        layers += [
            Line(span, model.attenuation(span, 0.0), "Ahead (0°)", 0),
            Line(span, model.attenuation(span, np.pi), "Behind (180°)", 2),
        ]
    else:
        layers.append(Line(span, model.attenuation(span, 0.0), "Fit, any direction", 0))
    if links.silent.any() and model.absent < 1:
        layers.append(
            Line(
                span,
                fit_heard_only(fit.links, progress).attenuation(span, 0.0),
                "Biased fit to the heard alone",
                1,
                True,
            )
        )
    level = "Reading less power (dB)" if has_powers else "Reading (dB)"
    title = "Attenuation, less that of floors" if model.floor_loss else "Attenuation"
    return Figure(title, Axis("Distance (m)", "log"), Axis(level), tuple(layers))


def transmitter_table(site: Site, fit: PropagationFit, progress: Progress) -> Table:
    placed, heard = site.transmitters.placed, np.isfinite(site.survey.readings).sum(axis=0)

    def row(name: str, count: int, own: Propagation | None) -> tuple[str | float | None, ...]:
        if own is None:
            return name, count, None, None, None, None
        return (
            name,
            count,
            path_loss_exponent(own.coefficients[1]),
            own.sigma,
            float(own.coefficients[0]),
            own.floor_loss or None,
        )

    each = zip(placed, fit_each(fit.links, fit.model, len(placed), progress), strict=True)
    rows = [row("All together", int(heard[placed].sum()), fit.model)]
    rows += [row(site.ids[index], int(heard[index]), own) for index, own in each]
    headings = ("Transmitter", "Times heard", "Path-loss exponent", "σ (dB)", "At 1 m (dB)", "For each floor (dB)")
    shown = len(headings) if site.floors else -1
    return Table("Propagation", headings[:shown], tuple(cells[:shown] for cells in rows), emphasised=0)


def propagation_values(fit: PropagationFit) -> dict[str, Any]:
    model = fit.model
    return {
        "coefficients": dict(
            zip(("constant", "log_distance", "angle_log_distance"), model.coefficients.tolist(), strict=True)
        ),
        "path_loss_exponent": path_loss_exponent(model.coefficients[1]),
        "sigma": float(model.sigma),
        "absent": float(model.absent),
        "floor_loss": float(model.floor_loss),
    }
