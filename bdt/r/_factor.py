"""Make factors, with their levels in the order of most users' R."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bdt._data import MISSING, dictionary_key, encode, recode
from bdt._errors import BdtError, counted, listed, warn


def factor(x: ArrayLike, levels: Sequence[Hashable] | None = None) -> pd.Categorical:
    """Make a categorical whose levels are in R's order. R: ``factor``, in an English locale.

    R sorts text as a dictionary does, with "control" before "Treated". Python sorts capitals first. The
    order decides which class a prior by position goes to, and every row of a stratified split.

    Parameters
    ----------
    x : array of shape (n,)
        A categorical keeps its order, and loses its unused levels.
    levels : sequence of labels, optional
        The order to use. Any other value becomes missing, with a warning.

    Returns
    -------
    Categorical of shape (n,)

    Examples
    --------
    >>> bdt.factor(["Treated", "control"]).categories.tolist()
    ['control', 'Treated']
    """
    found, codes = encode(x, "x")
    used = [found.labels[code] for code in np.unique(codes[codes != MISSING])]
    if levels is None:
        is_text = not found.declared and all(isinstance(label, str) for label in used)
        levels = sorted(used, key=lambda label: dictionary_key(str(label))) if is_text else used
    elif isinstance(levels, str) or len(set(levels)) < len(levels):
        raise BdtError("`levels` must be a list of labels, each given once.")
    levels = list(levels)
    new_codes = recode(codes, found.labels, levels)
    if (lost := (new_codes == MISSING) & (codes != MISSING)).any():
        unknown = listed(found.labels[code] for code in np.unique(codes[lost]))
        warn(f"{counted(int(lost.sum()), 'value')} became missing, since `levels` lacks {unknown}.")
    return pd.Categorical.from_codes(new_codes, pd.Index(levels), ordered=found.ordered)
