"""Measure what each caption claims, on the example that is drawn for it."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bdt import GaussianRule
from bdt.parity.judge import Check
from reproduce.theory_article.examples import FIGURES

SOURCE = "computed claim"
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Claim:
    figure: str
    statement: str
    measured: str
    holds: bool

    def as_check(self) -> Check:
        return Check(
            f"theory-article/{self.figure}/{self.statement}",
            SOURCE,
            "holds",
            self.holds,
            detail=self.measured,
        )


def claims() -> list[Claim]:
    rules = {name: [example.rule for example in examples] for name, examples in FIGURES.items()}
    (equal,), unequal = rules["case-2-equal-priors"], rules["case-2-unequal-priors"]
    kinds = {
        "case-3-ellipse": ["ellipse"],
        "case-3-parabola": ["parabola"],
        "case-3-lines": ["crossing lines"],
        "case-3-hyperbola": ["hyperbola"],
        "case-3-space": ["paraboloid", "hyperboloid"],
    }
    return [
        orthogonal("case-1-plane", rules["case-1-plane"]),
        *(through_midpoint(name, rules[name][0]) for name in ("case-1-plane", "case-1-line")),
        *(shifted_away(name, rules[name]) for name in ("case-1-plane", "case-1-line")),
        tilted("case-2-equal-priors", equal),
        through_midpoint("case-2-equal-priors", equal),
        parallel("case-2-unequal-priors", [equal, *unequal]),
        shifted_away("case-2-unequal-priors", [equal, *unequal]),
        beyond_a_mean("case-2-unequal-priors", unequal[-1]),
        *(
            of_kind(name, rule, kind)
            for name in kinds
            for rule, kind in zip(rules[name], kinds[name], strict=True)
        ),
    ]


def orthogonal(figure: str, rules: list[GaussianRule]) -> Claim:
    tilt = max(map(_tilt, rules))
    return Claim(
        figure, "orthogonal to the line between the means", f"tilted by {tilt:.1f}°", tilt < _ROUNDING
    )


def tilted(figure: str, rule: GaussianRule) -> Claim:
    return Claim(
        figure,
        "not orthogonal to the line between the means",
        f"tilted by {_tilt(rule):.1f}°",
        _tilt(rule) > 1,
    )


def parallel(figure: str, rules: list[GaussianRule]) -> Claim:
    turn = float(np.ptp([_tilt(rule) for rule in rules]))
    return Claim(
        figure, "parallel to the boundary for equal priors", f"turned by {turn:.1f}°", turn < _ROUNDING
    )


def through_midpoint(figure: str, rule: GaussianRule) -> Claim:
    chance = float(rule.posterior(rule.means.mean(axis=0))[0, 0])
    holds = abs(chance - 0.5) < _ROUNDING and abs(way_along(rule) - 0.5) < _ROUNDING
    return Claim(
        figure,
        "through the midpoint when the priors are equal",
        f"posterior {chance:.6f} at the midpoint",
        holds,
    )


def shifted_away(figure: str, rules: list[GaussianRule]) -> Claim:
    """Check that the boundary moves away from the first class, to which `rules` give ever larger priors."""
    places = [way_along(rule) for rule in rules]
    measured = f"x0 at {', '.join(f'{place:.2f}' for place in places)} of the way from μ₁ to μ₂"
    return Claim(
        figure, "shifted away from the likelier class", measured, all(a < b for a, b in pairwise(places))
    )


def beyond_a_mean(figure: str, rule: GaussianRule) -> Claim:
    place = way_along(rule)
    return Claim(
        figure,
        "beyond a mean, given enough bias",
        f"x0 at {place:.2f} of the way from μ₁ to μ₂",
        not 0 <= place <= 1,
    )


def of_kind(figure: str, rule: GaussianRule, kind: str) -> Claim:
    boundary, article = rule.boundary(), {"ellipse": "an ", "crossing lines": "two "}.get(kind, "a ")
    return Claim(figure, article + kind, boundary.equation(digits=4), boundary.kind == kind)


def way_along(rule: GaussianRule) -> float:
    """Return where the boundary cuts the line through the means: 0 at the first, and 1 at the second."""
    between = rule.means[1] - rule.means[0]
    return float((rule.boundary().x0 - rule.means[0]) @ between / (between @ between))


def _tilt(rule: GaussianRule) -> float:
    """Return the degrees between the boundary's normal and the line through the means."""
    (a, b), (c, d) = rule.boundary().normal, rule.means[0] - rule.means[1]
    return abs(float(np.degrees(np.arctan2(a * d - b * c, a * c + b * d))))
