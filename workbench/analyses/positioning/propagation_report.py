"""The fitted propagation model, as curves, tables and JSON."""

from typing import Any

import numpy as np

from workbench.analyses.positioning.site import Site
from workbench.engine.positioning.locator import PropagationFit
from workbench.engine.positioning.propagation import Propagation, path_loss_exponent
from workbench.engine.positioning.propagation_fit import fit_each, fit_heard_only
from workbench.engine.progress import Progress
from workbench.models.figures.figure import Axis, Figure, Layer, Line, Points
from workbench.models.result import Table

_MOST_POINTS = 1200


def attenuation_figure(fit: PropagationFit, has_powers: bool, progress: Progress) -> Figure:
    links, model = fit.links, fit.model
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
            Line(span, fit_heard_only(links, progress).attenuation(span, 0.0), "Biased fit to the heard alone", 1, True)
        )
    level = "Reading less power (dB)" if has_powers else "Reading (dB)"
    return Figure("Attenuation", Axis("Distance (m)", "log"), Axis(level), tuple(layers))


def transmitter_table(site: Site, fit: PropagationFit, progress: Progress) -> Table:
    placed, heard = site.transmitters.placed, np.isfinite(site.survey.readings).sum(axis=0)

    def row(name: str, count: int, own: Propagation | None) -> tuple[str | float | None, ...]:
        if own is None:
            return name, count, None, None, None
        return name, count, path_loss_exponent(own.coefficients[1]), own.sigma, float(own.coefficients[0])

    each = zip(placed, fit_each(fit.links, fit.model, len(placed), progress), strict=True)
    rows = [row("All together", int(heard[placed].sum()), fit.model)]
    rows += [row(site.ids[index], int(heard[index]), own) for index, own in each]
    headings = ("Transmitter", "Times heard", "Path-loss exponent", "σ (dB)", "At 1 m (dB)")
    return Table("Propagation", headings, tuple(rows), emphasised=0)


def propagation_values(fit: PropagationFit) -> dict[str, Any]:
    model = fit.model
    return {
        "coefficients": dict(
            zip(("constant", "log_distance", "angle_log_distance"), model.coefficients.tolist(), strict=True)
        ),
        "path_loss_exponent": path_loss_exponent(model.coefficients[1]),
        "sigma": float(model.sigma),
        "absent": float(model.absent),
    }
