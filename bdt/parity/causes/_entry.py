"""A known difference between an R function and its Python counterpart, and the edits that may undo it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Set:
    """Give a call keywords, as source text. None takes one away, so that its default holds."""

    keywords: tuple[tuple[str, str | None], ...]


@dataclass(frozen=True)
class Use:
    """Put other code in the place of a call or an attribute.

    In a template, {it} is what stood there, {function} what it called, {name} that one's last word, and
    {self} the object before the point. {args} is all its arguments, and {positional} those with no name.
    Any other field is one of them, as
    the entry's `signature` names it; {rest} is those that the signature leaves. An argument that comes out
    as None is left out.
    """

    template: str


@dataclass(frozen=True)
class Reword:
    """Change the formula that a call is given."""

    pattern: str
    replacement: str


@dataclass(frozen=True)
class Recast:
    """Call another `function` of the same module or object, or give the arguments another `arrangement`."""

    function: str = ""
    arrangement: str = ""  # the first two are "exchanged", or the first is "transposed"


Edit: TypeAlias = Set | Use | Reword | Recast


def keywords(**values: object) -> Set:
    return Set(tuple((name, None if value is None else str(value)) for name, value in values.items()))


class Options:
    """The named arguments of R's own call, since a user may have changed a default."""

    def __init__(self, given: Mapping[str, str], called: Collection[str] = ()) -> None:
        self._given, self._called = given, called

    def is_after(self, function: str) -> bool:
        """Whether R's value also comes from that function."""
        return function in self._called

    def text(self, name: str, default: str = "") -> str:
        """R lets a name be cut short."""
        found = (
            text
            for key, text in self._given.items()
            if name.startswith(key) and (len(key) > 2 or key == name)
        )
        return self._given.get(name, next(found, default)).strip('"')

    def flag(self, name: str, default: bool) -> bool:
        return {"TRUE": True, "T": True, "FALSE": False, "F": False}.get(self.text(name), default)

    def number(self, name: str, default: float | None = None) -> float | None:
        try:
            value = float(self.text(name))
        except ValueError:
            return default
        return int(value) if value.is_integer() else value

    def choice(self, name: str, default: str, spellings: Mapping[str, str | None]) -> str | None:
        """Python's word for R's choice, in quotes. R lets a choice be cut short too."""
        chosen = self.text(name, default)
        word = spellings.get(
            chosen, next((each for key, each in spellings.items() if key.startswith(chosen)), None)
        )
        return None if word is None else f'"{word}"'


Edits: TypeAlias = Edit | Sequence[Edit] | None


@dataclass(frozen=True)
class Known:
    """`r` and `python` list functions, with spaces between them.

    Python's go by package and name, under any alias: "scipy.ttest_ind". A method is ".std()", or
    "PCA.fit()" for one class's, an attribute is ".aic", and a test of inequality is "!=".
    `case` is an expression in R and its natural port, which differ until the edit.
    """

    r: str
    python: str
    why: str
    edit: Edit | Sequence[Edit] | Callable[[Options], Edits]  # several are alternatives
    case: tuple[str, str]
    signature: str = ""  # as in a def, of the arguments that the templates use
    unless: str = ""  # it is not suggested if the code behind the call has this pattern
    is_about_gaps: bool = False  # it is not suggested unless one side has a missing value or other rows
    is_draw: bool = False  # all the draws of a port share one stream, so they are edited together

    def edits(self, options: Options) -> list[Edit]:
        found = self.edit(options) if callable(self.edit) else self.edit
        return [] if found is None else list(found) if isinstance(found, Sequence) else [found]
