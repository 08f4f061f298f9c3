"""Tables as results: those that a script wrote, or one that stands in for a script."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from bdt._errors import BdtError
from bdt.files import is_r_file, read_frame, read_r
from bdt.parity.runners._run import Result, Role, Run, numbers_in, step_from
from bdt.parity.values import Opaque
from bdt.report import file_hash


def written_results(
    written: Mapping[str, Callable[[], Path]], index: Mapping[str, Any], others: Sequence[Result]
) -> list[Result]:
    """Each comes from the last statement that names it, if any does."""
    results = []
    for name, copy in written.items():
        results.append(result := Result(name, Role.FILE, partial(_table, copy)))
        for step in (each for each in index["steps"] if Path(name).name in each["code"] and "inputs" in each):
            result.steps, result.inputs = (
                [step_from(step)],
                [others[at - 1] for at in numbers_in(step["inputs"])],
            )
    return results


def table_run(path: Path, key: Sequence[str]) -> Run:
    frame = read_frame(path, list(key))
    result = Result(path.name, Role.FILE, lambda: frame, rows=len(frame))
    return Run(path, "a table", [result], {path.name: file_hash(path)})


def _table(copy: Callable[[], Path]) -> Any:
    try:
        return read_r(copy()) if is_r_file(copy()) else read_frame(copy(), [])
    except BdtError:
        return Opaque("file that cannot be read as a table")
