"""Read a port's normal quantile plot at R's plotting positions, since each library has its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from bdt._data import Floats
from bdt.parity.figures._form import Layer
from bdt.parity.figures._numbers import joined
from bdt.parity.figures._paths import distance_from_line

REMARK = "The port's quantile plot has its own plotting positions and reference line."

_LEAST_POINTS, _MOST_POINTS = 5, 200_000
_QUARTILE = NormalDist().inv_cdf(0.75)
_ERROR = 1e-8
_normal_quantiles = np.vectorize(NormalDist().inv_cdf, otypes=[float])


def at_r_positions(r: Sequence[Layer], python: Sequence[Layer]) -> list[Layer] | None:
    """Return the port's layers with R's positions and line, or None if these are not quantile plots."""
    (r_x, r_y), (x, y) = _sorted_points(r), _sorted_points(python)
    count = len(r_x)
    if not (_LEAST_POINTS <= count == len(x) <= _MOST_POINTS and abs(r_x[0] + r_x[-1]) < _ERROR):
        return None
    if not np.allclose(r_x, _positions(count, 3 / 8 if count <= 10 else 1 / 2), 0, _ERROR):
        return None
    if not any(np.allclose(x, positions, 0, _ERROR) for positions in _usual_positions(count)):
        return None
    r_line = next(_usual_lines(r_x, r_y))
    found = []
    for layer in python:
        if layer.kind == "points":
            layer = replace(layer, columns={**layer.columns, "x": r_x[np.searchsorted(x, layer.x)]})
        elif layer.kind == "line" and any(_lies_on(layer, line) for line in _usual_lines(x, y)):
            heights = {
                f"y{end}": r_line[0] * layer.columns[f"x{end}"] + r_line[1]
                for end in ("", "1")
                if f"x{end}" in layer.columns
            }
            layer = replace(layer, columns={**layer.columns, **heights})
        found.append(layer)
    return found


def _sorted_points(layers: Sequence[Layer]) -> tuple[Floats, Floats]:
    x, y = (joined([layer.columns[side] for layer in layers if layer.kind == "points"]) for side in "xy")
    return (np.sort(x), np.sort(y)) if len(x) <= _MOST_POINTS else (x, y)


def _probabilities(count: int, offset: float) -> Floats:
    return (np.arange(1, count + 1) - offset) / (count + 1 - 2 * offset)


def _positions(count: int, offset: float) -> Floats:
    return np.asarray(_normal_quantiles(_probabilities(count, offset)))


def _usual_positions(count: int) -> Iterator[Floats]:
    """Yield Filliben's, which scipy has, Weibull's, which statsmodels has, and those of other authors."""
    filliben, last = _positions(count, 0.3175), NormalDist().inv_cdf(0.5 ** (1 / count))
    yield np.array([-last, *filliben[1:-1], last])
    yield from (_positions(count, offset) for offset in (0, 1 / 2, 3 / 8, 0.4, 1 / 3))


def _usual_lines(x: Floats, y: Floats) -> Iterator[Floats]:
    """Yield the slope and the intercept of R's line, through the quartiles, and then of other libraries'."""
    for offset in (1, 0.4):  # for R's quartiles, and for plotnine's
        lower, upper = np.interp([0.25, 0.75], _probabilities(len(y), offset), y)
        yield np.array([(upper - lower) / (2 * _QUARTILE), (upper + lower) / 2])
    yield np.polyfit(x, y, 1)
    yield from (np.array([y.std(ddof=ddof), y.mean()]) for ddof in (0, 1))
    yield np.array([1.0, 0.0])


def _lies_on(layer: Layer, line: Floats) -> bool:
    x, y = layer.along("x"), layer.along("y")
    through = np.column_stack([[-1, 1], np.polyval(line, [-1, 1])])
    return bool(np.isfinite([x, y]).all()) and distance_from_line(np.column_stack([x, y]), through) <= _ERROR
