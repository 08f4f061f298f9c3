"""Write to the terminal. Users' text goes only through here, so it cannot act as markup or as an escape."""

import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO, TypeAlias

Progress: TypeAlias = Callable[[str], None]

_DIRECTION_OVERRIDES = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def printable(text: str, keep: str = "") -> str:
    """Spell out control characters, as Python would."""
    if text.isprintable():
        return text

    def is_control(character: str) -> bool:
        return unicodedata.category(character) in ("Cc", "Cs") or character in _DIRECTION_OVERRIDES

    return "".join(ascii(each)[1:-1] if is_control(each) and each not in keep else each for each in text)


def say(line: str) -> None:
    _write(line, sys.stdout)


def complain(line: str) -> None:
    _write(f"bdt: {line}", sys.stderr)


@contextmanager
def progress() -> Iterator[Progress]:
    """Show the current step beside a spinner, on a terminal only."""
    if not sys.stderr.isatty():
        yield lambda step: None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True, markup=False, highlight=False).status(Text("Starting")) as status:
        yield lambda step: status.update(Text(printable(step)))


def _write(line: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    print(printable(line).encode(encoding, "backslashreplace").decode(encoding), file=stream)
