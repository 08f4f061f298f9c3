"""Find causes in posteriors' log odds: another divisor scales those, and another prior shifts them."""

import numpy as np
import scipy

from bdt._data import Floats
from bdt.parity.causes._evidence import LOST_BESIDE_ONE, MOST_LISTED, Difference, Explanation, sample_of
from bdt.parity.judge import Cause

# A divisor stretches the log odds about those of the priors and the covariances' volumes. If they seem to be
# stretched about a point beyond this, the prior differs as well.
_MOST_LOG_ODDS = 12
_SUM_ERROR = 1e-9  # of probabilities that sum to 1
_HAVE_PRIORS = "lda qda rda sda naiveBayes NaiveBayes naive_bayes train dnorm dmvnorm mahalanobis"


def divisor_or_prior(difference: Difference) -> Explanation | None:
    """Fit Python's log odds as R's plus a shift, or else times a slope, and see if all then agree."""
    if not difference.may_come_from(_HAVE_PRIORS):
        return None
    python, r = _as_posteriors(difference.python.values), _as_posteriors(difference.r.values)
    if python is None or r is None or len(r) < 2:
        return None
    is_one_column = difference.r.values.size < r.size
    changed = int(np.count_nonzero(python.argmax(axis=1) != r.argmax(axis=1)))
    consequence = f"{changed:,} of {len(r):,} classes change."
    for slope in (1.0, None):
        if (line := _fitted_line(sample_of(python), sample_of(r), slope)) is None:
            continue
        stretch, shifts = line
        if not _reproduces(python, r, stretch, shifts, difference.digits, is_one_column):
            continue
        if slope is not None and np.ptp(shifts) > 10.0**-difference.digits:
            odds = " : ".join(f"{weight:.4g}" for weight in np.exp(shifts - shifts.min())[:MOST_LISTED])
            return Explanation(
                Cause.PRIOR, f"Its priors are R's weighted by {odds}. Give both sides the same. {consequence}"
            )
        divisors = difference.divisors(stretch, usual_gap=r.shape[1])
        if slope is None and divisors and np.ptp(shifts) < _MOST_LOG_ODDS * abs(1 - stretch):
            divisor = (
                "The covariance is divided by n, where R's is divided by n - K. scikit-learn does that; "
                "bdt.lda and bdt.sklearn.LDA do not."
                if stretch > 1
                else f"Its covariance is R's times {divisors[0]:,}/{divisors[1]:,}. Give both sides the same "
                "`method`, to fit and to predict."
            )
            return Explanation(Cause.DIVISOR, f"{divisor} {consequence}")
    return None


def _as_posteriors(values: Floats) -> Floats | None:
    """Return a matrix whose rows sum to 1, or None. One class's column is joined by its complement."""
    if values.ndim > 2 or not (np.nanmin(values) >= 0 and np.nanmax(values) <= 1):
        return None
    if values.ndim == 1 or values.shape[1] == 1:
        # A short vector that sums to 1 is a distribution itself, such as a prior.
        is_a_distribution = abs(np.nansum(values) - 1) < _SUM_ERROR
        return None if is_a_distribution or values.size < 3 else np.column_stack([1 - values, values])
    return values if np.nanmax(np.abs(values.sum(axis=1) - 1)) < _SUM_ERROR else None


def _lost(posteriors: Floats) -> Floats:
    """Return the error of each value that may have been computed as 1 less another, as scikit-learn's are."""
    return np.where((posteriors.shape[1] == 2) & (1 - (1 - posteriors) == posteriors), LOST_BESIDE_ONE, 0.0)


def _fitted_line(python: Floats, r: Floats, slope: float | None) -> tuple[float, Floats] | None:
    """Fit log Python = slope · log R + a shift for each class + a constant for each row."""
    classes = r.shape[1]
    is_usable = (python > 1e-290) & (r > 1e-290) & (_lost(python) < 1e-12 * python) & (_lost(r) < 1e-12 * r)
    leaders = np.nan_to_num(r).argmax(axis=1)
    rows, columns = np.nonzero(is_usable & (np.arange(classes) != leaders[:, None]))
    x, y = (np.log(side[rows, columns]) - np.log(side[rows, leaders[rows]]) for side in (r, python))
    design = np.column_stack([np.eye(classes)[columns] - np.eye(classes)[leaders[rows]], x])[:, 1:]
    weights = 1 / (1 + np.abs(x))
    if slope is not None:
        design, y = design[:, :-1], y - slope * x
    if len(np.unique(x)) <= design.shape[1] or not np.isfinite(y).all():
        return None
    solution = np.linalg.lstsq(design * weights[:, None], y * weights)[0]
    return float(solution[-1]) if slope is None else slope, np.append(0, solution[: classes - 1])


def _reproduces(
    python: Floats, r: Floats, stretch: float, shifts: Floats, digits: int, is_one_column: bool
) -> bool:
    expected = scipy.special.softmax(stretch * np.log(r) + shifts, axis=1)
    slack = 10.0**-digits * expected + _lost(python) + 1e-250
    is_close = (np.abs(expected - python) <= slack) | (np.isnan(python) & np.isnan(r))
    return bool((is_close[:, 1] if is_one_column else is_close).all())
