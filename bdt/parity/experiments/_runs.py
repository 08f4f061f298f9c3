"""Run several scripts side by side."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from bdt._errors import BdtError, ScriptError
from bdt.parity.items import Side, side_of
from bdt.parity.recording import recording_of
from bdt.parity.running import Original, Port, Running, Trace

_MOST_AT_ONCE = 4


def runs_at_once(script: Original | Port) -> int:
    """Return how many copies of a script may run together. One that may write outside its copy runs alone."""
    return min(os.cpu_count() or 1, _MOST_AT_ONCE) if script.is_trial else 1


def finished_together(scripts: Sequence[Original | Port]) -> list[Trace | BdtError]:
    """Start all the scripts, and return each one's trace, or the error if it had to be stopped."""
    with ExitStack() as stack:
        started = [stack.enter_context(script.start()) for script in scripts]
        return list(map(trace_or_error, started))


def with_tighter_solvers(original: Original) -> Side | None:
    """Run R with its solvers taken to the end. A script may stop if a fit then fails, and that gives None."""
    (trace,) = finished_together([replace(original, is_tighter=True)])
    return side_of(recording_of(trace, "live R")) if isinstance(trace, Trace) and not trace.failure else None


def trace_or_error(running: Running) -> Trace | ScriptError:
    """Wait for a script, and return its trace, or the error if it had to be stopped."""
    try:
        return running.finished()
    except ScriptError as error:
        return error
