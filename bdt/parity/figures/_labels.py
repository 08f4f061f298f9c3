"""Tell which of the port's labels mean what R's do. The wording is the port's own."""

import re
from collections.abc import Sequence
from datetime import date, datetime
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise

import numpy as np

from bdt._data import Floats

_TEX = re.compile(r"\\math[a-z]+|[${}\\]")
_TOKEN = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)?|[<>≤≥+]")
_NUMBER = r"[-+]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:e[-+]?\d+)?"
_ONE_NUMBER = re.compile(rf"[$€£]? ?({_NUMBER}) ?(%?)")
_NUMBER_IN_TEXT = re.compile(rf"(?<![\w.]){_NUMBER}")
_DATE_FORMATS = ("%Y-%m-%d %H:%M:%S", "%Y-%m-%d", "%Y-%m", "%b %Y", "%B %Y", "%d %b %Y")
_EPOCH = datetime.combine(date(1970, 1, 1), datetime.min.time())
CLOSE_LIKENESS = 0.8  # as of labels that differ only in words which all of one side have
# Two labels that have all the same words score less than equal ones. Two words score less if one is only the
# other's start, and less again if they only have `_LEAST_RATIO` of their letters in common.
_SAME_WORDS, _SAME_START, _NEAR_SPELLING = 0.9, 0.7, 0.4
_LEAST_RATIO = 0.75
_WEIGHT_OF_ORDER = 0.01
_MOST_LOOSE_LABELS = 200  # beyond this, only equal labels are paired


def _plain(label: str) -> str:
    return " ".join(_TEX.sub("", label).replace("−", "-").casefold().split())


def number_in(label: str) -> float | None:
    """Return the number that a label is, such as 1,200, $5, 25% or 10^3. The per cent sign is dropped."""
    text = _plain(label)
    if power := re.fullmatch(r"10\^(-?\d{1,3})", text):
        return float(f"1e{power[1]}")
    found = _ONE_NUMBER.fullmatch(text)
    return found and float(found[1].replace(",", ""))


@lru_cache(maxsize=2**14)
def value_of(label: str) -> float | None:
    """Return the number that a label is, or for a date its days since 1970."""
    if (number := number_in(label)) is not None:
        return number
    for form in _DATE_FORMATS if re.search(r"\d{4}", label) else ():
        try:
            return (datetime.strptime(label.strip(), form) - _EPOCH).total_seconds() / 86_400
        except ValueError:
            continue
    return None


def numbers_in(text: str) -> list[tuple[float, float]]:
    """Return each number that a text shows, with half the unit of its last digit."""
    found = []
    for shown in _NUMBER_IN_TEXT.findall(_plain(text)):
        digits, _, exponent = shown.replace(",", "").partition("e")
        unit = float(f"1e{int(exponent or 0) - len(digits.partition('.')[2])}")
        found.append((float(shown.replace(",", "")), unit / 2))
    return found


def words_in(label: str) -> list[str]:
    """Return a label's words, numbers and signs of comparison."""
    return _TOKEN.findall(_plain(label))


def likeness(r: Sequence[str], python: Sequence[str]) -> Floats:
    """Score each of R's labels against each of the port's, from 0 for unrelated to 1 for equal."""
    keys = [[_key_of(label) for label in side] for side in (r, python)]
    scores: Floats = (
        np.equal.outer(*(np.array(side, object) for side in keys)).astype(float).reshape(len(r), len(python))
    )
    if max(len(r), len(python)) > _MOST_LOOSE_LABELS:
        return scores
    r_words, python_words = _telling_words(r), _telling_words(python)
    for row, column in np.argwhere(scores == 0):
        if value_of(r[row]) is None or value_of(python[column]) is None:
            scores[row, column] = _likeness_of(r_words[row], python_words[column])
        if scores[row, column]:
            scores[row, column] += _WEIGHT_OF_ORDER * _likeness_of_order(r[row], python[column])
    return scores


def _likeness_of_order(label: str, other: str) -> float:
    """Score the neighbouring words that two labels share. Only they tell "a=0, b=1" from "a=1, b=0"."""
    neighbours, others = (set(pairwise(words_in(text))) for text in (label, other))
    return len(neighbours & others) / max(len(neighbours | others), 1)


def _key_of(label: str) -> str | float:
    return _plain(label) if (value := value_of(label)) is None else value


def _telling_words(labels: Sequence[str]) -> list[list[str]]:
    """Return each label's words without those that all have, such as "Site" in "Site A" and "Site B"."""
    words = [words_in(label) for label in labels]
    common = set.intersection(*map(set, words)) if len(set(labels)) > 1 else set()
    return [[word for word in own if word not in common] or own for own in words]


def _likeness_of(words: Sequence[str], others: Sequence[str]) -> float:
    """Score the words that two labels share. A word's start, or a near spelling, counts for less."""

    def score(word: str, other: str) -> float:
        if word == other or not (word.isalpha() and other.isalpha()):
            return float(_key_of(word) == _key_of(other))
        if word.startswith(other) or other.startswith(word):
            return _SAME_START if min(len(word), len(other)) > 2 or len(words) == len(others) == 1 else 0.0
        if word.endswith(other) or other.endswith(word):  # as "untreated" and "female" do
            return 0.0
        return _NEAR_SPELLING * (SequenceMatcher(None, word, other).ratio() >= _LEAST_RATIO)

    if not (words and others):
        return 0.0
    scores = np.array([[score(word, other) for other in others] for word in words])
    shared = (scores.max(axis=1).sum() + scores.max(axis=0).sum()) / (len(words) + len(others))
    return _SAME_WORDS * max(float(shared), float("".join(words) == "".join(others)))


def pair_labels(r: Sequence[str], python: Sequence[str]) -> dict[int, int]:
    """Return, for the position of each of the port's labels that is like one of R's, the position of R's."""
    scores, pairs = likeness(r, python), dict[int, int]()
    alike = np.argwhere(scores > 0)
    taken = set()
    for row, column in alike[np.argsort(-scores[scores > 0], kind="stable")].tolist():
        if column not in pairs and row not in taken:
            pairs[column] = row
            taken.add(row)
    return pairs
