"""Compute scale(), poly() and polynomial contrasts, whose constants come from the training rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bdt._data import Floats
from bdt._errors import BdtError

BASES = ("scale", "poly")
# R's contr.poly refuses more.
MOST_ORDERED_LEVELS = 95
_MOST_DEGREE = 25


@dataclass(frozen=True)
class Scale:
    """This is R's ``scale``. Its constants are the centre and the divisor."""

    center: bool = True
    scale: bool = True
    suffixes = ("",)
    constant_count = 2

    def constants(self, x: Floats, name: str) -> tuple[float, ...]:
        present = x[~np.isnan(x)]
        centre = float(present.mean()) if self.center and len(present) else 0.0
        spread = np.sqrt(np.square(present - centre).sum() / max(len(present) - 1, 1)) if self.scale else 1.0
        if not 0 < spread < np.inf:
            raise BdtError(f"{name!r} cannot be scaled, because it is constant or not finite. Drop it.")
        return centre, float(spread)

    def columns(self, x: Floats, constants: tuple[float, ...]) -> list[Floats]:
        return [(x - constants[0]) / constants[1]]


@dataclass(frozen=True)
class Poly:
    """This is R's ``poly``. Its constants are R's `alpha` and then `norm2`, of the three-term recurrence."""

    degree: int = 1
    raw: bool = False

    @property
    def suffixes(self) -> tuple[str, ...]:
        return ("",) if self.degree == 1 else tuple(str(power + 1) for power in range(self.degree))

    @property
    def constant_count(self) -> int:
        return 0 if self.raw else 2 * self.degree + 2

    def constants(self, x: Floats, name: str) -> tuple[float, ...]:
        if self.raw:
            return ()
        if not np.isfinite(x).all():
            raise BdtError(f"{name!r} has missing or infinite values, which poly() refuses. Drop those rows.")
        if len(np.unique(x)) <= self.degree:
            raise BdtError(f"{name!r} needs more different values than its degree. Lower the degree.")
        centre, alphas, norms = x.mean(), [], [1.0, float(len(x))]
        centred, before, current = x - centre, np.zeros(len(x)), np.ones(len(x))
        for _ in range(self.degree):
            alphas.append(centred @ current**2 / norms[-1])
            before, current = current, (centred - alphas[-1]) * current - norms[-1] / norms[-2] * before
            norms.append(float(current @ current))
        return (*(float(alpha + centre) for alpha in alphas), *norms)

    def columns(self, x: Floats, constants: tuple[float, ...]) -> list[Floats]:
        if self.raw:
            return [x ** (power + 1) for power in range(self.degree)]
        alphas, norms = constants[: self.degree], constants[self.degree :]
        before, current, columns = np.zeros(len(x)), np.ones(len(x)), []
        for k, alpha in enumerate(alphas):
            before, current = current, (x - alpha) * current - norms[k + 1] / norms[k] * before
            columns.append(current / np.sqrt(norms[k + 2]))
        return columns


def basis_of(expression: Any) -> Scale | Poly | None:
    """Return the basis that an expression calls for, or None unless it is a well-formed call of one."""
    match expression:
        case ("scale", _, *arguments):
            given = _matched(arguments, ("center", "scale"), positional=2)
            if given is not None and all(isinstance(value, bool) for value in given.values()):
                return Scale(**given)
        case ("poly", _, *arguments):
            given = _matched(arguments, ("degree", "raw"), positional=1)
            if given is not None:
                degree, raw = given.get("degree", 1.0), given.get("raw", False)
                if type(degree) is float and degree in range(1, _MOST_DEGREE + 1) and isinstance(raw, bool):
                    return Poly(int(degree), raw)
    return None


def _matched(arguments: list[Any], names: tuple[str, ...], positional: int) -> dict[str, Any] | None:
    given: dict[str, Any] = {}
    for at, argument in enumerate(arguments):
        match argument:
            case ("=", name, value) if name in names:
                pass
            case value if at < positional:
                name = names[at]
            case _:
                return None
        given[name] = {("TRUE",): True, ("FALSE",): False}.get(value, value)
    return given if len(given) == len(arguments) else None


def polynomial_contrasts(levels: int) -> Floats:
    """Return orthonormal polynomials in equally spaced scores. R: ``contr.poly``.

    The shape is (levels, levels - 1).
    """
    q, r = np.linalg.qr(np.polynomial.legendre.legvander(np.linspace(-1, 1, levels), levels - 1))
    return np.asarray((q * np.sign(np.diag(r)))[:, 1:])


def polynomial_suffixes(levels: int) -> list[str]:
    return [{1: ".L", 2: ".Q", 3: ".C"}.get(degree, f"^{degree}") for degree in range(1, levels)]
