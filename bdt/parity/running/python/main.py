"""Run a port under the recorder. bdt starts this file with the port's Python and the job's folder."""

from __future__ import annotations

import builtins
import importlib
import importlib.util
import json
import os
import re
import sys
import traceback
import types
from typing import TYPE_CHECKING, Any, Callable

if TYPE_CHECKING:
    from .job import Job

_HERE = os.path.dirname(os.path.abspath(__file__))
_BDT = os.path.normpath(os.path.join(_HERE, "..", "..", ".."))
_PACKAGE = "_bdt_recorder"  # a name that no module of the user's has


def _load_file(name: str, path: str) -> Any:
    spec: Any = importlib.util.spec_from_file_location(name, path)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _load(name: str) -> Any:
    return importlib.import_module(f"{_PACKAGE}.{name}")


def _converter(job: Job) -> Callable[[Any, str], Any]:
    fits = _load_file("_bdt_fits", os.path.join(_HERE, "..", "..", "objects", "_python_fits.py"))
    adapters = _load_file("_bdt_adapters", job["adapters"]).ADAPTERS if job["adapters"] else {}
    converter, wanted = _load("portable").PortableConverter, set(job["wanted"])

    def convert(value: Any, name: str) -> Any:
        is_wanted = re.sub(r"[_. ]", "", name).casefold() in wanted or "*" in wanted
        return converter(lambda inner: fits.parts_of(inner, adapters), is_wanted)(value)

    return convert


def _libraries() -> list[str]:
    installed = [path for path in sys.path if os.path.basename(path) in ("site-packages", "dist-packages")]
    return [*installed, os.path.dirname(os.__file__), _BDT]


def _run(job: Job, recorder: Any) -> int:
    """Run the port, and return its exit status."""
    if job["cells"] is not None and importlib.util.find_spec("IPython") is None:
        recorder.log.append({"kind": "failure", "lacks": "IPython"})
        return 1
    runner = _load("script" if job["cells"] is None else "notebook")
    recorder.start()
    try:
        namespace = (runner.run_script if job["cells"] is None else runner.run_notebook)(job, recorder)
    except Exception as error:
        is_early = isinstance(error, getattr(runner, "StoppedEarlyError", ()))
        recorder.log.append({"kind": "failure", "statement": recorder.current, "is_early": is_early})
        if not (is_early or isinstance(error, getattr(runner, "CellFailedError", ()))):
            _print_traceback(error)
        return int(not is_early)
    recorder.figures.finish()
    with recorder.quietly():
        recorder.variables.note_changes(namespace, [])
        recorder.variables.save_last_values()
    return 0


def _print_traceback(error: Exception) -> None:
    """Show the error as Python would, without the recorder's frames."""
    shown = traceback.TracebackException.from_exception(error)
    shown.stack[:] = [frame for frame in shown.stack if not frame.filename.startswith(_HERE)]
    sys.stderr.write("".join(shown.format()))


def _versions() -> dict[str, str]:
    versions, standard_library = {"Python": sys.version.split()[0]}, os.path.dirname(os.__file__)
    for name, module in sorted(sys.modules.items()):
        entries = vars(module) if isinstance(module, types.ModuleType) else {}
        folder, version = os.path.dirname(entries.get("__file__") or ""), entries.get("__version__")
        is_library = folder and standard_library not in (folder, os.path.dirname(folder))
        if is_library and isinstance(version, str) and "." not in name and not name.startswith("_"):
            versions[name] = version
    return versions


def main(folder: str) -> int:
    with open(os.path.join(folder, "job.json"), encoding="utf-8") as file:
        job = json.load(file)
    del sys.path[0]
    _load_file(_PACKAGE, os.path.join(_HERE, "__init__.py"))
    libraries = _libraries()
    artists = _load_file("_bdt_artists", os.path.join(_HERE, "..", "..", "figures", "_matplotlib.py"))
    convert = _converter(job)
    recorder = _load("recorder").Recorder(job, libraries, convert, artists)
    if job["clues"] is not None:
        vars(builtins)["_bdt_options"] = _load("options").OptionWatch(recorder, convert, job["clues"])
    # A project that is installed with --editable must be imported from the copy too.
    paths = [path if path == os.path.dirname(_BDT) else recorder.files.in_the_copy(path) for path in sys.path]
    sys.path[:] = [os.path.dirname(job["script"]), *paths]
    sys.argv, process = job["arguments"], os.getpid()
    status = _run(job, recorder)
    if os.getpid() == process:
        with recorder.quietly(), open(os.path.join(folder, "log.json"), "w", encoding="utf-8") as file:
            versions = [{"kind": "version", "name": name, "text": text} for name, text in _versions().items()]
            end = {"kind": "end", "libraries": [*libraries, sys.prefix, sys.base_prefix]}
            file.write(json.dumps([*recorder.log, *versions, end]))
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
