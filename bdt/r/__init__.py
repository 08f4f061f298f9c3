"""Offer R's building blocks, under R's names."""

from bdt.r._ash import Bins, ash2, bin2
from bdt.r._density import Density
from bdt.r._factor import factor
from bdt.r._iris import iris
from bdt.r._kde import bandwidth_nrd, kde2d
from bdt.r._kernel_density import KernelDensity, density
from bdt.r._linalg import cov, ginv
from bdt.r._mvrnorm import mvrnorm, rmvnorm
from bdt.r._objects import MOST_UNPACKED_BYTES, NOTES, RList, ROpaque, notes_on
from bdt.r._pretty import pretty
from bdt.r._printing import (
    as_character,
    escaped,
    format_call,
    format_cells,
    format_matrix,
    format_named,
    format_numbers,
    format_p_values,
    format_table,
)
from bdt.r._random import RRandom, checked_rng
from bdt.r._seeds import reseed, seeded_like
from bdt.r._shuffler import Shuffler

__all__ = [
    "MOST_UNPACKED_BYTES",
    "NOTES",
    "Bins",
    "Density",
    "KernelDensity",
    "RList",
    "ROpaque",
    "RRandom",
    "Shuffler",
    "as_character",
    "ash2",
    "bandwidth_nrd",
    "bin2",
    "checked_rng",
    "cov",
    "density",
    "escaped",
    "factor",
    "format_call",
    "format_cells",
    "format_matrix",
    "format_named",
    "format_numbers",
    "format_p_values",
    "format_table",
    "ginv",
    "iris",
    "kde2d",
    "mvrnorm",
    "notes_on",
    "pretty",
    "reseed",
    "rmvnorm",
    "seeded_like",
]
