"""Choose what `--store` keeps: the results, and only those steps that the user asked to have checked."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from bdt._errors import counted
from bdt.parity.figures import Figure, without_samples
from bdt.parity.items import Item, Role, Side
from bdt.parity.plan import Entry
from bdt.parity.recording import Kept, Observation, asked_for, store_answers
from bdt.parity.reporting import Secrets
from bdt.parity.running import Setting, stored_path
from bdt.parity.verdicts import Audit, Scope, depends_on_a_solver, parts_named

# A run that does not skip the column finds this text there, and so fails.
_BLANK = "(not stored)"


def store(audit: Audit, tighter: Side | None, setting: Setting, secrets: Secrets) -> list[str]:
    """Store R's answers, and say what went in and what could not."""
    r, scope = audit.r, Scope(audit.r, audit.plan)
    asked = asked_for(r.recording.script)
    kept = {variable: Kept() for name, variable in r.recording.variables.items() if name in asked}
    remarks, stored = [], []
    for item in r.items:
        is_wanted = scope.is_needed(item) or item.role is Role.TEXT
        skips = _skipped_parts(item, scope)
        obstacle = _obstacle(item, skips, secrets) if is_wanted else ""
        if is_wanted and not obstacle:
            kept |= _what_to_keep(item, skips, audit, tighter)
            stored.append(item)
        elif item.role is Role.RESULT:
            # It is marked as lacking, so that a replay cannot pass without it.
            kept = dict.fromkeys(item.observations, Kept(is_needed=True)) | kept
            if obstacle:
                remarks.append(f"{item.title} {obstacle}, so it was not stored.")
    store_answers(
        replace(r.recording, tighter=None if tighter is None else tighter.recording), setting, kept, asked
    )
    return [_contents(r, stored), *remarks]


def _skipped_parts(item: Item, scope: Scope) -> list[Entry]:
    return [entry for entry in scope.entries(item) if entry.skip and entry.part]


def _what_to_keep(
    item: Item, skips: Sequence[Entry], audit: Audit, tighter: Side | None
) -> dict[Observation, Kept]:
    """Return what is stored of an item, and of its twin in the tighter run if a solver had a part in it."""
    versions = [(audit.r, item)]
    if tighter is not None and depends_on_a_solver(item) and item.name in tighter.by_name:
        versions.append((tighter, tighter.by_name[item.name]))
    kept: dict[Observation, Kept] = {}
    for side, own in versions:
        kept |= {observation: _kept(observation, side, skips) for observation in own.observations}
        if own.figure is not None:
            kept[own.first] = Kept(figure=_figure_to_keep(own.figure, audit, item))
    return kept


def _figure_to_keep(figure: Figure, audit: Audit, item: Item) -> Figure:
    """Return a figure without the rows behind its histograms and boxes, unless steps are kept too."""
    outcome = audit.by_item[item].figure
    return figure if audit.plan.strict else without_samples(figure, outcome.redrawn if outcome else {})


def _contents(r: Side, stored: Sequence[Item]) -> str:
    entries = ", ".join(f"{item.title}{_extent_of(item)}" for item in stored if item.role is not Role.TEXT)
    return f"Stored in {stored_path(r.recording.script)}: {entries or 'no value'}."


def _extent_of(item: Item) -> str:
    """Say how many rows or points an item has. The file is to be shared, so the user must see that."""
    if item.figure is not None:
        return f" ({counted(item.figure.size, 'point')}{', and its picture' * bool(item.figure.picture)})"
    return f" ({counted(item.rows_and_columns[0], 'row')})" if item.rows_and_columns else ""


def _obstacle(item: Item, skips: Sequence[Entry], secrets: Secrets) -> str:
    """Say why an item must not be stored, or return no text if it may be."""
    if secrets.are_in(item):
        return "holds a value from the environment"
    if skips and not all(
        isinstance(observation.load(), pd.DataFrame) for observation in item.observations if observation.load
    ):
        return "has a part that the plan skips, and is no table from which that could be cut"
    return ""


def _kept(observation: Observation, side: Side, skips: Sequence[Entry]) -> Kept:
    if skips and observation.load is not None:
        table = observation.load()
        skipped = [name for entry in skips for name in parts_named(entry, table.columns)]
        return Kept(table=table.assign(**dict.fromkeys(skipped, _BLANK)))
    # A printed fit holds the rows that it was fitted to, so only the numbers that it shows are kept.
    if observation in side.shown_numbers:
        return Kept(observation.text, has_value=False, numbers=side.shown_numbers[observation] or {"": []})
    return Kept(observation.text)
