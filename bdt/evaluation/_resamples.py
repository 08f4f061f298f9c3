"""Choose which rows are held out together. None of it depends on how classes or groups are spelt."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bdt._data import Codes, Integers


@dataclass(frozen=True)
class Resample:
    held_out: Integers
    drawn: Integers | None = None  # the rows to fit, if they are not simply all the others

    def kept(self, rows: int) -> Integers:
        return np.delete(np.arange(rows), self.held_out) if self.drawn is None else self.drawn


def members_of(codes: Codes | Integers) -> list[Integers]:
    """Return the positions of each code, from 0 up."""
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])


def each_group(groups: Integers) -> list[Resample]:
    return [Resample(rows) for rows in members_of(groups)]


def stratified_folds(codes: Codes, count: int, groups: Integers | None = None) -> list[Resample]:
    """Deal each class's shuffled rows, or whole groups, round the folds. They are the same on every run.

    A group goes by the class of its first row.
    """
    classes = pd.factorize(codes if groups is None else codes[np.unique(groups, return_index=True)[1]])[0]
    rng = np.random.RandomState(1)  # its stream is frozen, and it shuffles a million rows quickly
    dealt = np.concatenate([rng.permutation(units) for units in members_of(classes)])
    folds = np.empty(len(dealt), np.int16)
    folds[dealt] = np.arange(len(dealt)) % count
    return [Resample(rows) for rows in members_of(folds if groups is None else folds[groups])]
