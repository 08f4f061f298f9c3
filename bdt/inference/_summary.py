"""Compute what a paper reports about a discriminant analysis, from the class moments alone."""

import html
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular
from scipy.special import fdtrc

from bdt._data import Floats, PooledMoments, log_determinant, log_prior, serial_blas, stacked_root
from bdt._errors import BdtError
from bdt.inference._tests import BoxM, axes_table, box_m_from, manova_table, rao_f, require_classes
from bdt.theory import DEFAULT_TOL, discriminant_axes, pseudo_whitener, squared_distances

TITLES = {
    "manova": "Tests that the classes have the same mean",
    "axes": "Discriminant axes, each tested with those after it",
    "variables": "Each variable on its own, and given all the others",
    "standardized": "Standardized coefficients",
    "canonical_functions": "Canonical discriminant functions",
    "structure": "Structure coefficients",
    "centroids": "Class centroids",
    "class_distances": "Squared Mahalanobis distances between classes",
    "classification_functions": "Fisher's classification functions",
    "box_m": "Box's test that the classes have the same covariance",
}
_MOST_ROWS_SHOWN = 40


class FitSummary:
    """These are tests and tables about the classes of a fit. Get them from ``fit.summary()``.

    They describe the data, with the pooled covariance, whatever the model. Only the constants of the
    classification functions depend on the prior. A table that does not exist raises a `BdtError` that says
    why, and printing gives that reason in its place.
    """

    def __init__(
        self,
        moments: PooledMoments,
        levels: Sequence[Hashable],
        names: Sequence[Hashable] | None,
        prior: Floats,
    ) -> None:
        require_classes(len(levels))
        self._moments, self._levels, self._prior = moments, list(levels), prior
        self._p = moments.means.shape[1]
        self._names = list(names or range(self._p))
        self._between_df, self._within_df = len(levels) - 1, int(moments.counts.sum()) - len(levels)

    @property
    def manova(self) -> pd.DataFrame:
        """Return the tests of Wilks, Pillai, Hotelling-Lawley and Roy, as rows.

        The columns are statistic, f, df1, df2 and p_value.
        """
        return manova_table(self._eigenvalues(), self._p, self._between_df, self._within_df)

    @property
    def axes(self) -> pd.DataFrame:
        """Return each axis's eigenvalue, proportion and canonical_correlation, and Bartlett's test.

        The test's columns are wilks, chi_square, df and p_value.
        """
        return axes_table(self._eigenvalues(), self._p, self._between_df, self._within_df)

    @property
    def variables(self) -> pd.DataFrame:
        """Return each variable's own wilks, f and p_value, and its f_to_remove and p_to_remove.

        The last two are NaN if the variables are collinear.
        """
        within, between = (
            np.square(root).sum(axis=0) for root in (self._moments.root, self._moments.between_root)
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            wilks, f = within / (within + between), between / within * self._within_df / self._between_df
        remaining_df, f_to_remove = self._within_df - self._p + 1, np.full(self._p, np.nan)
        if self._whitener.shape[1] == self._p:
            f_to_remove = self._partial_ratios() * remaining_df / self._between_df
        columns = {
            "wilks": wilks,
            "f": f,
            "p_value": fdtrc(self._between_df, self._within_df, f),
            "f_to_remove": f_to_remove,
            "p_to_remove": fdtrc(self._between_df, max(remaining_df, 1), f_to_remove),
        }
        return pd.DataFrame(columns, index=self._names)

    @property
    def standardized(self) -> pd.DataFrame:
        """Return the axes' coefficients for variables with unit variance within classes; shape (p, axes)."""
        return self._on_axes(self._scaling * self._spreads[:, None], self._names)

    @property
    def canonical_functions(self) -> pd.DataFrame:
        """Return the axes' raw coefficients, and last the constants; shape (p + 1, axes).

        The constants centre the scores.
        """
        functions = np.vstack([self._scaling, -self._moments.centre @ self._scaling])
        return self._on_axes(functions, [*self._names, "(Constant)"])

    @property
    def structure(self) -> pd.DataFrame:
        """Return each variable's correlation with each axis, within classes; shape (p, axes)."""
        covariances = self._moments.root.T @ (self._moments.root @ self._scaling) / self._within_df
        return self._on_axes(
            covariances / np.where(self._spreads > 0, self._spreads, np.nan)[:, None], self._names
        )

    @property
    def centroids(self) -> pd.DataFrame:
        """Return the classes' mean scores; shape (K, axes)."""
        return self._on_axes(self._deviations @ self._scaling, self._levels)

    @property
    def class_distances(self) -> pd.DataFrame:
        """Return the squared Mahalanobis distances between the class means; shape (K, K)."""
        whitener, means = self._full_whitener(), self._moments.means
        centres = self._deviations @ whitener
        distances = squared_distances(centres, centres)
        # Two classes that are far nearer to each other than to the rest need their own difference.
        first, second = np.nonzero(distances < 1e-4 * np.square(centres).sum(axis=1))
        distances[first, second] = np.square((means[first] - means[second]) @ whitener).sum(axis=1)
        return pd.DataFrame(distances, index=self._levels, columns=self._levels)

    @property
    def classification_functions(self) -> pd.DataFrame:
        """Return a function for each class, with the constants last; shape (p + 1, K).

        A row goes to the class whose function is highest.
        """
        whitened = self._moments.means @ self._full_whitener()
        constants = log_prior(self._prior) - np.square(whitened).sum(axis=1) / 2
        functions = np.vstack([self._whitener @ whitened.T, constants])
        return pd.DataFrame(functions, index=[*self._names, "(Constant)"], columns=self._levels)

    @property
    def box_m(self) -> BoxM:
        """See `bdt.box_m`."""
        return box_m_from(self._moments, self._levels)

    def __repr__(self) -> str:
        def shown(table: pd.DataFrame | str) -> str:
            return (
                table
                if isinstance(table, str)
                else table.to_string(max_rows=_MOST_ROWS_SHOWN, float_format=_short)
            )

        return "\n\n".join(f"{title}:\n{shown(table)}" for title, table in self._tables())

    def _repr_html_(self) -> str:
        def shown(table: pd.DataFrame | str) -> str:
            if isinstance(table, str):
                return f"<p>{html.escape(table)}</p>"
            return table.to_html(max_rows=_MOST_ROWS_SHOWN, float_format=_short)

        return "\n".join(f"<h4>{title}</h4>\n{shown(table)}" for title, table in self._tables())

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame | str]]:
        for name, title in TITLES.items():
            try:
                yield title, table_of(self, name)
            except BdtError as reason:
                yield title, str(reason)

    @cached_property
    @serial_blas
    def _whitener(self) -> Floats:
        if self._within_df < 1 or not self._moments.root.any():
            raise BdtError("Nothing varies within the classes, so there is nothing to test against.")
        return pseudo_whitener(self._moments.root, self._moments.counts, "moment", DEFAULT_TOL)

    @cached_property
    def _scaling(self) -> Floats:
        return discriminant_axes(self._moments.between_root, self._whitener, DEFAULT_TOL)[0]

    @property
    def _spreads(self) -> Floats:
        return np.asarray(np.linalg.norm(self._moments.root, axis=0) / np.sqrt(self._within_df))

    @property
    def _deviations(self) -> Floats:
        return np.asarray(self._moments.between_root / np.sqrt(self._moments.counts)[:, None])

    def _full_whitener(self) -> Floats:
        if self._p > self._within_df:
            raise BdtError(
                f"This does not exist, because the {self._p:,} variables are more than the "
                f"{self._within_df:,} degrees of freedom within classes. Use fewer variables."
            )
        if (rank := self._whitener.shape[1]) < self._p:
            raise BdtError(
                f"This does not exist, because the variables are collinear: {self._p} span only {rank} "
                "dimensions within classes. Drop those that the others determine."
            )
        return self._whitener

    def _eigenvalues(self) -> Floats:
        sizes = np.linalg.svd(self._moments.between_root @ self._full_whitener(), compute_uv=False)
        return np.asarray(sizes[: min(self._p, self._between_df)] ** 2 / self._within_df)

    def _partial_ratios(self) -> Floats:
        """Return 1/Λ - 1 for each variable given the others: the diagonal of W⁻¹ - T⁻¹, over that of T⁻¹."""
        between, whitener = self._moments.between_root, self._whitener / np.sqrt(self._within_df)
        # The difference is summed over the axes, since a subtraction would lose a small one.
        axes, sizes = discriminant_axes(between, whitener, tol=0)
        inverse_root = solve_triangular(stacked_root([self._moments.root, between]), np.eye(self._p))
        return np.asarray(axes**2 @ (sizes**2 / (1 + sizes**2)) / np.square(inverse_root).sum(axis=1))

    def _on_axes(self, values: Floats, rows: list[Hashable]) -> pd.DataFrame:
        return pd.DataFrame(values, index=rows, columns=[f"LD{axis + 1}" for axis in range(values.shape[1])])


