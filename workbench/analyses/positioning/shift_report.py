"""How the scans differ from the survey, in a sentence, a table and JSON."""

from dataclasses import replace
from typing import Any

import numpy as np

from workbench.analyses.positioning.positions import Positions
from workbench.analyses.positioning.site import Site
from workbench.models.result import Made, Result, Table
from workbench.wording import counted, listed, quoted

_NOTICEABLE_WIDENING = 1.1
_SCANS_TO_TELL = 10


def with_shift(result: Result[Made], site: Site, positions: Positions) -> Result[Made]:
    found = positions.found
    if found.unlike is not None:
        unlike = int(found.unlike.sum())
        result = replace(result, values={**result.values, "unlike_survey": unlike})
        if unlike:
            warning = (
                f"{counted(unlike, 'scan')} looked unlike anything surveyed, and may be from elsewhere. "
                "Such a scan's circle covers most of the site, and the exported column “unlike_survey” marks it."
            )
            result = replace(result, warnings=(*result.warnings, warning))
    if (shift := found.shift) is None:
        return result
    lines = zip(positions.device_names, shift.offsets.tolist(), shift.gains.tolist(), strict=True)
    devices = {name: {"offset": offset, "gain": gain} for name, offset, gain in lines}
    values: dict[str, Any] = {
        "offset": float(shift.offsets[positions.devices].mean()),
        "gain": float(shift.gains[positions.devices].mean()),
        "extra_noise": shift.noise**0.5,
        "lost": [site.ids[index] for index in np.flatnonzero(shift.lost)],
        "changed": {site.ids[index]: float(shift.own_offsets[index]) for index in np.flatnonzero(shift.own_offsets)},
        "widening": found.widening,
        "devices": devices if len(devices) > 1 else {},
    }
    tables = (*result.tables, _table(values))
    differs_by_device = bool(np.ptp(shift.offsets) or np.ptp(shift.gains))
    detail = f"{result.detail} {_sentence(values, differs_by_device, len(positions.devices))}"
    return replace(result, detail=detail, tables=tables, values={**result.values, "shift": values})


def _sentence(values: dict[str, Any], differs_by_device: bool, scans: int) -> str:
    offset = values["offset"]
    parts = ["levels that differ by device"] if differs_by_device else []
    if offset and not differs_by_device:
        parts.append(f"levels {abs(offset):.1f} dB {'stronger' if offset > 0 else 'weaker'}")
    if values["gain"] != 1 and not differs_by_device:
        parts.append(f"a gain of {values['gain']:.2f}")
    if values["lost"]:
        parts.append(f"no sign of {quoted(values['lost'], 3)}")
    if values["changed"]:
        parts.append(f"a change in the power of {quoted(values['changed'], 3)}")
    if values["extra_noise"]:
        parts.append(f"{values['extra_noise']:.1f} dB more noise")
    sentence = "The scans show no steady difference from the survey."
    if scans < _SCANS_TO_TELL:
        sentence = f"From only {counted(scans, 'scan')}, a difference from the survey may go unnoticed."
    if parts:
        sentence = f"Compared with the survey, the scans show {listed(parts, len(parts))}; that was allowed for."
    if values["widening"] > _NOTICEABLE_WIDENING:
        sentence += f" They fit the map less well, so circles are {values['widening']:.1f} times as wide."
    return sentence


def _table(values: dict[str, Any]) -> Table:
    rows = [
        ("Offset (dB)", "All scans", values["offset"]),
        ("Gain", "All scans", values["gain"]),
        ("Extra noise (dB)", "All scans", values["extra_noise"]),
        ("Circles widened by", "All scans", values["widening"]),
    ]
    for name, line in values["devices"].items():
        rows += [("Offset (dB)", f"Device {name}", line["offset"]), ("Gain", f"Device {name}", line["gain"])]
    rows += [("Change of power (dB)", name, change) for name, change in values["changed"].items()]
    rows += [("No longer heard", name, None) for name in values["lost"]]
    return Table("How the scans differ from the survey", ("Shift", "Of", "Size"), tuple(rows))
