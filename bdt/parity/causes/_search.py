"""Try each cause in turn."""

import warnings
from collections.abc import Callable

import numpy as np

from bdt._errors import listed
from bdt.parity.causes import _log_odds, _rearranged, _rescaled
from bdt.parity.causes._evidence import Difference, Explanation
from bdt.parity.judge import Cause
from bdt.parity.values import Array, Opaque

_Search = Callable[[Difference], Explanation | None]


_FOR_ANY: list[_Search] = [_rearranged.transposed, _rearranged.by_name]


_FOR_NUMBERS: list[_Search] = [
    _rescaled.signs,
    _rescaled.off_by_one,
    _rearranged.by_value,
    _log_odds.divisor_or_prior,
    _rescaled.factor,
    _rescaled.offset,
    _rescaled.rounding,
]


def common_explanation(
    differences: dict[str, Difference], ours: dict[str, Array | Opaque]
) -> Explanation | None:
    """One cause must serve every part. A prediction's classes and scores follow from its posteriors."""
    found = {path: _explanation(difference) for path, difference in differences.items()}
    posterior = found.get("posterior")
    if posterior is not None and posterior.cause in (Cause.DIVISOR, Cause.PRIOR):
        if "class" in found and _follows(ours["class"], differences["posterior"].ours):
            del found["class"]
        if (scores := found.get("x")) and posterior.cause is Cause.PRIOR and scores.cause is Cause.OFFSET:
            del found["x"]
    causes = {explanation and explanation.cause for explanation in found.values()}
    path = "posterior" if posterior else next(iter(found))
    if len(causes) > 1 or (first := found[path]) is None:
        return None
    return first._replace(advice=f"In {listed(found, most=3)}: {first.advice}") if path else first


def _follows(labels: Array | Opaque, posterior: Array) -> bool:
    """Whether the labels go one to one with the posteriors' largest columns."""
    if (
        isinstance(labels, Opaque)
        or posterior.values.ndim != 2
        or labels.values.shape != posterior.values.shape[:1]
    ):
        return False
    pairs = set(zip(labels.values.tolist(), posterior.values.argmax(axis=1).tolist(), strict=True))
    return len(pairs) == len({label for label, _ in pairs}) == len({column for _, column in pairs})


def _explanation(difference: Difference) -> Explanation | None:
    ours, theirs = difference.ours, difference.theirs
    searches = list(_FOR_ANY)
    has_same_names = all(found is expected for found, expected in zip(ours.names, theirs.names, strict=False))
    if (ours.values.shape, ours.is_text, ours.levels) == (
        theirs.values.shape,
        theirs.is_text,
        theirs.levels,
    ) and has_same_names:
        searches += [_rearranged.by_value] if theirs.is_text else _FOR_NUMBERS
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # about columns that are all NaN
        return next(filter(None, (search(difference) for search in searches)), None)
