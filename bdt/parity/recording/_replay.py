"""Read R's stored answers back as a recording, for a machine that has no R."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import pandas as pd

from bdt._errors import BdtError
from bdt._upgrades import upgraded_answers
from bdt.parity.figures import Figure, stored_figure
from bdt.parity.recording._answers import FORMAT, PLAIN_FIELDS, VERSION
from bdt.parity.recording._archive import Archive
from bdt.parity.recording._from_files import file_value, r_value
from bdt.parity.recording._from_trace import part_of
from bdt.parity.recording._model import Call, Files, Form, Observation, Recording, Statement
from bdt.parity.recording._staleness import staleness_of
from bdt.parity.running import Scratch, Setting, stored_path
from bdt.report import file_hash


def replayed(script: Path, setting: Setting) -> Recording:
    """Return the stored recording of a script. Answers that no longer hold are refused."""
    archive = Archive(stored_path(script), FORMAT, range(1, VERSION + 1))
    try:
        index = upgraded_answers(archive.index, script.name)
        staleness = staleness_of(script, setting, index)
        recording = _unpacked(script, index, index, archive)
    except (ValueError, KeyError, TypeError, AttributeError, IndexError):
        raise archive.damaged from None
    if staleness:
        raise BdtError(
            f"{stored_path(script).name} is stale: {staleness} Store them again with --store, which needs R."
        )
    return recording


def _unpacked(script: Path, index: dict[str, Any], run: dict[str, Any], archive: Archive) -> Recording:
    """Return one stored run as a recording. `run` is the index itself, or its entry for the tighter run."""
    statements = [
        Statement(**entry | {"calls": [Call(**call) for call in entry["calls"]]})
        for entry in run["statements"]
    ]
    values = _StoredValues(archive)
    observations = [_observation(entry, statements, values) for entry in run["observations"]]
    for observation, entry in zip(observations, run["observations"], strict=True):
        observation.inputs = [observations[number] for number in entry["inputs"]]
    return Recording(
        script,
        "stored answers",
        [observation for observation in observations if observation.form is not Form.LINK],
        Files(dict(index["inputs"]), index["absent"], index["listings"], written=values.written),
        statements,
        dict(index["versions"]),
        unmade=dict(run["unmade"]),
        caveats=[_provenance(script, index), *index["caveats"]],
        most_rows=index["most_rows"],
        tighter=_unpacked(script, index, run["tighter"], archive) if run.get("tighter") else None,
    )


class _StoredValues:
    """This gives observations the means to load their values from an archive, when those are first needed."""

    def __init__(self, archive: Archive) -> None:
        self._archive, self._scratch = archive, Scratch()
        # Many outputs may share one member, so each is read once.
        self._printed_values = cache(self._r_value)
        self._content_of = cache(lambda member: partial(archive.member, member))
        self.written: dict[str, Callable[[], Path]] = {}

    def attach(self, observation: Observation, entry: Mapping[str, Any]) -> None:
        if member := entry.get("member"):
            observation.content = self._content_of(member)
        if "numbers" in entry:
            observation.load, observation.is_summary = partial(dict, entry["numbers"]), True
        elif not member:
            return
        elif observation.form is Form.FIGURE:
            observation.figure = cache(partial(self._figure, member))
        elif entry.get("is_table"):
            observation.load = lambda: pd.read_parquet(self._extracted(member))
        elif observation.form is Form.FILE:
            self.written[observation.name] = partial(self._extracted, member)
            observation.load = lambda: file_value(self._extracted(member))
        elif "part" in entry:
            observation.load = partial(part_of, partial(self._printed_values, member), entry["part"])
        else:
            observation.load = partial(self._r_value, member)

    def _r_value(self, member: str) -> Any:
        return r_value(self._archive.member(member))

    def _extracted(self, member: str) -> Path:
        if not (path := self._scratch.path / Path(member).name).exists():
            path.write_bytes(self._archive.member(member))
        return path

    def _figure(self, member: str) -> Figure:
        content = self._archive.member(member)
        try:
            return stored_figure(content)
        except (ValueError, KeyError, TypeError, BadZipFile):
            raise self._archive.damaged from None


def _observation(
    entry: Mapping[str, Any], statements: Sequence[Statement], values: _StoredValues
) -> Observation:
    """Return a stored observation, which has no inputs yet."""
    names = (*PLAIN_FIELDS, "text", "prose", "part", "is_withheld", "is_needed")
    observation = Observation(Form(entry["form"]), **{name: entry[name] for name in names if name in entry})
    observation.statements = [statements[number] for number in entry["statements"]]
    observation.callers = [statements[number] for number in entry["callers"]]
    values.attach(observation, entry)
    return observation


def _provenance(script: Path, index: dict[str, Any]) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in index["versions"].items())
    when = f"on {index['date']}" if index["date"] else "at an unknown date"
    path = stored_path(script)
    return (
        f"R was not run. {path.name} was stored {when}, with {versions}. "
        f"Its SHA-256 starts {file_hash(path)[:12]}."
    )
