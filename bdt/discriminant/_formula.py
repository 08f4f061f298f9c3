"""Read an R formula. The only module that touches formulaic.

formulaic expands the operators (`*`, `:`, `/`, `^`, `-`) over placeholders. It never sees the data or
the insides of a term, because its rules for those are not R's.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bdt._errors import BdtError
from bdt.discriminant._expression import Expression, columns_in, deparse, is_name, parse, tokens

_SPACED = {"+": " + ", "-": " - ", "*": " * "}
_OPERATORS = frozenset({"+", "-", "*", ":", "/", "^", "**", "(", ")"})


@dataclass(frozen=True)
class Formula:
    text: str
    response: Expression
    variables: tuple[Expression, ...]  # in order of first mention, with those that `-` took out
    terms: tuple[tuple[int, ...], ...]  # positions in `variables`
    intercept: bool


def parse_formula(text: str, columns: Sequence[str]) -> Formula:
    """Parse `text`; a dot stands for all of `columns` that the response does not use."""
    words = tokens(text)
    if words.count("~") != 1 or "~" in (words[0], words[-1]):
        raise BdtError(f"The formula {text!r} must have the form 'class ~ terms', such as 'Species ~ .'.")
    left, right = words[: words.index("~")], words[words.index("~") + 1 :]
    response = parse(left)
    in_response = set(columns_in(response))
    variables: dict[Expression, int] = {}

    def placeholder(expression: Expression) -> str:
        return f"v{variables.setdefault(expression, len(variables))}"

    algebra, spelt, before = [], f"{deparse(response)} ~ ", "("
    pieces = list(_pieces(right))
    for at, piece in enumerate(pieces):
        word = piece[0]
        if piece == ["."]:
            others = [placeholder(column) for column in columns if column not in in_response]
            algebra.append(f"({' + '.join(others or '1')})")
        elif is_name(word):
            expression = parse(piece)
            algebra.append(placeholder(expression))
            word = deparse(expression)
        elif word in ("+", "-") and before in _OPERATORS - {"+", "(", ")"}:
            raise BdtError(
                f"The formula {text!r} has {word!r} straight after {before!r}. Remove one of them."
            )
        elif word in _OPERATORS or (word.isdecimal() and before in ("^", "**")) or _is_intercept(pieces, at):
            algebra.append(word)
        else:
            raise BdtError(
                f"{word!r} is not supported at that place in a formula. Put arithmetic inside I(), and odd "
                "names in `backticks`."
            )
        spelt += word if before == "(" else _SPACED.get(word, word)
        before = word

    terms = _expand(" ".join(algebra), text)
    # R drops the response if it turns up on the right.
    kept = tuple(term for term in terms if term and term != (variables.get(response),))
    if not kept:
        raise BdtError(f"The formula {text!r} leaves no predictor. Name at least one after the ~.")
    return Formula(spelt, response, tuple(variables), kept, intercept=() in terms)


def _is_intercept(pieces: list[list[str]], at: int) -> bool:
    """A 0 or 1 that is a term of its own. In brackets or products, R and formulaic read it differently."""
    before, (word, *after) = [piece[0] for piece in pieces[:at]], (piece[0] for piece in pieces[at:])
    return (
        word in ("0", "1")
        and before.count("(") == before.count(")")
        and {*before[-1:], *after[:1]} <= {"+", "-"}
    )


def _pieces(words: list[str]) -> Iterator[list[str]]:
    """Single words, except that a function call stays together with its arguments."""
    piece: list[str] = []
    for word, after in zip(words, [*words[1:], ""], strict=True):
        piece.append(word)
        in_call = is_name(piece[0]) and (piece.count("(") > piece.count(")") if piece[1:] else after == "(")
        if not in_call:
            yield piece
            piece = []
    if piece:
        yield piece


def _expand(algebra: str, text: str) -> list[tuple[int, ...]]:
    import formulaic

    try:
        terms = [[factor.expr for factor in term.factors] for term in formulaic.Formula(algebra)]
    except (formulaic.errors.FormulaicError, TypeError, ValueError):
        raise BdtError(f"Cannot read the formula {text!r}. Check its operators and brackets.") from None
    return [tuple(sorted(int(name[1:]) for name in term if name.startswith("v"))) for term in terms]
