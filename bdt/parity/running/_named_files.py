"""Find the files that a script names in its quoted text."""

import os.path
import re
from pathlib import Path

# Comments come first, so that an apostrophe in one opens no quote. R and Python agree on all of this.
_QUOTED = re.compile(r"""#.*|"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'""")
_MOST_FOLDERS = 50
_READ_UNASKED = (".Rprofile", "renv.lock")


def located(script: Path, name: str | Path) -> Path:
    """Return the path of a file that goes by its path from a script."""
    # Path's expanduser raises for a formula such as "~ x".
    return script.parent / os.path.expanduser(name)


def named_files(script: Path, cwd: Path, with_folders: bool = False) -> dict[str, Path]:
    """Return the script and each file that it names, alone or in a named folder, by their paths from `cwd`.

    Any script among them is searched in turn, and so is the profile that R reads unasked.
    """
    search = _Search(script, cwd)
    while search.unread:
        search.read(search.unread.pop())
    folders = search.folders[1:] if with_folders else []
    return search.files | {name.as_posix(): cwd / name for name in folders}


class _Search:
    """This tries each quoted text of some scripts as a name in each folder that has been found so far."""

    def __init__(self, script: Path, cwd: Path) -> None:
        self._suffix, self._cwd = script.suffix.lower(), cwd
        self.files, self.folders = {script.name: script}, [Path()]
        if self._suffix not in (".py", ".ipynb"):
            self.files |= {name: cwd / name for name in _READ_UNASKED if (cwd / name).is_file()}
        self.unread = list(self.files.values())

    def read(self, script: Path) -> None:
        code = script.read_text("utf-8", "replace")
        texts = list(filter(_may_be_a_path, dict.fromkeys(map("".join, _QUOTED.findall(code)))))
        for folder in self.folders:  # which grows meanwhile
            for text in texts:
                if text != ".." or folder == Path():
                    self._try(folder / text, code)

    def _try(self, name: Path, code: str) -> None:
        path = self._cwd / os.path.expanduser(name)
        # These two, unlike Path's, answer no for text that cannot be a path.
        if os.path.isdir(path) and name not in self.folders and len(self.folders) < _MOST_FOLDERS:
            self.folders.append(name)
        elif os.path.isfile(path) and not any(map(path.samefile, self.files.values())):
            self.files[name.as_posix()] = path
            if path.suffix.lower() == self._suffix or _is_sourced(path, code):
                self.unread.append(path)
                if name.parent not in self.folders:
                    self.folders.append(name.parent)


def _may_be_a_path(text: str) -> bool:
    """Tell whether a text is more than slashes and points, or else leads up as "../" does."""
    return bool(text.strip("/.")) or (text.startswith("..") and "..." not in text)


def _is_sourced(path: Path, code: str) -> bool:
    """Tell whether a call such as `source` has the file's name in quotes."""
    return bool(re.search(rf"""source[\w.]*\([^)\n]*["'/]{re.escape(path.name)}["']""", code))
