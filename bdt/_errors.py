"""Define the library's error and warning, and the wording that their messages share."""

import difflib
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from inspect import currentframe


class BdtError(ValueError):
    """This is raised for input that bdt cannot use. The message names the cause and the remedy."""


class ScriptError(BdtError):
    """A user's script failed. The lines of the message after the first are the script's own."""

    def __init__(self, message: str, script: object = None, where: str = "") -> None:
        super().__init__(message)
        self.script, self.where = script, where  # its path, and a place such as " at line 7"


class BdtWarning(UserWarning):
    """A result was computed, but part of the input was dropped or set aside."""


def warn(message: str) -> None:
    """Issue a `BdtWarning` that points at the caller's line, however deep in the library we are."""
    frame, level = currentframe(), 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith(("bdt.", "contextlib")):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, BdtWarning, stacklevel=level)


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import of an optional library into a line that says what to install."""
    try:
        yield
    except ModuleNotFoundError:
        raise BdtError(
            f'{purpose} needs bdt\'s `{extra}` extra: pip install ".[{extra}]" in a clone.'
        ) from None


def listed(items: Iterable[object], most: int = 6) -> str:
    """Quote a few items for a message."""
    quoted = [repr(item) for item in items]
    more = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more


def counted(count: int, noun: str) -> str:
    """Write "1 row" or "2,000 rows"."""
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{count:,} {noun if count == 1 else plural}"


def suggestion(name: object, known: Iterable[object]) -> str:
    """End a message about an unknown name with the nearest known one, or else with the choices."""
    by_folded = {str(candidate).casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(str(name).casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    return f"Choose from {listed(by_folded.values(), most=10)}."


def no_attribute(owner: object, name: str, r_names: Mapping[str, str]) -> AttributeError:
    """Return the error for a result's `__getattr__`. `r_names` gives our name for each of R's."""
    hint = f" R's ${name} is .{r_names[name]} here." if name in r_names else ""
    return AttributeError(f"{type(owner).__name__!r} object has no attribute {name!r}.{hint}")
