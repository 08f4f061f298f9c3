"""Define a known difference between an R function and Python's, and the edits that may undo it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias


@dataclass(frozen=True)
class SetKeywords:
    """Give a call keywords, as source text. None takes one away, so that its default holds."""

    keywords: tuple[tuple[str, str | None], ...]


@dataclass(frozen=True)
class Substitute:
    """Put other code in the place of a call or an attribute.

    In a template, {it} is what stood there, {function} what it called, {name} that one's last word, and
    {self} the object before the point. {args} is all its arguments, and {positional} those with no name.
    Any other field is one argument, as the entry's `signature` names it, and {rest} is those that the
    signature leaves. An argument that comes out as None is left out.
    """

    template: str


@dataclass(frozen=True)
class ReplaceInFormula:
    """Change the formula that a call is given."""

    pattern: str
    replacement: str


@dataclass(frozen=True)
class ChangeCall:
    """Call another `function` of the same module or object, or give the arguments another `arrangement`."""

    function: str = ""
    arrangement: str = ""  # the first two are "exchanged", or the first is "transposed"


Edit: TypeAlias = SetKeywords | Substitute | ReplaceInFormula | ChangeCall


def keywords(**values: object) -> SetKeywords:
    """Return the edit that gives a call these keywords. Each value is code, or None to take one away."""
    return SetKeywords(tuple((name, None if value is None else str(value)) for name, value in values.items()))


class Options:
    """These are the named arguments of R's own call. An edit needs them if the user changed a default."""

    def __init__(self, given: Mapping[str, str], called: Collection[str] = ()) -> None:
        self._given, self._called = given, called

    def is_after(self, function: str) -> bool:
        """Tell whether R's value also comes from this function."""
        return function in self._called

    def text(self, name: str, default: str = "") -> str:
        """Return an argument as R's script spells it, without quotes. R lets its name be cut short."""
        found = (
            text
            for key, text in self._given.items()
            if name.startswith(key) and (len(key) > 2 or key == name)
        )
        return self._given.get(name, next(found, default)).strip('"')

    def flag(self, name: str, default: bool) -> bool:
        """Return an argument that is TRUE or FALSE, or the default if it is not given as a literal."""
        return {"TRUE": True, "T": True, "FALSE": False, "F": False}.get(self.text(name), default)

    def number(self, name: str, default: float | None = None) -> float | None:
        """Return an argument that is a number, or the default if it is not given as a literal."""
        try:
            value = float(self.text(name))
        except ValueError:
            return default
        return int(value) if value.is_integer() else value

    def choice(self, name: str, default: str, spellings: Mapping[str, str | None]) -> str | None:
        """Return Python's word for R's choice, in quotes, or None if it has none. R's may be cut short."""
        chosen = self.text(name, default)
        word = spellings.get(
            chosen, next((spelling for key, spelling in spellings.items() if key.startswith(chosen)), None)
        )
        return None if word is None else f'"{word}"'


Edits: TypeAlias = Edit | Sequence[Edit] | None


@dataclass(frozen=True)
class Known:
    """This is one way in which an R function and its Python counterpart differ, with the edit that undoes it.

    Attributes
    ----------
    r : str
        R's functions, with spaces between them.
    python : str
        Python's functions, with spaces between them. A function goes by its package and its name, as in
        "scipy.ttest_ind", and is found under any alias. A method is ".std()", or "PCA.fit()" for one class's.
        An attribute is ".aic", and a test of inequality is "!=".
    why : str
        The sentence that a user reads.
    edit
        An edit, a list of alternatives, or a function that chooses them from the `Options` of R's call.
    case : (str, str)
        An expression in R and its natural port, which differ until the edit is made.
    signature : str
        The arguments that the templates use, spelt as in a def.
    unless : str
        A pattern. The difference is not suggested if the code behind the call has it.
    is_about_gaps : bool
        The difference is not suggested unless one side has a missing value or other rows.
    is_draw : bool
        It replaces a random draw. All the draws of a port share one stream, so they are edited together.
    """

    r: str
    python: str
    why: str
    edit: Edit | Sequence[Edit] | Callable[[Options], Edits]
    case: tuple[str, str]
    signature: str = ""
    unless: str = ""
    is_about_gaps: bool = False
    is_draw: bool = False

    def edits(self, options: Options) -> list[Edit]:
        """Return the alternative edits for a call of R's with these options."""
        found = self.edit(options) if callable(self.edit) else self.edit
        if found is None:
            return []
        return list(found) if isinstance(found, Sequence) else [found]


class Hint(NamedTuple):
    """This is a known difference that no small edit undoes. Its fields are spelt as those of `Known`."""

    r: str
    python: str
    why: str
    only_after: str = ""  # a function that R's value must come from too
