"""Turn the text of an R formula into coded columns."""

from bdt.formula._bases import basis_of
from bdt.formula._design import Design, Part, as_frame
from bdt.formula._evaluation import (
    check_variable,
    columns_for,
    compared_as_text,
    evaluate,
    is_factor_call,
    is_valid,
    without_wrappers,
)
from bdt.formula._model_frame import coded_design, design_of_columns, read_formula_sample
from bdt.formula._syntax import (
    Expression,
    columns_in,
    deparse,
    in_backticks,
    named_argument,
    parse,
    spelt_name,
)
from bdt.formula._terms import Formula, parse_formula
from bdt.formula._training import Training, checked_summary, training

__all__ = [
    "Design",
    "Expression",
    "Formula",
    "Part",
    "Training",
    "as_frame",
    "basis_of",
    "check_variable",
    "checked_summary",
    "coded_design",
    "columns_for",
    "columns_in",
    "compared_as_text",
    "deparse",
    "design_of_columns",
    "evaluate",
    "in_backticks",
    "is_factor_call",
    "is_valid",
    "named_argument",
    "parse",
    "parse_formula",
    "read_formula_sample",
    "spelt_name",
    "training",
    "without_wrappers",
]
