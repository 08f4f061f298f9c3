"""Select variables forward by Wilks' lambda, from the class moments."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular
from scipy.special import fdtrc

from bdt._data import Floats, PooledMoments
from bdt._errors import BdtError
from bdt.inference._tests import rao_f
from bdt.theory import DEFAULT_TOL

_COLUMNS = ["wilks", "f", "p_value", "partial_f", "partial_p_value", "exact_p_value"]


class _Candidate(NamedTuple):
    """This is the partial F test of a term that might enter. The best candidate sorts first."""

    p_value: float
    log_wilks: float
    position: int
    f: float
    df1: float
    df2: float


def forward_steps(
    moments: PooledMoments, terms: Sequence[range], niveau: float, for_prediction: bool
) -> pd.DataFrame:
    """Return a row for each term that enters, indexed by its position. A term is a run of columns.

    With `for_prediction`, one term always enters, and the rest take at most a third of the degrees of
    freedom. The exact p-value then decides when to stop, in place of klaR's.
    """
    selection = _Selection(moments, terms)
    steps: dict[int, list[float]] = {}
    while (best := selection.best_candidate()) is not None:
        # After the first step, klaR's test has one more degree of freedom than the exact one.
        as_klar = float(fdtrc(best.df1, best.df2 + 1, best.f)) if steps else best.p_value
        must_enter = for_prediction and not steps
        if (best.p_value if for_prediction else as_klar) >= niveau and not must_enter:
            break
        selection.enter(best)
        steps[best.position] = [*selection.overall_test(), best.f, as_klar, best.p_value]
        if for_prediction and selection.entered >= selection.within_df // 3:
            break
    if not steps:
        raise BdtError(
            f"No variable separates the classes at the level niveau = {niveau:g}, so none is selected."
        )
    return pd.DataFrame.from_dict(steps, orient="index", columns=_COLUMNS)


class _Selection:
    """This is the state of a forward selection, after some terms have entered."""

    def __init__(self, moments: PooledMoments, terms: Sequence[range]) -> None:
        self.entered = 0  # columns, and not terms
        self.within_df = int(moments.counts.sum()) - len(moments.counts)
        self._between_df = len(moments.counts) - 1
        self._terms, self._residuals, self._log_wilks = terms, _Residuals(moments), 0.0
        self._singles = np.array([at for at, term in enumerate(terms) if len(term) == 1], dtype=np.intp)
        self._single_columns = np.array([terms[at][0] for at in self._singles], dtype=np.intp)
        self._wider = [at for at, term in enumerate(terms) if len(term) > 1]

    def best_candidate(self) -> _Candidate | None:
        """Return the term with the least p-value, or None if none can enter."""
        positions = list(self._wider)
        if len(self._singles):
            # Terms of one column have the same degrees of freedom, so only the best of them needs a test.
            gains = self._residuals.single_gains()[self._single_columns]
            positions.append(int(self._singles[gains.argmax()]))
        return min(filter(None, map(self._tested, positions)), default=None)

    def enter(self, candidate: _Candidate) -> None:
        term = self._terms[candidate.position]
        self._residuals.enter(term)
        self._log_wilks += candidate.log_wilks
        self.entered += len(term)

    def overall_test(self) -> tuple[float, float, float]:
        """Return Wilks' lambda of all that has entered, with its F and its p-value."""
        f, df1, df2 = rao_f(self._log_wilks, self.entered, self._between_df, self.within_df)
        return np.exp(self._log_wilks), f, float(fdtrc(df1, df2, f))

    def _tested(self, position: int) -> _Candidate | None:
        term = self._terms[position]
        if self.entered + len(term) > self.within_df or (gain := self._residuals.gain(term)) is None:
            return None
        f, df1, df2 = rao_f(-gain, len(term), self._between_df, self.within_df - self.entered)
        return _Candidate(float(fdtrc(df1, df2, f)), -gain, position, f, df1, df2)


class _Residuals:
    """These are roots of the scatter within and between classes that the entered variables leave."""

    def __init__(self, moments: PooledMoments) -> None:
        self._within, self._between = moments.root.copy(), moments.between_root
        # lda would take a variable with less than this left as collinear.
        self._floor = 100 * DEFAULT_TOL**2 * np.square(self._within).sum(axis=0)

    def single_gains(self) -> Floats:
        """Return 1/Λ - 1 for each column if it entered next, or -1 if it cannot enter."""
        within, between = (np.einsum("ij,ij->j", root, root) for root in (self._within, self._between))
        return np.asarray(
            np.divide(between, within, out=np.full(len(within), -1.0), where=within > self._floor)
        )

    def gain(self, term: range) -> float | None:
        """Return -log Λ of a term given those that entered, or None if they determine a part of it."""
        root = np.linalg.qr(self._within[:, term], mode="r")
        if len(root) < len(term) or np.any(np.diag(root) ** 2 <= self._floor[term]):
            return None
        whitened = solve_triangular(root, self._between[:, term].T, trans="T")
        return float(np.log1p(np.linalg.svd(whitened, compute_uv=False) ** 2).sum())

    def enter(self, term: range) -> None:
        """Regress every column on each new one within classes, and discount what that one separates."""
        for column in term:
            length = np.linalg.norm(self._within[:, column])
            within, between = self._within[:, column] / length, self._between[:, column] / length
            slopes = within @ self._within
            self._within -= np.outer(within, slopes)
            self._between -= np.outer(between, slopes)
            # Multiply by (I + b b')^(-1/2), for the new column's whitened means b.
            stretch = np.sqrt(1 + between @ between)
            self._between -= np.outer(between / (stretch * (1 + stretch)), between @ self._between)
