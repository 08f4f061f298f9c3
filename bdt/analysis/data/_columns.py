"""Decide what each column of a user's file is taken for, and note all that is left out or looks wrong."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd
import pyarrow.compute as pc

from bdt._data import Floats, Integers
from bdt._errors import BdtError, counted, listed
from bdt._shell import shell_quote
from bdt.analysis.data import _suitability as suitability
from bdt.analysis.data._grouping import (
    could_be_a_grouping,
    counts_the_rows,
    lies_within,
    looks_like_groups,
    ranks_in_time,
)
from bdt.analysis.data._request import MOST_LEVELS
from bdt.analysis.data._roles import ColumnRoles
from bdt.files import (
    Cells,
    Source,
    as_text,
    looks_like_dates,
    looks_numeric,
    read_labels,
    read_numbers,
    tidy_label,
)


@dataclass
class Dataset:
    """These are a file's usable rows, with an account of how they were read.

    `frame` holds the complete rows, with the classes first, indexed by their numbers in the file.
    """

    frame: pd.DataFrame = field(default_factory=pd.DataFrame)
    rows_read: int = 0
    roles: dict[str, str] = field(default_factory=dict)  # what became of each column
    dropped_rows: dict[str, Integers] = field(default_factory=dict)  # the rows that lack each variable
    remarks: list[str] = field(default_factory=list)
    likely_causes: list[str] = field(default_factory=list)  # the remarks that may explain a fit's failure
    groups: pd.Series | None = None
    possible_groups: dict[str, pd.Series] = field(default_factory=dict)  # columns whose values repeat
    possible_times: dict[str, pd.Series] = field(default_factory=dict)  # columns that put the rows in order
    doubts_of_groups: dict[str, str] = field(default_factory=dict)  # by the column that looks like them
    doubts: list[str] = field(default_factory=list)  # what keeps any result from being green

    def note_likely_cause(self, remark: str) -> None:
        self.remarks.append(remark)
        self.likely_causes.append(remark)


def gaps_remark(gaps: Counter[str]) -> list[str]:
    """Remark on the cells among numbers that were taken as missing, unless they are just NA."""
    unusual = {text: count for text, count in gaps.items() if text != "NA"}
    return (
        [f"Took {counted(sum(unusual.values()), 'cell')} of {listed(unusual)} among numbers as missing."]
        if unusual
        else []
    )


class _Predictor(NamedTuple):
    values: Floats | pd.Categorical
    role: str
    flaw: str | None  # a reason to leave it out
    doubt: str | None  # a reason for a second look
    gaps: Mapping[str, int]  # how many of its cells had each spelling of a gap


def _check_levels(name: str, labels: pd.Categorical) -> None:
    if len(labels.categories) > MOST_LEVELS:
        raise BdtError(
            f"Column {name!r} has {len(labels.categories):,} different values, past the limit of "
            f"{MOST_LEVELS} levels for a factor. Leave it out with --features or --formula."
        )


class ColumnReader:
    """This reads each column in its role, and gathers its remarks in a `Dataset`."""

    def __init__(self, source: Source, roles: ColumnRoles, rows: Integers) -> None:
        self._source, self._roles, self._rows = source, roles, rows
        self._factors = {source.names[at]: factor for at, factor in source.factors.items()}
        self._findings: dict[str, list[str]] = defaultdict(list)  # the columns of which each phrase is true
        self._gaps: Counter[str] = Counter()
        self._classes = pd.Categorical([])
        self._groups: pd.Categorical | None = None
        self.dataset = Dataset(rows_read=len(rows))

    def remarks(self) -> list[str]:
        return [
            *(suitability.about(names, phrase) for phrase, names in self._findings.items()),
            *gaps_remark(self._gaps),
        ]

    def classes(self, cells: Cells) -> pd.Categorical:
        name = self._roles.response
        self.dataset.roles[name], classes = "the classes", self._labels(name, cells).as_unordered()
        self._note_spellings(name, cells, classes)
        if doubt := suitability.doubt_about_gaps(classes):
            self._findings[doubt].append(name)
        if suitability.is_a_measurement(classes):
            self.dataset.note_likely_cause(
                f"Column {name!r} looks like a measurement, and each of its {len(classes.categories)} values "
                "is a class. Check --class."
            )
        self._classes = classes
        return classes

    def groups(self, name: str, cells: Cells) -> pd.Categorical:
        self.dataset.roles[name], self._groups = "the groups", self._labels(name, cells)
        self._note_spellings(name, cells, self._groups)
        return self._groups

    def note_unused_column(self, name: str, cells: Cells) -> None:
        """Look in a column that the user did not choose for signs that rows belong together."""
        with suppress(BdtError):
            is_numeric = name not in self._factors and looks_numeric(cells)
            values = (
                read_numbers(cells, self._rows, name, self._source.style)[0]
                if is_numeric
                else self._labels(name, cells)
            )
            self._note_structure(name, cells, values)
            if looks_like_groups(name, values, self._classes):
                self._doubt_independence(name, values, "")

    def predictor(self, name: str, cells: Cells) -> Any:
        """Return a column's values, or None if it is left out.

        Only a column that the user did not name can be.
        """
        if name in self._roles.unused:
            self.dataset.roles.setdefault(name, "taken out by the formula")
            self.note_unused_column(name, cells)
            return self._labels(name, cells)
        column = self._read_predictor(name, cells)
        self._note_structure(name, cells, column.values)
        if self._is_left_out(name, column):
            return None
        if isinstance(column.values, pd.Categorical):
            _check_levels(name, column.values)
            self._note_spellings(name, cells, column.values)
        if column.flaw:
            self._findings[
                f"{column.flaw}, but {{is|are}} used, as {{a |}}{column.role.split()[0]}{{|s}}."
            ].append(name)
        elif column.doubt:
            self._findings[column.doubt].append(name)
        self._gaps.update(column.gaps)
        self.dataset.roles[name] = column.role
        return column.values

    def _read_predictor(self, name: str, cells: Cells) -> _Predictor:
        is_chosen_factor = name in self._roles.as_labels or name in self._factors
        if not is_chosen_factor and looks_numeric(cells):
            numbers, gaps = read_numbers(cells, self._rows, name, self._source.style)
            flaw = suitability.flaw_in_numbers(name, numbers)
            return _Predictor(numbers, "number", flaw, suitability.doubt_about_numbers(numbers), gaps)
        labels = self._labels(name, cells)
        flaw = suitability.flaw_in_labels(name, cells, labels)
        doubt = None if name in self._roles.as_labels or flaw else suitability.doubt_about_labels(labels)
        return _Predictor(labels, f"factor with {counted(len(labels.categories), 'level')}", flaw, doubt, {})

    def _is_left_out(self, name: str, column: _Predictor) -> bool:
        """Tell whether a column is left out as unsuitable, and note why."""
        is_automatic = self._roles.automatic
        if looks_like_groups(name, column.values, self._classes):
            self._doubt_independence(name, column.values, ", so it is left out" if is_automatic else "")
            if is_automatic:
                self.dataset.roles[name] = "left out: it looks like groups of rows"
                return True
        if column.flaw and is_automatic:
            self.dataset.roles[name] = f"left out: it {suitability.inflected(column.flaw, 1)}"
            self._findings[f"{column.flaw}, so {{it is|they are}} left out."].append(name)
            return True
        return False

    def _note_structure(self, name: str, cells: Cells, values: Any) -> None:
        if name != self._roles.group and could_be_a_grouping(values):
            self.dataset.possible_groups[name] = pd.Series(values, self._rows, name=name, copy=False)
        is_text = isinstance(values, pd.Categorical)
        if looks_like_dates(cells) if is_text else counts_the_rows(values):
            times = ranks_in_time(values) if is_text else values
            self.dataset.possible_times[name] = pd.Series(times, self._rows, copy=False)

    def _doubt_independence(self, name: str, values: Any, outcome: str) -> None:
        codes, labels = pd.factorize(values)
        is_known = (codes >= 0) & (self._classes.codes >= 0)
        which = "Each" if lies_within(codes[is_known], self._classes.codes[is_known]) else "Almost every one"
        finding = f"{which} of the {len(labels):,} values of column {name!r} lies within one class{outcome}."
        if self._groups is not None and lies_within(codes[codes >= 0], self._groups.codes[codes >= 0]):
            self.dataset.remarks += [finding] if outcome else []  # the user's groups hold these out whole
        else:
            self.dataset.doubts_of_groups[name] = (
                f"{finding} If it names a subject, a site or a batch, its rows are not independent, and "
                f"these figures are flattered. Pass --group {shell_quote(name)}."
                + (" To use it as a predictor, name it in --features." if outcome else "")
            )

    def _labels(self, name: str, cells: Cells) -> pd.Categorical:
        order, is_ranked = self._factors.get(name, ([], False))
        labels = read_labels(cells, order)
        return labels.as_ordered() if is_ranked else labels

    def _note_spellings(self, name: str, cells: Cells, labels: pd.Categorical) -> None:
        spellings = dict.fromkeys(map(tidy_label, pc.unique(as_text(cells)).drop_null().to_pylist()))
        self.dataset.remarks += suitability.near_duplicates(
            name, sorted(spellings), labels.categories.tolist()
        )
