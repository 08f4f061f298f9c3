"""Find the folder that holds a project, and make cheap copies of it for its scripts to run in.

Small files are copied. Large ones are linked, and a recorder turns a link into a true copy before its script
writes there. Environments are linked whole, and version control is left out.
"""

import os
import re
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import gettempdir

from bdt._errors import BdtError
from bdt.parity.running._named_files import named_files

MOST_COPIED_BYTES = 100_000_000
MOST_FILES = 50_000

_VERSION_CONTROL = (".git", ".hg", ".svn")
# A folder that holds one of these is the top of a project.
_MARKS_OF_A_PROJECT = (*_VERSION_CONTROL, ".here", "*.Rproj", "renv.lock", "pyproject.toml", "_quarto.yml")
# A folder that holds one of these is an environment or a cache.
_MARKS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
_ENVIRONMENTS = re.compile(
    r"(^|/)(node_modules|\.pixi|\.tox|\.nox|(renv|packrat)/(library|sandbox|lib[^/]*))$"
)
_LEFT_OUT = ("__pycache__", ".Rproj.user", ".ipynb_checkpoints", ".hypothesis", "bdt-comparison")
_MOST_LEVELS_UP = 3
_GUEST = ".bdt-scripts"

Stamp = tuple[int, int]  # a file's size, and the time of its last change


class _TooManyFilesError(Exception):
    pass


@dataclass
class Tree:
    """This lists what a folder holds. Each entry goes by its path from that folder, with forward slashes."""

    files: dict[str, Stamp] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)
    environments: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Project:
    """This is a folder of the user's, with a list of what it held when bdt started."""

    root: Path
    tree: Tree
    linked: frozenset[str]  # the files that are too large to copy
    report: Path | None  # the folder that bdt itself writes to
    guest: "Project | None" = None  # the scripts' own, if they run in a folder that is far from them

    @classmethod
    def holding(
        cls,
        scripts: Sequence[Path],
        cwd: Path | None = None,
        root: Path | None = None,
        report: Path | None = None,
    ) -> "Project":
        """Find the project of these scripts, unless the user has named its `root`."""
        report = report and report.resolve()
        folders = [script.absolute().parent.resolve() for script in scripts]
        if cwd is not None and root is None and not _are_near([*folders, cwd.resolve()]):
            return replace(
                cls._round([cwd.resolve()], scripts, cwd, None, report),
                guest=cls.holding(scripts, None, None, report),
            )
        folders += [cwd.resolve()] if cwd else []
        if root is not None and not all(folder.is_relative_to(root.resolve()) for folder in folders):
            raise BdtError(f"--project names {root}, which must hold both scripts and any --cwd.")
        return cls._round(folders, scripts, cwd, root, report)

    @classmethod
    def _round(
        cls,
        folders: list[Path],
        scripts: Sequence[Path],
        cwd: Path | None,
        root: Path | None,
        report: Path | None,
    ) -> "Project":
        """Make the project at the first candidate root that has no more than `MOST_FILES` files."""
        for candidate in [root.resolve()] if root else _likely_roots(scripts, cwd, folders):
            try:
                tree = tree_of(candidate, report, MOST_FILES)
            except _TooManyFilesError:
                continue
            return cls(candidate, tree, _too_large(tree, scripts), report)
        raise BdtError(
            f"Each script runs in a copy of its project, but {candidate} holds more than {MOST_FILES:,} "
            "files, which is the limit. Move the scripts and their data to a folder of their own."
        )

    @classmethod
    def of_each(
        cls, scripts: Sequence[Path], cwd: Path | None, root: Path | None, report: Path
    ) -> dict[Path, "Project"]:
        """Find each script's project. Scripts that lie near each other share one, as they may share files."""
        if root is not None:
            return dict.fromkeys(scripts, cls.holding(scripts, cwd, root, report))
        if _are_near([script.absolute().parent.resolve() for script in scripts]):
            with suppress(BdtError):  # the folder that holds both may be too large
                return dict.fromkeys(scripts, cls.holding(scripts, cwd, None, report))
        return {script: cls.holding([script], cwd, None, report) for script in scripts}

    def place_of(self, path: Path, copy: Path) -> Path:
        """Return where a file or a folder of the project lies in a copy of it."""
        real = path.resolve() if path.is_dir() else path.absolute().parent.resolve() / path.name
        if self.guest is not None and not real.is_relative_to(self.root):
            return self.guest.place_of(path, copy / _GUEST)
        return copy / real.relative_to(self.root)

    def original_of(self, path: Path, copy: Path) -> Path:
        """Return the user's own path for one in a copy, and any other path as it is."""
        if self.guest is not None and path.is_relative_to(copy / _GUEST):
            return self.guest.original_of(path, copy / _GUEST)
        return self.root / path.relative_to(copy) if path.is_relative_to(copy) else path

    def copy_to(
        self, copy: Path, without: Collection[str] = (), extra: Mapping[str, Path | bytes] = {}
    ) -> list[Path]:
        """Make a copy that lacks some files and has some `extra` ones, and return the links in it."""
        links = []
        for folder in ["", *self.tree.folders]:
            (copy / folder).mkdir(parents=True, exist_ok=True)
        for name in self.tree.environments:
            _link_folder(self.root / name, copy / name)
        for name in (name for name in self.tree.files if name not in without and name not in extra):
            if name in self.linked and _link_file(self.root / name, copy / name):
                links.append(copy / name)
            elif os.access(self.root / name, os.R_OK):
                shutil.copy2(self.root / name, copy / name)
        for name, source in extra.items():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(source, bytes):
                (copy / name).write_bytes(source)
            else:
                shutil.copy2(source, copy / name)
        if self.guest is not None:  # no recorder guards its links, so it has none
            replace(self.guest, linked=frozenset()).copy_to(copy / _GUEST)
        return links

    def changed_files(self) -> list[Path]:
        """Return the user's own files that have changed or gone since the project was first read."""
        return [
            self.root / name
            for name, stamp in self.tree.files.items()
            if _stamp_of(self.root / name) != stamp
        ]


