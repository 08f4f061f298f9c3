"""Test whether rows of one class are alike: within groups, along the file, or as near copies.

All the tests work on residuals, which are the rows less their classes' means, in coordinates in which they
are uncorrelated. Independent rows have residuals that owe nothing to their groups or their places.
"""

from collections.abc import Sequence

import numpy as np

from bdt._data import Floats, Integers, Sample

# A z above this turns up by chance about once in 200 tries, as these statistics are skewed.
LEAST_Z = 3.0

_MOST_ROWS, _MOST_FEATURES, _SHUFFLES = 4_000, 40, 40
_STRETCHES = 20  # of neighbouring rows, to stand for a long file
_LEAST_PAIRS, _LEAST_SERIAL_EFFECT = 3, 1.5
_MOST_ROWS_FOR_COPIES = 1_200
# A larger set may be just a dense part of its class, unless its rows lie far closer than the sets do.
_MOST_LOOSE_COPIES, _LEAST_TIGHTNESS, _LEAST_SETS = 50, 5, 10
# The search for near copies tries every radius, so it needs more than other tests do.
_LEAST_Z_FOR_COPIES = 4.0
# Each class that lies apart is joined to the rest by one long link, which is no sign of copies.
_LEAST_SPARE_LINKS = 2
_TIE = 1e-9  # the length of a link between equal rows, since a length of 0 would be no link


def likeness_in_groups(
    sample: Sample, groups: Integers, without: Sequence[int] = (), trend: Floats | None = None
) -> float:
    """Return a z for how alike the rows of one class are within groups.

    `without` are features to leave out. A grouping that is a number may be a measurement, which goes with
    other measurements. So what varies smoothly with it as a `trend` does not count, and each of its values
    is set only against the next.
    """
    rows = np.argsort(groups, kind="stable")[:_MOST_ROWS]
    codes = sample.codes[rows]
    if trend is None:
        return _likeness(_residuals(sample, rows, without)[0], groups[rows], codes, strata=codes)
    smooth = [trend[rows], np.square(trend[rows] - trend[rows].mean())]
    pairs = np.unique(trend[rows], return_inverse=True)[1] // 2
    strata = pairs * (int(codes.max()) + 1) + codes
    return _likeness(_residuals(sample, rows, without, smooth)[0], groups[rows], codes, strata)


def likeness_of_classes_in_groups(sample: Sample, groups: Integers) -> float:
    """Return a z for how much more alike a group's rows of one class are than its rows of any class."""
    rows = np.argsort(groups, kind="stable")[:_MOST_ROWS]
    return _likeness(_residuals(sample, rows)[0], groups[rows], sample.codes[rows], strata=groups[rows])


def likeness_in_runs(sample: Sample, runs: Integers) -> float:
    """Return a z for how alike the rows of one class are within long runs, wherever the others stand."""
    rows = np.unique(np.linspace(0, len(runs) - 1, min(len(runs), _MOST_ROWS)).astype(int))
    codes = sample.codes[rows]
    return _likeness(_unsorted_residuals(sample, rows)[0], runs[rows], codes, strata=codes)


