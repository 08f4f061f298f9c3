"""Put what a comparison found into sentences. The terminal, the page and the XML share them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from bdt._errors import counted
from bdt._shell import shell_join
from bdt.parity.experiments import Repair
from bdt.parity.items import Item
from bdt.parity.judge import both_values
from bdt.parity.plan import PATCH
from bdt.parity.recording import Form
from bdt.parity.verdicts import Attempt, Audit, Finding, Fix, Verdict

_MOST_CODE = 100
_OUTCOMES = {
    Verdict.AGREES: ("agrees", "agree"),
    Verdict.ACCEPTED: ("differs in an accepted way", "differ in an accepted way"),
    Verdict.DIFFERS: ("differs", "differ"),
    Verdict.NOT_COMPARED: ("was not compared in full", "were not compared in full"),
    Verdict.NO_PARTNER: ("has no partner", "have no partner"),
}


def headline(audit: Audit) -> str:
    """Say how many results R has, and what became of each."""
    if audit.r.recording.source == audit.port.recording.source == "a table":
        return _of_two_tables(audit)
    total = len(audit.results) + len(audit.skipped)
    clauses = _counts(audit.results)
    if audit.skipped:
        clauses.append(
            f"{len(audit.skipped):,} {'is' if len(audit.skipped) == 1 else 'are'} left out as asked"
        )
    outcome = f": {joined(clauses, comma=True)}" if clauses else ""
    sentence = f"R reports {counted(total, 'result')}{_figures_among(audit, total)}{outcome}."
    steps = [finding for finding in audit.findings if finding.is_needed and not finding.is_result]
    return f"{sentence} Of its steps, {joined(_counts(steps), comma=True)}." if steps else sentence


def _figures_among(audit: Audit, total: int) -> str:
    items = [*(finding.item for finding in audit.results), *audit.skipped]
    count = sum(item.form is Form.FIGURE for item in items)
    if count == total > 0:
        return ", a figure" if count == 1 else ", all of them figures"
    return f", of which {count:,} {'is a figure' if count == 1 else 'are figures'}" if count else ""


def _counts(findings: Sequence[Finding]) -> list[str]:
    counts = {verdict: sum(finding.verdict is verdict for finding in findings) for verdict in _OUTCOMES}
    return [f"{count:,} {_OUTCOMES[verdict][count != 1]}" for verdict, count in counts.items() if count]


def _of_two_tables(audit: Audit) -> str:
    (finding,) = audit.findings
    how = "by position"
    if finding.rows is not None:
        how = f"in the {counted(finding.rows.matched, 'row')} whose {joined(finding.rows.key)} both have"
    outcome = {
        Verdict.AGREES: f"they agree {finding.standard or f'to {audit.plan.digits} digits or more'}",
        Verdict.ACCEPTED: "they differ in an accepted way",
        Verdict.DIFFERS: "they differ",
    }.get(finding.verdict, "some columns cannot be compared")
    return f"Compared {counted(finding.comparison.compared, 'cell')} of the two tables, {how}: {outcome}."


def caveats(audit: Audit) -> list[str]:
    """Say what a reader must know to weigh the verdict."""
    sentences = [*audit.r.recording.caveats, *audit.port.recording.caveats]
    outside = dict.fromkeys(path for side in (audit.r, audit.port) for path in side.recording.files.outside)
    if outside:
        sentences.append(
            "These files changed during the run, outside the scripts' copies of the project: "
            f"{joined(list(map(str, outside)))}. A script that does so is run again only with --rerun."
        )
    if audit.handed_over:
        sentences.append(
            f"The port needs {joined(audit.handed_over)}, which R wrote. What it only reads back from there "
            "proves nothing."
        )
    return sentences


def precision(audit: Audit) -> list[str]:
    """Say to how many digits the results that agree were compared."""
    agreeing = [finding for finding in audit.results if finding.verdict is Verdict.AGREES]
    if not agreeing or audit.r.recording.source == "a table":
        return []
    digits = audit.plan.digits
    sentences = [
        f"Numbers are held to {digits} digits.",
        *_rounded(agreeing, digits),
        *_other_standards(agreeing),
    ]
    if titles := [finding.item.title for finding in agreeing if finding.figure and finding.figure.remarks]:
        sentences.append(f"The report has remarks on how the port draws {joined(titles)}.")
    return [" ".join(sentences)]


def _rounded(agreeing: Sequence[Finding], digits: int) -> list[str]:
    shown = (finding.shown_digits for finding in agreeing)
    fewer = [count for count in shown if count is not None and count < digits]
    if not fewer:
        return []
    return [
        f"In {counted(len(fewer), 'result')} they are rounded, and agree to the digits shown: "
        f"{min(fewer)} or more."
    ]


def _other_standards(agreeing: Sequence[Finding]) -> list[str]:
    titles = defaultdict[str, list[str]](list)
    for finding in agreeing:
        if finding.standard:
            titles[finding.standard].append(finding.item.title)
    return [
        f"{joined(own)} {'agrees' if len(own) == 1 else 'agree'} {standard}."
        for standard, own in titles.items()
    ]


def titled(finding: Finding) -> str:
    """Return a finding's name, and where each side made it."""
    partner, name = finding.partner, finding.item.title
    places = [place_of(finding.item), *([place_of(partner)] if partner else [])]
    is_named = partner and {partner.form, finding.item.form}.isdisjoint([Form.OUTPUT, Form.FIGURE])
    if partner and is_named and partner.name != name:
        name += f" and {partner.name}"
    return f"{name} ({', '.join(filter(None, places))})" if any(places) else name


