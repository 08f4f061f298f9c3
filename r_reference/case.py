"""Define a parity case: R's expression beside the Python call, and how closely they must agree."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from bdt.parity.figures import BASE_GRAPHICS_READER
from bdt.parity.judge import DEFAULT_DIGITS, Standard

BIT_FOR_BIT = Standard(digits=None)
DIGITS_12 = Standard()

_TEXT_OR_COMMENT = re.compile(r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|#.*""")


def up_to_signs(*parts: str) -> Standard:
    return Standard(up_to_signs=parts, signed=parts, reason="Signs follow LAPACK.")


def both_refuse(r_says: str, we_say: str) -> Standard:
    """Require both sides to refuse. The patterns keep a typing mistake from passing as a refusal."""
    return Standard(refusal=(r_says, we_say))


@dataclass(frozen=True)
class FromR:
    """This is a data frame that comes with R or MASS.

    We store none, so a case that takes one runs live only.
    """

    expression: str


@dataclass(frozen=True)
class Case:
    """This is one check: `r` is evaluated with `inputs` as variables, and `python` gets them as keywords.

    The name's first part is the family, which names the fixture file and, if there is one, the R script that
    is loaded first.
    """

    name: str
    r: str
    python: Callable[..., Any]
    inputs: Mapping[str, Any] = field(default_factory=dict)
    agree: Standard = DIGITS_12
    recorded: bool = True  # False for a case that is made up on the spot, such as one on the user's seed

    def __post_init__(self) -> None:
        digits = min([self.agree.digits or DEFAULT_DIGITS, *self.agree.parts.values()])
        if (digits < DEFAULT_DIGITS or self.agree.up_to_signs) and not self.agree.reason:
            raise ValueError(
                f"{self.name}: a standard looser than {DEFAULT_DIGITS} digits must give its reason."
            )

    @property
    def packages(self) -> list[str]:
        """List the packages beyond MASS and ash, which the R code names as in caret::createFolds."""
        return sorted(set(re.findall(r"(\w+)::", " ".join(self._r_code()))) - {"utils", "grDevices", "MASS"})

    @property
    def family(self) -> str:
        return self.name.partition("/")[0]

    @property
    def is_stored(self) -> bool:
        return self.recorded and not any(isinstance(value, FromR) for value in self.inputs.values())

    @property
    def scripts(self) -> tuple[str, ...]:
        return scripts_for(self.family)

    def fingerprint(self) -> str:
        """Return a hash that changes with anything that R's answer depends on."""
        described = json.dumps([self._r_code(), self.inputs], default=_describe, sort_keys=True)
        return hashlib.sha256(described.encode()).hexdigest()[:16]

    def _r_code(self) -> list[str]:
        """Return the expression and the definitions that it reaches, without comments or layout."""
        unreached, code = _definitions(self.scripts).copy(), [self.r]
        for piece in code:
            code += [unreached.pop(name) for name in re.findall(r"[\w.]+", piece) if name in unreached]
        return code


@cache
def _definitions(scripts: tuple[str, ...]) -> dict[str, str]:
    """Split scripts into definitions. Each statement starts at the margin, with the name that it assigns."""
    text = _TEXT_OR_COMMENT.sub(lambda found: found[1] or "", "\n".join(scripts))
    definitions: dict[str, str] = {}
    for statement in re.split(r"\n(?=[A-Za-z])", text):
        if target := re.match(r"(?:\w+\()?([\w.]+)", statement):
            definitions[target[1]] = definitions.get(target[1], "") + " ".join(statement.split())
    return definitions


@cache
def scripts_for(family: str) -> tuple[str, ...]:
    """Return the shared R helpers, and the family's own. The article's family reads its figures too."""
    folder = files("r_reference") / "scripts"
    paths = [folder / "common.R", *[BASE_GRAPHICS_READER] * (family == "lda-article"), folder / f"{family}.R"]
    return tuple(path.read_text(encoding="utf-8") for path in paths if path.is_file())


def _describe(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return [[name, column.array] for name, column in value.items()]
    if isinstance(value, pd.Categorical):
        return [value.categories.tolist(), value.codes.tolist(), value.ordered]
    return np.asarray(value).tolist()
