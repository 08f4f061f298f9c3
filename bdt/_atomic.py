"""Write files whole, or leave everything as it was."""

import errno
import os
import secrets
import shutil
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, TypeAlias

from bdt._errors import BdtError

Writer: TypeAlias = Callable[[IO[bytes]], object]

_SCRATCH = ".bdt-"


def write_whole(files: Mapping[Path, Writer | None], make_folders: bool = False) -> None:
    """Draft every file, in order, and then put them all in place. A writer of None removes its file.

    A link is followed, and a replaced file keeps its permissions.
    """
    with unwinding_on_sigterm(), ExitStack() as scratch, ExitStack() as undo:
        drafts: dict[Path, Path | None] = {}
        for path, write in files.items():
            with _errors_naming(path):
                _prepare(path, make_folders, undo)
                drafts[path] = None if write is None else _draft(_target(path), write, undo)
        for number, (path, draft) in enumerate(drafts.items(), 1):
            with _errors_naming(path):
                # Nothing can fail after the last file, so it needs no way back.
                if number < len(drafts) or draft is None:
                    _set_aside(_target(path), scratch, undo)
                if draft is not None:
                    draft.replace(_target(path))
        undo.pop_all()


@contextmanager
def unwinding_on_sigterm() -> Iterator[None]:
    """Let SIGTERM run `finally` blocks, as Ctrl-C does, unless the program handles it itself."""
    if threading.current_thread() is not threading.main_thread() or (
        signal.getsignal(signal.SIGTERM) != signal.SIG_DFL
    ):
        yield
        return

    def unwind(number: int, frame: object) -> None:
        raise SystemExit(128 + number)

    signal.signal(signal.SIGTERM, unwind)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _prepare(path: Path, make_folders: bool, undo: ExitStack) -> None:
    target = _target(path)
    if path.exists() and not path.is_file():
        raise BdtError(f"{path} is not an ordinary file, so it cannot be replaced. Write somewhere else.")
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    for folder in reversed([folder for folder in target.parents if not folder.is_dir()]):
        if not make_folders:
            raise BdtError(f"The folder {path.parent} does not exist. Make it, or write somewhere else.")
        folder.mkdir()
        undo.callback(_remove_if_empty, folder)


def _scratch_beside(target: Path) -> Path:
    return target.with_name(_SCRATCH + secrets.token_hex(8))


def _draft(target: Path, write: Writer, undo: ExitStack) -> Path:
    draft = _scratch_beside(target)
    undo.callback(draft.unlink, missing_ok=True)
    with draft.open("xb") as stream:
        if target.exists():
            shutil.copymode(target, draft)
        write(stream)
    return draft


def _set_aside(target: Path, scratch: ExitStack, undo: ExitStack) -> None:
    if not target.exists():
        undo.callback(target.unlink, missing_ok=True)
        return
    backup = _scratch_beside(target)
    scratch.callback(backup.unlink, missing_ok=True)
    undo.callback(lambda: backup.exists() and backup.replace(target))
    target.replace(backup)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


@contextmanager
def _errors_naming(path: Path) -> Iterator[None]:
    """Report an error in writing under `path`, since the user does not know our scratch files.

    An error in reading an input keeps its own name.
    """
    try:
        yield
    except OSError as error:
        named = Path(error.filename or _SCRATCH)
        if named.name.startswith(_SCRATCH) or named == _target(path):
            raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None
        raise
