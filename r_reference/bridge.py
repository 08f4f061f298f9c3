"""Live R. The only module that imports rpy2."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bdt import BdtError
from r_reference.case import Case, FromR
from r_reference.compare import Refusal, Value

_OLDEST_R = (4, 5)
_OR_CONDA = "Or, in a clone, `make verify-live` builds all of it from conda-forge."
_PROBE = """cat(format(getRversion()),
  Filter(function(name) !nzchar(system.file(package = name)), c("MASS", "ash")))"""

# Each evaluation starts from R's default generator. Warnings and chatter are not part of the answer.
_EVALUATOR = """function(code, variables, helpers) {
  RNGkind("default", "default", "default")
  outcome <- NULL
  utils::capture.output(outcome <- tryCatch(
    list(value = suppressWarnings(eval(parse(text = code), list2env(variables, parent = helpers)))),
    error = function(condition) list(error = conditionMessage(condition))
  ))
  outcome
}"""
_LOADER = """function(scripts) {
  helpers <- new.env(parent = globalenv())
  eval(parse(text = scripts), helpers)
  helpers
}"""
_VERSIONS = """list(R = format(getRversion()), MASS = packageDescription("MASS")$Version,
  ash = packageDescription("ash")$Version,
  BLAS = basename(extSoftVersion()[["BLAS"]]), LAPACK = La_version())"""


class NoRError(BdtError):
    """R cannot be started. The message says what to install."""


class LiveR:
    """Answers from an R that runs inside this process, under LC_ALL=C. Get it from `live_r`."""

    source = "live R"

    def __init__(self, rinterface: Any) -> None:
        self._r = rinterface
        rinterface.evalr(
            'Sys.setlocale("LC_ALL", "C"); Sys.setenv(LANGUAGE = "en"); library(MASS); library(ash)'
        )
        self._evaluate, self._load = rinterface.evalr(_EVALUATOR), rinterface.evalr(_LOADER)
        self._helpers: dict[tuple[str, ...], Any] = {}
        self.versions = {name: str(version[0]) for name, version in self.require(_VERSIONS).items()}

    def answer(self, case: Case) -> Value | Refusal:
        return self.evaluate(case.r, case.inputs, case.scripts)

    def evaluate(
        self, code: str, variables: Mapping[str, Any] | None = None, scripts: tuple[str, ...] = ()
    ) -> Value | Refusal:
        """Run R code. An error in R comes back as a `Refusal`."""
        if scripts not in self._helpers:
            self._helpers[scripts] = self._load(self._r.StrSexpVector(scripts or [""]))
        outcome = self._evaluate(code, self._to_r(dict(variables or {})), self._helpers[scripts])
        return Refusal(outcome[0][0]) if outcome.names[0] == "error" else self._from_r(outcome[0])

    def require(
        self, code: str, variables: Mapping[str, Any] | None = None, scripts: tuple[str, ...] = ()
    ) -> Any:
        """Run R code that is not meant to fail."""
        result = self.evaluate(code, variables, scripts)
        if isinstance(result, Refusal):
            raise BdtError(f"R stopped with an error: {result.message}")
        return result

    def data_frame(self, source: FromR) -> pd.DataFrame:
        """Fetch a data frame of numbers, text and factors."""
        parts = self.require(
            f"lapply({source.expression}, function(column) if (is.factor(column)) "
            "list(codes = as.double(column), levels = levels(column)) else column)"
        )
        return pd.DataFrame({name: _column(part) for name, part in parts.items()})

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

    def _from_r(self, value: Any) -> Value:
        if isinstance(value, self._r.ListSexpVector):
            return {name: self._from_r(part) for name, part in zip(value.names, value, strict=True)}
        if isinstance(value, self._r.StrSexpVector):
            flat = np.array(["NA" if text is self._r.NA_Character else text for text in value], dtype=str)
        else:
            numbers = self._call("as.double", value)
            flat = np.array(numbers.memoryview(), dtype=np.float64) if len(numbers) else np.empty(0)
        shape = self._call("dim", value)
        return flat if shape is self._r.NULL else flat.reshape(tuple(shape), order="F")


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
            f"`pip install '.[r]'` in a clone; in a conda environment, activate it first. {_OR_CONDA}"
        ) from error
    return LiveR(rinterface)


def _check_installation() -> None:
    home = os.environ.get("R_HOME")
    rscript = shutil.which("Rscript", path=Path(home, "bin") if home else None)
    wanted = f"Install R {'.'.join(map(str, _OLDEST_R))} or later, with the packages MASS and ash."
    if rscript is None:
        raise NoRError(f"R was not found {'in R_HOME' if home else 'on the PATH'}. {wanted} {_OR_CONDA}")
    probe = subprocess.run(
        [rscript, "-e", _PROBE], capture_output=True, text=True, errors="replace", check=False
    )
    found = re.search(r"(\d+)\.(\d+)\.\d+((?: \w+)*) ?$", probe.stdout)
    if found is None:
        raise NoRError(f"R did not start. {wanted} {_OR_CONDA}")
    if (int(found[1]), int(found[2])) < _OLDEST_R:
        raise NoRError(f"R {found[1]}.{found[2]} is too old for rpy2. {wanted} {_OR_CONDA}")
    if lacking := found[3].split():
        names = ", ".join(f'"{name}"' for name in lacking)
        raise NoRError(
            f"R lacks {' and '.join(lacking)}. In R, run install.packages(c({names})). {_OR_CONDA}"
        )


def _column(part: Any) -> Any:
    if not isinstance(part, dict):
        return part
    return pd.Categorical.from_codes(np.nan_to_num(part["codes"]).astype(int) - 1, part["levels"].tolist())
