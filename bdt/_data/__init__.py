"""Read every method's input: arrays, labels, blocks of rows and class moments."""

from bdt._data import checks
from bdt._data.blocks import for_each_block, map_in_order, row_blocks, serial_blas
from bdt._data.by_class import Prior, checked_loss, checked_prior, in_class_order, is_by_label, log_prior
from bdt._data.checks import Data, Floats, Integers, Mask, read_only
from bdt._data.collation import dictionary_key
from bdt._data.foreign import as_pandas, is_dask, plain_column, warn_if_shuffled
from bdt._data.levels import MISSING, Codes, Levels, encode, one_column, recode
from bdt._data.moments import (
    RANK_TOLERANCE,
    Moments,
    PooledMoments,
    class_moments,
    first_dependent,
    log_determinant,
    stacked_root,
)
from bdt._data.sample import Predictors, Sample, Summary, labelled_sample, read_sample
from bdt._data.subset import chosen_rows
from bdt._data.table import (
    Columns,
    NewData,
    Table,
    column_names,
    column_values,
    read_table,
    require_columns,
    variable_names,
)

__all__ = [
    "MISSING",
    "RANK_TOLERANCE",
    "Codes",
    "Columns",
    "Data",
    "Floats",
    "Integers",
    "Levels",
    "Mask",
    "Moments",
    "NewData",
    "PooledMoments",
    "Predictors",
    "Prior",
    "Sample",
    "Summary",
    "Table",
    "as_pandas",
    "checked_loss",
    "checked_prior",
    "checks",
    "chosen_rows",
    "class_moments",
    "column_names",
    "column_values",
    "dictionary_key",
    "encode",
    "first_dependent",
    "for_each_block",
    "in_class_order",
    "is_by_label",
    "is_dask",
    "labelled_sample",
    "log_determinant",
    "log_prior",
    "map_in_order",
    "one_column",
    "plain_column",
    "read_only",
    "read_sample",
    "read_table",
    "recode",
    "require_columns",
    "row_blocks",
    "serial_blas",
    "stacked_root",
    "variable_names",
    "warn_if_shuffled",
]
