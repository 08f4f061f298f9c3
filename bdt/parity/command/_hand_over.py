"""Keep the port from taking R's output for its own, and still let R hand it a file on purpose.

The port first runs beside R, so it cannot see what R writes. If it read an older copy of R's output, it runs
again without that. Only if it then fails for want of a file of R's is it given the file.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from bdt.parity.recording import Form, Recording, name_from
from bdt.parity.running import Port, Trace, located


def with_what_it_needs(
    port: Port, trace: Trace, r: Recording, run: Callable[[Port, Trace], Trace]
) -> tuple[Port, Trace, dict[str, str]]:
    """Return the port as it must be run, its trace, and R's name and its own for each file it was given."""
    root, paths = port.project.root, _outputs_of(r)
    # These are R's names for its outputs, by their paths in the port's project.
    outputs = {
        path.relative_to(root).as_posix(): name for name, path in paths.items() if path.is_relative_to(root)
    }
    if any(name in port.project.tree.files and _looks_for(trace, name) for name in outputs):
        port = replace(port, withheld=frozenset(outputs))
        trace = run(port, trace)
    at_hand = {name: r.files.written[in_r] for name, in_r in outputs.items() if in_r in r.files.written}
    while (wanted := _file_wanted(trace, at_hand)) is not None:
        port = replace(port, handed={**port.handed, wanted: at_hand.pop(wanted)()})
        trace = run(port, trace)
    given = {outputs[name]: root / name for name in port.handed} | _read_in_place(trace, paths)
    return port, trace, {name: name_from(trace.workplace, path) for name, path in given.items()}


def _outputs_of(r: Recording) -> dict[str, Path]:
    """Return the full path of each file that R wrote and did not first read."""
    files = (observation.name for observation in r.observations if observation.form is Form.FILE)
    return {name: located(r.script, name).resolve() for name in files if name not in r.files.inputs}


def _file_wanted(trace: Trace, names: Iterable[str]) -> str | None:
    """Return the first of these files that the port looked for, if the port failed."""
    return None if trace.failure is None else next((name for name in names if _looks_for(trace, name)), None)


def _read_in_place(trace: Trace, paths: Mapping[str, Path]) -> dict[str, Path]:
    """Return those of R's files that the port read outside its copy, where nothing could be withheld."""
    read = {event.path for event in trace.events if event.kind in ("read", "name")}
    return {name: path for name, path in paths.items() if path in read}


def _looks_for(trace: Trace, name: str) -> bool:
    """Tell whether the port may have used a file, other than by writing it afresh."""
    kinds = [event.kind for event in trace.events if event.path == trace.workplace.copy / name]
    if name in trace.written:
        return next((kind for kind in kinds if kind != "name"), None) not in ("write", "remove")
    texts = (text for record in trace.records if record["kind"] == "statement" for text in record["texts"])
    return bool(kinds) or any(text.endswith(Path(name).name) for text in texts)
