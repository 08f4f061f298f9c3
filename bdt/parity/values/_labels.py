"""Match labels that R and Python spell differently. A spelling is forgiven, and a meaning never."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, time
from functools import partial
from math import floor, isfinite, log10

import pandas as pd

from bdt.parity.values._cells import valid_text
from bdt.r import as_character

_NUMBER = r"[-+]?(?:\d+\.?\d*(?:e[-+]?\d+)?|inf)"
_INTERVAL = re.compile(rf"([\[(])({_NUMBER}), ?({_NUMBER})([\])])", re.IGNORECASE)
_SEPARATORS = re.compile(r"(?<!\d)[_ .]|[_ .](?!\d)")
# What a formula wraps a variable's name in, in R and in patsy or formulaic.
_WRAPPERS = re.compile(
    r"""(?<![\w.])(?:(?:as\.)?factor|C|Q)\(["']?([^(),"']+)["']?(?:,[^()]*(?:\([^()]*\))?[^()]*)?\)"""
)
_SYNONYMS = {"(intercept)": "intercept", "const": "intercept", "residuals": "residual"}
# statsmodels' and pandas' headings, folded, for R's.
_HEADINGS = {
    "coef": "estimate",
    "stderr": "stderror",
    "mean": "fit",
    "t": "tvalue",
    "z": "zvalue",
    "f": "fvalue",
}
_HEADINGS |= {"p>|t|": "pr(>|t|)", "p>|z|": "pr(>|z|)", "[0.025": "2.5%", "0.975]": "97.5%", "count": "n"}
_HEADINGS |= {"meancilower": "lwr", "obscilower": "lwr", "meanciupper": "upr", "obsciupper": "upr"}
# broom's headings, which are the same for every kind of test.
_TIDY = dict.fromkeys(("tvalue", "zvalue", "fvalue"), "statistic") | {"2.5%": "conflow", "97.5%": "confhigh"}
_TIDY |= dict.fromkeys(("pr(>|t|)", "pr(>|z|)", "pr(>f)"), "pvalue")
# pandas rounds an interval's ends to 3 decimals, and moves the lowest down by one more, to close it.
_ROUNDING, _SHIFT_OF_THE_LOWEST = 5.1e-4, 1e-3
_DEGREES = {".Linear": ".L", ".Quadratic": ".Q", ".Cubic": ".C"}


def label(name: object) -> str:
    """Spell a name as R would. The levels of an index of several are joined with points."""
    if isinstance(name, str):
        return name if name.isascii() else valid_text(name)
    if isinstance(name, tuple):
        return ".".join(label(part) for part in name if part != "")
    if name is None or name is pd.NA or name is pd.NaT or name != name:
        return "NA"
    if isinstance(name, datetime) and name.time() == time():
        return name.date().isoformat()
    if isinstance(name, int) and name.bit_length() > 1_000:
        return hex(name)
    return as_character(name)


def spelt(names: pd.Index) -> list[str]:
    """Spell each entry of an index as R would."""
    return [label(name) for name in names.tolist()]


def folded(name: str) -> str:
    """Return one spelling for lda.fit, lda_fit and ldaFit. A separator between two digits still counts."""
    name = _SEPARATORS.sub("", name.replace("_", ".")).casefold()
    return _SYNONYMS.get(name, name)


def as_term(name: str) -> str:
    """Return one spelling for factor(g)b, gb and C(g)[T.b], and one for I(x^2) and I(x ** 2)."""
    return ":".join(sorted(map(folded, unwrapped(name).split(":"))))


def unwrapped(name: str) -> str:
    """Return a term without patsy's and R's wrappers. It keeps its case, which may tell two levels apart."""
    for _ in range(2):  # as in C(Q("a.b"))
        name = _WRAPPERS.sub(r"\1", name)
    name = re.sub("|".join(map(re.escape, _DEGREES)), lambda found: _DEGREES[found[0]], name)
    name = re.sub(r"\[(?:T\.)?([^\]]*?)(?:\.0)?\]", r"\1", name).replace("**", "^").replace("`", "")
    return re.sub(r"\b(?:np|numpy)\.", "", name)


def in_r_spelling(python: Sequence[str], r: Sequence[str]) -> list[str]:
    """Give R's spelling to each of Python's labels that differs only in that. Two never become one."""
    known, renamed = set(r), dict[str, str]()
    lone_python = [name for name in dict.fromkeys(python) if name not in known]
    lone_r = list(known.difference(python))
    for key in (
        unwrapped,
        folded,
        partial(_as_numbered_term, _contrast_numbers(python)),
        _as_number,
        _as_heading,
        _as_tidy,
    ):
        if not (lone_python and lone_r):
            break
        python_by_key, r_by_key = _by_unique_key(lone_python, key), _by_unique_key(lone_r, key)
        renamed |= {name: r_by_key[own] for own, name in python_by_key.items() if own in r_by_key}
        lone_python = [name for name in lone_python if name not in renamed]
        lone_r = list(set(lone_r).difference(renamed.values()))
    return [renamed.get(name, name) for name in intervals_in_r_spelling(python, r)]


def _by_unique_key(names: Sequence[str], key: Callable[[str], str]) -> dict[str, str]:
    """Return the names by their keys, without those that share a key with another."""
    keys = list(map(key, names))
    counts = Counter(keys)
    return {own: name for own, name in zip(keys, names, strict=True) if counts[own] == 1}


def intervals_in_r_spelling(python: Sequence[str], r: Sequence[str]) -> list[str]:
    """Give R's spelling, such as "(18,40]", to pandas' intervals, such as "(18.0, 40.0]"."""
    r_intervals = [found for name in set(r) if (found := _INTERVAL.fullmatch(name))]
    if not r_intervals or len(r_intervals) > 1_000:
        return list(python)
    renamed: dict[str, str] = {}
    for found in filter(None, map(_INTERVAL.fullmatch, set(python).difference(r))):
        same = [other[0] for other in r_intervals if _are_one_interval(found, other)]
        if len(same) == 1 and same[0] not in (*python, *renamed.values()):
            renamed[found[0]] = same[0]
    return [renamed.get(name, name) for name in python]


def _contrast_numbers(names: Sequence[str]) -> dict[str, str]:
    """Return R's name for each sum or Helmert contrast. R numbers them, and patsy names a level."""
    counts, numbers = Counter[str](), dict[str, str]()
    for found in (found for name in names[:1_000] for found in re.finditer(r"([^:]*)\[[SH]\.[^\]]*\]", name)):
        if found[0] not in numbers:
            counts[found[1]] += 1
            numbers[found[0]] = f"{found[1]}{counts[found[1]]}"
    return numbers


