"""Name a file by its path from a folder, and tell a project's files from those of the system."""

import os
from collections.abc import Iterable
from pathlib import Path

# Libraries keep their caches, fonts and settings in these, on Linux, macOS and Windows.
_SYSTEM_FOLDERS = (
    *("/dev", "/etc", "/proc", "/sys", "/bin", "/usr/bin", "/usr/lib", "/usr/share", "/var/cache"),
    *("~/.cache", "~/.config", "~/.matplotlib", "~/Library", "/Library", "/System"),
    *("~/AppData", "%APPDATA%", "%LOCALAPPDATA%", "%SYSTEMROOT%"),
)
# These lie inside those, but hold people's own files.
_PEOPLES_FOLDERS = ("~/Library/CloudStorage", "~/Library/Mobile Documents", "%TEMP%")


def path_from(folder: str | Path, path: str | Path) -> str:
    """Write the path from the folder, or in full if it is on another drive."""
    try:
        return os.path.relpath(path, folder)
    except ValueError:
        return os.path.abspath(path)


class SystemFiles:
    """This tells which files belong to the system or to libraries, and so are no inputs of an analysis.

    The innermost of the known folders round a file decides. A folder of the system that holds the project is
    taken to hold its data too.
    """

    def __init__(self, project: Path, libraries: Iterable[str]) -> None:
        self._is_system = {
            **dict.fromkeys(_expanded([*_SYSTEM_FOLDERS, *libraries]), True),
            **dict.fromkeys(_expanded(_PEOPLES_FOLDERS), False),
        }
        while (folder := self._known_folder_round(project)) is not None and self._is_system[folder]:
            del self._is_system[folder]

    def __contains__(self, name: str) -> bool:
        folder = self._known_folder_round(Path(name))
        return "__pycache__" in Path(name).parts or (folder is not None and self._is_system[folder])

    def _known_folder_round(self, path: Path) -> Path | None:
        path = Path(os.path.abspath(path))
        return next((folder for folder in (path, *path.parents) if folder in self._is_system), None)


def _expanded(folders: Iterable[str]) -> list[Path]:
    return [Path(os.path.abspath(os.path.expanduser(os.path.expandvars(folder)))) for folder in folders]
