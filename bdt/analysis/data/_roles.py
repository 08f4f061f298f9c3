"""Give the columns in a file's header their roles, as the user's options ask, before any row is read."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from bdt._errors import BdtError
from bdt.analysis.data._request import MOST_FEATURES, AnalysisRequest
from bdt.files import Source
from bdt.formula import (
    Expression,
    columns_in,
    compared_as_text,
    deparse,
    is_factor_call,
    parse,
    parse_formula,
    spelt_name,
    without_wrappers,
)


@dataclass(frozen=True)
class ColumnRoles:
    """This says what each column is for, by its name in the header."""

    response: str
    candidates: list[str]
    as_labels: frozenset[str]  # read as text, whatever they look like
    unused: frozenset[str]  # named in the formula only to be taken out
    formula: str
    automatic: bool  # the user named no columns, so we may leave out those that do not suit
    group: str | None = None


def column_roles(request: AnalysisRequest, source: Source) -> ColumnRoles:
    """Return the roles of a file's columns. A name that the header lacks, or has twice, is refused."""
    counts = Counter(name for name in source.names if name)

    def in_header(name: str) -> str:
        return name if counts[name] == 1 else source.names[source.position(name)]

    group = None if request.group is None else in_header(request.group)
    choose = _roles_by_features if request.formula is None else _roles_by_formula
    roles = replace(choose(request, list(counts), group, in_header), group=group)
    if len(roles.candidates) - len(roles.unused) > MOST_FEATURES:
        raise BdtError(
            f"{source.path} has {len(roles.candidates):,} features, past the limit of {MOST_FEATURES:,}. "
            "Choose some with --features."
        )
    for name in roles.candidates:
        in_header(name)  # refuses a name that two columns have
    _check_the_group(roles)
    return roles


def _roles_by_features(
    request: AnalysisRequest, names: list[str], group: str | None, in_header: Callable[[str], str]
) -> ColumnRoles:
    response, asked = in_header(request.class_column or ""), list[str]()
    for entry in request.features:
        asked += map(in_header, [entry] if entry in names else entry.split(","))
    if response in asked:
        raise BdtError(f"{response!r} holds the classes, so it cannot also be one of the --features.")
    candidates = list(dict.fromkeys(asked)) or [name for name in names if name not in (response, group)]
    formula = f"{deparse(response)} ~ ."
    return ColumnRoles(response, candidates, frozenset(), frozenset(), formula, automatic=not asked)


def _roles_by_formula(
    request: AnalysisRequest, names: list[str], group: str | None, in_header: Callable[[str], str]
) -> ColumnRoles:
    text = deparse(request.tree, lambda name: spelt_name(in_header(name)))
    # A dot does not stand for the column of groups.
    is_group_mentioned = group in columns_in(parse(text))
    formula = parse_formula(text, [name for name in names if name != group or is_group_mentioned])
    used = [formula.variables[at] for term in formula.terms for at in term]
    response = _checked_response(formula.response, used)
    if request.class_column is not None and in_header(request.class_column) != response:
        raise BdtError(f"--class is {request.class_column!r}, but --formula has {response!r} on its left.")
    mentioned = _columns_of(formula.variables) - {response}
    candidates = [name for name in names if name in mentioned]
    unused = mentioned - _columns_of(used)
    return ColumnRoles(response, candidates, _used_as_labels(used), unused, formula.text, automatic=False)


def _checked_response(left_side: Expression, used: Sequence[Expression]) -> str:
    response = without_wrappers(left_side)
    if not isinstance(response, str):
        raise BdtError("The left side of --formula must be the column that holds the classes.")
    if response in _columns_of(used):
        raise BdtError(f"{response!r} holds the classes, so it cannot also be on the right of --formula.")
    return response


def _columns_of(variables: Sequence[Expression]) -> frozenset[str]:
    return frozenset(column for variable in variables for column in columns_in(variable))


def _used_as_labels(variables: Sequence[Expression]) -> frozenset[str]:
    """Return the columns that a formula uses only as factors, or compares with some text."""
    others = [
        variable
        for variable in variables
        if not (is_factor_call(variable) and isinstance(without_wrappers(variable), str))
    ]
    compared = (column for variable in variables for column in compared_as_text(variable))
    return (_columns_of(variables) - _columns_of(others)).union(compared)


def _check_the_group(roles: ColumnRoles) -> None:
    group = roles.group
    if group == roles.response:
        raise BdtError(
            f"{group!r} holds the classes. --group names rows that belong together, as one subject's do."
        )
    if group in roles.candidates and group not in roles.unused:
        raise BdtError(
            f"{group!r} holds the groups, so it cannot also be a feature: a held-out group is a new one."
        )
