"""Say how `train` resamples, and draw the very rows that caret draws."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypeVar, get_args

import numpy as np
import pandas as pd

from bdt._data import Sample, checks
from bdt._errors import BdtError
from bdt.evaluation._resamples import Resample
from bdt.evaluation._splits import create_folds
from bdt.r import RRandom

Item = TypeVar("Item")
Resampling: TypeAlias = Literal["boot", "cv", "repeatedcv", "LOOCV"]


@dataclass(frozen=True)
class TrainControl:
    """This is the result of `train_control`.

    Attributes
    ----------
    method : {"boot", "cv", "repeatedcv", "LOOCV"}
    number, repeats : int
    """

    method: Resampling
    number: int
    repeats: int


def train_control(
    method: Resampling = "boot", *, number: int | None = None, repeats: int = 1
) -> TrainControl:
    """Say how `train` is to resample. R: ``caret::trainControl``.

    Parameters
    ----------
    method : {"boot", "cv", "repeatedcv", "LOOCV"}
    number : int, optional
        By default, 10 folds or 25 bootstrap samples.
    repeats : int
        How often "repeatedcv" draws its folds.

    Returns
    -------
    TrainControl

    Examples
    --------
    >>> bdt.train_control("repeatedcv", repeats=3)
    TrainControl(method='repeatedcv', number=10, repeats=3)
    """
    checks.one_of(method, "method", get_args(Resampling))
    has_folds = method in ("cv", "repeatedcv")
    count = checks.whole(
        (10 if has_folds else 25) if number is None else number, "number", least=1 + has_folds
    )
    if checks.whole(repeats, "repeats", least=1) > 1 and method != "repeatedcv":
        raise BdtError(f'`repeats` has no meaning for {method!r}. Use the method "repeatedcv".')
    return TrainControl(method, count, int(repeats))


def drawn_resamples(control: TrainControl, sample: Sample, rng: RRandom) -> dict[str, Resample]:
    """Draw the resamples, under the names that caret gives them."""
    n = len(sample.codes)
    if control.method == "LOOCV":
        return _numbered("Fold", [Resample(row) for row in np.arange(n)[:, None]])
    if control.method == "boot":
        draws = (np.sort(rng.sample(range(n), replace=True)) for _ in range(control.number))
        return _numbered("Resample", [Resample(np.delete(np.arange(n), rows), rows) for rows in draws])
    labels, resamples = sample.levels.decode(sample.codes, pd.RangeIndex(n)), dict[str, Resample]()
    for repeat in _numbered(".Rep", range(control.repeats)):
        folds = _numbered("Fold", [Resample(rows) for rows in create_folds(labels, control.number, rng=rng)])
        resamples |= {name + repeat * (control.method == "repeatedcv"): fold for name, fold in folds.items()}
    return resamples


def _numbered(prefix: str, items: Sequence[Item]) -> dict[str, Item]:
    return {f"{prefix}{at:0{len(str(len(items)))}}": item for at, item in enumerate(items, 1)}
