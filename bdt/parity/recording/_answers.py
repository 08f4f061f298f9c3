"""Store a recording of R beside its script, so that it can be replayed where there is no R.

Only what the caller chooses is stored with its value or its text. Of anything else, the file holds the name,
the statements, the number of rows and the names of the columns.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from bdt._errors import BdtError
from bdt.parity.figures import Figure, figure_bytes
from bdt.parity.recording._archive import Archive, write_archive
from bdt.parity.recording._model import Form, Observation, Recording
from bdt.parity.recording._staleness import changes_since, manner_of
from bdt.parity.running import Setting, stored_path

FORMAT, VERSION = "bdt-answers", 3
# These fields of an observation are stored as they are, unless they have their defaults.
PLAIN_FIELDS = (
    *("name", "owner", "call", "is_in_main", "is_used", "is_replaced", "is_removed"),
    *("classes", "rows", "columns", "drew", "iterated", "terms", "counts", "wording"),
)
_IS_GONE = frozenset(["owner", "is_replaced", "is_removed"])
_DEFAULTS = {field.name: field.default for field in fields(Observation)}


@dataclass(frozen=True)
class Kept:
    """This says what is stored of an observation."""

    text: str = ""
    has_value: bool = True
    is_needed: bool = False  # it is a result that is left out, so a replay must not pass without it
    # Either of these stands in for the value.
    numbers: Mapping[str, Sequence[float]] = field(default_factory=dict)  # those that a printed object shows
    table: pd.DataFrame | None = None  # with the columns that are skipped blanked
    figure: Figure | None = None


def asked_for(script: Path) -> list[str]:
    """Return the variables that `RScript` has stored for this script, which storing it again must keep."""
    try:
        return list(Archive(stored_path(script), FORMAT, [VERSION]).index["asked"])
    except (BdtError, FileNotFoundError):
        return []


def store_answers(
    recording: Recording, setting: Setting, kept: Mapping[Observation, Kept], asked: Collection[str] = ()
) -> None:
    """Write the answers file. `kept` covers the tighter run's observations too."""
    members: dict[Callable[[], bytes], str] = {}
    files = recording.files
    index = {
        "format": FORMAT,
        "version": VERSION,
        "date": date.today().isoformat(),
        **manner_of(recording.script, setting),
        "inputs": {_from_home(name): digest for name, digest in files.inputs.items()},
        "absent": list(files.absent),
        "listings": [[how, _from_home(name), *rest] for how, name, *rest in files.listings],
        "versions": dict(recording.versions),
        "most_rows": recording.most_rows,
        "caveats": list(recording.caveats),
        "asked": sorted(asked),
        **_packed(recording, kept, members),
        "tighter": recording.tighter and _packed(recording.tighter, kept, members),
    }
    contents = {name: content for content, name in members.items()}
    write_archive(stored_path(recording.script), index, list(contents), lambda name: contents[name]())


def store_variables(recording: Recording, names: Collection[str]) -> None:
    """Store these variables, and those that were asked for before. Results that still hold are kept."""
    variables = recording.variables
    asked = {name: variables[name] for name in (*names, *asked_for(recording.script)) if name in variables}
    if (archive := _current_archive(recording.script)) is not None:
        _add_variables(archive, stored_path(recording.script), asked)
        return
    unused = (observation for observation in recording.observations if not observation.is_used)
    kept = dict.fromkeys(unused, Kept(is_needed=True)) | dict.fromkeys(asked.values(), Kept())
    store_answers(recording, Setting(), kept, asked)


def _add_variables(archive: Archive, path: Path, asked: Mapping[str, Observation]) -> None:
    """Write stored answers again, with the last values of these variables added."""
    index, added = archive.index, dict[str, bytes]()
    index["asked"] = sorted(asked)
    for number, entry in enumerate(index["observations"]):
        is_last = entry["form"] in (Form.VARIABLE, Form.COUNTER) and _IS_GONE.isdisjoint(entry)
        if is_last and entry["name"] in asked and (content := asked[entry["name"]].content):
            entry |= {"member": f"asked-{number}.rds", "is_withheld": False, "is_table": False}
            added[entry["member"]] = content()
    entries = [entry for run in (index, index["tighter"]) if run for entry in run["observations"]]
    members = list(dict.fromkeys(entry["member"] for entry in entries if "member" in entry))
    write_archive(path, index, members, lambda name: added.get(name) or archive.member(name))


def _current_archive(script: Path) -> Archive | None:
    """Return the stored answers, if they are in today's format and still hold."""
    try:
        archive = Archive(stored_path(script), FORMAT, [VERSION])
    except (BdtError, FileNotFoundError):
        return None
    return None if changes_since(script, archive.index) else archive


def _from_home(name: str) -> str:
    """Spell a path in the user's home with "~", so that the answers do not name the user."""
    home = Path.home()
    is_at_home = Path(name).is_relative_to(home) and home.parent != home
    return f"~/{Path(name).relative_to(home).as_posix()}" if is_at_home else name


def _packed(
    recording: Recording, kept: Mapping[Observation, Kept], members: dict[Callable[[], bytes], str]
) -> dict[str, Any]:
    """Return the index's entries for one run, and add to `members` the values that go with them."""
    statements = {statement: number for number, statement in enumerate(recording.statements)}
    # Links are not in the recording's own list, and go after it.
    numbers = {observation: number for number, observation in enumerate(recording.observations)}
    waiting, entries = list(numbers), list[dict[str, Any]]()
    for observation in waiting:
        for unseen in (source for source in observation.inputs if source not in numbers):
            numbers[unseen] = len(numbers)
            waiting.append(unseen)
        entry = {
            name: value for name in PLAIN_FIELDS if (value := getattr(observation, name)) != _DEFAULTS[name]
        }
        entry |= {
            "form": observation.form if len(entries) < len(recording.observations) else Form.LINK,
            "statements": [statements[statement] for statement in observation.statements],
            "callers": [statements[caller] for caller in observation.callers],
            "inputs": [numbers[source] for source in observation.inputs],
        }
        entries.append(entry | _kept_parts(observation, kept.get(observation), members))
    return {
        "statements": [asdict(statement) for statement in statements],
        "observations": entries,
        "unmade": dict(recording.unmade),
    }


def _kept_parts(
    observation: Observation, kept: Kept | None, members: dict[Callable[[], bytes], str]
) -> dict[str, Any]:
    """Return the fields that hold an observation's text and value, or that mark them as left out."""
    if kept is None or kept.is_needed:
        return {"is_withheld": True, "is_needed": kept is not None}
    parts: dict[str, Any] = {"text": kept.text, "prose": observation.prose, "numbers": kept.numbers}
    if kept.figure is not None:
        parts["member"] = members[partial(figure_bytes, kept.figure)] = f"{len(members) + 1}.npz"
    elif kept.table is not None:
        parts["member"] = members[partial(bytes, kept.table.to_parquet())] = f"{len(members) + 1}.parquet"
        parts["is_table"] = True
    elif kept.has_value and observation.content is not None:
        suffix = Path(observation.name).suffix if observation.form is Form.FILE else ".rds"
        parts["member"] = members.setdefault(observation.content, f"{len(members) + 1}{suffix}")
        parts["part"] = observation.part
    return {name: part for name, part in parts.items() if part}
