"""What the user asked for, settled against the file's header before its rows are read."""

from collections.abc import Sequence
from dataclasses import dataclass

from bdt import BdtError
from bdt._data.levels import Prior
from bdt._errors import listed
from bdt.discriminant._expression import (
    columns_in,
    deparse,
    is_factor_call,
    is_name,
    parse,
    tokens,
    without_factor_call,
)
from bdt.discriminant._formula import parse_formula
from reproduce.own_data.source import Source

MOST_CLASSES = 500
MOST_FEATURES = 2_000
MOST_LEVELS = 500


@dataclass(frozen=True)
class Request:
    class_column: str | None
    features: Sequence[str]
    formula: str | None
    prior: Sequence[str]
    method: str

    def __post_init__(self) -> None:
        if self.formula is not None and self.features:
            raise BdtError("Give --features or --formula, not both.")
        if self.class_column is None and not self._response:
            raise BdtError("Name the column that holds the classes, with --class COLUMN.")

    @property
    def _response(self) -> list[str]:
        words = tokens(self.formula or "")
        return words[: words.index("~")] if "~" in words else []

    @property
    def names(self) -> list[str]:
        """Every name that the header may be expected to have."""
        words = tokens(self.formula or "")
        in_formula = [str(parse([word])) for word in words if is_name(word) and word != "."]
        features = [name for entry in self.features for name in (entry, *entry.split(","))]
        return [*filter(None, [self.class_column]), *in_formula, *features]

    def priors(self, labels: Sequence[str]) -> Prior:
        """Read `a=0.3,b=0.7` or `0.3,0.7`. The option can be repeated, for labels that hold commas."""
        pieces = [
            piece.rpartition("=")
            for entry in self.prior
            for piece in ([entry] if entry.rpartition("=")[0] in labels else entry.split(","))
        ]
        try:
            values = [_fraction(value) for _, _, value in pieces]
        except (ValueError, ZeroDivisionError):
            raise BdtError(
                "--prior must be like a=0.3,b=0.7 or 0.3,0.7 or 1/3,2/3, with points for decimals."
            ) from None
        named = [label.strip() for label, equals, _ in pieces if equals]
        if named and len(set(named)) != len(values):
            raise BdtError("--prior must name each class once, or name none of them.")
        if values and not named and sorted(labels) == list(labels) != sorted(labels, key=str.casefold):
            raise BdtError(
                f"R's order of the classes {listed(labels)} depends on its locale. Name them in --prior, "
                f"as in {labels[0]}=0.3."
            )
        return dict(zip(named, values, strict=True)) if named else values or None


@dataclass(frozen=True)
class Plan:
    """Columns by their names in the header."""

    response: str
    candidates: list[str]
    as_labels: frozenset[str]  # read as text, whatever they look like
    unused: frozenset[str]  # named in the formula only to be taken out
    formula: str
    automatic: bool  # the user named no columns, so we may leave out those that do not suit


def plan(request: Request, source: Source) -> Plan:
    def spelt(name: str) -> str:
        return source.names[source.position(name)]

    named = [name for name in source.names if name]
    if request.formula is None:
        response = spelt(request.class_column or "")
        asked = [
            spelt(name)
            for entry in request.features
            for name in ([entry] if entry in named else entry.split(","))
        ]
        if response in asked:
            raise BdtError(f"{response!r} holds the classes, so it cannot also be one of the --features.")
        candidates = list(dict.fromkeys(asked)) or [name for name in named if name != response]
        chosen = Plan(
            response, candidates, frozenset(), frozenset(), f"{deparse(response)} ~ .", automatic=not asked
        )
    else:
        chosen = _plan_for_formula(request, source, named)
    if len(chosen.candidates) - len(chosen.unused) > MOST_FEATURES:
        raise BdtError(
            f"{source.path} has {len(chosen.candidates):,} features, past the limit of {MOST_FEATURES:,}. "
            "Choose some with --features."
        )
    for name in {name for name in chosen.candidates if named.count(name) > 1}:
        source.position(name)
    return chosen


def _plan_for_formula(request: Request, source: Source, named: list[str]) -> Plan:
    words = tokens(request.formula or "")
    if "~" not in words[1:]:
        words = [deparse(request.class_column or ""), "~", *words[words[:1] == ["~"] :]]
    for at, (word, after) in enumerate(zip(words, [*words[1:], ""], strict=True)):
        if is_name(word) and word != "." and after != "(":
            words[at] = deparse(source.names[source.position(str(parse([word])))])
    formula = parse_formula(" ".join(words), named)
    response = without_factor_call(formula.response)
    if not isinstance(response, str):
        raise BdtError("The left side of --formula must be the column that holds the classes.")
    if request.class_column is not None and source.names[source.position(request.class_column)] != response:
        raise BdtError(f"--class is {request.class_column!r}, but --formula has {response!r} on its left.")
    used = [formula.variables[at] for term in formula.terms for at in term]
    in_terms = {column for variable in used for column in columns_in(variable)}
    if response in in_terms:
        raise BdtError(f"{response!r} holds the classes, so it cannot also be on the right of --formula.")
    mentioned = {column for variable in formula.variables for column in columns_in(variable)} - {response}
    factors = [each for each in used if is_factor_call(each) and isinstance(without_factor_call(each), str)]
    otherwise = {column for variable in used if variable not in factors for column in columns_in(variable)}
    as_labels = frozenset(in_terms - otherwise)
    candidates = [name for name in named if name in mentioned]
    return Plan(
        response, candidates, as_labels, frozenset(mentioned - in_terms), formula.text, automatic=False
    )


def _fraction(text: str) -> float:
    numerator, slash, denominator = text.partition("/")
    return float(numerator) / float(denominator) if slash else float(text)
