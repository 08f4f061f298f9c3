"""Run a port as `python port.py` would, or a notebook's cells in turn, under the tracer."""

from __future__ import annotations

import ast
import builtins
import importlib.util
import json
import linecache
import os
import re
import shutil
import sys
import traceback
import types
from typing import Any

_HERE = os.path.dirname(os.path.abspath(__file__))


def _load(*path: str) -> Any:
    spec: Any = importlib.util.spec_from_file_location("_bdt_" + path[-1][:-3], os.path.join(_HERE, *path))
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _watch_files(folder: str, libraries: tuple[str, ...]) -> None:
    """Log each path that is opened. polars and pyarrow open theirs outside Python, but expand it first."""
    log, seen = os.open(os.path.join(folder, "files"), os.O_WRONLY | os.O_CREAT | os.O_APPEND), set()

    def note(event: str, path: Any) -> None:
        if not isinstance(path, (str, bytes, os.PathLike)):
            return
        path, copy = os.path.abspath(os.fsdecode(path)), ""
        if (event, path) in seen or path.startswith((folder, *libraries)):
            return
        seen.add((event, path))
        # What is about to be overwritten was an input, so its hash must be of what was read.
        if event == "write" and ("read", path) in seen and os.path.isfile(path):
            copy = f"copy-{os.getpid()}-{len(seen)}"
            shutil.copyfile(path, os.path.join(folder, copy))
        is_absent = event == "read" and not os.path.exists(path)
        os.write(log, (json.dumps(["absent" if is_absent else event, path, copy]) + "\n").encode())

    def audit(event: str, arguments: Any) -> None:
        if event == "open":
            note("write" if arguments[2] & (os.O_WRONLY | os.O_RDWR) else "read", arguments[0])
        elif event in ("os.rename", "sqlite3.connect"):
            note("name", arguments[event == "os.rename"])

    def expanduser(path: Any, expand: Any = os.path.expanduser) -> Any:
        note("name", expand(path))
        return expand(path)

    sys.addaudithook(audit)
    os.path.expanduser = expanduser


def _converter(job: dict[str, Any]) -> Any:
    fits, portable = _load("..", "..", "objects", "_python_fits.py"), _load("portable.py")
    adapters = _load(job["adapters"]).ADAPTERS if job["adapters"] else {}

    def convert(value: Any, name: str) -> Any:
        is_wanted = re.sub(r"[_. ]", "", name).casefold() in job["wanted"]
        return portable.Porter(lambda each: fits.parts_of(each, adapters), is_wanted)(value)

    return convert


def _run(job: dict[str, Any], folder: str) -> tuple[Any, list[dict[str, Any]]]:
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__, sys.argv, sys.path[0] = job["script"], job["arguments"], os.path.dirname(job["script"])
    cells, trees = job["cells"], []
    for cell in cells:
        cell["file"] = job["script"] if cell["number"] is None else f"<cell {cell['number']}>"
        linecache.cache[cell["file"]] = (0, None, cell["source"].splitlines(True), cell["file"])
        try:
            trees.append(ast.parse(cell["source"], cell["file"]))
        except SyntaxError:
            if not cell["may_fail"]:
                raise
            trees.append(ast.parse(""))
    if job["is_notebook"]:
        builtins.display = print  # type: ignore[attr-defined]
    instrumenter = _load("instrument.py").Instrumenter(trees, job["goes_on"])
    tracer = _load("tracer.py").Tracer(folder, instrumenter.steps, _converter(job))
    vars(sys).update(_bdt_tracer=tracer, _bdt_show=tracer.show)
    for cell, tree in zip(cells, trees):
        instrumenter.module(tree, cell["source"], cell["number"], cell is cells[-1], job["is_notebook"])
        try:
            exec(compile(tree, cell["file"], "exec", dont_inherit=True), vars(module))
        except SystemExit as request:
            if request.code:
                raise
            tracer.exiting()
            break
        except Exception:
            if not cell["may_fail"]:
                raise
            tracer.failure = None
    tracer.close(vars(module))
    return tracer, instrumenter.steps


def _main(folder: str) -> None:
    with open(os.path.join(folder, "job.json"), encoding="utf-8") as file:
        job = json.load(file)
    installed = [
        path for path in sys.path[1:] if os.path.basename(path) in ("site-packages", "dist-packages")
    ]
    libraries = [
        *installed,
        os.path.dirname(os.__file__),
        os.path.normpath(os.path.join(_HERE, "..", "..", "..")),
    ]
    _watch_files(folder, tuple(each + os.sep for each in libraries))
    try:
        tracer, steps = _run(job, folder)
    except Exception as error:
        frames = error.__traceback__
        while frames is not None and frames.tb_frame.f_code.co_filename in (__file__, ast.__file__):
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
        raise SystemExit(1) from None
    modules = {
        name: vars(module)
        for name, module in list(sys.modules.items())
        if isinstance(module, types.ModuleType)
    }
    files = {
        name: each["__file__"] for name, each in modules.items() if isinstance(each.get("__file__"), str)
    }
    versions = {
        name: modules[name].get("__version__")
        for name in sorted(files)
        if "." not in name and name[0] != "_" and os.path.dirname(os.__file__) not in _folders(files[name])
    }
    index = {
        "failure": tracer.failure,
        "stumbled": tracer.stumbled,
        "steps": steps,
        "values": tracer.records,
        "unmade": tracer.unmade,
        "versions": {
            "Python": sys.version.split()[0],
            **{k: v for k, v in versions.items() if isinstance(v, str)},
        },
        "libraries": [*libraries, sys.prefix, sys.base_prefix],
        "modules": list(files.values()),
    }
    with open(os.path.join(folder, "index.json"), "w", encoding="utf-8") as file:
        json.dump(index, file)


def _folders(path: str) -> list[str]:
    return [os.path.dirname(path), os.path.dirname(os.path.dirname(path))]


if __name__ == "__main__":
    _main(sys.argv[1])
