"""Give the columns of the port's table the names that R's has for them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from bdt._errors import BdtError, suggestion
from bdt.parity.judge import as_table, with_r_columns
from bdt.parity.matching import ItemPair
from bdt.parity.values import Array, Parts, Value


@dataclass(frozen=True)
class ColumnNaming:
    """These are the means by which a column of the port's may get one of R's names."""

    planned: Mapping[str, str]  # R's name for each of the port's columns that the plan pairs
    are_free: bool  # the port may choose its own names, so that columns can also be paired by their values
    agree: Callable[[Value, Value], bool]  # tells whether a column of the port's agrees with one of R's


def with_r_names(pair: ItemPair, r_value: Value, naming: ColumnNaming) -> tuple[Value, dict[str, str]]:
    """Rename the partner's columns to R's, and also return the renamings that were inferred.

    Those come as a dict from the port's name to R's.
    """
    value = pair.partner.value()
    if not (naming.planned or naming.are_free):
        return value, {}
    python, r = as_table(value), as_table(r_value)
    if python is None or r is None or "" in python or "" in r:
        return value, {}
    for name in naming.planned:
        if name not in python:
            raise BdtError(
                f"The port's {pair.partner.name} has no column {name!r}. {suggestion(name, python)}"
            )
    python = with_r_columns(_renamed(python, naming.planned), r)
    found = _pairs_of_lone_columns(python, r, pair.columns, naming)
    return (_renamed(python, found), found) if found or naming.planned else (value, {})


def _pairs_of_lone_columns(
    python: Parts, r: Parts, known: Mapping[str, str], naming: ColumnNaming
) -> dict[str, str]:
    """Pair the columns whose names only one side has: first as an earlier audit did, and then by values."""
    r_only = [name for name in r if name not in python]
    python_only = [name for name in python if name not in r]
    if len(python_only) == len(r_only) + 1 and not has_numbers(python[python_only[0]]):
        del python_only[0]  # it may hold what R has as the names of its rows
    found = {own: name for own, name in known.items() if own in python_only and name in r_only}
    if naming.are_free:
        python_left = {name: python[name] for name in python_only if name not in found}
        r_left = {name: r[name] for name in r_only if name not in found.values()}
        found |= _pairs_by_values(python_left, r_left, naming)
    return found


def _pairs_by_values(
    python: dict[str, Value], r: Mapping[str, Value], naming: ColumnNaming
) -> dict[str, str]:
    """Pair the columns that agree.

    If as many are left on each side, they meet in turn, to show how they differ.
    """
    found, r_left = {}, []
    for name, column in r.items():
        if same := next((own for own, values in python.items() if naming.agree(values, column)), None):
            found[same] = name
            del python[same]
        else:
            r_left.append(name)
    return found | dict(zip(python, r_left, strict=True)) if len(python) == len(r_left) else found


def _renamed(table: Parts, names: Mapping[str, str]) -> Parts:
    return table.like({names.get(name, name): column for name, column in table.items()})


def unshared_columns(r_value: Value, python_value: Value) -> list[str]:
    """Return the columns that only one of two tables has, unless they have none in common."""
    if any(isinstance(value, Array) and value.values.ndim == 1 for value in (r_value, python_value)):
        return []
    r, python = as_table(r_value), as_table(python_value)
    if r is None or python is None:
        return []
    names = with_r_columns(python, r).keys()
    return list(names ^ r.keys()) if names & r.keys() else []


def has_numbers(value: Value) -> bool:
    return isinstance(value, Array) and not value.is_text
