"""Plot rules and fits, in colour-blind-safe colours. Each plot takes an optional Axes, and returns it."""

from bdt.plots._curves import chisq_qq, draw_quantiles as draw_quantiles, roc
from bdt.plots._histograms import ldahist
from bdt.plots._pairs import pairs
from bdt.plots._rules import densities, regions
from bdt.plots._scores import scores
from bdt.plots._surface import surface

__all__ = [
    "chisq_qq",
    "densities",
    "ldahist",
    "pairs",
    "regions",
    "roc",
    "scores",
    "surface",
]
