"""Compute a display from R's data as a Python library does.

Each public function returns a sentence on the port's method if that gives the port's numbers, and else "".
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bdt._data import Floats
from bdt.parity.figures._numbers import agree, are_close, distinct, largest, nearest
from bdt.parity.judge import Rule

# lowess takes the square of this in time and memory, for each span that is tried.
MOST_SMOOTHED_ROWS = 2_000

# The port's bandwidth is found from its curve, so a redrawn curve is held to this share of its height.
_FITTED_ERROR = 1e-6
# R bins its data before it smooths them, so its own density is only this near to the exact one.
_BINNED_ERROR = 0.02
_WHISKER_REACH = 1.5  # times the box's height
_MOST_TERMS = 4_000_000  # in one evaluation of a density
_LEAST_VERTICES = 8
_SPANS = (2 / 3, 1 / 3, *(np.arange(1, 21) / 20))
_MOST_LOWESS_FITS = 4  # a first, and three that weigh down its outliers


def histogram(sample: Floats, r_bins: Floats, bins: Floats) -> str:
    """Try the port's bins on R's sample. Each row of bins has two edges and a height."""
    r_widths, widths = (edges[:, 1] - edges[:, 0] for edges in (r_bins, bins))
    # The port must keep R's scale, which fixes either the sum of the heights or the area.
    by_height, by_area = bins[:, 2] / r_bins[:, 2].sum(), bins[:, 2] * widths / (r_bins[:, 2] @ r_widths)
    if not any(
        _are_its_counts(np.sort(sample), bins[:, :2], shares * len(sample)) for shares in (by_height, by_area)
    ):
        return ""
    return "The port's histogram has its own bins. R's data give their heights."


def _are_its_counts(values: Floats, edges: Floats, counts: Floats) -> bool:
    """Tell whether some sorted values all fall into the bins as counted. One on an edge may go either way."""
    whole, slack = counts.round(), 1e-9 * largest(edges)
    if not (np.allclose(counts, whole, 1e-8, 1e-8) and whole.sum() == len(values)):
        return False
    below = np.column_stack([whole.cumsum() - whole, whole.cumsum()])
    fewest, most = np.searchsorted(values, edges - slack), np.searchsorted(values, edges + slack, "right")
    return bool(((fewest <= below) & (below <= most)).all())


def box(sample: Floats, r_box: Floats, drawn: Floats, rule: Rule) -> str:
    """Try each rule for the hinges on R's sample.

    A box is five statistics, then its outliers in rising order.
    """
    values, half = np.sort(sample), (len(sample) + 1) // 2
    hinges = {
        "the quartiles": np.percentile(values, [25, 75]),
        "Tukey's hinges": np.array([np.median(values[:half]), np.median(values[-half:])]),
    }
    # R's whiskers may have been asked to reach all values.
    reaches = (
        [_WHISKER_REACH, np.inf] if (r_box[0], r_box[4]) == (values[0], values[-1]) else [_WHISKER_REACH]
    )
    for name, (lower, upper) in hinges.items():
        for reach in reaches:
            beyond = np.maximum(lower - values, values - upper)
            is_inside = beyond <= (reach * (upper - lower) if reach < np.inf else reach)
            ends = values[is_inside].min(initial=lower), values[is_inside].max(initial=upper)
            redrawn = np.array([ends[0], lower, np.median(values), upper, ends[1], *values[~is_inside]])
            if agree(redrawn[:5] if len(drawn) == 5 else redrawn, drawn, rule):
                return f"The port's boxes end at {name} of R's data, and R's own a little elsewhere."
    return ""


class _Fit(NamedTuple):
    factor: float
    error: float  # the largest, as a share of the greatest height


def _best_fit(estimate: Callable[[float], Floats], heights: Floats, bandwidths: Floats) -> _Fit:
    """Find the bandwidth and the factor with which an estimate is nearest to some heights."""
    from scipy.optimize import least_squares  # slow to import

    def factor_for(curve: Floats) -> float:
        return float(curve @ heights) / max(float(curve @ curve), 1e-300)

    def errors(log_bandwidth: Floats) -> Floats:
        curve = estimate(float(np.exp(log_bandwidth[0])))
        return np.asarray((factor_for(curve) * curve - heights) / heights.max())

    starts = np.log(bandwidths)[:, None]
    start = starts[np.argmin([np.abs(errors(start)).max() for start in starts])]
    found = least_squares(
        errors, start, bounds=(start - 1, start + 1), xtol=1e-13, ftol=1e-15, gtol=1e-15, max_nfev=30
    )
    return _Fit(factor_for(estimate(float(np.exp(found.x[0])))), float(np.abs(found.fun).max()))


def _some_rows(vertices: Floats, terms_for_each: int) -> Floats:
    """Thin out the vertices of a density of so many values that all would take too long."""
    return vertices[:: max(1, len(vertices) // max(_MOST_TERMS // terms_for_each, _LEAST_VERTICES))]


def _gaussian_fit(sample: Floats, curve: Floats) -> _Fit:
    values, counts = np.unique(sample, return_counts=True)
    x, heights = _some_rows(curve, max(len(values), 1)).T
    if len(values) < 2 or not (heights.max() > 0 and np.isfinite([*x, *heights, *values[[0, -1]]]).all()):
        return _Fit(np.nan, np.inf)
    squares, weights = (x[:, None] - values) ** 2, counts / len(sample) / np.sqrt(2 * np.pi)

    def estimate(bandwidth: float) -> Floats:
        return np.asarray(np.exp(squares / (-2 * bandwidth**2)) @ weights / bandwidth)

    return _best_fit(estimate, heights, sample.std() * np.geomspace(0.01, 3, 12))


def has_an_area_of_1(r_curve: Floats, sample: Floats) -> bool:
    """Tell whether R's curve is a density as it stands, and is not scaled to counts."""
    return abs(_gaussian_fit(sample, r_curve[:: max(1, len(r_curve) // 32)]).factor - 1) < _BINNED_ERROR


def density(sample: Floats, curve: Floats, is_log: bool, areas: Sequence[float] = ()) -> str:
    """Try a Gaussian kernel of any bandwidth. The curve must have one of these `areas`, if any are given."""
    for scale in (np.asarray, np.log10) if is_log else (np.asarray,):
        fit = _gaussian_fit(scale(sample), np.column_stack([scale(curve[:, 0]), curve[:, 1]]))
        if fit.error <= _FITTED_ERROR and (
            not areas or np.isclose(fit.factor, areas, 10 * _FITTED_ERROR).any()
        ):
            is_a_share = bool(areas) and not np.isclose(fit.factor, 1, 10 * _FITTED_ERROR)
            share = ", and is scaled by its group's share of the rows" if is_a_share else ""
            return f"The port's density has its own bandwidth{share}. R's data give its curve."
    return ""


def density_map(x: Floats, y: Floats, grid: Floats) -> str:
    """Try a Gaussian kernel that is shaped as the data's covariance, as scipy's and seaborn's are."""
    nodes = _some_rows(grid, 8 * len(x))
    if not (np.isfinite(nodes).all() and nodes[:, 2].max() > 0):
        return ""
    offsets = nodes[:, None, :2] - np.column_stack([x, y])
    squares = np.einsum("nsi,ij,nsj->ns", offsets, np.linalg.pinv(np.cov(x, y)), offsets)

    def estimate(bandwidth: float) -> Floats:
        return np.asarray(np.exp(squares / (-2 * bandwidth**2)).sum(axis=1))

    if _best_fit(estimate, nodes[:, 2], np.geomspace(0.03, 2, 8)).error > _FITTED_ERROR:
        return ""
    return "The port's density has its own bandwidth. R's data give its contours."


def is_drawn_at(x: Floats, curve: Floats) -> bool:
    """Tell whether a curve has its vertices at the data's own places, as that of lowess has."""
    places, own = distinct(x), distinct(curve[:, 0])
    return len(places) == len(own) and bool(are_close(places, own, largest(x)).all())


def smoother(x: Floats, y: Floats, curve: Floats) -> str:
    """Try lowess, as seaborn and statsmodels have it, with the usual spans."""
    if not is_drawn_at(x, curve):
        return ""
    rows, distances = nearest(curve[:, 0], x), np.abs(x[:, None] - x)
    reaches = np.sort(distances, axis=1)
    for span in _SPANS:
        reach = reaches[:, max(2, int(span * len(x) + 1e-10)) - 1, None]
        errors = (
            np.abs(fitted[rows] - curve[:, 1]).max() for fitted in _lowess_fits(x, y, distances / reach)
        )
        if any(error <= _FITTED_ERROR * np.ptp(y) for error in errors):
            return f"The port's smoother is lowess with a span of {span:.2g}. R's data give its curve."
    return ""


def _lowess_fits(x: Floats, y: Floats, distances: Floats) -> Iterator[Floats]:
    """Yield the fits of Cleveland (1979) in turn. `distances` are in units of each window's reach."""
    inside = np.nan_to_num(distances).clip(0, 1)
    nearness, robustness = 1 - inside * inside * inside, np.ones(len(x))
    nearness *= nearness * nearness
    x = x - x.mean()
    terms = np.column_stack([np.ones_like(x), x, y, x * x, x * y])
    for _ in range(_MOST_LOWESS_FITS):
        sums = nearness @ (robustness[:, None] * terms)
        _, mean_x, mean_y, mean_xx, mean_xy = (sums / sums[:, :1]).T
        variance = mean_xx - mean_x**2
        slope = np.where(variance > 1e-12 * x.var(), (mean_xy - mean_x * mean_y) / variance, 0)
        yield (fitted := mean_y + slope * (x - mean_x))
        residuals = np.abs(y - fitted)
        robustness = (1 - np.nan_to_num(residuals / (6 * np.median(residuals))).clip(0, 1) ** 2) ** 2