def table_of(summary: FitSummary, name: str) -> pd.DataFrame:
    """Return the table that has one of the names in `TITLES`. Box's M comes as a table too."""
    table: pd.DataFrame | BoxM = getattr(summary, name)
    return pd.DataFrame(vars(table), index=["Box's M"]) if isinstance(table, BoxM) else table


def term_tests(summary: FitSummary, terms: Sequence[range]) -> pd.DataFrame:
    """Return `FitSummary.variables` with a row for each run of columns, such as a factor's, tested whole."""
    table = summary.variables.iloc[[term[0] for term in terms]].reset_index(drop=True)
    moments, p, between_df, within_df = summary._moments, summary._p, summary._between_df, summary._within_df

    def log_wilks(columns: Sequence[int]) -> float:
        roots = [root[:, columns] for root in (moments.root, moments.between_root)]
        return (
            log_determinant(stacked_root(roots[:1])) - log_determinant(stacked_root(roots))
            if columns
            else 0.0
        )

    def test(log_ratio: float, columns: int, given: int) -> list[float]:
        f, df1, df2 = rao_f(log_ratio, columns, between_df, within_df - given)
        return [f, float(fdtrc(df1, df2, f))]

    for at, term in ((at, term) for at, term in enumerate(terms) if len(term) > 1):
        alone, to_remove = log_wilks(term), [np.nan, np.nan]
        if table["f_to_remove"].notna().all():
            partial = log_wilks(range(p)) - log_wilks([column for column in range(p) if column not in term])
            to_remove = test(partial, len(term), p - len(term))
        table.loc[at] = [np.exp(alone), *test(alone, len(term), 0), *to_remove]
    return table


def _short(value: float) -> str:
    return f"{value:.5g}"
