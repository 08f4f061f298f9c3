"""Run a user's Python script as `python script.py` would, and save the variables that are wanted.

This file is itself run as a script, and imports bdt only after the user's has finished.
"""

import json
import os
import pickle
import sys
import traceback
import types
from pathlib import Path
from typing import Any


def _run(script: Path) -> dict[str, Any]:
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__, sys.argv, sys.path[0] = os.fspath(script), [script.name], os.fspath(script.parent)
    try:
        exec(compile(script.read_bytes(), script, "exec"), vars(module))
    except SystemExit as request:
        if request.code:
            raise
    except BaseException as error:
        traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)
        raise SystemExit(1) from None
    return vars(module)


def _is_imported(value: object) -> bool:
    return isinstance(value, types.ModuleType) or (
        callable(value) and getattr(value, "__module__", "") != "__main__"
    )


def _main(script: Path, folder: Path) -> None:
    variables = {
        name: value for name, value in _run(script).items() if name[0] != "_" and not _is_imported(value)
    }
    loaded = {
        name: getattr(module, "__version__", None)
        for name, module in list(sys.modules.items())
        if "." not in name
    }
    sys.path[:] = [entry for entry in sys.path if entry != os.fspath(script.parent)]
    from bdt.parity.objects import as_value
    from bdt.parity.values import Opaque, folded

    wanted = json.loads((folder / "wanted.json").read_bytes())
    for number, (name, value) in enumerate(variables.items()):
        if folded(name) in wanted:
            try:
                plain = as_value(value)
            except (TypeError, ValueError, OverflowError):
                plain = Opaque(type(value).__name__)
            with (folder / f"{number}.pickle").open("wb") as file:
                pickle.dump(plain, file, protocol=5)
    libraries = {
        name: text for name, text in sorted(loaded.items()) if isinstance(text, str) and name[0] != "_"
    }
    versions = {"Python": sys.version.split()[0]} | {
        name: text for name, text in libraries.items() if name not in sys.stdlib_module_names
    }
    (folder / "index.json").write_text(json.dumps({"variables": list(variables), "versions": versions}))


if __name__ == "__main__":
    _main(Path(sys.argv[1]), Path(sys.argv[2]))
