"""Tell which files a run read and looked for, and whether those are still as they were."""

import glob
import hashlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from bdt.parity.recording._model import Files, Statement
from bdt.parity.running import FileEvent, SystemFiles, Trace, Workplace, located, named_files, path_from
from bdt.report import file_hash

_LISTINGS = ("list", "tree", "glob")
_MOST_LEVELS_UP = 3
_MOST_TEXT_BYTES = 200_000_000


def name_from(workplace: Workplace, path: Path) -> str:
    """Name a file by its path from the script. One that is far away keeps its full path."""
    folder, path = workplace.original_of(workplace.script_copy).parent, workplace.original_of(path)
    relative = Path(path_from(folder, path))
    is_near = folder.parts[:2] == path.parts[:2] and relative.parts.count("..") <= _MOST_LEVELS_UP
    return (relative if is_near or path.is_relative_to(workplace.project.root) else path).as_posix()


def files_used(trace: Trace, statements: Mapping[int, Statement], libraries: Sequence[str]) -> Files:
    """Return the files that a run used. `libraries` are its folders of packages, whose files do not count."""
    workplace, script = trace.workplace, trace.workplace.script
    uses = _Uses(workplace, statements)
    for event in _own_events(trace, libraries):
        uses.add(event)
    written = {name_from(workplace, path): key for key, path in trace.written.items()}
    read = [name for name in uses.possible_inputs() if name not in written or uses.was_read_first(name)]
    return Files(
        inputs=_hashes_of(read, script),
        absent=[name for name in uses.absent() if name not in written],
        listings=[[*listing, names] for listing, names in uses.listings.items()],
        readers={name: uses.readers[name] for name in read if name in uses.readers},
        # Each function holds the trace, and so keeps the run's folder from being removed.
        written={name: (lambda key=key: trace.written[key]) for name, key in written.items()},
        outside=trace.outside,
        read_in_place=[name for name in read if name in uses.read_in_place],
    )


def _own_events(trace: Trace, libraries: Sequence[str]) -> Iterator[FileEvent]:
    """Yield the events on files other than the system's, the packages' and our own."""
    workplace, root = trace.workplace, trace.workplace.project.root
    system_files = SystemFiles(root, [os.fspath(workplace.original_of(Path(folder))) for folder in libraries])
    for event in trace.events:
        original = workplace.original_of(event.path)
        if original.is_relative_to(workplace.scratch.path) or os.fspath(original) in system_files:
            continue
        # Before the first statement, R's profile keeps its own books outside the project, as renv does.
        if event.statements != [0] or original.is_relative_to(root):
            yield event


class _Uses:
    """This sums up a run's events by file. Each file goes by its path from the script."""

    def __init__(self, workplace: Workplace, statements: Mapping[int, Statement]) -> None:
        self._workplace, self._statements = workplace, statements
        self._kinds: dict[str, list[str]] = {}
        self.readers: dict[str, list[Statement]] = {}
        self.listings: dict[tuple[str, str, str], str] = {}
        self.read_in_place: set[str] = set()

    def add(self, event: FileEvent) -> None:
        workplace, name = self._workplace, name_from(self._workplace, event.path)
        if event.kind in _LISTINGS:
            listing = event.kind, name, event.pattern
            self.listings[listing] = listed_names(workplace.script, *listing)
            return
        self._kinds.setdefault(name, []).append(event.kind)
        if event.kind in ("read", "name", "ask") and "write" not in self._kinds[name]:
            readers = self.readers.setdefault(name, [])
            readers += [self._statements[number] for number in event.statements[:1] if number]
            if workplace.original_of(event.path) == event.path:
                self.read_in_place.add(name)

    def possible_inputs(self) -> list[str]:
        """Return the code and what it read.

        A file that it names counts too, since another program may read it.
        """
        workplace, script = self._workplace, self._workplace.script
        paths = named_files(script, workplace.setting.folder_for(script)).values()
        named = [name_from(workplace, path.resolve()) for path in paths]
        code = [statement.file for statement in self._statements.values()]
        return list(dict.fromkeys([script.name, *named, *code, *self.readers]))

    def was_read_first(self, name: str) -> bool:
        kinds = (kind for kind in self._kinds.get(name, []) if kind in ("read", "write", "absent"))
        return next(kinds, None) == "read"

    def absent(self) -> list[str]:
        """Return the files near the script that it first looked for in vain."""
        return [
            name for name, kinds in self._kinds.items() if kinds[0] == "absent" and not name.startswith("/")
        ]


def _hashes_of(names: Sequence[str], script: Path) -> dict[str, str]:
    paths = {name: located(script, name) for name in names}
    return {
        name: file_hash(path)
        for name, path in paths.items()
        if os.path.isfile(path) and os.access(path, os.R_OK)
    }


def listed_names(script: Path, how: str, name: str, pattern: str) -> str:
    """Return a hash of what a listing gives now. Our own files do not count."""
    path = os.fspath(located(script, name))
    wildcard = path if how == "glob" else os.path.join(glob.escape(path), "**" if how == "tree" else "*")
    found = glob.glob(wildcard, recursive=how == "tree")
    names = (Path(path_from(script.parent, file)).as_posix() for file in found)
    try:
        wanted = re.compile("" if "[:" in pattern else pattern, re.IGNORECASE)
    except re.error:  # R's patterns are not all Python's, and to count every name is safe
        wanted = re.compile("")
    kept = [
        name
        for name in names
        if wanted.search(os.path.basename(name)) and not re.search(r"\.answers$|bdt-comparison", name)
    ]
    return hashlib.sha256("\0".join(sorted(kept)).encode(errors="surrogateescape")).hexdigest()


def has_hash(path: Path, digest: str) -> bool:
    """Tell whether a file has this hash, as it is or with the line endings that another checkout gives it."""
    if not path.is_file():
        return False
    if file_hash(path) == digest:
        return True
    if path.stat().st_size > _MOST_TEXT_BYTES or b"\0" in (content := path.read_bytes()):
        return False
    unix = content.replace(b"\r\n", b"\n")
    return digest in (hashlib.sha256(version).hexdigest() for version in (unix, unix.replace(b"\n", b"\r\n")))
