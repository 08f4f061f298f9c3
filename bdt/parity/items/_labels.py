"""Reduce labels to sets of words, so that `1st Qu.` meets `25%`, and `meanDose` meets "Average dose"."""

import re
from functools import lru_cache

from bdt.parity.values import as_term

# Each word, with a pattern for all its spellings. They are tried in this order, on text in lower case.
_SYNONYMS = {
    "p": r"pr\(>[^)]*\)|p>\|?\w\|?|p[ ._-]?val(?:ue)?s?",
    "se": r"std?[ ._]*err(?:ors?)?|standard errors?|bse|sem",
    "sd": r"std?[ ._]*dev(?:iation)?|standard deviations?|std|sdev|sigma",
    "r2": r"r[ ._-]?squared?|r\^?2|r²|rsq",
    "chi2": r"(?:x|chi)[ ._-]?squared?|chi[ ._-]?sq|chi2|χ²|χ2",
    "df": r"degrees of freedom|dof|d\.f",
    "q1": r"1st qu|1q|25 ?%|q25|p25|(?:first|lower) quartile",
    "q3": r"3rd qu|3q|75 ?%|q75|p75|(?:third|upper) quartile",
    "median": r"50 ?%|q50|p50|med",
    "ci lower": r"conf[ ._]?low|lwr|lcl|2\.5 ?%|0\.025",
    "ci upper": r"conf[ ._]?high|upr|ucl|97\.5 ?%|0\.975",
    "ci": r"conf(?:idence)?[ ._]?int(?:ervals?)?",
    "lower": r"low|lo",
    "upper": r"high|hi",
    "estimate": r"coef(?:ficients?|f|s)?|params|beta|est|estimates",
    "intercept": r"const",
    "mean": r"averages?|avg",
    "n": r"counts?|freq(?:uency)?|nobs|number|observations?|obs",
    "min": r"minimum",
    "max": r"maximum",
    "total": r"sum|all|overall",
    "percent": r"pct|perc|percentage|prop|proportion|share",
    "r": r"cor|corr|correlation",
    "variance": r"var",
    "adjusted": r"adj",
    "residual": r"resid|residuals",
    "difference": r"diff",
    "statistic": r"stat",
    "na": r"na's|nan|missing",
}
# Rows with these labels summarise the others, or are a statistic in a list of them.
STATISTICS = frozenset(word for words in _SYNONYMS for word in words.split())
_DAYS_AND_MONTHS = """monday tuesday wednesday thursday friday saturday sunday
january february march april june july august september october november december"""
_SYNONYMS |= {name[:3]: name for name in _DAYS_AND_MONTHS.split()}
_SPELLINGS = re.compile(
    "|".join(rf"(?<![^\W_])(?<!\d\.)({pattern})(?![^\W_])" for pattern in _SYNONYMS.values())
)
_WORD = re.compile(r"[^\W\d_]+\d*|\d+(?:\.\d+)?")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_FILLERS = frozenset(
    ["the", "of", "in", "on", "by", "for", "and", "with", "to", "is", "are", "was", "were", "at", "value"]
)
_MOST_TERM_LENGTH = 80


@lru_cache(maxsize=2**16)
def words_of(label: str) -> frozenset[str]:
    """Return a label's words. A short label also counts as one word, as a term of a formula is spelt in R."""
    meanings = list(_SYNONYMS)
    text = _SPELLINGS.sub(
        lambda found: f" {meanings[(found.lastindex or 1) - 1]} ", _HUMP.sub(" ", label).lower()
    )
    words = {_stem(word) for word in _WORD.findall(text)} - _FILLERS
    if re.search(r"\bC\(|\[T\.", label):  # as in patsy's C(arm)[T.b]
        words -= {"c", "t"}
    is_a_term = len(words) > 1 and len(label) < _MOST_TERM_LENGTH and not re.search(r"\w \w", label.strip())
    return frozenset(words | {term_of(label)} if is_a_term else words)


def term_of(label: str) -> str:
    """Return a whole label as one word, which is the same for `armB` and `C(arm)[T.B]`."""
    return _stem(re.sub(r"\W", "", as_term(label.strip())))


def _stem(word: str) -> str:
    """Return a word without its plural, or a whole number without its leading zeros and its ".0"."""
    if word[:1].isdigit():
        is_whole = "." not in word.removesuffix(".0")
        return (word.lstrip("0").removesuffix(".0") or "0") if is_whole else word
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word
