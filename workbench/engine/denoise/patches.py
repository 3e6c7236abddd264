"""Filters groups of similar image patches together, after Dabov, Foi, Katkovnik and Egiazarian (2007)."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import dct

from workbench.arrays import Array
from workbench.engine.denoise.wavelets import noise_sd_of
from workbench.engine.kernel import inlined, summing_kernel
from workbench.engine.parallel import cores, parallel_map, spans
from workbench.engine.progress import Progress

_SIDE, _GROUP, _STRIDE, _REACH = 8, 16, 4, 16
_CELLS = _SIDE * _SIDE
_TILE = 128
_THRESHOLD_SDS = 2.7
_MOST_NOISE_PATCHES = 100_000


def _haar(size: int) -> Array:
    if size == 1:
        return np.ones((1, 1))
    return np.vstack([np.kron(_haar(size // 2), [1, 1]), np.kron(np.eye(size // 2), [1, -1])]) / 2**0.5


_COSINES = dct(np.eye(_SIDE), axis=0, norm="ortho").astype(np.float32)
_ACROSS_GROUP = _haar(_GROUP).astype(np.float32)
_MATRICES = tuple(np.ascontiguousarray(part) for part in (_COSINES, _COSINES.T, _ACROSS_GROUP.T, _ACROSS_GROUP))
_WINDOW = np.outer(*[np.kaiser(_SIDE, 2)] * 2).astype(np.float32)


def patch_noise_sd(plane: Array) -> float:
    """From the small eigenvalues of the patches' covariance, which texture hardly reaches (Chen, Zhu and Heng 2015)."""
    side = min(_SIDE, max(2, round(plane.size**0.25 / 1.5)))
    stride = max(1, round((plane.size / _MOST_NOISE_PATCHES) ** 0.5)) | 1
    patches = sliding_window_view(plane, (side, side))[::stride, ::stride].reshape(-1, side * side)
    # Blank borders and blown highlights hold no noise, and would water the estimate down.
    patches = patches[np.ptp(patches, axis=1) > 0]
    if len(patches) <= 2 * side * side:
        return 0.0
    variances = np.linalg.eigvalsh(np.cov(patches.T)).clip(0)
    while len(variances) > 2 and variances.mean() > np.median(variances):
        variances = variances[:-1]
    # Many hard edges, as in a drawing, do reach them. Those spoil few of the checkerboard differences, whose median
    # is rougher and so gets some slack.
    squares = patches.reshape(-1, side, side)[:, : side // 2 * 2, : side // 2 * 2]
    differences = squares[:, ::2, ::2] - squares[:, 1::2, ::2] - squares[:, ::2, 1::2] + squares[:, 1::2, 1::2]
    return min(float(variances.mean() ** 0.5), 1.1 * noise_sd_of(differences / 2))


def filter_groups(
    noisy: Array, guide: Array, noise_sds: Array, by_wiener: bool, progress: Progress, done: float
) -> Array:
    """Planes have the shape (channels, height, width). Patches are matched on the guide's first plane.

    Each group is thresholded or, `by_wiener`, scaled by the guide's spectrum. This is half of the job, from `done`.
    """
    channels, height, width = noisy.shape
    border = _REACH + _SIDE
    totals, weights = np.zeros((2, channels, height + 2 * border, width + 2 * border), np.float32)
    tiles = [(top, left) for top in range(0, height, _TILE) for left in range(0, width, _TILE)]

    def filtered(tile: tuple[int, int]) -> Array:
        rows, columns = (
            _mirrored(np.arange(start - border, min(start + _TILE, size) + border), size)
            for start, size in zip(tile, (height, width), strict=True)
        )
        part, guiding = (np.ascontiguousarray(planes[:, rows[:, None], columns]) for planes in (noisy, guide))
        sums = np.zeros((2, *part.shape), np.float32)
        group, spectrum, gains = np.zeros((3, _CELLS * _GROUP), np.float32)
        first = _REACH + (_STRIDE // 2 if by_wiener else _STRIDE)
        places = np.zeros((2, _GROUP), np.uint64)
        _filter_tile(
            part, guiding, noise_sds, by_wiener, first, sums[0], sums[1], group, spectrum, gains, places, *_MATRICES
        )
        return sums

    for first, last in spans(len(tiles), 8 * cores()):
        progress.report(done + first / len(tiles) / 2)
        for (top, left), sums in zip(
            tiles[first:last], parallel_map(filtered, tiles[first:last], progress), strict=True
        ):
            for whole, part in zip((totals, weights), sums, strict=True):
                whole[:, top : top + part.shape[1], left : left + part.shape[2]] += part
    inside = np.s_[:, border:-border, border:-border]
    return totals[inside] / weights[inside]


def _mirrored(indices: Array, size: int) -> Array:
    folded = indices % (2 * size)
    return np.minimum(folded, 2 * size - 1 - folded)


@inlined
def _at(index: int) -> np.uint64:
    return np.uint64(index)


@summing_kernel
def _match(plane: Array, top: int, left: int, places: Array, distances: Array) -> None:
    """The corners of the patches most like the one at (top, left), the most alike first."""
    best, row = distances[:_GROUP], distances[_GROUP : _GROUP + 2 * _REACH]
    for member in range(_GROUP):
        best[member], places[0, member], places[1, member] = np.inf if member else -1.0, top, left
    for y in range(top - _REACH, top + _REACH):
        for x in range(2 * _REACH):
            row[x] = 0
        for down in range(_SIDE):
            own, others = plane[top + down, left:], plane[y + down, left - _REACH :]
            for x in range(2 * _REACH):
                total = np.float32(0)
                for across in range(_SIDE):
                    difference = others[_at(x + across)] - own[across]
                    total += difference * difference
                row[x] += total
        for x in range(2 * _REACH):
            if row[x] < best[_GROUP - 1] and (y != top or x != _REACH):
                member = _GROUP - 1
                while best[member - 1] > row[x]:
                    best[member] = best[member - 1]
                    places[0, member], places[1, member] = places[0, member - 1], places[1, member - 1]
                    member -= 1
                best[member], places[0, member], places[1, member] = row[x], y, left - _REACH + x


@summing_kernel
def _transform(group: Array, spare: Array, within: Array, across: Array) -> None:
    """Transforms a flat (row, column, member) block along its three axes, leaving the outcome in `spare`."""
    line = _SIDE * _GROUP
    for out in range(_SIDE):
        for cell in range(line):
            total = np.float32(0)
            for source in range(_SIDE):
                total += within[out, source] * group[_at(source * line + cell)]
            spare[_at(out * line + cell)] = total
    for row in range(_SIDE):
        for out in range(_SIDE):
            for member in range(_GROUP):
                total = np.float32(0)
                for source in range(_SIDE):
                    total += within[out, source] * spare[_at(row * line + source * _GROUP + member)]
                group[_at(row * line + out * _GROUP + member)] = total
    np.dot(group.reshape(_CELLS, _GROUP), across, spare.reshape(_CELLS, _GROUP))


@inlined
def _gather(plane: Array, places: Array, group: Array) -> None:
    for member in range(_GROUP):
        for cell in range(_CELLS):
            group[_at(cell * _GROUP + member)] = plane[
                places[0, member] + _at(cell // _SIDE), places[1, member] + _at(cell % _SIDE)
            ]


@summing_kernel
def _filter_tile(
    noisy: Array, guide: Array, noise_sds: Array, by_wiener: bool, first: int, totals: Array, weights: Array,
    group: Array, spectrum: Array, gains: Array, places: Array,
    cosines: Array, inverse_cosines: Array, haar: Array, inverse_haar: Array,
) -> None:  # fmt: skip
    channels, height, width = noisy.shape
    for top in range(first, height - _REACH - _SIDE, _STRIDE):
        for left in range(first, width - _REACH - _SIDE, _STRIDE):
            _match(guide[0], top, left, places, gains)
            for channel in range(channels):
                variance, passed = np.float32(noise_sds[channel] ** 2), np.float32(0)
                _gather(noisy[channel], places, group)
                _transform(group, spectrum, cosines, haar)
                if by_wiener:
                    _gather(guide[channel], places, group)
                    _transform(group, gains, cosines, haar)
                    for cell in range(_CELLS * _GROUP):
                        gains[cell] = gains[cell] * gains[cell] / (gains[cell] * gains[cell] + variance)
                else:
                    for cell in range(_CELLS * _GROUP):
                        gains[cell] = spectrum[cell] * spectrum[cell] > np.float32(_THRESHOLD_SDS**2) * variance
                gains[0] = 1
                for cell in range(_CELLS * _GROUP):
                    spectrum[cell] *= gains[cell]
                    passed += gains[cell] * gains[cell]
                _transform(spectrum, group, inverse_cosines, inverse_haar)
                for member in range(_GROUP):
                    for down in range(_SIDE):
                        y = places[0, member] + _at(down)
                        for across in range(_SIDE):
                            x, weight = places[1, member] + _at(across), _WINDOW[down, across] / passed
                            totals[channel, y, x] += weight * group[_at((down * _SIDE + across) * _GROUP + member)]
                            weights[channel, y, x] += weight