def _as_numbered_term(numbers: Mapping[str, str], name: str) -> str:
    return as_term(":".join(numbers.get(part, part) for part in name.split(":")))


def _as_heading(name: str) -> str:
    return _HEADINGS.get(folded(name), folded(name))


def _as_tidy(name: str) -> str:
    return _TIDY.get(_as_heading(name), _as_heading(name))


def _as_number(name: str) -> str:
    """Return one spelling for R's 1e+05 and Python's 100000, and one for R's 25% and pandas' 0.25."""
    if re.fullmatch(r"\d+(\.\d+)?%", name):
        return f"{float(name[:-1]) / 100:.7g}"
    if re.fullmatch(r"0\.\d+", name):
        return f"{float(name):.7g}"
    if re.fullmatch(r"-?\d(\.\d+)?e[-+]\d\d|-?(0|[1-9]\d{0,14})(\.0)?", name):
        return f"{float(name):.15g}"
    return name


def _are_one_interval(python: re.Match[str], r: re.Match[str]) -> bool:
    """Tell whether two intervals differ only as R's 3 digits and pandas' 3 decimals make them."""

    def is_near(at: int, slack: float) -> bool:
        found, expected = float(python[at]), float(r[at])
        if not (isfinite(found) and isfinite(expected)):
            return found == expected
        digits = len(re.sub(r"e.*|\D", "", r[at].lower()).lstrip("0"))
        unit = 10.0 ** (floor(log10(abs(expected))) - max(digits, 3) + 1) if expected else 0.0
        return abs(found - expected) <= unit / 2 + slack * min(1.0, abs(found) * 10 if expected else 1.0)

    is_lowest = (python[1], r[1], r[4]) == ("(", "[", "]") and float(python[2]) != float(r[2])
    has_same_ends = (is_lowest or python[1] == r[1]) and python[4] == r[4]
    return (
        has_same_ends
        and is_near(2, _SHIFT_OF_THE_LOWEST + _ROUNDING if is_lowest else _ROUNDING)
        and is_near(3, _ROUNDING)
    )
