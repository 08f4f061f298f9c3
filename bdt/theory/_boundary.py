"""Describe the decision boundary between two Gaussian classes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from bdt._data import Floats, read_only
from bdt._errors import BdtError
from bdt.theory._gaussians import Gaussians
from bdt.theory._kind import BoundaryKind, kind_of
from bdt.theory._pair import Pair


@dataclass(frozen=True, eq=False)
class Boundary:
    """This is where g₀ - g₁ = x' quadratic x + linear' x + constant is zero.

    Get one from `GaussianRule.boundary`. The first class wins where the left side is positive. R has no
    counterpart.

    Attributes
    ----------
    quadratic : ndarray of shape (d, d)
        Symmetric; zero if the two covariances are equal.
    linear : ndarray of shape (d,)
    constant : float
    kind : BoundaryKind
        Unchanged by rotation and by a change of units. Differences of less than about 1e-10, relative
        to the classes' own spread, count as rounding.
    """

    quadratic: Floats
    linear: Floats
    constant: float
    kind: BoundaryKind
    _pair: Pair = field(repr=False)
    _gaussians: Gaussians = field(repr=False)
    _names: tuple[str, ...] = field(repr=False)

    @property
    def normal(self) -> Floats:
        """Return the normal w = Σ⁻¹(μ₀ - μ₁) of a linear boundary w'(x - x0) = 0; shape (d,)."""
        self._require_linear("normal")
        return self.linear

    @property
    def x0(self) -> Floats:
        """Return the point where a linear boundary cuts the line through the two means; shape (d,)."""
        self._require_linear("x0")
        first, second = self._gaussians.means
        along = 0.5 + self._pair.log_odds / np.square(self._pair.shift).sum()
        return np.asarray(first + along * (second - first))

    def roots(self) -> Floats:
        """Solve for the boundary points of a one-dimensional rule.

        Returns
        -------
        ndarray of shape (0,), (1,) or (2,)
            In increasing order.

        Examples
        --------
        >>> bdt.GaussianRule([0, 2], 1).boundary().roots()
        array([1.])
        """
        if len(self.linear) != 1:
            raise BdtError(f"roots() needs one dimension, not {len(self.linear)}. Use equation() or a plot.")
        if self.kind is BoundaryKind.EVERYWHERE:
            raise BdtError("The two classes are the same, so every point is a root.")
        if self.kind is BoundaryKind.EMPTY:
            return np.empty(0)
        if not self._pair.curved.any():
            return self.x0
        start, end = self._gaussians.means[:, 0]
        sd, variance = 1 / abs(self._gaussians.whitener(0)[0, 0]), self._pair.variances[0]
        shift, level = (end - start) / sd, np.log(variance) + 2 * self._pair.log_odds
        if self.kind is BoundaryKind.POINT:
            return np.array([start + sd * shift / (1 - variance)])
        # The root of larger size first, and the other from their product: neither then cancels.
        half_sum = shift + np.copysign(np.sqrt(variance * (shift**2 - (1 - variance) * level)), shift)
        standardised = np.array([half_sum / (1 - variance), (shift**2 + variance * level) / half_sum])
        return np.sort(start + sd * standardised)

    def equation(self, names: Sequence[str] | None = None, digits: int = 7) -> str:
        """Write the boundary out, as in ``0.25 x1^2 - x2 + 3 = 0``.

        Parameters
        ----------
        names : sequence of d strings, optional
            By default the rule's own variable names, or x1, x2, ...
        digits : int
            Significant digits of each coefficient.

        Examples
        --------
        >>> bdt.GaussianRule([[0, 0], [2, 0]], 1).boundary().equation(["age", "dose"])
        '-2 age + 2 = 0'
        """
        names = self._names if names is None else names
        if len(names) != len(self.linear):
            raise BdtError(f"`names` must have one name for each of the {len(self.linear)} variables.")
        terms = [
            (self.quadratic[i, j], f"{names[i]}^2")
            if i == j
            else (2 * self.quadratic[i, j], f"{names[i]}*{names[j]}")
            for i, j in zip(*np.nonzero(np.triu(self.quadratic)), strict=True)
        ]
        terms += [*zip(self.linear, names, strict=True), (self.constant, "")]
        text = ""
        for coefficient, monomial in terms:
            if coefficient:
                size = f"{abs(coefficient):.{digits}g}"
                term = monomial if size == "1" and monomial else f"{size} {monomial}".rstrip()
                signs = (" - ", " + ") if text else ("-", "")
                text += signs[bool(coefficient > 0)] + term
        return f"{text or 0} = 0"

    def __str__(self) -> str:
        return f"{self.kind}: {self.equation()}"

    def _require_linear(self, wanted: str) -> None:
        if self._pair.curved.any() or self.kind in (BoundaryKind.EMPTY, BoundaryKind.EVERYWHERE):
            raise BdtError(
                f"`{wanted}` needs a linear boundary: equal covariances, different means and priors above "
                f"zero. This one's kind is '{self.kind}'; use its coefficients instead."
            )


def boundary_between(two: Gaussians, pair: Pair, names: tuple[str, ...]) -> Boundary:
    """Subtract two discriminants, expanded about a point near the classes so that little cancels."""
    whiteners = [two.whitener(0), two.whitener(1 if pair.curved.any() else 0)]
    centre = two.means.mean(axis=0)
    targets = [(mean - centre) @ whitener for mean, whitener in zip(two.means, whiteners, strict=True)]
    precisions = [whitener @ whitener.T for whitener in whiteners]
    quadratic = _net(precisions[1], -precisions[0]) / 2
    slope = _net(*(precisions[0] * (two.means[0] - centre)).T, *(precisions[1] * (centre - two.means[1])).T)
    height = _net(targets[1] @ targets[1] / 2, -targets[0] @ targets[0] / 2, two.offsets[0], -two.offsets[1])
    linear = _net(slope, -2 * quadratic @ centre)
    constant = _net(height, -slope @ centre, centre @ quadratic @ centre)
    kind = kind_of(pair, quadratic)
    return Boundary(read_only(quadratic), read_only(linear), float(constant), kind, pair, two, names)


def _net(*terms: Floats | float) -> Floats:
    """Add terms up, giving exactly zero where nothing but their rounding is left."""
    stacked = np.array(terms)
    total, size = stacked.sum(axis=0), np.abs(stacked).sum(axis=0)
    return np.where(np.abs(total) < 4 * np.finfo(float).eps * size, 0.0, total)
