"""Tell whether R's stored answers still hold for a script, its files and the way that it is run."""

from pathlib import Path
from typing import Any

from bdt._errors import listed
from bdt._upgrades import hashed_arguments
from bdt.parity.recording._files_used import has_hash, listed_names
from bdt.parity.running import Setting, located, path_from


def staleness_of(script: Path, setting: Setting, index: dict[str, Any]) -> str:
    """Say why the answers with this index no longer hold, or return no text if they do."""
    is_same = manner_of(script, setting).items() <= index.items()
    manner = "" if is_same else "R's answers were stored with another --cwd or other --r-args."
    return changes_since(script, index) or manner


def changes_since(script: Path, index: dict[str, Any]) -> str:
    """Say which files have changed since the answers were stored, or return no text if none has."""
    inputs = {script.name: "", **index["inputs"]}
    reasons = {
        "changed": [name for name, digest in inputs.items() if not has_hash(located(script, name), digest)],
        "appeared": [name for name in index["absent"] if located(script, name).exists()],
        "gained or lost files": [
            name
            for how, name, pattern, names in index["listings"]
            if listed_names(script, how, name, pattern) != names
        ],
    }
    for what, names in reasons.items():
        if names:
            return f"{listed(names)} {what} since R's answers were stored."
    return ""


def manner_of(script: Path, setting: Setting) -> dict[str, Any]:
    """Return how a script is run. Its arguments may hold a password, so only their hash is kept."""
    cwd = Path(path_from(script.parent, setting.folder_for(script))).as_posix()
    return {"cwd": cwd, "arguments": hashed_arguments(setting.arguments)}
