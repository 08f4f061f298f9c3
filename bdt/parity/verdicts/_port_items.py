"""Prepare the port's items for pairing."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from bdt.parity.items import Item, Side
from bdt.parity.recording import Observation
from bdt.parity.values import Array, Parts, Value, leaves, unnamed

_ASK_FOR_AN_INTERVAL = frozenset(["confidence_interval", "proportion_ci"])
# These only fetch, pick or show what a file holds.
_COMPUTE_NOTHING = frozenset([
    "[", "print", "display", "open", "load", "loads", "loadtxt", "genfromtxt", "Path", "join", "exists",
    "round", "float", "int", "str", "format", "item", "squeeze", "copy", "head", "to_string",
    "to_numpy", "to_dict", "tolist", "to_list", "to_csv", "set_index", "reset_index", "rename", "array",
    "asarray", "strip",
])  # fmt: skip


def add_intervals(port: Side) -> None:
    """Add to each of scipy's tests the interval that the port asked it for, as R's tests have one."""
    asked = defaultdict[Item, list[Array]](list)
    for item in port.items:
        if item.is_printed or item.first.called.isdisjoint(_ASK_FOR_AN_INTERVAL):
            continue
        tests = [source for source in _inputs_of(item, port) if _is_a_test(source.value())]
        if len(tests) == 1 and (interval := _interval_in(item.value())) is not None:
            asked[tests[0]].append(interval)
    for test, intervals in asked.items():
        if isinstance(parts := test.value(), Parts) and len(intervals) == 1:
            parts["conf.int"] = intervals[0]


def _inputs_of(item: Item, port: Side) -> list[Item]:
    return [port.item_of[source] for source in item.first.inputs if source in port.item_of]


def _is_a_test(value: Value) -> bool:
    return isinstance(value, Parts) and value.fitted is not None and "p.value" in value


def _interval_in(value: Value) -> Array | None:
    ends = [part for path, part in leaves(value) if path.rpartition("$")[2] in ("low", "high")]
    if len(ends) != 2:
        return None
    return unnamed(np.concatenate([end.values for end in ends if isinstance(end, Array)]))


def add_hidden_columns(port: Side) -> None:
    """Count as printed the middle columns of a wide table, for which pandas shows only "..."."""
    for item in port.items:
        if not (item.printed_cells and item.first.called <= {"print", "format"} and " rows x " in item.text):
            continue
        for table in _inputs_of(item, port):
            rows, columns = table.rows_and_columns or (0, [])
            if f"[{rows} rows x {len(columns)} columns]" in item.text:
                hidden = set(columns).difference(
                    item.text.split(), (cell.part for cell in item.printed_cells)
                )
                item.printed_cells += [replace(cell) for cell in table.cells() if cell.part in hidden]


def without_read_backs(port: Side, files: Iterable[str]) -> list[Item]:
    """Return the port's items, less those that only repeat these files of R's, and so prove nothing."""
    readers = {statement for name in files for statement in port.recording.files.readers.get(name, ())}
    if not readers:
        return list(port.items)

    def is_read_back(observation: Observation) -> bool:
        lineage = list(observation.lineage())
        called = {
            name for observation in lineage for name in observation.called if not name.startswith("read")
        }
        return called <= _COMPUTE_NOTHING and any(
            statement in readers for observation in lineage for statement in observation.statements
        )

    return [item for item in port.items if not is_read_back(item.first)]
