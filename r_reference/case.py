"""A parity case: R's expression beside the Python call, and how closely they must agree."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

DEFAULT_DIGITS = 12


@dataclass(frozen=True)
class Standard:
    """How closely two results must agree. Digits are relative to the largest value in each array."""

    digits: int | None = DEFAULT_DIGITS  # None: bit for bit
    reason: str = ""
    up_to_signs: tuple[str, ...] = ()  # the parts whose columns may each be negated
    refusal: tuple[str, str] | None = None  # patterns for R's message and for ours

    def __post_init__(self) -> None:
        is_looser = self.up_to_signs or (self.digits is not None and self.digits < DEFAULT_DIGITS)
        if is_looser and not self.reason:
            raise ValueError(f"A standard looser than {DEFAULT_DIGITS} digits must give its reason.")

    def __str__(self) -> str:
        if self.refusal:
            return "both refuse"
        closeness = "bit for bit" if self.digits is None else f"{self.digits} digits"
        return closeness + (", up to column signs" if self.up_to_signs else "")


BIT_FOR_BIT = Standard(digits=None)
DIGITS_12 = Standard()


def up_to_signs(*parts: str) -> Standard:
    return Standard(up_to_signs=parts, reason="LAPACK's choice of signs differs between builds.")


def both_refuse(r_says: str, we_say: str) -> Standard:
    """The patterns keep a typing slip on either side from passing as a refusal."""
    return Standard(refusal=(r_says, we_say))


@dataclass(frozen=True)
class FromR:
    """A data frame that comes with R or MASS. We store none, so a case that takes one runs live only."""

    expression: str


@dataclass(frozen=True)
class Case:
    """`r` is evaluated with `inputs` as its variables, and `python` is called with them as keywords.

    The name's first part is the family, which names the fixture file and, if there is one, the R script
    that is loaded first.
    """

    name: str
    r: str
    python: Callable[..., Any]
    inputs: Mapping[str, Any] = field(default_factory=dict)
    agree: Standard = DIGITS_12
    recorded: bool = True  # False for a case that is made up on the spot, such as one on the user's seed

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
        """Changes with anything that R's answer depends on."""
        described = json.dumps([self.r, self.inputs, self.scripts], default=_describe, sort_keys=True)
        return hashlib.sha256(described.encode()).hexdigest()[:16]


def scripts_for(family: str) -> tuple[str, ...]:
    """The text of the shared R helpers, and of the family's own."""
    paths = (files("r_reference") / "scripts" / f"{name}.R" for name in ("common", family))
    return tuple(path.read_text(encoding="utf-8") for path in paths if path.is_file())


def _describe(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return [[name, column.array] for name, column in value.items()]
    if isinstance(value, pd.Categorical):
        return [value.categories.tolist(), value.codes.tolist(), value.ordered]
    return np.asarray(value).tolist()
