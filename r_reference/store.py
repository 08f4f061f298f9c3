"""R's recorded answers: one JSON file for each family of cases."""

import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from r_reference.case import Case
from r_reference.compare import Refusal, Value, plain

FIXTURES = Path(__file__).parent / "fixtures"


class FixtureError(Exception):
    """A case has no usable fixture."""


class StoredR:
    """Answers from fixtures."""

    source = "stored R"

    def __init__(self, folder: Path = FIXTURES) -> None:
        self._folder = folder

    @cached_property
    def _families(self) -> dict[str, Any]:
        return {path.stem: json.loads(path.read_bytes()) for path in sorted(self._folder.glob("*.json"))}

    @property
    def versions(self) -> dict[str, str]:
        """What the fixtures were recorded with."""
        found: dict[str, dict[str, None]] = {}
        for family in self._families.values():
            for name, version in family["versions"].items():
                found.setdefault(name, {})[version] = None
        return {name: " and ".join(versions) for name, versions in found.items()}

    def answer(self, case: Case) -> Value | Refusal:
        entry = self._families.get(case.family, {}).get("cases", {}).get(case.name)
        if entry is None:
            raise FixtureError("its fixture is missing; run `make fixtures`")
        if entry["fingerprint"] != case.fingerprint():
            raise FixtureError(
                "its fixture is stale, since its R code or inputs changed; run `make fixtures`"
            )
        return Refusal(entry["refusal"]) if "refusal" in entry else plain(entry["value"])

    def orphans(self, cases: Iterable[Case]) -> list[str]:
        """The fixtures that no case asks for."""
        wanted = {(case.family, case.name) for case in cases}
        held = ((family, name) for family, content in self._families.items() for name in content["cases"])
        return [name for family, name in held if (family, name) not in wanted]


def write_fixtures(
    answers: Iterable[tuple[Case, Value | Refusal]], versions: Mapping[str, str], folder: Path = FIXTURES
) -> None:
    """Replace all fixtures. There is no timestamp, so recording the same answers changes nothing."""
    families: dict[str, dict[str, Any]] = {}
    for case, answer in answers:
        outcome = {"refusal": answer.message} if isinstance(answer, Refusal) else {"value": answer}
        entry = {"r": case.r, "fingerprint": case.fingerprint(), **outcome}
        families.setdefault(case.family, {})[case.name] = entry
    texts = {
        family: _layout({"versions": dict(versions), "cases": cases}) for family, cases in families.items()
    }
    for path in folder.glob("*.json"):
        path.unlink()
    for family, text in texts.items():
        (folder / f"{family}.json").write_text(text + "\n", encoding="utf-8", newline="\n")


def _layout(value: Any, indent: str = "") -> str:
    """JSON with one row of an array on each line. Python writes every float so that it reads back exactly."""
    inner = indent + " "
    if isinstance(value, dict):
        lines = (f"{inner}{json.dumps(name)}: {_layout(part, inner)}" for name, part in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, np.ndarray) and value.ndim > 1:
        return "[\n" + ",\n".join(inner + _layout(row, inner) for row in value) + f"\n{indent}]"
    return json.dumps(value.tolist() if isinstance(value, np.ndarray) else value, allow_nan=False)
