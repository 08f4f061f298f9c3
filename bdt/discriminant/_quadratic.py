"""Hold what qda and rda share: a Gaussian for each class, with a covariance of its own."""

from dataclasses import dataclass, replace
from functools import cached_property

from bdt._data import Floats, Integers, log_prior
from bdt.discriminant._fit import Fit
from bdt.discriminant._prediction import Scorer
from bdt.discriminant._qda_whiteners import invert_triangles, log_determinants, marginal_whiteners
from bdt.theory import GaussianRule, Gaussians, rule_from_roots


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class QuadraticFit(Fit):
    """This is a fit with one covariance for each class. A model of this kind need only estimate those."""

    _stored = {"_whiteners": ("K", "p", "p")}

    _whiteners: Floats  # for each class, the inverse of the upper triangular root of its covariance

    @cached_property
    def rule(self) -> GaussianRule:
        """Return the Gaussian rule with each class's mean and covariance, on the fit's own variables."""
        roots = invert_triangles(self._whiteners)
        return rule_from_roots(
            self._means, roots, self._prior, self._classes, self.variables, self._whiteners
        )

    def _gaussians(self, prior: Floats) -> Gaussians:
        return Gaussians(
            self._means, self._whiteners, log_prior(prior) - log_determinants(self._whiteners) / 2
        )

    def _scorer(self, prior: Floats) -> Scorer:
        return Scorer(self._gaussians(prior).log_scores)

    def _distances(self, points: Floats) -> Floats:
        return self._gaussians(self._prior).distances(points)

    def _degrees_of_freedom(self) -> tuple[int, Integers]:
        return self._predictors.count, self._counts - 1

    def _marginal(self, columns: Integers) -> Fit:
        return replace(self._narrowed(columns), _whiteners=marginal_whiteners(self._whiteners, columns))