def serial_effect(sample: Sample, groups: Integers | None, order: Integers) -> float:
    """Return how many rows are worth one, if neighbours in an order are alike and tend to share their class.

    That is Bartlett's factor for two series that each follow their last value. Neighbours in one group are
    already allowed for, so with groups the series is one of groups, which meet at their ends.
    """
    n, length = len(order), _MOST_ROWS // _STRETCHES
    ends = np.arange(n - 1) if groups is None else np.flatnonzero(np.diff(groups[order]))
    starts = np.linspace(0, max(n - length, 0), _STRETCHES).astype(int)
    places = np.unique((starts[:, None] + np.arange(length)).clip(max=n - 1))
    if len(ends) < _MOST_ROWS:
        places = np.union1d(places, [ends, ends + 1])
    codes, (residuals, separation) = sample.codes[order[places]], _unsorted_residuals(sample, order[places])
    are_neighbours = (np.diff(places) == 1) & np.isin(places[:-1], ends)
    is_pair = are_neighbours & (np.diff(codes) == 0)
    if (pairs := int(is_pair.sum())) < _LEAST_PAIRS or not residuals.size:
        return 1.0
    overall, along = (
        _lag_correlation(series, is_pair) for series in (residuals, residuals @ separation[:, None])
    )
    if max(_fisher_z(overall, pairs * residuals.shape[1]), _fisher_z(along, pairs)) < LEAST_Z:
        return 1.0
    # An estimate near 1 falls short (Kendall, 1954), and the factor is steep there, so take its upper limit.
    shares, found = np.bincount(codes) / len(codes), min(max(overall, along), 1.0)
    upper = found + (1 + 3 * found) * len(shares) / pairs + 2 * np.sqrt((1 - found**2) / pairs)
    of_classes = (pairs / are_neighbours.sum() - shares @ shares) / (1 - shares @ shares)
    product = float(np.clip(min(upper, 1) * of_classes, 0, 1 - 2 / n))
    factor = (1 + product) / (1 - product)
    return min(n, factor * n / (len(ends) + 1)) if factor > _LEAST_SERIAL_EFFECT else 1.0


def near_copies(sample: Sample) -> Integers | None:
    """Number the rows so that near copies share a number, if the data have such copies.

    The shortest links that join all the rows are taken in turn. There are copies if the links up to some
    length all but always join rows of one class, and the longer ones do so far less often.
    """
    from scipy.sparse import coo_array, csgraph  # slow to import
    from scipy.spatial import KDTree, distance

    n, features = sample.table.height, _spread_out(sample.table.width)
    points = np.column_stack([_column(sample, at) for at in features]).astype(np.float32)
    points = (points - points.mean(axis=0)) / np.maximum(points.std(axis=0), 1e-30)
    # In a ball round the centre, each row still has its copies.
    some = np.argsort(np.einsum("ij,ij->i", points, points), kind="stable")[:_MOST_ROWS_FOR_COPIES]
    tree = csgraph.minimum_spanning_tree(
        np.triu(distance.squareform(distance.pdist(points[some]) + _TIE))
    ).tocoo()
    order = np.argsort(tree.data, kind="stable")
    is_pure = sample.codes[some[tree.row[order]]] == sample.codes[some[tree.col[order]]]
    if np.count_nonzero(~is_pure) < len(sample.levels.labels) + _LEAST_SPARE_LINKS:
        return None
    if (links := _links_of_copies(is_pure)) is None:
        return None
    radius = float(tree.data[order[links - 1]]) * 1.001
    neighbours = np.asarray(KDTree(points).query(points, min(n, 8), distance_upper_bound=radius)[1])
    own, which = np.nonzero(neighbours < n)
    graph = coo_array((np.ones(len(own)), (own, neighbours[own, which])), (n, n))
    numbers: Integers = csgraph.connected_components(graph, directed=False)[1].astype(np.intp)
    within, between = np.median(tree.data[order[:links]]), np.median(tree.data[order[links:]])
    are_tight = _TIE < within < between / _LEAST_TIGHTNESS
    most = max(_MOST_LOOSE_COPIES, n / _LEAST_SETS * are_tight)
    return numbers if np.bincount(numbers).max() <= most else None


def _links_of_copies(is_pure: np.ndarray) -> int | None:
    """Return how many of the shortest links join copies, given which of them lie within a class."""
    shorter, pure, overall = np.arange(1, len(is_pure)), np.cumsum(is_pure)[:-1], is_pure.mean()
    longer = len(is_pure) - shorter
    gaps = pure / shorter - (is_pure.sum() - pure) / longer
    z = gaps / np.sqrt(overall * (1 - overall) * (1 / shorter + 1 / longer) + 1e-12)
    z[(pure < 0.95 * shorter) | (np.minimum(shorter, longer) < 5)] = 0
    return int(z.argmax()) + 1 if z.max() > _LEAST_Z_FOR_COPIES else None


