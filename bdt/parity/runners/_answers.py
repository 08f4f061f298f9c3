"""R's variables, from running a script, from answers stored beside it, or from a saved workspace."""

import json
import shutil
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from tempfile import mkdtemp
from typing import IO, Any

from bdt._atomic import write_whole
from bdt._errors import BdtError, listed, suggestion, warn
from bdt.files import MOST_UNPACKED_BYTES, ROpaque, is_r_file, read_r_file, unserialize
from bdt.parity.runners._named_files import is_given_to, located, named_files
from bdt.parity.runners._rscript import NoRError, Origin, run_script
from bdt.report import file_hash

_FORMAT = {"format": "bdt-answers", "version": 1}


@dataclass(frozen=True)
class Answers:
    source: str
    origins: dict[str, Origin]  # in the order that R made them
    versions: dict[str, str]
    inputs: dict[str, str]  # each file's hash, by its path from the script's folder
    value: Callable[[str], Any]


class RScript(Mapping[str, Any]):
    """The variables that an R script leaves, by name, as `bdt.read_r` gives them.

    They come from the answers stored beside the script, if those are fresh. Otherwise **the script is run**,
    once, by ``Rscript`` in its own folder; stale answers then bring a warning, or an error if there is no R.

    Parameters
    ----------
    path : str or path
        The script, or an .RData file in its place.
    store : bool
        Whenever R is run, keep its answers in ``<path>.answers``, so that a machine without R can use them.
    live : bool
        Run R even if there are fresh answers.
    """

    def __init__(self, path: str | PathLike[str], *, store: bool = False, live: bool = False) -> None:
        self._path, self._store, self._live = Path(path).absolute(), store, live

    def __getitem__(self, name: str) -> Any:
        if name not in self._answers.origins:
            raise KeyError(f"{self._path.name} leaves no variable {name!r}. {suggestion(name, self)}")
        return self._answers.value(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._answers.origins)

    def __len__(self) -> int:
        return len(self._answers.origins)

    @cached_property
    def _answers(self) -> Answers:
        return answers_of(self._path, self._store, self._live)


def answers_of(script: Path, store: bool, live: bool) -> Answers:
    script.stat()
    if is_r_file(script):
        return _from_workspace(script)
    stored, stale = script.with_name(script.name + ".answers"), ""
    if stored.exists() and not live:
        answers = _from_store(stored)
        paths = {name: located(script, name) for name in answers.inputs}
        changed = [
            name
            for name, path in paths.items()
            if not path.is_file() or file_hash(path) != answers.inputs[name]
        ]
        if not changed and script.name in answers.inputs:
            return answers
        stale = (
            f"{stored.name} is stale: {listed(changed or [script.name])} changed since R's answers were "
            "stored."
        )
    try:
        answers = _from_r(script, stored if store else None)
    except NoRError as error:
        remedy = (
            "Install it, or give an .RData file, or store R's answers with --store on a machine that has R."
        )
        raise NoRError(f"{stale} {error} {remedy}".lstrip()) from None
    if stale and not store:
        warn(f"{stale} R was run instead. Store its answers again, with --store or store=True.")
    return answers


def _from_workspace(path: Path) -> Answers:
    variables, is_workspace = read_r_file(path)
    if not (is_workspace or isinstance(variables, dict)):
        variables = {path.stem: variables}
    origins = {
        name: Origin(rows=(*getattr(value, "shape", ()), 0)[0])
        for name, value in variables.items()
        if name[0] != "."
    }
    return Answers("a saved workspace", origins, {}, {path.name: file_hash(path)}, variables.__getitem__)


def _from_r(script: Path, stored: Path | None) -> Answers:
    folder = Path(mkdtemp(prefix="bdt-"))

    def packed(name: str) -> bytes:
        return (folder / f"{list(origins).index(name) + 1}.rds").read_bytes()

    weakref.finalize(packed, shutil.rmtree, folder, ignore_errors=True)
    before = {name: (file_hash(path), path.stat().st_mtime_ns) for name, path in named_files(script).items()}
    origins, versions = run_script(script, folder)
    code = script.read_text("utf-8", "replace")

    def is_input(path: Path, changed: int) -> bool:
        """What the script wrote is none, unless it reads it too."""
        is_untouched = path.exists() and path.stat().st_mtime_ns == changed
        return is_untouched or is_given_to("read|load|scan", path, code)

    inputs = {
        name: digest for name, (digest, changed) in before.items() if is_input(located(script, name), changed)
    }
    answers = Answers("live R", origins, versions, inputs, partial(_unpacked, packed))
    if stored is not None:
        if stored.exists() and not zipfile.is_zipfile(stored):
            raise BdtError(f"{stored} is there already, and is not a file of R's answers. Move it.")
        write_whole({stored: partial(_write_store, answers, packed)})
    return answers


def _unpacked(packed: Callable[[str], bytes], name: str) -> Any:
    content = packed(name)
    try:
        return unserialize(content, name)
    except BdtError:
        return ROpaque("kind of R object that cannot be read", None)


def _write_store(answers: Answers, packed: Callable[[str], bytes], stream: IO[bytes]) -> None:
    origins = {name: asdict(origin) for name, origin in answers.origins.items()}
    index = _FORMAT | {"versions": answers.versions, "inputs": answers.inputs, "variables": origins}
    with zipfile.ZipFile(stream, "w") as archive:
        # A bare ZipInfo has a fixed date, so storing the same answers again changes nothing.
        archive.writestr(zipfile.ZipInfo("index.json"), json.dumps(index, indent=1), zipfile.ZIP_DEFLATED)
        for number, name in enumerate(origins, 1):
            archive.writestr(zipfile.ZipInfo(f"{number}.rds"), packed(name), zipfile.ZIP_DEFLATED)


def _from_store(stored: Path) -> Answers:
    damaged = BdtError(f"{stored} is damaged, or is from a later bdt. Store R's answers again, with --store.")

    def member(name: str) -> bytes:
        try:
            with zipfile.ZipFile(stored) as archive:
                if archive.getinfo(name).file_size <= MOST_UNPACKED_BYTES:
                    return archive.read(name)
        except (zipfile.BadZipFile, zlib.error, KeyError, EOFError):
            raise damaged from None
        raise BdtError(
            f"A variable in {stored} unpacks to more than {MOST_UNPACKED_BYTES // 10**6} MB, which is the "
            "limit."
        )

    try:
        index = json.loads(member("index.json"))
        origins = {name: Origin(**origin) for name, origin in index["variables"].items()}
        versions, inputs = dict(index["versions"]), dict(index["inputs"])
    except (ValueError, KeyError, TypeError, AttributeError):
        raise damaged from None
    if not _FORMAT.items() <= index.items():
        raise damaged
    value = partial(_unpacked, lambda name: member(f"{list(origins).index(name) + 1}.rds"))
    return Answers("stored answers", origins, versions, inputs, value)
