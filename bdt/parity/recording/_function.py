"""Call an R function from Python, in one R process that stays up."""

import hashlib
import os
import struct
import subprocess
import threading
import weakref
from collections.abc import Mapping
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from bdt._errors import BdtError, listed
from bdt.files import unserialize
from bdt.parity.processes import NoRError, find_rscript, started
from bdt.parity.recording._archive import Archive, write_archive
from bdt.parity.recording._files_used import has_hash
from bdt.parity.recording._to_r import r_message
from bdt.parity.running import R_FILES, Scratch, located, named_files
from bdt.report import file_hash

_FORMAT = {"format": "bdt-calls", "version": 1}


class RFunction:
    """Call an R function from Python, as in a test with pytest or hypothesis. R: the function itself.

    R starts at the first call, **runs the source file**, and stays up. Arguments may be numbers, text, None,
    lists, dicts, arrays, categoricals, Series and data frames. In a keyword, write ``na_rm`` for ``na.rm``.
    The result is as `bdt.read_r` gives it, except that a vector of one is a bare number or text. An error in
    R raises `bdt.BdtError`.

    Parameters
    ----------
    name : str
        Such as ``"trim"`` or ``"MASS::ginv"``.
    source : str or path, optional
        An R script that defines it.
    store : bool
        Keep each answer that R gives in ``<source>.<name>.answers``. That is written by `close`, at the end
        of a ``with`` block, or when Python exits. Where there is no R, a call that is stored there is
        answered from it.
    live : bool
        Insist on R, and never use a stored answer.
    stored : bool
        Use a stored answer although R is here.
    """

    def __init__(
        self,
        name: str,
        source: str | PathLike[str] | None = None,
        *,
        store: bool = False,
        live: bool = False,
        stored: bool = False,
    ) -> None:
        if store and source is None:
            raise BdtError("Answers are stored beside the source file, so store=True needs `source`.")
        self._name, self._source = name, None if source is None else Path(source).absolute()
        self._lock, self._process = threading.Lock(), ExitStack()
        self._ask: Any = None
        is_live = live or (not stored and _has_r())
        self._calls = None if self._source is None else _Calls(self._source, name, store, is_live)
        weakref.finalize(self, _close, self._process, self._calls)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        message = r_message(arguments, named)
        key = hashlib.sha256(message).hexdigest()[:32]
        with self._lock:
            if self._calls is None or (answer := self._calls.get(key)) is None:
                answer = self._asked(message)
                if self._calls is not None:
                    self._calls.add(key, answer)
        outcome = unserialize(answer, f"The result of {self._name}")
        if "error" in outcome:
            raise BdtError(f"R's {self._name} stopped with an error: {outcome['error'][0]}")
        value = outcome["value"]
        is_bare = isinstance(value, np.ndarray) and value.shape == (1,) and not value.dtype.metadata
        return value.item() if is_bare and value.dtype.kind != "M" else value

    def close(self) -> None:
        """Stop R, and write any new answers. A later call starts it again."""
        self._ask = None
        _close(self._process, self._calls)

    def __enter__(self) -> "RFunction":
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def _asked(self, message: bytes) -> bytes:
        try:
            if self._ask is None:
                self._ask = self._started()
            return bytes(self._ask(message))
        except BaseException:  # R may be in the middle of an answer
            self._ask = None
            self._process.close()
            raise

    def _started(self) -> Any:
        """Start R, and return a function that sends it a call and returns its answer."""
        stale = "" if self._calls is None else self._calls.staleness
        try:
            rscript = find_rscript()
        except NoRError as error:
            raise NoRError(
                f"{stale or f'No answer is stored for this call of {self._name}.'} {error}"
            ) from None
        scratch = Scratch()
        command = [rscript, os.fspath(R_FILES / "serve.R"), self._name]
        command += [
            os.fspath(scratch.path / "answer"),
            *([] if self._source is None else [os.fspath(self._source)]),
        ]
        cwd = None if self._source is None else self._source.parent
        process = self._process.enter_context(
            started(command, cwd=cwd, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        )
        assert process.stdin is not None
        assert process.stdout is not None
        requests, replies, name = process.stdin, process.stdout, self._name

        def ask(message: bytes) -> bytes:
            requests.write(struct.pack("<i", len(message)) + message)
            requests.flush()
            # Whatever the function prints comes before this mark.
            if not any(line.rstrip().endswith(b"<bdt answered>") for line in replies):
                raise BdtError(f"R stopped while it ran {name}.")
            return (scratch.path / "answer").read_bytes()

        if "error" in (outcome := unserialize(ask(b""), name)):
            raise BdtError(f"R cannot load {name}: {outcome['error'][0]}")
        return ask


class _Calls:
    """This holds the stored answers of one function, by a hash of their arguments."""

    def __init__(self, source: Path, name: str, store: bool, live: bool) -> None:
        self._path = source.with_name(f"{source.name}.{name.replace('::', '-')}.answers")
        self._source, self.stores, self._live, self.staleness = source, store, live, ""
        self._inputs = {name: file_hash(path) for name, path in named_files(source, source.parent).items()}
        self._new: dict[str, bytes] = {}
        self._stored = self._read()

    def get(self, key: str) -> bytes | None:
        return None if self._live else self._stored.get(key)

    def add(self, key: str, answer: bytes) -> None:
        if self.stores:
            self._new[key] = answer

    def write(self) -> None:
        if self._new:
            # Another process may have stored some of its own meanwhile.
            self._stored, self._new = self._read() | self._new, {}
            index = _FORMAT | {"inputs": self._inputs, "calls": sorted(self._stored)}
            write_archive(self._path, index, sorted(self._stored), self._stored.__getitem__)

    def _read(self) -> dict[str, bytes]:
        if not self._path.exists():
            return {}
        archive = Archive(self._path, "bdt-calls", (1,))
        inputs: Mapping[str, str] = archive.index["inputs"]
        changed = [
            name
            for name in self._inputs | dict(inputs)
            if not has_hash(located(self._source, name), inputs.get(name, ""))
        ]
        if changed:
            self.staleness = (
                f"{self._path.name} is stale: {listed(changed)} changed since R's answers were stored."
            )
        return {} if changed else archive.members(archive.index["calls"])


def _has_r() -> bool:
    try:
        return bool(find_rscript())
    except NoRError:
        return False


def _close(process: ExitStack, calls: _Calls | None) -> None:
    process.close()
    if calls is not None:
        calls.write()