def tree_of(root: Path, report: Path | None = None, most_files: int | None = None) -> Tree:
    """List a folder. A link is followed, so that what a script writes through it lands in the copy."""
    tree = Tree()
    waiting: list[tuple[str, tuple[Path, ...]]] = [("", (root.resolve(),))]
    while waiting:
        prefix, ancestors = waiting.pop()
        for entry in _entries(root / prefix):
            name = prefix + entry.name
            if entry.is_file():
                status = entry.stat()
                tree.files[name] = status.st_size, status.st_mtime_ns
            elif not entry.is_dir() or entry.name in _LEFT_OUT:
                continue
            elif entry.name in _VERSION_CONTROL:
                tree.folders.append(name)  # an empty one still marks the top of the project
            elif _is_an_environment(name, entry.path):
                tree.environments.append(name)
            elif (real := Path(entry.path).resolve()) not in (*ancestors, report) and not _is_scratch(
                entry.name
            ):
                tree.folders.append(name)
                waiting.append((f"{name}/", (*ancestors, real)))
        if most_files is not None and len(tree.files) + len(tree.folders) > most_files:
            raise _TooManyFilesError
    return tree


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except (PermissionError, FileNotFoundError):
        return []


def _stamp_of(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _is_scratch(name: str) -> bool:
    """Tell whether a folder is one of our own copies, beside which a project in /tmp may lie."""
    return name.startswith("bdt-scratch-")


def _is_an_environment(name: str, path: str) -> bool:
    return bool(_ENVIRONMENTS.search(name)) or any(
        Path(path, mark).exists() for mark in _MARKS_OF_AN_ENVIRONMENT
    )


def _are_near(folders: Sequence[Path]) -> bool:
    """Tell whether some folders share a parent a few levels up, other than the home or temporary folder."""
    shared = set.intersection(*({folder, *folder.parents[:_MOST_LEVELS_UP]} for folder in folders))
    crowded = (Path.home(), Path(gettempdir()).resolve())
    return any(not any(crowd.is_relative_to(folder) for crowd in crowded) for folder in shared)


def _likely_roots(scripts: Sequence[Path], cwd: Path | None, folders: list[Path]) -> Iterator[Path]:
    """Yield the marked top of the project, if any, and then the least folder that holds all it names."""
    for script in scripts:
        for name, path in named_files(script, cwd or script.parent, with_folders=True).items():
            if Path(name).parts[:1] == ("..",) and Path(name).parts.count("..") <= _MOST_LEVELS_UP:
                folders.append(path.resolve() if path.is_dir() else path.parent.resolve())
    least = Path(os.path.commonpath(folders))
    for folder in [least, *least.parents][: _MOST_LEVELS_UP + 1]:
        if Path.home().is_relative_to(folder):
            break
        if any(next(folder.glob(mark), None) for mark in _MARKS_OF_A_PROJECT):
            yield folder
            break
    yield least


def _too_large(tree: Tree, scripts: Iterable[Path]) -> frozenset[str]:
    """Return the files that are to be linked and not copied.

    The smallest files are copied, up to a total. So is any other that a script names except to read it.
    """
    total, large = 0, []
    for name, (size, _) in sorted(tree.files.items(), key=lambda item: item[1]):
        if (total := total + size) > MOST_COPIED_BYTES:
            large.append(name)
    code = "\n".join(script.read_text("utf-8", "replace") for script in scripts) if large else ""
    not_read = re.sub(r"\b(read|fread|load|scan)[\w.]*\([^)\n]*", "", code)
    return frozenset(name for name in large if Path(name).name not in not_read)


def _link_file(source: Path, link: Path) -> bool:
    """Link a file if that can be done. Windows lets few make symbolic links, and hard ones need one drive."""
    for make in (link.symlink_to, link.hardlink_to):
        try:
            make(source)
        except OSError:
            continue
        if link.exists():
            return True
    return False


def _link_folder(source: Path, link: Path) -> None:
    if sys.platform == "win32":
        import _winapi

        try:
            _winapi.CreateJunction(os.fspath(source), os.fspath(link))
        except OSError:  # as on a network drive; a script that needs the environment will say so
            return
    else:
        link.symlink_to(source, target_is_directory=True)
