"""Text with no value in it is the script's own wording, unless the data chose it from several.

A port may word such a conclusion in its own way, and then it cannot be checked. But if both scripts have the
same two wordings, each must print the same one.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import product

from bdt.parity.items import Item, Side
from bdt.parity.judge import Comparison
from bdt.parity.matching import Found
from bdt.parity.recording import Statement
from bdt.parity.verdicts._findings import Finding, Verdict

# Two wordings are alternatives only if they stand this close in each script.
_MOST_LINES_APART = 4
_PRINTS = frozenset(["cat", "message", "print", "writeLines"])


def other_wordings(r: Side, port: Side) -> Iterator[Finding]:
    """Yield a finding for each of R's outputs in whose place the port prints the other branch's."""
    in_r, in_port = _wordings_of(r), _wordings_of(port)
    shared = [wording for wording in in_r if wording in in_port]
    if len(shared) < 2:
        return
    by_r, by_port = _printers(r), _printers(port)
    only_r_prints = [wording for wording in shared if wording in by_r and wording not in by_port]
    only_port_prints = [wording for wording in shared if wording in by_port and wording not in by_r]
    for wording, other in product(only_r_prints, only_port_prints):
        if _are_close(in_r[wording], in_r[other]) and _are_close(in_port[wording], in_port[other]):
            detail = f"R prints {wording!r}, and Python {other!r}."
            comparison = Comparison(False, detail=detail, differing=1, compared=1)
            yield Finding(by_r[wording], Verdict.DIFFERS, [by_port[other]], Found.BY_LABELS, comparison)


def same_wordings(lone: Iterable[Item], port: Side) -> Iterator[Finding]:
    """Yield a finding for each of these outputs that is only words, which the port prints as its own."""
    for item in lone:
        is_only_words = all(cell.word for cell in item.printed_cells) and not re.search(r"\d", item.text)
        if item.printed_cells and is_only_words and (partner := _printers(port).get(_words(item.text))):
            yield Finding(item, Verdict.AGREES, [partner], Found.BY_VALUE, Comparison(True, compared=1))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", re.sub(r"%[-+.\d]*[a-z]", " ", text).casefold()))


def _wordings_of(side: Side) -> dict[str, Statement]:
    """Return each literal text of the statements that print, or that lead up to what is printed."""
    printed = (observation for item in side.items if item.is_printed for observation in item.lineage())
    behind = {statement for observation in printed for statement in observation.statements}
    statements = [
        statement
        for statement in side.recording.statements
        if statement in behind or _PRINTS.intersection(call.name for call in statement.calls)
    ]
    return {
        _words(text): statement
        for statement in statements
        for text in statement.texts
        if len(_words(text)) > 1
    }


def _are_close(one: Statement, other: Statement) -> bool:
    return one.file == other.file and abs(one.line - other.line) <= _MOST_LINES_APART


def _printers(side: Side) -> dict[str, Item]:
    """Return the item that first prints each wording. "significant" is not printed by "not significant"."""
    found: dict[str, Item] = {}
    for item in (item for item in side.items if item.is_printed):
        text = f" {_words(item.text)} "
        own = {
            _words(text)
            for step in item.lineage()
            for statement in step.statements
            for text in statement.texts
        }
        for wording in sorted(own, key=len, reverse=True):
            if f" {wording} " in text:
                found.setdefault(wording, item)
                text = text.replace(f" {wording} ", " | ")
    return found
