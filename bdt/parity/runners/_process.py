"""Start a user's script, show how far it has come, and see that it ends when we do."""

import os
import shutil
import signal
import subprocess
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from bdt._errors import BdtError
from bdt.report import Progress, unwinding_on_sigterm

_LINES_TO_SHOW = 20


class ScriptError(BdtError):
    """A user's script failed. The lines of the message after the first are the script's own."""


@dataclass(frozen=True)
class Setting:
    """How a script's owners run it, and how to follow the run."""

    program: str | None = None  # the Rscript or the Python
    cwd: Path | None = None  # by default, the script's own folder
    arguments: Sequence[str] = ()
    progress: Progress = lambda step: None
    watch: Callable[[str], None] | None = None  # takes each line of the script's output
    seconds: float | None = None  # after which it is stopped

    def folder_for(self, script: Path) -> Path:
        return (self.cwd or script.parent).absolute()


class Scratch:
    """A folder that lasts as long as this object."""

    def __init__(self) -> None:
        self.path = Path(mkdtemp(prefix="bdt-")).resolve()
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


@contextmanager
def started(command: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    """The process and all that it starts end with this block, or with us, even if we are killed."""
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        if os.name != "posix":
            try:
                yield process
            finally:
                process.kill()
            return
        # The guard waits on a pipe that only we hold open.
        guard = ["sh", "-c", f"read line; kill -s KILL -- -{process.pid} 2>/dev/null"]
        with subprocess.Popen(guard, stdin=subprocess.PIPE, start_new_session=True, env={"PATH": os.defpath}):
            try:
                yield process
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)


def run(
    command: Sequence[str], script: Path, setting: Setting, environment: Mapping[str, str], scratch: Path
) -> tuple[int, str]:
    """Returns the exit status, and the end of standard error."""
    errors = scratch / "stderr"
    with (
        unwinding_on_sigterm(),
        errors.open("wb") as log,
        errors.open("rb") as reader,
        started(
            command,
            cwd=setting.folder_for(script),
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log if setting.watch else subprocess.DEVNULL,
            stderr=log,
        ) as process,
    ):
        waited, unfinished = 0.0, b""
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
            if setting.seconds is not None and (waited := waited + 0.1) > setting.seconds:
                raise ScriptError(f"{script} was stopped after {setting.seconds:.0f} seconds.")
            with suppress(OSError, IndexError):
                place = (scratch / "progress").read_text().splitlines()[-1]
                setting.progress(f"Running {script}, at line {place.strip()}")
            if setting.watch:
                *lines, unfinished = (unfinished + reader.read()).split(b"\n")
                for line in lines + ([unfinished] if unfinished and process.returncode is not None else []):
                    setting.watch(line.decode(errors="replace").rstrip("\r").expandtabs())
        reader.seek(max(0, reader.seek(0, os.SEEK_END) - 2**14))
        return process.returncode, "\n".join(
            reader.read().decode(errors="replace").splitlines()[-_LINES_TO_SHOW:]
        )
