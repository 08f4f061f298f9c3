"""Compute what a paper reports about the classes, and select variables, from class moments."""

from bdt.inference._normality import (
    MOST_ROWS_FOR_SHAPIRO,
    Mardia,
    Shapiro,
    mardia,
    mshapiro_test,
    whitened_rows,
)
from bdt.inference._selection import forward_steps
from bdt.inference._summary import TITLES, FitSummary, table_of, term_tests
from bdt.inference._tests import BoxM, box_m

__all__ = [
    "MOST_ROWS_FOR_SHAPIRO",
    "TITLES",
    "BoxM",
    "FitSummary",
    "Mardia",
    "Shapiro",
    "box_m",
    "forward_steps",
    "mardia",
    "mshapiro_test",
    "table_of",
    "term_tests",
    "whitened_rows",
]
