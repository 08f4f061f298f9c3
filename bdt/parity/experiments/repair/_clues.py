"""Gather from R's side the numbers, functions and arguments that guide the search of the port's options."""

from collections.abc import Iterator
from itertools import islice
from math import isfinite

from bdt.parity.items import Item
from bdt.parity.recording import PRINTERS
from bdt.parity.running import Clues
from bdt.parity.verdicts import Audit, Verdict

_MOST_NUMBERS_OF_AN_ITEM = 40
_MOST_ARGUMENTS = 12
# A larger number might be taken for a size, and fill the memory.
_LARGEST_ARGUMENT = 1_000
# A result holds R's number if it comes this near, which allows for a solver that stops early.
_NEAR = 1e-6
# A number with fewer digits turns up in many results by chance.
_LEAST_DIGITS = 4


def clues_in(audit: Audit) -> Clues:
    """Return intervals round R's differing numbers, and the names and numeric arguments of their calls."""
    items = [finding.item for finding in audit.where(Verdict.DIFFERS)]
    statements = (
        statement for item in items for observation in item.lineage() for statement in observation.statements
    )
    calls = [call for statement in dict.fromkeys(statements) for call in statement.calls]
    options = ((name, _number_in(text)) for call in calls for name, text in call.options.items())
    arguments = dict.fromkeys((name, number) for name, number in options if number is not None)
    return {
        "numbers": [
            interval for item in items for interval in islice(_intervals(item), _MOST_NUMBERS_OF_AN_ITEM)
        ],
        "functions": list(dict.fromkeys(call.name for call in calls if call.name not in PRINTERS)),
        "arguments": list(arguments)[:_MOST_ARGUMENTS],
    }


def _number_in(text: str) -> float | None:
    try:
        number = float(text.removesuffix("L"))
    except ValueError:
        return None
    if not abs(number) <= _LARGEST_ARGUMENT:
        return None
    return int(number) if number.is_integer() else number


def _intervals(item: Item) -> Iterator[tuple[float, float]]:
    for cell in item.cells():
        is_round = not isfinite(cell.value) or float(f"{cell.value:.{_LEAST_DIGITS - 1}g}") == cell.value
        if not (is_round or cell.is_label):
            margin = cell.unit / 2 + _NEAR * abs(cell.value)
            yield cell.value - margin, cell.value + margin