def place_of(item: Item) -> str:
    return "" if item.statement is None else f"{item.statement.file} {item.statement.place}"


def cause_of(finding: Finding) -> str:
    return " and ".join(finding.causes) or "cause unknown"


def explanation(finding: Finding) -> str:
    """Say what is wrong with a finding that is not settled, or what was accepted."""
    if finding.verdict is Verdict.NO_PARTNER:
        return "Nothing in the port was found for it."
    return (
        f"{cause_of(finding)}. {finding.comparison.detail}" if finding.causes else finding.comparison.detail
    )


def values_of(finding: Finding) -> str:
    """Say how a finding differs, without its cause."""
    worst = finding.comparison.worst
    if worst is None or worst.ours == worst.theirs or not finding.causes:
        return explanation(finding)
    return both_values(worst)


def code_lines(finding: Finding) -> list[str]:
    sides = {"R:     ": finding.item, "Python:": finding.partner}
    return [
        f"{side} {one_line(item.statement.code)}" for side, item in sides.items() if item and item.statement
    ]


def followers_of(audit: Audit, start: Finding) -> list[Finding]:
    """Return the failures that were computed from this difference."""
    return [finding for finding in audit.failures if finding is not start and finding.start is start]


def advice(audit: Audit, finding: Finding, repair: Repair | None) -> list[str]:
    """Say what to try for a first difference."""
    if finding.fixes or finding.verdict is not Verdict.DIFFERS:
        return []
    if (setting := finding.r_setting) is not None:
        return [f"{setting.why} The two agree when {setting.place} has {one_line(setting.after)}."]
    sentences = [f"A known difference, which no edit can try: {hint}" for hint in finding.hints]
    tried = [fix for attempt in finding.attempts for fix in attempt.fixes]
    sentences += [f"Untried, at {fix.place}: {fix.why}" for fix in finding.untried if fix not in tried]
    if repair is None and finding.untried:
        sentences.append(
            f"Pass --repair {'and --rerun ' * bool(audit.port.recording.files.outside)}to try that."
        )
    guesses = [attempt for attempt in finding.attempts if attempt.is_a_guess]
    known = [attempt for attempt in finding.attempts if not attempt.is_a_guess]
    return [*sentences, *_fates(known), *_fate_of_guesses(guesses)]


