"""Upgrade the index of R's stored answers, whose format is `bdt-answers`."""

import hashlib
import json
import re
from collections.abc import Sequence
from typing import Any

_ONLY_LAST_VALUES = (
    "An earlier bdt stored R's answers, so they hold only the last value of each top-level variable. Store "
    "them again to compare the rest."
)
_NO_TEXT = (
    "An earlier bdt stored R's answers, so they lack R's figures and the text that it printed. Store them "
    "again to check those."
)
_FORMS = {
    "printed": "output",
    "selection": "output",
    "counter": "counter",
    "function": "link",
    "argument": "link",
}


def upgraded_answers(index: dict[str, Any], script: str) -> dict[str, Any]:
    """Give an index of any version today's entries. `script` is the name of the script's file."""
    if index["version"] == 1:
        return _from_version_2(_from_version_1(index), script) | {"caveats": [_ONLY_LAST_VALUES]}
    return _from_version_2(index, script) if index["version"] == 2 else index


def hashed_arguments(arguments: Sequence[str]) -> str:
    """Return what stands for a script's arguments from version 3 on."""
    return hashlib.sha256(json.dumps(list(arguments)).encode()).hexdigest()


def _from_version_2(index: dict[str, Any], script: str) -> dict[str, Any]:
    """Upgrade version 2, which has every value with its role, and the tables that were written."""
    steps, values = index["steps"], index["values"]
    used = {number for value in values for number in _numbers(value.get("inputs"))}
    used |= {number for step in steps for number in _numbers(step.get("inputs"))}
    observations = [
        _observation(value, number, steps, number in used) for number, value in enumerate(values, 1)
    ]
    for name, member in dict(index["written"]).items():
        naming = [at for at, step in enumerate(steps) if name.rpartition("/")[2] in step["code"]][-1:]
        inputs = [number - 1 for at in naming for number in _numbers(steps[at].get("inputs"))]
        file = {"form": "file", "name": name, "member": member}
        observations.append(file | {"statements": naming, "callers": [], "inputs": inputs})
    statements = [
        {
            "file": script,
            "line": step["line"],
            "code": step["code"],
            "calls": _calls(step),
            "texts": re.findall(r'"([^"]*)"', step["code"]),
            "is_in_loop": re.match(r"\s*(for|while)\b", step["code"]) is not None,
        }
        for step in steps
    ]
    return index | {
        "date": None,
        "arguments": hashed_arguments(index["arguments"]),
        "caveats": [_NO_TEXT],
        "statements": statements,
        "observations": observations,
        "unmade": {
            name: f"at line {failure['line']}, under its own handler"
            for name, failure in dict(index["unmade"]).items()
        },
    }


def _calls(step: dict[str, Any]) -> list[dict[str, Any]]:
    """List a step's calls, with those that version 2 left out: the choice of a part, and a vector's names."""
    calls = [{"name": call["name"], "options": dict(call["options"])} for call in step.get("calls", ())]
    calls += [{"name": "$", "options": {part: ""}} for part in re.findall(r"\$([\w.]+)", step["code"])]
    return calls + [
        {"name": "c", "options": {name: ""}} for name in re.findall(r"(\d+)[`'\"] *=", step["code"])
    ]


def _observation(
    value: dict[str, Any], number: int, steps: list[dict[str, Any]], is_used: bool
) -> dict[str, Any]:
    form, own = _FORMS.get(value["role"], "variable"), [at - 1 for at in _numbers(value.get("steps"))]
    return {
        "form": form,
        "name": value["name"],
        "statements": own[::-1] if form == "output" else own,
        "callers": [],
        "inputs": [at - 1 for at in _numbers(value.get("inputs"))],
        "member": f"{number}.rds" if value.get("saved") else None,
        "owner": value.get("local", ""),
        "is_in_main": bool(value.get("local")),
        # A variable that was printed is a result, though no text was kept for it.
        "is_used": (is_used and not value.get("shown")) or value["role"] == "draft",
        "is_replaced": value["role"] in ("earlier", "draft"),
        "rows": int(value.get("rows", 0)),
        "drew": any(steps[at].get("drew") for at in own),
        "terms": value.get("terms", 0.0),
    }


def _numbers(numbers: list[int] | int | None) -> list[int]:
    """Return a list of numbers. R wrote a vector of one as a bare number."""
    return [numbers] if isinstance(numbers, int) else numbers or []


def _from_version_1(index: dict[str, Any]) -> dict[str, Any]:
    """Upgrade version 1, which has only each variable's last statement.

    What that statement read and called is told from its text.
    """
    steps, values, numbers = [], [], dict[str, int]()
    for number, (name, origin) in enumerate(index["variables"].items(), 1):
        code = re.sub(r"""#.*|"[^"]*"|'[^']*'|\$[\w.]+""", "", origin["code"])
        calls = [{"name": called, "options": {}} for called in re.findall(r"([\w.]+)\(", code)]
        steps.append({"line": origin["line"], "code": origin["code"], "drew": origin["drew"], "calls": calls})
        is_counter = re.search(rf"\bfor *\( *{re.escape(name)} +in\b", code)
        inputs = [numbers[word] for word in dict.fromkeys(re.findall(r"[\w.]+", code)) if word in numbers]
        values.append(
            {"name": name, "role": "counter" if is_counter else "last", "steps": number, "saved": True}
        )
        values[-1] |= {
            "inputs": [source for source in inputs if steps[source - 1] != steps[-1]],
            "rows": origin["rows"],
        }
        numbers[name] = number
    blank: dict[str, Any] = {
        "cwd": ".",
        "arguments": [],
        "absent": [],
        "listings": [],
        "written": {},
        "outputs": [],
        "unmade": {},
    }
    return index | blank | {"steps": steps, "values": values, "most_rows": None}
