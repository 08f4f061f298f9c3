"""Ask live R. This is the only module that imports rpy2."""

import re
import subprocess
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from bdt import BdtError
from bdt.parity.judge import Refusal
from bdt.parity.processes import NoRError, find_rscript
from bdt.parity.values import Value, plain
from r_reference.case import Case, FromR

_OLDEST_R = (4, 5)
_OR_CONDA = "Or, in a clone, `make verify-live` builds all of it from conda-forge."
_PROBE = """cat("\\n")
cat(format(getRversion()),
  Filter(function(name) !nzchar(system.file(package = name)), c("MASS", "ash")), fill = TRUE)"""

# Each evaluation starts from R's default generator. Warnings and chatter are not part of the answer.
_EVALUATOR = """function(code, variables, helpers) {
  RNGkind("default", "default", "default")
  outcome <- tryCatch(list(steps = parse(text = code)),
    error = function(error) list(unparsed = conditionMessage(error)))
  if (is.null(outcome$unparsed)) utils::capture.output(outcome <- tryCatch(
    list(value = suppressMessages(suppressWarnings(
      eval(outcome$steps, list2env(variables, parent = helpers))
    ))),
    error = function(condition) list(error = conditionMessage(condition))
  ))
  # rpy2 hands over integers at a stroke, but bytes only one by one.
  bytes <- serialize(outcome, NULL, version = 2)
  c(length(bytes), readBin(c(bytes, raw(3)), "integer", length(bytes)))
}"""
_LOADER = """function(scripts) {
  helpers <- new.env(parent = globalenv())
  eval(parse(text = scripts), helpers)
  helpers
}"""
_VERSIONS = """c(R = format(getRversion()), MASS = packageDescription("MASS")$Version,
  ash = packageDescription("ash")$Version,
  BLAS = basename(extSoftVersion()[["BLAS"]]), LAPACK = La_version())"""


class LiveR:
    """This answers from an R that runs inside this process, under LC_ALL=C. Get it from `live_r`."""

    source = "live R"

    def __init__(self, rinterface: Any) -> None:
        self._r = rinterface
        rinterface.evalr(
            'Sys.setlocale("LC_ALL", "C"); Sys.setenv(LANGUAGE = "en"); library(MASS); library(ash)'
        )
        self._evaluate, self._load = rinterface.evalr(_EVALUATOR), rinterface.evalr(_LOADER)
        self._helpers: dict[tuple[str, ...], Any] = {}
        self.versions: dict[str, str] = self.require(_VERSIONS).to_dict()

    def lacking(self, case: Case) -> list[str]:
        """List the packages that a case needs and this R lacks, and note the versions of the rest."""
        for name in (name for name in case.packages if name not in self.versions):
            version = self.evaluate("loadNamespace(name); packageDescription(name)$Version", {"name": name})
            self.versions |= {} if isinstance(version, Refusal) else {name: version[0]}
        return [name for name in case.packages if name not in self.versions]

    def answer(self, case: Case) -> Value | Refusal:
        if lacking := self.lacking(case):
            raise NoRError(f"R lacks {' and '.join(lacking)}, which {case.name} needs. {_OR_CONDA}")
        result = self.evaluate(case.r, case.inputs, case.scripts)
        return result if isinstance(result, Refusal) else plain(result)

    def evaluate(
        self, code: str, variables: Mapping[str, Any] | None = None, scripts: tuple[str, ...] = ()
    ) -> Any:
        """Run R code, and give its value as `bdt.read_r` would. An error in R comes back as a `Refusal`."""
        from bdt.files import unserialize  # not at the top, since stored answers need no reader of R's files

        if scripts not in self._helpers:
            self._helpers[scripts] = self._load(self._r.StrSexpVector(scripts or [""]))
        packed = self._evaluate(code, self._to_r(dict(variables or {})), self._helpers[scripts])
        outcome = unserialize(bytes(packed.memoryview()[1:])[: packed[0]], "R's answer")
        if "unparsed" in outcome:
            raise SyntaxError(outcome["unparsed"][0])
        return Refusal(outcome["error"][0]) if "error" in outcome else outcome["value"]

    def require(
        self, code: str, variables: Mapping[str, Any] | None = None, scripts: tuple[str, ...] = ()
    ) -> Any:
        """Run R code that is not meant to fail."""
        result = self.evaluate(code, variables, scripts)
        if isinstance(result, Refusal):
            raise BdtError(f"R stopped with an error: {result.message}")
        return result

    def _call(self, function: str, *arguments: Any, **named: Any) -> Any:
        return self._r.baseenv[function](*arguments, **named)

    def _to_r(self, value: Any) -> Any:
        r = self._r
        if value is None:
            return r.NULL
        if isinstance(value, FromR):
            return r.evalr(value.expression)
        if isinstance(value, dict):
            items = r.ListSexpVector([self._to_r(item) for item in value.values()])
            return self._call("names<-", items, r.StrSexpVector(list(value)))
        if isinstance(value, pd.DataFrame):
            return self._call("list2DF", self._to_r({name: column.array for name, column in value.items()}))
        if isinstance(value, pd.Categorical):
            codes, labels = self._to_r(value.codes + 1.0), self._to_r(value.categories)
            levels = self._to_r(np.arange(1.0, len(value.categories) + 1))
            return self._call("factor", codes, levels=levels, labels=labels, ordered=bool(value.ordered))
        array = np.asarray(value)
        flat = array.ravel(order="F")
        if array.dtype.kind in "iuf":
            vector = r.FloatSexpVector.from_memoryview(np.ascontiguousarray(flat, dtype=np.float64).data)
        elif array.dtype.kind == "b":
            vector = r.BoolSexpVector(flat.tolist())
        else:
            vector = r.StrSexpVector([r.NA_Character if pd.isna(text) else text for text in flat.tolist()])
        return self._call("dim<-", vector, r.IntSexpVector(array.shape)) if array.ndim > 1 else vector


@cache
def live_r() -> LiveR:
    """Start R, once. It is checked from outside first, because rpy2 crashes on an R that does not suit it."""
    _check_installation()
    try:
        from rpy2 import rinterface

        rinterface.initr()
    except (ImportError, OSError, RuntimeError, AttributeError, ValueError) as error:
        raise NoRError(
            f"rpy2 did not start ({str(error).strip().splitlines()[0]}). Install bdt's `r` extra, with "
            f'`pip install ".[r]"` in a clone; in a conda environment, activate it first. {_OR_CONDA}'
        ) from error
    return LiveR(rinterface)


def _check_installation() -> None:
    wanted = f"Install R {'.'.join(map(str, _OLDEST_R))} or later, with the packages MASS and ash."
    try:
        rscript = find_rscript()
    except NoRError as error:
        raise NoRError(f"{error} {wanted} {_OR_CONDA}") from None
    with TemporaryDirectory() as folder:
        Path(folder, "probe.R").write_text(_PROBE)
        command = [rscript, str(Path(folder, "probe.R"))]
        probe = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    found = re.search(r"(?m)^(\d+)\.(\d+)\.\d+((?: \w+)*) ?$", probe.stdout)
    if found is None:
        raise NoRError(f"R did not start. {wanted} {_OR_CONDA}")
    if (int(found[1]), int(found[2])) < _OLDEST_R:
        raise NoRError(f"R {found[1]}.{found[2]} is too old for rpy2. {wanted} {_OR_CONDA}")
    if lacking := found[3].split():
        names = ", ".join(f'"{name}"' for name in lacking)
        raise NoRError(
            f"R lacks {' and '.join(lacking)}. In R, run install.packages(c({names})). {_OR_CONDA}"
        )
