"""Do what every fit does alike: read new data, apply priors and losses, label, print and pickle."""

from __future__ import annotations

import html
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self, Unpack, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from bdt._data import (
    Columns,
    Floats,
    Integers,
    Levels,
    NewData,
    PooledMoments,
    Predictors,
    Prior,
    Sample,
    Summary,
    Table,
    checked_loss,
    checked_prior,
    checks,
    for_each_block,
    read_only,
    serial_blas,
    stacked_root,
)
from bdt._errors import BdtError, no_attribute
from bdt._upgrades import upgraded_fit
from bdt.discriminant._prediction import (
    ArrayPrediction,
    Deciding,
    FramePrediction,
    Prediction,
    Scorer,
    decide,
)
from bdt.discriminant._printing import printed_call, printed_classes
from bdt.discriminant._training import fitted_prior
from bdt.inference import FitSummary
from bdt.r import RRandom, as_character
from bdt.theory import GapScores, Missing, checked_missing

_R_NAMES = {"lev": "levels", "N": "counts.sum()", "apriori": "counts", "freqs": "prior", "terms": "variables"}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(ABC):
    """This is a fitted model. Its vectors and matrices are pandas objects if the data had column names."""

    _name: ClassVar[str]  # its key in `MODELS`
    # These are the options to store, less the prior. A printed call leaves out those with the value given
    # here.
    _defaults: ClassVar[Mapping[str, Any]] = {}
    # These are the model's own arrays and their shapes, in which K counts the classes and p the variables.
    _stored: ClassVar[Mapping[str, tuple[str, ...]]]

    levels: tuple[Hashable, ...]
    n_dropped: int
    _options: Mapping[str, Any]
    _all_levels: Levels
    _predictors: Predictors
    _prior: Floats
    _counts: Integers
    _means: Floats
    _moments: PooledMoments | None = None
    _loss: Floats | None = None  # what `predict` uses unless it is given one
    _gap_marks: tuple[str, ...] = ()  # what stood for a missing value in the file that was fitted
    _rows: Sample | None = None  # never saved or pickled

    def __post_init__(self) -> None:
        for field in fields(self):
            if isinstance(value := getattr(self, field.name), np.ndarray):
                object.__setattr__(self, field.name, read_only(value))

    @abstractmethod
    def _scorer(self, prior: Floats) -> Scorer:
        """Return a `Scorer`, which gives rows their log scores under this prior.

        A model may add options by name.
        """

    @abstractmethod
    def _distances(self, points: Floats) -> Floats:
        """Return the squared Mahalanobis distances of some points from each class, of shape (K, n)."""

    @abstractmethod
    def _degrees_of_freedom(self) -> tuple[int, Integers]:
        """Return the distances' number of dimensions, and the degrees of freedom of each class's covariance.

        Those are n - K for every class if the covariance is pooled, and else the class's rows less one.
        """

    @abstractmethod
    def _marginal(self, columns: Integers) -> Fit:
        """Return the same model of the classes on these columns, with the others integrated out."""

    @property
    def variables(self) -> tuple[Hashable, ...] | None:
        """Return the variables' names (R's, for a formula), or None if the fit was given an array."""
        return self._predictors.names

    @property
    def prior(self) -> pd.Series | Floats:
        """Return the prior probabilities; shape (K,)."""
        return self._by_class(self._prior)

    @property
    def counts(self) -> pd.Series | Integers:
        """Return the rows in each class; shape (K,)."""
        return self._by_class(self._counts)

    @property
    def means(self) -> pd.DataFrame | Floats:
        """Return the class means; shape (K, p)."""
        return self._labelled(self._means, self.levels, self.variables)

    # fmt: off
    @overload
    def predict(self, newdata: pd.DataFrame, prior: Prior = ..., *, rng: RRandom | None = ...,
                **deciding: Unpack[Deciding]) -> FramePrediction: ...
    @overload
    def predict(self, newdata: NDArray[Any], prior: Prior = ..., *, rng: RRandom | None = ...,
                **deciding: Unpack[Deciding]) -> ArrayPrediction: ...
    @overload
    def predict(self, newdata: NewData | None = ..., prior: Prior = ..., *, rng: RRandom | None = ...,
                **deciding: Unpack[Deciding]) -> Prediction: ...
    # fmt: on
    def predict(
        self,
        newdata: NewData | None = None,
        prior: Prior = None,
        *,
        rng: RRandom | None = None,
        loss: ArrayLike | None = None,
        reject: float | None = None,
        missing: Missing = None,
    ) -> Prediction:
        """Classify rows. R: ``predict(fit, newdata)``.

        Parameters
        ----------
        newdata : array or DataFrame of shape (n, p), optional
            Columns are matched by name if the fit and `newdata` both have names. By default, the rows
            that were fitted.
        prior : array of shape (K,) or mapping by label, optional
            The fit's by default.
        rng : RRandom, optional
            Left as it is: for this model R draws nothing, and gives a tie to the first class.
        loss : array or DataFrame of shape (K, K), optional
            ``loss[i, j]`` is the cost of deciding i when the truth is j. The class of least risk is chosen.
        reject : float, optional
            A row whose best posterior is under this gets a missing label.
        missing : {"marginalize"}, optional
            Judge a row with gaps on the values that it has. A row with none gets a missing label.

        Returns
        -------
        Prediction

        Examples
        --------
        >>> fit = bdt.naive_bayes("Species ~ .", data=bdt.iris())
        >>> print(fit.predict(reject=0.9).labels.isna().sum())
        13
        """
        return self._predict(newdata, prior, loss, reject, missing, rng=None)

    @overload
    def distances(self, newdata: pd.DataFrame) -> pd.DataFrame: ...
    @overload
    def distances(self, newdata: NDArray[Any]) -> Floats: ...
    @overload
    def distances(self, newdata: NewData | None = ...) -> pd.DataFrame | Floats: ...
    def distances(self, newdata: NewData | None = None) -> pd.DataFrame | Floats:
        """Measure each row's squared Mahalanobis distance from each class. R: ``mahalanobis``.

        Parameters
        ----------
        newdata : array or DataFrame of shape (n, p), optional
            As for `predict`.

        Returns
        -------
        ndarray or DataFrame of shape (n, K)
            Under the model's own covariance.

        Examples
        --------
        >>> fit = bdt.lda("Species ~ .", data=bdt.iris())
        >>> fit.distances().iloc[0].round(1).tolist()
        [0.3, 98.9, 191.8]
        """
        table = self._table(newdata)
        distances = np.empty((len(self.levels), table.height))

        @np.errstate(all="ignore")
        def fill(rows: slice) -> None:
            distances[:, rows] = self._distances(table.rows(rows))

        for_each_block(fill, table.height, table.width)
        labelled: pd.DataFrame | Floats = table.labelled(distances.T, self.levels)
        return labelled

    def summary(self) -> FitSummary:
        """Test and describe how the classes differ. R: ``summary(manova(...))``, and more.

        Returns
        -------
        FitSummary

        Examples
        --------
        >>> fit = bdt.lda("Species ~ .", data=bdt.iris())
        >>> print(fit.summary().manova.loc["Wilks", "statistic"].round(4))
        0.0234
        """
        moments = self._moments or (None if self._rows is None else self._rows.summary().pooled)
        if moments is None:
            raise self._no_covariance("a summary")
        return FitSummary(moments, self.levels, self.variables, self._prior)

    if not TYPE_CHECKING:  # which would otherwise allow any attribute

        def __getattr__(self, name):
            raise no_attribute(self, name, _R_NAMES)

    def __repr__(self) -> str:
        return "\n\n".join(f"{title}:\n{body}" for title, body in self._printed_blocks().items())

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.name != "_rows"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in upgraded_fit(state, self._defaults).items():
            object.__setattr__(self, name, value)

    @serial_blas
    def _predict(
        self,
        newdata: Any,
        prior: Prior,
        loss: Any,
        reject: float | None,
        missing: Missing,
        rng: RRandom | None,
        **options: Any,
    ) -> Prediction:
        weights = self._prior if prior is None else checked_prior(prior, self._classes, "prior")
        costs = self._loss if loss is None else checked_loss(loss, self._classes)
        least = None if reject is None else checks.share(reject, "reject")
        scorer, table = self._scorer(weights, **options), self._table(newdata)

        def scorer_on(columns: Integers) -> Callable[[Floats], Floats]:
            marginal = self._marginal(columns)._scorer(weights, **options)
            return lambda points: marginal.log_scores(marginal.project(points))

        gaps = GapScores(table, len(self.levels), scorer_on) if checked_missing(missing) else None
        return decide(table, scorer, self.levels, self._all_levels, rng, costs, least, gaps)

    def _rough_distances(self, points: Floats) -> Floats:
        """Return distances that are good enough to tell which rows are far."""
        return self._distances(points)

    def _narrowed(self, columns: Integers) -> Self:
        """Return the fit with the fields of `Fit` cut down to some columns, for `_marginal` to start from."""
        means, moments = self._means[:, columns], self._moments
        if moments is not None:
            moments = PooledMoments(self._counts, means, stacked_root([moments.root[:, columns]]), None)
        return replace(self, _predictors=Columns(len(columns)), _means=means, _moments=moments, _rows=None)

    @property
    def _classes(self) -> Levels:
        return replace(self._all_levels, labels=self.levels)

    def _table(self, newdata: Any) -> Table:
        if newdata is None:
            return self._training_rows().table
        return newdata if isinstance(newdata, Table) else self._predictors.read(newdata, "newdata")

    def _training_rows(self) -> Sample:
        if self._rows is None:
            raise BdtError(
                "This fit does not have its rows, since they came in chunks or it was saved or pickled. "
                "Pass the data, as in fit.predict(data)."
            )
        # A large table is not copied, so its owner can change it under us.
        if not self._rows.has_means(self._means if self._moments is None else self._moments.means):
            raise BdtError(
                "The rows have been changed since the fit. Pass the data, as in fit.predict(data)."
            )
        return self._rows.complete()

    def _no_covariance(self, purpose: str) -> BdtError:
        return BdtError(
            f"This fit was stored without the covariance that {purpose} needs. Fit it again here."
        )

    def _parts_as_in_r(self) -> dict[str, Any]:
        """Return the numbers of R's object, under its names."""
        lev = [as_character(label) for label in self._all_levels.labels]
        return {
            "prior": self.prior,
            "counts": self.counts,
            "means": self.means,
            "lev": lev,
            "N": self._counts.sum(),
        }

    def _printed_blocks(self) -> dict[str, str]:
        return {"Call": self._printed_call()} | printed_classes(
            self.levels, self.variables, self._prior, self._means
        )

    def _printed_call(self) -> str:
        return printed_call(self._name, self._predictors, self._options, self._defaults)

    def _by_class(self, values: NDArray[Any]) -> pd.Series | NDArray[Any]:
        return values if self.variables is None else pd.Series(values, index=list(self.levels), copy=True)

    def _labelled(
        self, values: Floats, rows: Sequence[Hashable] | None, columns: Sequence[Hashable] | None
    ) -> pd.DataFrame | Floats:
        if rows is None or columns is None:
            return values
        return pd.DataFrame(values, index=list(rows), columns=list(columns), copy=True)


def common_fields(summary: Summary, rows: Sample | None, prior: Prior, **options: Any) -> dict[str, Any]:
    """Return the fields of `Fit` for a new fit. The caller adds `_moments` and its own arrays."""
    weights = fitted_prior(prior, summary)
    return {
        "levels": summary.labels,
        "n_dropped": summary.dropped,
        "_options": {"prior": None if prior is None else weights.tolist(), **options},
        "_all_levels": summary.levels,
        "_predictors": summary.predictors,
        "_prior": weights,
        "_counts": summary.counts,
        "_means": summary.means,
        "_rows": rows,
    }