def _column(sample: Sample, at: int) -> Floats:
    data = sample.table.data
    return np.asarray(data[at] if isinstance(data, list) else data[:, at], dtype=float)


def _spread_out(count: int) -> list[int]:
    return sorted({int(at) for at in np.linspace(0, count - 1, min(count, _MOST_FEATURES))})


def _residuals(
    sample: Sample, rows: Integers, without: Sequence[int] = (), covariates: Sequence[Floats] = ()
) -> tuple[Floats, Floats]:
    """Return some rows' residuals, and the direction in which the classes lie furthest apart."""
    kept = np.delete(np.arange(sample.table.width), list(without))
    values = sample.table.rows(rows)[:, kept[_spread_out(len(kept))]]
    is_in_class = sample.codes[rows, None] == np.unique(sample.codes[rows])
    design = np.column_stack(
        [is_in_class, *(covariate - covariate.mean() for covariate in covariates)]
    ).astype(float)
    coefficients = np.linalg.lstsq(design, values - values.mean(axis=0))[0]
    residuals = values - values.mean(axis=0) - design @ coefficients
    varies = residuals.std(axis=0) > 1e-8 * values.std(axis=0)
    basis = np.eye(len(varies))[:, varies] / residuals.std(axis=0)[varies]
    # With few rows, whitening would use up the very likeness that is sought.
    if varies.any() and len(rows) > 5 * varies.sum():
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(residuals @ basis, rowvar=False)))
        basis = basis @ axes[:, variances > 1e-8] / np.sqrt(variances[variances > 1e-8])
    means = coefficients[: is_in_class.shape[1]] @ basis
    return residuals @ basis, np.linalg.svd(means - means.mean(axis=0))[2][0] if basis.size else np.zeros(0)


def _unsorted_residuals(sample: Sample, rows: Integers) -> tuple[Floats, Floats]:
    """Return residuals without any feature that the file is sorted by, since that is no dependence."""
    values, codes = sample.table.rows(rows), sample.codes[rows]
    keys = [at for at in range(min(values.shape[1], _MOST_FEATURES)) if _is_sorted(values[:, at], codes)]
    return _residuals(sample, rows, keys, [values[:, at] for at in keys])


def _likeness(residuals: Floats, groups: Integers, codes: np.ndarray, strata: np.ndarray) -> float:
    """Set the scatter between cells, each one class of one group, against that of rows shuffled in strata."""
    cells = np.unique(groups * (codes.max() + 1) + codes, return_inverse=True)[1]
    by_cell, sizes = np.argsort(cells, kind="stable"), np.bincount(cells)
    starts, by_stratum = np.cumsum(sizes) - sizes, np.argsort(strata, kind="stable")

    def scatter(values: Floats) -> float:
        return float((np.square(np.add.reduceat(values[by_cell], starts)) / sizes[:, None]).sum())

    rng, shuffled, null = np.random.RandomState(1), np.empty_like(residuals), []
    for _ in range(_SHUFFLES if residuals.size else 0):
        shuffled[by_stratum] = residuals[np.lexsort((rng.random_sample(len(strata)), strata))]
        null.append(scatter(shuffled))
    if not null or np.std(null) <= 1e-9 * np.mean(null):
        return 0.0
    return float((scatter(residuals) - np.mean(null)) / np.std(null, ddof=1))


def _is_sorted(values: Floats, codes: np.ndarray) -> bool:
    """Tell whether a feature only rises, or only falls, within each class."""
    order = np.argsort(codes, kind="stable")
    steps = np.diff(values[order])[np.diff(codes[order]) == 0]
    return bool((steps >= 0).all() or (steps <= 0).all())


def _fisher_z(correlation: float, pairs: int) -> float:
    return float(np.arctanh(np.clip(correlation, 0, 1 - 1e-12)) * np.sqrt(pairs - 2))


def _lag_correlation(residuals: Floats, is_pair: np.ndarray) -> float:
    before, after = residuals[:-1][is_pair], residuals[1:][is_pair]
    return float((before * after).sum() / (np.linalg.norm(before) * np.linalg.norm(after) + 1e-300))