def _fates(attempts: Sequence[Attempt]) -> list[str]:
    """Say what became of the edits that were not kept. Those that would mend the value come first."""

    def edit(attempt: Attempt) -> str:
        more = f" and {counted(len(attempt.fixes) - 1, 'other')}" if len(attempt.fixes) > 1 else ""
        return f"{one_line(attempt.fixes[-1].after)} at {attempt.fixes[-1].place}{more}"

    alike = defaultdict[str, list[Attempt]](list)
    for attempt in sorted(attempts, key=lambda tried: (not tried.fate, tried.fate.startswith("crashed"))):
        alike[attempt.fate.partition(" ")[0]].append(attempt)
    return [
        f"The edit {edit(first)} {first.fate or 'ran and did not help'}."
        + (f" {counted(len(others), 'other edit')} fared alike." if others else "")
        for first, *others in alike.values()
    ]


def _fate_of_guesses(guesses: Sequence[Attempt]) -> list[str]:
    """Count the guessed options that did not help. They are not listed, since none points to the cause."""
    failed = sum(bool(attempt.fate) for attempt in guesses)
    counts = {"ran and did not help": len(guesses) - failed, "did not run": failed}
    fates = [f"{count:,} {fate}" for fate, count in counts.items() if count]
    return [f"Of the other ways to make the port's calls, {joined(fates)}."] if fates else []


def repair_outcome(audit: Audit, repair: Repair, folder: Path, is_varied: bool) -> str:
    """Say what the edits achieve, and how to apply them."""
    limit = f" The search stopped at its limit of {repair.runs} runs." if repair.is_cut_short else ""
    if not repair.fixes:
        return f"No edit of the port brings agreement ({counted(repair.runs, 'run')} of it).{limit}"
    if repair.after.failures:
        state = _still_failing(audit, repair.after.failures)
    else:
        state = "the port passes on your data" if is_varied else "the port passes"
    return (
        f"With {counted(len(repair.fixes), 'edit')}, {state}.{limit} {_how_to_apply(audit, repair, folder)}"
    )


def _still_failing(audit: Audit, left: Sequence[Finding]) -> str:
    names = [f"{finding.item.title} ({_state_of(finding)})" for finding in left]
    state = f"{joined(names)} still {'fails' if len(left) == 1 else 'fail'}"
    if mended := [finding.item.title for finding in audit.first_differences if finding.fixes]:
        return f"{joined(mended)} {'is' if len(mended) == 1 else 'are'} mended, but {state}"
    return state


def _state_of(finding: Finding) -> str:
    return cause_of(finding) if finding.verdict is Verdict.DIFFERS else finding.verdict


def _how_to_apply(audit: Audit, repair: Repair, folder: Path) -> str:
    them = "it" if len(repair.fixes) == 1 else "them"
    if repair.patch is not None:
        return (
            f"To apply {them}: {shell_join(['patch', str(audit.port.recording.script), str(folder / PATCH)])}"
        )
    if repair.imports:
        return f"Make {them} in those cells, and add: {'; '.join(repair.imports)}"
    return f"Make {them} in those cells."


def fix_lines(audit: Audit, fixes: Sequence[Fix]) -> list[str]:
    lines = []
    for at, fix in enumerate(fixes):
        why = "" if at and fixes[at - 1].why == fix.why else f" {fix.why}"
        lines += [f"Edit {audit.port.recording.script.name} {fix.place}.{why}", *as_a_diff([fix])]
    return lines


def as_a_diff(fixes: Iterable[Fix]) -> list[str]:
    sides = ((mark, text) for fix in fixes for mark, text in (("-", fix.before), ("+", fix.after)))
    return [f"{mark} {line}" for mark, text in sides for line in text.split("\n")]


def joined(items: Sequence[str], comma: bool = False) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])}{',' if comma else ''} and {items[-1]}"


def one_line(code: str) -> str:
    text = " ".join(line.strip() for line in code.split("\n"))
    return text if len(text) <= _MOST_CODE else f"{text[: _MOST_CODE - 1]}…"
