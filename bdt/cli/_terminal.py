"""Write to the terminal. Users' text goes only through here, so it cannot act as markup or as an escape."""

import errno
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, NoReturn, TextIO

import typer

_DISAGREEMENT = 1


def say(line: str) -> None:
    _write(line, sys.stdout)


def complain(line: str) -> None:
    _write(f"bdt: {line}", sys.stderr)


def quote(line: str) -> None:
    """Pass on a line of another program's error."""
    _write(f"    {line}", sys.stderr)


def finish(lines: list[str], disagrees: bool) -> NoReturn:
    """Print a command's last lines, and leave with its exit status."""
    for line in lines:
        say(line)
    raise typer.Exit(_DISAGREEMENT if disagrees else 0)


def show_file(file: IO[bytes]) -> None:
    file.seek(0)
    if sys.stdout.isatty():
        for line in file:
            say(line.decode().removesuffix("\n"))
    else:
        with _even_if_closed(sys.stdout):
            shutil.copyfileobj(file, sys.stdout.buffer)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Show the current step beside a spinner, on a terminal only."""
    if not sys.stderr.isatty():
        yield lambda step: None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True, markup=False, highlight=False).status(Text("Starting")) as status:
        yield lambda step: status.update(Text(_printable(step)))


def _printable(text: str) -> str:
    if text.isprintable():
        return text
    from bdt.report import printable  # not at the top, where it would slow --help down

    return printable(text)


def _write(line: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    with _even_if_closed(stream):
        print(_printable(line).encode(encoding, "backslashreplace").decode(encoding), file=stream)


@contextmanager
def _even_if_closed(stream: TextIO) -> Iterator[None]:
    """Ignore a closed pipe. A reader that has seen enough, as `head` has, must not change the outcome."""
    try:
        yield
        stream.flush()
    except OSError as error:
        if not is_a_closed_pipe(error):
            raise
        silence(stream)


def is_a_closed_pipe(error: Exception) -> bool:
    """Tell whether an error comes from a closed pipe, which Windows reports as an invalid argument."""
    return isinstance(error, OSError) and not error.filename and error.errno in (errno.EPIPE, errno.EINVAL)


def silence(stream: TextIO) -> None:
    """Keep Python from failing again when it flushes a closed pipe on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
