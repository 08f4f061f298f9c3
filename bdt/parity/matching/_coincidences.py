"""Find the equal values that are no pair, and would let a wrong or a missing result pass."""

from collections import defaultdict

import numpy as np

from bdt._data import Floats, Mask
from bdt.parity.matching._cell_evidence import SAME_LABELS, SURE_LABELS
from bdt.parity.matching._pool import Pool

_CLEARLY_BETTER = 0.2  # of one label's similarity over another's
_TELLING_DIGITS = 2.0
_LEAST_OTHER_EVIDENCE = 0.5


def are_by_chance(digits: Floats, labels: Floats, other_evidence: Floats, r: Pool, python: Pool) -> Mask:
    """Find the pairs of cells for which equal values would be no evidence.

    Any script has a 3 somewhere, so a short number needs some other evidence too. A library prints so many
    numbers unasked that one of those needs a label.
    """
    is_short = digits < _TELLING_DIGITS
    is_rough = is_short | (python.is_whole & ~r.is_whole[:, None])
    is_unasked = python.is_optional & (labels == 0)
    return np.asarray((is_short & (other_evidence < _LEAST_OTHER_EVIDENCE)) | (is_rough & is_unasked))


def are_crossed(equal: Mask, labels: Floats, r: Pool, python: Pool) -> Mask:
    """Find the equal values that stand under each other's labels.

    That is so if each of the two has, close to the other, a cell with clearly better labels and another
    value.
    """
    crossed = np.zeros_like(equal)
    rivals = np.where(equal | python.is_label | (r.is_word[:, None] != python.is_word), 0, labels)
    # A cell that has an equal with labels as good is no rival. What the port only holds excuses no report.
    is_in_kind = python.is_reported | ~r.is_reported[:, None]
    content = np.where(equal & is_in_kind, labels, 0) + _CLEARLY_BETTER
    rivals[(rivals < content.max(axis=0)) | (rivals < content.max(axis=1)[:, None])] = 0
    needed = np.maximum(labels + _CLEARLY_BETTER, SURE_LABELS)
    may_be = equal & (rivals.max(axis=1)[:, None] >= needed) & (rivals.max(axis=0) >= needed)
    for row, column in zip(*np.nonzero(may_be), strict=True):
        best = min(
            rivals[row, python.near(column)].max(initial=0), rivals[r.near(row), column].max(initial=0)
        )
        crossed[row, column] = best >= needed[row, column]
    return crossed


def are_outdone(equal: Mask, labels: Floats, r: Pool, python: Pool) -> Mask:
    """Find the equal values that give way to a wrong one, which the port reports under R's own label."""
    is_a_claim = python.is_reported & ~python.is_optional & ~python.is_label & ~python.is_word
    is_a_claim &= ~equal.any(axis=0)
    best = np.where(r.is_reported[:, None] & is_a_claim, labels, 0).max(axis=1)
    return np.asarray(equal & (best[:, None] >= np.maximum(labels + _CLEARLY_BETTER, SAME_LABELS)))


def are_picked_from_a_column(equal: Mask, labels: Floats, r: Pool, python: Pool) -> Mask:
    """Find the equal values that are only one of a column's many, with no label to single them out.

    A minimum or a median is one of the data, so a port that has the data has not thereby computed it.
    """
    columns = defaultdict[tuple[int, str], list[int]](list)
    for at in np.flatnonzero(~python.is_label).tolist():
        columns[python.owners[at], python.cells[at].column].append(at)
    picked = np.zeros_like(equal)
    for places in (places for places in columns.values() if len(places) > 2):
        if not (own := equal[:, places]).any():
            continue
        is_covered = np.logical_or.reduceat(own, r.starts).mean(axis=1)[r.owners] >= 0.5
        is_singled_out = labels[:, places] >= np.median(labels[:, places], axis=1)[:, None] + _CLEARLY_BETTER
        picked[:, places] = own & ~is_covered[:, None] & ~is_singled_out
    return picked
