"""Read R's .rds and .RData files as Python values. rdata parses them, and nothing is evaluated."""

from __future__ import annotations

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from bdt._errors import BdtError
from bdt.files._r_rows import with_rows_aligned
from bdt.files._r_values import Node, expanded_bytes, pairs, to_python
from bdt.r import MOST_UNPACKED_BYTES, ROpaque

_UNPACKERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"]\0\0": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda path, mode: pa.input_stream(path, compression="zstd"),
}
_VALUE_MARKS = (b"X\n\0", b"A\n2", b"A\n3", b"A\r\n", b"B\n")
_WORKSPACE_MARKS = (b"RDX", b"RDA", b"RDB")


def read_r(path: str | PathLike[str]) -> Any:
    """Read a file that R saved, with no R installed and nothing evaluated. R: ``readRDS`` or ``load``.

    Parameters
    ----------
    path : str or path
        An .rds or .RData file that unpacks to 500 MB at most.

    Returns
    -------
    object
        An .rds file's value, or a dict of an .RData file's variables. A vector is an array, or a Series if
        it has names; a matrix or a table is an array, or a DataFrame if it has names; a factor is a
        Categorical; a list is a dict if it has names. NA is NaN, or None among text. Functions, formulas
        and environments come as placeholders that name their kind, and so does a variable of a workspace
        that cannot be read. Row numbers count from 0 if their data frame is in the same file, and are
        otherwise text.

    Examples
    --------
    >>> bdt.read_r("examples/penguins/penguins.rds").shape
    (344, 8)
    """
    return with_rows_aligned(read_r_file(Path(path))[0])


def read_r_file(path: Path) -> tuple[Any, bool]:
    """Return a file's value, and whether it is a workspace."""
    content = _unpacked(path)
    if content.startswith(_WORKSPACE_MARKS):
        variables = _variables(content, path)
        sizes = (expanded_bytes(node) for node in variables.values())
        _check_size(sum(size for size in sizes if size <= MOST_UNPACKED_BYTES), path)
        return {name: _variable(node, name) for name, node in variables.items()}, True
    return unserialize(content, path), False


def r_variables(path: Path) -> dict[str, Callable[[], Any]]:
    """Return a getter for each variable of a workspace, each part of a saved list, or the one value."""
    content = _unpacked(path)
    if content.startswith(_WORKSPACE_MARKS):
        return {name: partial(_variable, node, name) for name, node in _variables(content, path).items()}
    value = unserialize(content, path)
    values = value if isinstance(value, dict) else {path.stem: value}
    return {name: partial(values.get, name) for name in values}


def unserialize(content: bytes, origin: object) -> Any:
    """Return the value in the bytes that R's ``serialize`` gives. `origin` names them in messages."""
    return _converted(_parsed(content, origin), origin)


def is_r_file(path: Path) -> bool:
    try:
        with _unpacking(path) as stream:
            start = stream.read(8)
    except (EOFError, zlib.error, lzma.LZMAError, OSError):
        start = b""
    return path.suffix.lower() in (".rds", ".rdata", ".rda") or (
        start.startswith((b"X\n\0", b"RDX")) and b"\0" in start
    )


def _unpacked(path: Path) -> bytes:
    try:
        with _unpacking(path) as stream:
            content = stream.read(8)
            if not content.startswith(_VALUE_MARKS + _WORKSPACE_MARKS):
                raise BdtError(f"{path} is not a file from R's saveRDS or save.")
            content += stream.read(MOST_UNPACKED_BYTES)
    except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise _damaged(path) from None
    _check_size(len(content), path)
    return content


def _unpacking(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        start = file.read(8)
    opener = next((unpacker for mark, unpacker in _UNPACKERS.items() if start.startswith(mark)), open)
    stream: IO[bytes] = opener(path, "rb")
    return stream


def load_r_parser() -> Callable[[bytes], Node]:
    """Return the parser of R's files. It is imported only now, since rdata is slow to import."""
    from bdt.files._r_parser import parse

    return parse


def _parsed(content: bytes, origin: object) -> Node:
    parse = load_r_parser()
    with _as_damage(origin):
        return parse(content)


def _variables(content: bytes, origin: object) -> dict[str, Node]:
    with _as_damage(origin):
        return dict(pairs(_parsed(content, origin)))


def _converted(node: Node, origin: object) -> Any:
    with _as_damage(origin):
        _check_size(expanded_bytes(node), origin)
        return to_python(node)


def _variable(node: Node, name: str) -> Any:
    try:
        return _converted(node, name)
    except BdtError as error:
        return unreadable(error)


def unreadable(error: BdtError | None) -> ROpaque:
    """Return the placeholder for a variable that cannot be read. With no error, it is too large."""
    too_large = f"value of more than {MOST_UNPACKED_BYTES // 10**6} MB"
    return ROpaque(
        too_large if error is None or " MB" in str(error) else "kind of R object that cannot be read", None
    )


@contextmanager
def _as_damage(origin: object) -> Iterator[None]:
    try:
        yield
    except BdtError:
        raise
    except Exception:  # rdata answers damage with assertions and with every kind of error
        raise _damaged(origin) from None


def _damaged(origin: object) -> BdtError:
    return BdtError(
        f"{origin} is damaged, or holds a kind of R object that cannot be read. Save only what is needed, "
        "with saveRDS."
    )


def _check_size(size: float, origin: object) -> None:
    if size > MOST_UNPACKED_BYTES:
        raise BdtError(
            f"{origin} unpacks to more than {MOST_UNPACKED_BYTES // 10**6} MB, which is the limit. Save less."
        )
