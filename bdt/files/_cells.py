"""Read columns of cells as labels, and keep text as text when it is written."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bdt._data import MISSING, Integers

Cells: TypeAlias = Any  # an Arrow array of text, or of doubles from a file that has types

NUMBER = r"[-+−]?(\d+{mark}?\d*|{mark}\d+)([eE][-+]?\d+)?"
# A spreadsheet's, in English, German and French.
ERROR_CELLS: tuple[str, ...] = (
    "#n/a",
    "#div/0!",
    "#value!",
    "#ref!",
    "#name?",
    "#num!",
    "#null!",
    "#spill!",
    "#calc!",
    "#error!",
)
ERROR_CELLS += ("#nv", "#wert!", "#bezug!", "#zahl!", "#valeur!", "#nom?", "#nombre!")

_PLAIN_NUMBER = NUMBER.format(mark=r"\.")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    rf"(\d{{1,4}}[-/.](\d{{1,2}}|{_MONTH})[-/.]\d{{1,4}}"
    rf"|\d{{1,2}} {_MONTH},? \d+|{_MONTH} \d{{1,2}},? \d+)([ T].*)?"
    r"|\d{1,2}:\d\d(:[\d.]+)?( ?[ap]m)?"
)
_LOGICALS = {"T": "true", "F": "false", "t": "true", "f": "false"}
_CELLS_TO_INSPECT = 2_000


@dataclass(frozen=True)
class Batch:
    numbers: Integers  # each row's number, as an editor or a spreadsheet shows it
    columns: list[Cells]


def as_text(cells: Cells) -> Cells:
    return cells if pa.types.is_string(cells.type) else cells.cast(pa.string())


def read_labels(cells: Cells, order: Sequence[str] = (), known: Collection[str] = ()) -> pd.Categorical:
    """Read a column as a factor.

    The levels follow a file's own `order`, or else sort by value if all are numbers, or else by code point.
    NA and a spreadsheet's error cells are missing, unless they are `known` as labels.
    """
    distinct = pc.unique(cells := as_text(cells)).drop_null()
    texts = [tidy_label(text) for text in distinct.to_pylist()]
    labels = [text for text in texts if text in order or text in known or not _is_a_gap(text)]
    synonyms: dict[str, str] = {}
    if order:
        present = set(labels)
        levels = [label for label in dict.fromkeys(map(tidy_label, order)) if label in present]
    elif all(re.fullmatch(_PLAIN_NUMBER, label) for label in labels):
        levels, synonyms = _numeric_levels(labels, known)
    else:
        levels = sorted(set(labels))
    position = {level: at for at, level in enumerate(levels)}
    translation = np.array([*(position.get(synonyms.get(text, text), MISSING) for text in texts), MISSING])
    codes = translation[pc.index_in(cells, distinct).fill_null(-1).to_numpy()]
    return pd.Categorical.from_codes(codes, pd.Index(levels, dtype=object))


def _is_a_gap(text: str) -> bool:
    return text == "NA" or text.lower() in ERROR_CELLS


def _numeric_levels(labels: list[str], known: Collection[str]) -> tuple[list[str], dict[str, str]]:
    """Return the levels in the order of their values, and the level that each whole number stands for.

    1 and 1.0 are one class, under the spelling that comes first. But 1.1 and 1.10 are two codes.
    """
    values = {label: float(label.replace("−", "-")) for label in labels}
    first_spelling = {value: label for label, value in reversed(values.items())}
    synonyms = {
        label: first_spelling[value]
        for label, value in values.items()
        if value.is_integer() and label not in known
    }
    levels = {synonyms.get(label, label) for label in labels}
    return sorted(levels, key=lambda label: (values[label], label)), synonyms


def tidy_label(text: str) -> str:
    """Give a label one spelling, since accents and line ends can each be written in two ways."""
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")


def loosely(label: str) -> str | float:
    """Return a number's value, or else the label without case, spacing, width of letters or full stop."""
    if re.fullmatch(r"[-+]?\d+\.?\d*(e[-+]\d+)?", label):
        return float(label)
    return "".join(unicodedata.normalize("NFKC", label).casefold().split()).removesuffix(".")


def matching_labels(labels: list[str], known: list[str]) -> list[int]:
    """Find each label's position among known ones, or MISSING.

    It is sought as we would write it, as it is spelt, and then `loosely`.
    """
    as_spelt = {label: at for at, label in enumerate(known)}
    as_written = {for_a_spreadsheet(label): at for label, at in as_spelt.items()}
    # A label that we would have guarded shows that the file is not ours.
    is_ours = all(label in as_written for label in labels if label in as_spelt)
    exact = as_spelt | as_written if is_ours else as_written | as_spelt
    alike = defaultdict(list)
    for label, at in as_spelt.items():
        alike[loosely(_LOGICALS.get(label, label))].append(at)
    loose = {key: places[0] for key, places in alike.items() if len(places) == 1}
    return [exact.get(label, loose.get(loosely(_LOGICALS.get(label, label)), MISSING)) for label in labels]


def for_a_spreadsheet(text: str) -> str:
    """Put an apostrophe in front of text that a spreadsheet would run as a formula.

    Text that looks guarded already gets another, so that no two labels become one.
    """
    return "'" + text if re.match(r"'*[-=+@\t\r]", text) and not re.fullmatch(_PLAIN_NUMBER, text) else text


def looks_like_dates(cells: Cells) -> bool:
    return share(spread_sample(as_text(cells)), _DATE) > 0.5


def spread_sample(cells: Cells) -> Cells:
    present = cells.drop_null()
    return present[:: max(1, len(present) // _CELLS_TO_INSPECT)]


def matches(cells: Cells, pattern: str) -> Any:
    return pc.match_substring_regex(cells, f"^(?:{pattern})$", ignore_case=True)


def share(cells: Cells, pattern: str) -> float:
    return float(pc.mean(matches(cells, pattern).cast(pa.int8())).as_py() or 0)
