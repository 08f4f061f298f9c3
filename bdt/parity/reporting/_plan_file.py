"""Write a plan from a run: the pairs that were found, and an entry to fill in for each lone result."""

import json

from bdt.parity.plan import ANY, Plan
from bdt.parity.reporting._sentences import one_line, place_of
from bdt.parity.verdicts import Audit, Finding, Verdict

_OPENING = """# A validation plan for bdt compare. Give it with --settings.
# A run is held to these pairs. An entry with an empty reason is refused:
# give the reason, or mend the port and delete the entry.
"""


def plan_text(audit: Audit, old_text: str, old: Plan) -> str:
    """Return the old plan, word for word, with an entry added for each result that it does not name."""
    named = {audit.r.by_name.get(entry.name) for entry in old.entries}
    named.update(
        item for entry in old.entries if entry.skip and not entry.part for item in audit.r.named(entry.name)
    )
    entries = [
        _entry(finding) for finding in audit.findings if finding.is_result and finding.item not in named
    ]
    return (old_text.rstrip("\n") + "\n" if old_text.strip() else _OPENING) + "".join(entries)


def _entry(finding: Finding) -> str:
    item = finding.item
    comment = f"{place_of(item)}: {one_line(item.statement.code)}" if item.statement else item.name
    lines = [
        "",
        f"# {''.join(character if character.isprintable() else ' ' for character in comment)}",
        f"[variables.{_quoted(item.label)}]",
    ]
    if finding.partners:
        lines.append(f"partner = [{', '.join(_quoted(partner.label) for partner in finding.partners)}]")
    if finding.verdict is Verdict.DIFFERS:
        causes = ", ".join(map(_quoted, finding.causes)) or _quoted(ANY)
        lines += [
            "# It differs. To accept that, take the # from the next two lines, and give the reason.",
            f"# accept = [{causes}]",
            '# reason = ""',
        ]
    elif not finding.is_settled:
        lines += ["skip = true", 'reason = ""']
    return "\n".join(lines) + "\n"


def _quoted(text: str) -> str:
    """Quote a text for TOML. JSON's strings are TOML's too, once the character DEL is escaped."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
