"""Store R's recorded answers, in one JSON file for each family of cases."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bdt import BdtError
from bdt.parity.judge import Refusal
from bdt.parity.values import Array, Parts, Value, spelt
from bdt.report import Writer, write_whole, writer_of
from r_reference.case import Case

FIXTURES = Path(__file__).parent / "fixtures"

_START = b'{\n "versions": {'
_ALWAYS_NOTED = ("R", "MASS", "ash", "BLAS", "LAPACK")
_LEAST_SHARED = 2_000


class FixtureError(Exception):
    """A case has no usable fixture."""


class StoredR:
    """This answers from the fixtures."""

    source = "stored R"

    def __init__(self, folder: Path = FIXTURES) -> None:
        self._folder = folder

    @cached_property
    def _families(self) -> dict[str, Any]:
        return {path.stem: json.loads(path.read_bytes()) for path in _fixture_files(self._folder)}

    @property
    def digest(self) -> str:
        """Return the SHA-256 of the fixtures, joined in the order of their names."""
        return hashlib.sha256(b"".join(map(Path.read_bytes, _fixture_files(self._folder)))).hexdigest()

    @property
    def versions(self) -> dict[str, str]:
        """Return the versions that the fixtures were recorded with."""
        found: dict[str, dict[str, None]] = {}
        for family in self._families.values():
            for name, version in family["versions"].items():
                found.setdefault(name, {})[version] = None
        return {name: " and ".join(versions) for name, versions in found.items()}

    def answer(self, case: Case) -> Value | Refusal:
        family = self._families.get(case.family, {})
        entry = family.get("cases", {}).get(case.name)
        if entry is None:
            raise FixtureError("its fixture is missing; run `make fixtures`")
        if entry["fingerprint"] != case.fingerprint():
            raise FixtureError(
                "its fixture is stale, since its R code or inputs changed; run `make fixtures`"
            )
        return Refusal(entry["refusal"]) if "refusal" in entry else _from_json(entry["value"], family)

    def orphans(self, cases: Iterable[Case]) -> list[str]:
        """List the fixtures that no case asks for."""
        wanted = {(case.family, case.name) for case in cases}
        held = ((family, name) for family, content in self._families.items() for name in content["cases"])
        return [name for family, name in held if (family, name) not in wanted]


def write_fixtures(
    answers: Iterable[tuple[Case, Value | Refusal]],
    versions: Mapping[str, str],
    folder: Path,
    keep: Iterable[str],
) -> None:
    """Replace these cases' families, and remove those that are neither among them nor in `keep`.

    There is no timestamp, so recording the same answers changes nothing.
    """
    families: dict[str, dict[str, Any]] = {}
    for case, answer in answers:
        family = families.setdefault(case.family, {"versions": {}, "cases": {}})
        family["versions"] |= {
            name: versions[name] for name in (*_ALWAYS_NOTED, *case.packages) if name in versions
        }
        if isinstance(answer, Refusal):
            outcome = {"refusal": answer.message}
        else:
            outcome = {"value": _to_json(answer, family)}
        family["cases"][case.name] = {"r": case.r, "fingerprint": case.fingerprint(), **outcome}
    ours, keep = _fixture_files(folder), set(keep)
    files: dict[Path, Writer | None] = {path: None for path in ours if path.stem not in keep}
    for name, family in families.items():
        if (path := folder / f"{name}.json").exists() and path not in ours:
            raise BdtError(f"{path} is not a fixture, so nothing was recorded. Move it.")
        files[path] = writer_of(f"{_layout(family)}\n".encode())
    write_whole(files)


def _fixture_files(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.glob("*.json"))
        if path.read_bytes().replace(b"\r", b"").startswith(_START)
    ]


def _to_json(value: Value, family: dict[str, Any]) -> Any:
    """Convert a value for JSON.

    A large array is stored once for its family, since a figure often draws one that is a result too.
    """
    if isinstance(value, Parts):
        return {name: _to_json(part, family) for name, part in value.items()}
    if not isinstance(value, Array):
        raise BdtError(f"R's answer holds a {value.kind}, so nothing was recorded.")
    if value.levels is None and all(names is None for names in value.names):
        if value.values.size < _LEAST_SHARED:
            return value.values
        key = hashlib.sha256(_layout(value.values).encode()).hexdigest()[:12]
        family.setdefault("arrays", {})[key] = value.values
        return {"@array": key}
    names = [None if name is None else spelt(name) for name in value.names]
    return {"@names": names, "@levels": value.levels, "@values": value.values}


def _from_json(entry: Any, family: Mapping[str, Any]) -> Value:
    if isinstance(entry, dict) and "@array" in entry:
        entry = family["arrays"][entry["@array"]]
    if isinstance(entry, dict) and "@values" not in entry:
        return Parts({name: _from_json(part, family) for name, part in entry.items()})
    values = np.array(entry["@values"] if isinstance(entry, dict) else entry, dtype=object)
    values = (
        values
        if any(item is None or isinstance(item, str) for item in values.flat[:1])
        else values.astype(float)
    )
    if not isinstance(entry, dict):
        return Array(values, (None,) * values.ndim)
    names = tuple(None if labels is None else pd.Index(labels) for labels in entry["@names"])
    return Array(values, names, entry["@levels"] and tuple(entry["@levels"]))


def _layout(value: Any, indent: str = "") -> str:
    """Write JSON with one row of an array on each line. Python writes every float so that it reads back."""
    inner = indent + " "
    if isinstance(value, dict):
        lines = (f"{inner}{json.dumps(name)}: {_layout(part, inner)}" for name, part in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, np.ndarray) and value.ndim > 1:
        return "[\n" + ",\n".join(inner + _layout(row, inner) for row in value) + f"\n{indent}]"
    return json.dumps(value.tolist() if isinstance(value, np.ndarray) else value)
