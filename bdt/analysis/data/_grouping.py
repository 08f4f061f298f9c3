"""Look for signs that rows are not independent: a column of groups or of times, and rows that are copies."""

import warnings

import numpy as np
import pandas as pd

from bdt._data import Floats, Integers
from bdt.analysis.data._suitability import is_named_like_an_identifier
from bdt.evaluation import chance_of_at_least

_ROWS_TO_INSPECT, _COLUMNS_TO_INSPECT = 20_000, 20
_MOST_DATES_IN_ANY_SPELLING = 50_000  # as pandas reads those one at a time
# With fewer values, a column is more often a fixed factor, such as sex or species, than a sample of units.
LEAST_GROUPS = 4


def could_be_a_grouping(values: pd.Categorical | Floats) -> bool:
    """Tell whether a column has labels or whole numbers that repeat."""
    if _has_fractions(values):
        return False
    return LEAST_GROUPS <= len(pd.unique(values)) <= 0.75 * len(values)


def _has_fractions(values: pd.Categorical | Floats) -> bool:
    """Tell from its first rows whether a column holds numbers that are not whole."""
    return not isinstance(values, pd.Categorical) and bool(np.any(values[:1_000] % 1 > 0))


def counts_the_rows(values: Floats) -> bool:
    """Tell whether a column numbers the rows, some of which may have been removed since."""
    if _has_fractions(values) or not (known := values[np.isfinite(values)]).size:
        return False
    return bool(np.ptp(known) < 2 * len(known) and len(pd.unique(known)) == len(known))


def ranks_in_time(dates: pd.Categorical) -> Floats:
    """Return each row's place in order of time, or NaN where its date cannot be read."""
    labels = dates.categories.astype(str)
    is_day_first = bool(labels[:_MOST_DATES_IN_ANY_SPELLING].str.match(r"(1[3-9]|[23]\d)[-/.]").any())
    spelling = "mixed" if len(labels) <= _MOST_DATES_IN_ANY_SPELLING else "ISO8601"
    with warnings.catch_warnings(action="ignore"):
        times = pd.to_datetime(labels, "coerce", dayfirst=is_day_first, utc=True, format=spelling)
    return np.append(pd.Series(times).rank(), np.nan).take(dates.codes)


def joined_groups(first: Integers, second: Integers) -> Integers:
    """Return the smallest groups, numbered from 0, that split no group of either kind."""
    from scipy.sparse import coo_array, csgraph  # slow to import

    offset = first.max() + 1
    links = coo_array((np.ones(len(first)), (first, offset + second)), (offset + second.max() + 1,) * 2)
    return np.asarray(csgraph.connected_components(links, directed=False)[1][first], np.intp)


def looks_like_groups(name: str, values: pd.Categorical | Floats, classes: pd.Categorical) -> bool:
    """Tell whether a column looks like the codes of subjects.

    Its values repeat, they outnumber the classes, and at least nine in ten of them stay within one class.
    """
    if _has_fractions(values):
        return False
    codes, labels = pd.factorize(values, sort=True)
    is_known = (codes >= 0) & (classes.codes >= 0)
    codes, rows, count = codes[is_known], int(is_known.sum()), len(classes.categories)
    if not count < len(labels) <= rows - max(4, rows / 4):
        return False
    owners = np.zeros(len(labels), classes.codes.dtype)
    owners[codes] = classes.codes[is_known]
    # A mislabelled row must not hide the groups.
    mixed = np.count_nonzero(np.bincount(codes, owners[codes] != classes.codes[is_known]))
    if mixed > len(labels) / 10:
        return False
    if isinstance(values, pd.Categorical) or is_named_like_an_identifier(name):
        return True
    # A whole measurement may separate the classes too, but it would show none of these signs of a code.
    sizes = np.bincount(codes)
    come_in_runs = np.count_nonzero(np.diff(codes)) < len(labels)
    have_no_gap = not mixed and np.ptp(np.asarray(labels)) == len(labels) - 1
    are_even = sizes.var() < sizes.mean() / 4 and sizes.mean() >= 2
    alternate = np.count_nonzero(np.diff(owners)) >= max(2 * count, len(labels) / 4) and sizes.mean() >= 3
    return bool(come_in_runs or have_no_gap or are_even or alternate)


def lies_within(inner: Integers, outer: Integers) -> bool:
    """Tell whether each code of `inner` goes with one code of `outer`."""
    owners = np.zeros(inner.max(initial=0) + 1, outer.dtype)
    owners[inner] = outer
    return bool((owners[inner] == outer).all())


def copied_share(frame: pd.DataFrame) -> float:
    """Return the share of rows that repeat another, or 0 if their columns' few values could explain that.

    The classes are the frame's first column.
    """
    some = frame.iloc[:_ROWS_TO_INSPECT, :_COLUMNS_TO_INSPECT]
    is_copy = some.duplicated()
    if (copies := int(is_copy.sum())) < max(2, len(some) / 50):
        return 0.0
    distinct = some[~is_copy]
    is_repeated = pd.Series(np.isin(_hashes(distinct), _hashes(some[is_copy])), distinct.index)
    by_chance, unusual = 0.0, []
    for _, own in distinct.groupby(some.columns[0], observed=True):
        frequencies = np.array([_frequencies(column) for _, column in own.items()])
        by_chance += np.prod(frequencies.mean(axis=1) / len(own)) * len(own) ** 2 / 2
        commonness = np.log(frequencies).sum(axis=0)
        unusual += own.index[commonness <= np.median(commonness)].tolist()
    # Variables go together, which makes rows alike more often than their columns alone would. But such ties
    # fall on the commonest values, where copies fall on any.
    are_copies = copies > 10 * by_chance and is_repeated[unusual].mean() > is_repeated.mean() / 2
    return copies / len(some) if are_copies else 0.0


def rows_from_training(training: pd.DataFrame, test: pd.DataFrame) -> int:
    """Count the test rows that repeat a training row, or give 0 if training rows repeat as often."""
    known = pd.Series(_hashes(training[test.columns]))
    shared = int(np.isin(_hashes(test), known).sum())
    usual = (known.duplicated(keep=False).sum() + 1) / (len(known) + 1)
    return shared if chance_of_at_least(shared, len(test), usual) < 0.001 else 0


def _frequencies(values: pd.Series) -> Integers:
    """Return for each value how many times it occurs."""
    codes = pd.factorize(values, use_na_sentinel=False)[0]
    return np.bincount(codes)[codes]


def _hashes(frame: pd.DataFrame) -> Integers:
    return np.asarray(pd.util.hash_pandas_object(frame, index=False))
