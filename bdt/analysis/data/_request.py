"""Hold what the user asked for, and read the options that need the classes: the priors and the costs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bdt._data import Floats, Prior, dictionary_key
from bdt._errors import BdtError, listed, suggestion
from bdt.discriminant import Model, model_named
from bdt.formula import (
    Expression,
    columns_in,
    parse,
)

MOST_CLASSES = 500
MOST_FEATURES = 25_000
MOST_ROWS_AND_FEATURES = 2_500  # of whichever are fewer, since that is the size of the matrices to factor
MOST_LEVELS = 500


@dataclass(frozen=True)
class AnalysisRequest:
    class_column: str | None
    features: Sequence[str] = ()
    formula: str | None = None
    prior: Sequence[str] = ()
    method: str = "lda"
    costs: Sequence[str] = ()
    select: bool = False
    test: Path | None = None
    group: str | None = None
    permutations: int | None = None

    def __post_init__(self) -> None:
        model_named(self.method, "--method")
        if self.formula is not None and self.features:
            raise BdtError("Give --features or --formula, not both.")
        if self.class_column is None and "~" not in (self.formula or "").strip()[1:]:
            raise BdtError("Name the column that holds the classes, with --class COLUMN.")

    @property
    def model(self) -> Model:
        return model_named(self.method)

    @property
    def tree(self) -> Expression:
        """This is the formula, with --class on its left if it has nothing there."""
        match tree := parse(self.formula or "."):
            case ("~", _, _):
                return tree
            case ("~", right):
                return ("~", self.class_column or "", right)
        return ("~", self.class_column or "", tree)

    @property
    def names(self) -> list[str]:
        """These are all the names that the header may be expected to have."""
        features = [name for entry in self.features for name in (entry, *entry.split(","))]
        return [*filter(None, [self.class_column, self.group]), *columns_in(self.tree), *features]

    def priors(self, labels: Sequence[str], are_in_the_files_order: bool) -> Prior:
        """Read `equal`, `a=0.3,b=0.7` or `0.3,0.7`. Repeat the option for labels that hold commas."""
        if [entry.lower() for entry in self.prior] == ["equal"]:
            return [1 / len(labels)] * len(labels)
        named, values = _assignments(
            self.prior, labels, "--prior must be like a=0.3,b=0.7 or 0.3,0.7 or 1/3,2/3 or equal"
        )
        if named and len(set(named)) != len(values):
            raise BdtError("--prior must name each class once, or name none of them.")
        is_by_position = len(set(values)) > 1 and not (named or are_in_the_files_order)
        if is_by_position and list(labels) == sorted(labels) != sorted(labels, key=dictionary_key):
            raise BdtError(
                f"R's order of the classes {listed(labels)} depends on its locale. Name them in --prior, as "
                f"in {labels[0]}=0.3."
            )
        return dict(zip(named, values, strict=True)) if named else values or None

    def loss(self, labels: Sequence[str]) -> Floats | None:
        """Read `a=10`, the cost of missing an a, and `a:b=10`, that of calling it b. Other errors cost 1."""
        if not self.costs:
            return None
        form = "--cost must be like a=10, for any error on a true a, or a:b=10, for calling it b"
        names, values = _assignments(self.costs, labels, form)
        if len(names) != len(values) or not all(0 <= value < np.inf for value in values):
            raise BdtError(f"{form}. No cost may be negative.")
        loss = 1 - np.eye(len(labels))
        # Whole classes first, so that a single confusion can be an exception.
        for name, value in sorted(zip(names, values, strict=True), key=lambda pair: pair[0] not in labels):
            splits = [(name[:at], name[at + 1 :]) for at, letter in enumerate(name) if letter == ":"]
            if name in labels:
                loss[:, labels.index(name)] = np.where(np.arange(len(labels)) == labels.index(name), 0, value)
            elif pair := next((pair for pair in splits if set(pair) <= set(labels)), None):
                loss[labels.index(pair[1]), labels.index(pair[0])] = value
            else:
                raise BdtError(f"--cost names {name!r}, which is not a class. {suggestion(name, labels)}")
        return loss


def _assignments(entries: Sequence[str], labels: Sequence[str], form: str) -> tuple[list[str], list[float]]:
    """Return the names and the numbers in options such as `a=1,b=2/3`. `form` is for an error."""
    pieces = [
        piece.rpartition("=")
        for entry in entries
        for piece in ([entry] if entry.rpartition("=")[0] in labels else entry.split(","))
    ]
    try:
        values = [_fraction(value) for _, _, value in pieces]
    except (ValueError, ZeroDivisionError):
        raise BdtError(f"{form}, with points for decimals.") from None
    return [label.strip() for label, equals, _ in pieces if equals], values


def _fraction(text: str) -> float:
    numerator, slash, denominator = text.partition("/")
    return float(numerator) / float(denominator) if slash else float(text)
