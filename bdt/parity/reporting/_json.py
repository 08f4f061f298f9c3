"""Write a comparison as the content of results.json, in the format bdt-comparison 1."""

import math
from dataclasses import asdict
from typing import Any

from bdt._version import __version__
from bdt.parity.experiments import Repair
from bdt.parity.items import Item, Role
from bdt.parity.judge import Comparison, RowMatch
from bdt.parity.plan import Plan
from bdt.parity.recording import Form
from bdt.parity.reporting import _sentences as say
from bdt.parity.reporting._records import ComparisonRecord
from bdt.parity.reporting._unchecked import Unchecked, unchecked_in
from bdt.parity.verdicts import Finding, Verdict

Json = dict[str, Any]

_PASSED = {Verdict.AGREES: True, Verdict.ACCEPTED: True, Verdict.DIFFERS: False, Verdict.NOT_COMPARED: None}
_MOST_KEYS = 1_000


def results_of(record: ComparisonRecord) -> Json:
    audit = record.audit
    paired = [finding for finding in audit.findings if finding.partners]
    return {
        "format": "bdt-comparison",
        "version": 1,
        "bdt": __version__,
        "date": record.date,
        "command": record.command,
        "digits": audit.plan.digits,
        "strict": audit.plan.strict,
        "passed": not record.fails,
        "headline": say.headline(audit),
        "caveats": say.caveats(audit),
        "r": {"source": audit.r.recording.source, "versions": dict(audit.r.recording.versions)},
        "python": {"versions": dict(audit.port.recording.versions)},
        "inputs": record.inputs,
        "plan": _plan(audit.plan),
        "variables": [_variable(finding, record.cell_files.get(finding)) for finding in paired],
        "only_in_r": [finding.name for finding in audit.findings if not finding.partners],
        "likeliest": {},  # the format has this key, though any likely partner is paired
        "only_in_python": [item.name for item in audit.only_in_python],
        "skipped": [item.name for item in audit.skipped],
        "not_results": [item.name for item in filter(_is_no_result, audit.r.items)],
        "unchecked": list(map(_unchecked, unchecked_in(audit))),
        "variations": record.other_data and record.other_data.record(),
        "repair": record.repair and _repair(record.repair),
    }


def _is_no_result(item: Item) -> bool:
    return item.role in (Role.LOOK, Role.TIMING) or item.form is Form.COUNTER


def _plan(plan: Plan) -> Json | None:
    if plan.file is None:
        return None
    entries = [asdict(entry) | {"partner": next(iter(entry.partners), "")} for entry in plan.entries]
    return {"file": plan.file.as_posix(), "sha256": plan.sha256, "entries": entries}


def _unchecked(entry: Unchecked) -> Json:
    return {
        "side": entry.side,
        "name": entry.item.name,
        **_place(entry.item),
        "kind": entry.kind,
        "why": entry.why,
    }


def _repair(repair: Repair) -> Json:
    return {
        "edits": list(map(asdict, repair.fixes)),
        "imports": list(repair.imports),
        "runs": repair.runs,
        "still_differ": [
            failure.name for failure in repair.after.failures if failure.verdict is Verdict.DIFFERS
        ],
    }


def _variable(finding: Finding, cells: str | None) -> Json:
    """Return the entry for a pair. `cells` is the file that lists its differing cells."""
    partner = finding.partners[0]
    return {
        "name": finding.name,
        "label": finding.item.label,
        "role": "result" if finding.is_result else "step",
        "partner": partner.name,
        "partners": [{"name": partner.name, **_place(partner)} for partner in finding.partners],
        **_place(finding.item),
        **{f"python_{key}": value for key, value in _place(partner).items()},
        "paired": finding.found,
        "verdict": finding.verdict,
        **_comparison(finding.comparison),
        "passed": _PASSED[finding.verdict],
        "fails": finding.fails,
        "standard": finding.standard or None,
        "shown_digits": finding.shown_digits,
        "reason": finding.reason or None,
        "follows": [earlier.name for earlier in finding.follows],
        "remarks": finding.figure.remarks if finding.figure else [],
        "columns": finding.columns,
        "rows": finding.rows and _rows(finding.rows),
        "cells": cells,
        "untried": [] if finding.fixes else list(map(asdict, finding.untried)),
        "attempts": list(map(asdict, finding.attempts)),
        "r_setting": finding.r_setting and asdict(finding.r_setting),
        "hunches": list(finding.hints),
        "fix": "\n".join(say.as_a_diff(finding.fixes)) or None,
    }


def _comparison(comparison: Comparison) -> Json:
    """Return a comparison's fields. JSON has no infinity, so one is spelt as R spells it."""
    fields = asdict(comparison)
    for side, value in (fields["worst"] or {}).items():
        if isinstance(value, float) and math.isinf(value):
            fields["worst"][side] = "Inf" if value > 0 else "-Inf"
    return fields


def _rows(rows: RowMatch) -> Json:
    fields = asdict(rows)
    for key_set in fields.values():
        if isinstance(key_set, dict):
            key_set["keys"] = key_set["keys"][:_MOST_KEYS]
    return fields


def _place(item: Item) -> Json:
    return {key: getattr(item.statement, key, None) for key in ("file", "line", "cell")}
