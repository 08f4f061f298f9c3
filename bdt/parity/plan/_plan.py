"""Read the command's options and a validation plan, which say what to compare and how closely."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from bdt._errors import BdtError, suggestion
from bdt.parity.plan._cause import Cause
from bdt.report import file_hash

USER_DIGITS = 8
ANY = "any"

MOST_DIGITS = 15
USUAL_RUNS = 14  # of --vary, which is one for each bundle of variations
_SETTINGS = {"digits": int, "key": list, "adapters": str, "variables": dict}
_ENTRY = {
    "partner": list,
    "key": list,
    "digits": int,
    "tolerance": float,
    "accept": list,
    "skip": bool,
    "reason": str,
}
_KINDS = {int: "a whole number", float: "a number", str: "text in quotes", bool: "true or false"}
_KINDS |= {list: "text in quotes, or a list of such", dict: "a table, such as [variables.fit]"}


@dataclass(frozen=True)
class Entry:
    """This holds the settings for the results that match a name, or for a part of them such as d$weight."""

    name: str
    partners: Sequence[str] = ()  # the port's names for it; or, for a column, its name there
    key: Sequence[str] = ()
    digits: int | None = None
    tolerance: float = 0.0
    accept: Sequence[str] = ()
    skip: bool = False
    reason: str = ""

    @property
    def variable(self) -> str:
        return self.name.partition("$")[0]

    @property
    def part(self) -> str:
        return self.name.partition("$")[2]


@dataclass(frozen=True)
class Plan:
    """This holds the command's options and a plan's settings, merged."""

    digits: int = USER_DIGITS
    strict: bool = False
    pairs: Mapping[str, Sequence[str]] = field(default_factory=dict)
    only: Sequence[str] = ()  # these and `skip` may have wildcards
    skip: Sequence[str] = ()
    key: Sequence[str] = ()
    accept: Sequence[str] = ()
    entries: Sequence[Entry] = ()
    adapters: Path | None = None
    file: Path | None = None
    sha256: str = ""

    def for_columns_of(self, table: str) -> "Plan":
        """Return the plan for two tables with no script, in which each entry names a column."""
        entries = [replace(entry, name=f"{table}${entry.name}") for entry in self.entries]
        skipped = {entry.name for entry in self.entries if entry.skip}
        return replace(self, entries=entries, skip=[name for name in self.skip if name not in skipped])


def plan_from(
    file: Path | None,
    digits: int | None,
    strict: bool,
    *,
    pairs: Sequence[str],
    only: Sequence[str],
    skip: Sequence[str],
    key: Sequence[str],
    accept: Sequence[str],
) -> Plan:
    """Merge a plan's file with the command's options, as they were typed. An option outranks the file."""
    by_hand: dict[str, Sequence[str]] = {}
    for name, equals, partner in (pair.rpartition("=") for pair in _split(pairs)):
        if not equals:
            raise BdtError("--pair must be like R_NAME=PYTHON_NAME.")
        by_hand[name.strip()] = [partner.strip()]
    plan = Plan() if file is None else read_plan(file)
    return replace(
        plan,
        digits=digits or plan.digits,
        strict=strict,
        pairs={entry.name: entry.partners for entry in plan.entries if entry.partners and not entry.part}
        | by_hand,
        only=_split(only),
        skip=[*_split(skip), *(entry.name for entry in plan.entries if entry.skip and not entry.part)],
        key=_split(key) or plan.key,
        accept=_causes(_split(accept), "--accept", list(Cause)),
    )


def _split(options: Iterable[str]) -> list[str]:
    return [piece.strip() for option in options for piece in option.split(",") if piece.strip()]


def _causes(names: Iterable[str], where: str, known: Sequence[str]) -> list[str]:
    """Return the causes that some names stand for, in any case and with hyphens or spaces."""
    causes = [re.sub(r"[-_ ]+", " ", name.strip().lower()) for name in names]
    for cause in causes:
        if cause not in known:
            raise BdtError(
                f"{where} names {cause!r}, which is not a cause. {suggestion(cause, map(str, known))}"
            )
    return causes


def read_plan(file: Path, may_lack_reasons: bool = False) -> Plan:
    """Read a plan, and refuse one with a mistake in it."""
    try:
        settings = _checked(tomllib.loads(file.read_text("utf-8-sig")), _SETTINGS, str(file))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise BdtError(f"{file} is not TOML: {error}.") from None
    adapters = file.parent / settings["adapters"] if "adapters" in settings else None
    if adapters is not None and not adapters.is_file():
        raise BdtError(f"{file} names the adapters {adapters}, which is not a file.")
    return Plan(
        digits=settings.get("digits", USER_DIGITS),
        key=settings.get("key", ()),
        entries=[
            _entry(name, given, file, may_lack_reasons)
            for name, given in settings.get("variables", {}).items()
        ],
        adapters=adapters,
        file=file,
        sha256=file_hash(file),
    )


def _entry(name: str, given: Any, file: Path, may_lack_reason: bool) -> Entry:
    where = f"The entry {name!r} in {file}"
    if not isinstance(given, dict) or any(isinstance(value, dict) for value in given.values()):
        raise BdtError(
            f"{where} must be a table of settings. Put quotes round a name with a point: "
            '[variables."lda.fit"].'
        )
    settings = _checked(given, _ENTRY, where)
    entry = Entry(name, settings.pop("partner", ()), **settings)
    if (entry.accept or entry.skip) and not (entry.reason.strip() or may_lack_reason):
        raise BdtError(f"{where} needs a reason for what it {'accepts' if entry.accept else 'skips'}.")
    if entry.part and (entry.key or len(entry.partners) > 1):
        raise BdtError(f"{where} is a column or a part, which takes no key, and one partner at most.")
    return replace(entry, accept=_causes(entry.accept, where, [*Cause, ANY]))


def _checked(given: dict[str, Any], kinds: Mapping[str, type], where: str) -> dict[str, Any]:
    """Return some settings with the types that `kinds` gives them, or refuse one that is unknown or wrong."""
    checked = {}
    value: Any
    for name, value in given.items():
        if name not in kinds:
            raise BdtError(f"{where} has the unknown setting {name!r}. {suggestion(name, kinds)}")
        kind: Any = kinds[name]
        if (kind, type(value)) in ((list, str), (float, int)):
            value = _split([value]) if kind is list else kind(value)
        if type(value) is not kind or (
            kind is list and not all(isinstance(element, str) for element in value)
        ):
            raise BdtError(f"{where} must give {name} as {_KINDS[kind]}.")
        if name == "digits" and value not in range(1, MOST_DIGITS + 1):
            raise BdtError(f"{where} must give from 1 to {MOST_DIGITS} digits.")
        if name == "tolerance" and not 0 <= value < float("inf"):
            raise BdtError(f"{where} must give a tolerance that is finite and not negative.")
        checked[name] = value
    return checked
