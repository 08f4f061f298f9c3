"""The page of `bdt compare`, for a reader who has seen neither script. It starts with the faults."""

from collections.abc import Iterator
from dataclasses import replace

from bdt._errors import counted
from bdt.parity.items import Item, Role
from bdt.parity.judge import MOST_CELLS, digits_text, shown, where_they_differ
from bdt.parity.recording import Form
from bdt.parity.reporting import _sentences as say
from bdt.parity.reporting._figures import pictures_of
from bdt.parity.reporting._plot import difference_plot
from bdt.parity.reporting._records import ComparisonRecord
from bdt.parity.reporting._unchecked import unchecked_in
from bdt.parity.verdicts import Audit, Finding, Verdict
from bdt.report import Block, Code, Notes, Paragraph, Report, ReportFigure, ReportTable, Section, VerdictBox

_MOST_PLOTS = 6
_MOST_CODE = 600
_CELLS_TO_SHOW = 8
_FACTS = {
    Verdict.AGREES: "agree",
    Verdict.DIFFERS: "differ",
    Verdict.ACCEPTED: "accepted",
    Verdict.NOT_COMPARED: "not compared",
    Verdict.NO_PARTNER: "have no partner",
}


def page(record: ComparisonRecord) -> Report:
    audit = record.audit
    starts = audit.first_differences
    accepted = [finding for finding in audit.where(Verdict.ACCEPTED) if finding.is_needed]
    plotted = [finding for finding in starts if finding.points is not None][:_MOST_PLOTS]
    sections = [
        *_edits(record),
        *(_difference(record, finding, finding in plotted) for finding in starts),
        *_without_verdict(audit),
        *(record.other_data.sections() if record.other_data else ()),
        *(_difference(record, finding, with_plot=False) for finding in accepted),
        *_figures(audit),
        _checked(audit),
        _unchecked(audit),
        *_plan(audit),
        _method(record),
    ]
    title = f"{audit.port.recording.script.name}, compared with {audit.r.recording.script.name}"
    report = Report("compare", title, _box(record), sections, record.inputs, command_line=record.command)
    return replace(record.secrets.without(report), files=record.files())


def _box(record: ComparisonRecord) -> VerdictBox:
    audit = record.audit
    counts = {verdict: sum(result.verdict is verdict for result in audit.results) for verdict in _FACTS}
    facts = [
        (f"{count:,}", _FACTS[verdict])
        for verdict, count in counts.items()
        if count or verdict is Verdict.AGREES
    ]
    facts.append((f"{sum(finding.comparison.compared for finding in audit.results):,}", "values compared"))
    remarks = say.caveats(audit)
    if failures := audit.first_differences or audit.failures:
        remarks.insert(0, f"Start with {say.titled(failures[0])}.")
    other_data, headline = record.other_data, say.headline(audit)
    is_whole = not audit.skipped and counts[Verdict.AGREES] == len(audit.results)
    if other_data is not None:
        headline += other_data.headline()
        remarks += other_data.summary()
        is_whole = is_whole and other_data.variations.is_whole
    if record.repair is not None:
        remarks.append(say.repair_outcome(audit, record.repair, record.folder, bool(other_data)))
        remarks += other_data.after_edits() if other_data else []
    return VerdictBox(
        headline,
        False if record.fails else is_whole or None,
        facts,
        [*remarks, *say.precision(audit)],
    )


def _edits(record: ComparisonRecord) -> list[Section]:
    if record.repair is None or not record.repair.fixes:
        return []
    blocks: list[Block] = [
        Paragraph(
            "Each edit was tried on a copy of the port. It brought agreement, and broke nothing that agreed."
        )
    ]
    for fix in record.repair.fixes:
        blocks.append(Notes([(f"{record.audit.port.recording.script.name} {fix.place}.", fix.why)]))
        blocks.append(Code("\n".join(say.as_a_diff([fix])), wrap=True))
    if record.repair.imports:
        blocks.append(Paragraph(f"The edits need: {'; '.join(record.repair.imports)}."))
    return [Section("The edits that work", blocks)]


def _difference(record: ComparisonRecord, finding: Finding, with_plot: bool) -> Section:
    sentences = [finding.comparison.detail, *say.advice(record.audit, finding, record.repair)]
    if finding.reason:
        sentences.append(f"This difference is accepted. {finding.reason}")
    if finding.fixes:
        sentences.append(f"The edit at {say.joined([fix.place for fix in finding.fixes])} mends it.")
    blocks: list[Block] = [*_code_of(finding), *map(Paragraph, filter(None, sentences))]
    if len(finding.columns) > 1:
        rows = [[name, f"{count:,}"] for name, count in finding.columns.items()]
        blocks.append(ReportTable("Values that differ, by column", ["Column", "Values"], rows, "wr"))
    blocks += pictures_of(finding)
    if with_plot:
        blocks += _plot(finding)
    if finding.cells is not None and len(finding.cells) > 1:
        blocks.append(_cells(finding, record.cell_files[finding]))
    if followers := say.followers_of(record.audit, finding):
        blocks.append(Paragraph("These came from it, so they may have no fault of their own:"))
        blocks.append(
            Notes([(f"{say.titled(follower)}:", say.explanation(follower)) for follower in followers])
        )
    state = (
        "accepted"
        if finding.is_settled
        else "mended by an edit"
        if finding.fixes
        else " and ".join(finding.causes)
    )
    return Section(f"{finding.item.title}: {state}" if state else f"{finding.item.title} differs", blocks)


def _code_of(finding: Finding) -> list[Block]:
    sides = [("R", finding.item), *(("Python", partner) for partner in finding.partners)]
    code = [
        f"# {side}: {say.place_of(item)}\n{item.statement.code[:_MOST_CODE]}"
        for side, item in sides
        if item.statement
    ]
    return [Code("\n\n".join(code), wrap=True)] if code else []


def _plot(finding: Finding) -> Iterator[Block]:
    assert finding.points is not None
    r_value, python_value = (shown(float(value)) for value in finding.points[:, -1])
    caption = (
        "Python's values against R's, and their differences. "
        f"The ring marks the worst: R has {r_value}, and Python {python_value}."
    )
    sample = " Of many values, a sample is drawn." if finding.comparison.compared > 2_000 else ""
    yield ReportFigure("difference", caption + sample, difference_plot(finding.points))


def _cells(finding: Finding, file: str) -> ReportTable:
    assert finding.cells is not None
    first, rows = finding.cells[:_CELLS_TO_SHOW].fillna({"column": "", "R": "", "Python": ""}), []
    for row, column, problem, r_text, python_text in first[
        ["row", "column", "problem", "R", "Python"]
    ].to_numpy():
        place = " ".join(dict.fromkeys([str(row), "" if str(column) in str(row) else str(column)])).strip()
        rows.append(
            [
                place if problem == "differs" else f"{place} ({problem})",
                *where_they_differ(str(r_text), str(python_text)),
            ]
        )
    extent = (
        f"The first {MOST_CELLS:,}" if len(finding.cells) >= MOST_CELLS else f"All {len(finding.cells):,}"
    )
    return ReportTable(
        f"The first cells that differ. {extent} are in {file}.", ["Place", "R", "Python"], rows, "w"
    )


def _without_verdict(audit: Audit) -> list[Section]:
    lone = [finding for finding in audit.failures if finding.verdict is not Verdict.DIFFERS]
    blocks = [
        block
        for each in lone
        for block in (
            Notes([(f"{say.titled(each)}:", say.explanation(each))]),
            *_code_of(each),
            *pictures_of(each),
        )
    ]
    lead = Paragraph(
        "Each of these fails the run, until the port has it or a plan gives a reason to leave it out."
    )
    return [Section("What the port lacks, or bdt cannot compare", [lead, *blocks])] if lone else []


def _figures(audit: Audit) -> list[Section]:
    """Show the figures that agree, and those whose difference starts at an earlier value."""
    blocks: list[Block] = []
    for finding in audit.where(Verdict.AGREES, Verdict.DIFFERS):
        if finding.figure is not None and finding not in audit.first_differences:
            verdict = "It agrees." if finding.is_settled else say.explanation(finding)
            blocks.append(
                Notes(
                    [
                        (
                            f"{say.titled(finding)}:",
                            " ".join([verdict, *finding.figure.remarks, *finding.figure.unchecked]),
                        )
                    ]
                )
            )
            blocks += pictures_of(finding)
    return [Section("Figures", blocks)] if blocks else []


def _described(item: Item) -> str:
    name = [] if item.is_printed else [item.name]
    return "\n".join(
        [*name, *([say.place_of(item), say.one_line(item.statement.code)] if item.statement else [])]
    )


def _outcome(finding: Finding, digits: int) -> str:
    comparison = finding.comparison
    verdict = "DIFFERS" if finding.fails and finding.verdict is Verdict.DIFFERS else finding.verdict
    lines = [f"{verdict} {finding.standard}".strip()]
    lines += [" and ".join(finding.causes)] if finding.causes else []
    lines += [counted(comparison.compared, "value")] if comparison.compared else []
    if finding.shown_digits is not None:
        lines.append(f"to {counted(min(finding.shown_digits, digits), 'digit')} or more")
    elif comparison.digits is not None and finding.verdict is Verdict.AGREES:
        lines.append(f"to {digits_text(comparison.digits)} digits")
    return "\n".join([*lines, *([f"paired {finding.found}"] if finding.found else [])])


def _checked(audit: Audit) -> Section:
    def table(caption: str, findings: list[Finding], folded: bool) -> list[Block]:
        rows = [
            [
                _described(finding.item),
                "\n\n".join(map(_described, finding.partners)),
                _outcome(finding, audit.plan.digits),
            ]
            for finding in findings
        ]
        return [ReportTable(caption, ["In R", "In Python", "Outcome"], rows, "s", folded)] if rows else []

    steps = [finding for finding in audit.findings if not finding.is_result and finding.partners]
    blocks = table("R's results, in the order that it made them", audit.results, folded=False)
    blocks += table(
        f"{counted(len(steps), 'step')} with a partner",
        steps,
        folded=not any(step.is_needed for step in steps),
    )
    return Section("What was checked", blocks)


def _unchecked(audit: Audit) -> Section:
    entries = list(unchecked_in(audit))
    rows = [
        [f"{entry.side}: {_described(entry.item)}", entry.why] for entry in entries if entry.kind != Role.TEXT
    ]
    blocks: list[Block] = (
        [ReportTable("What either script put out", ["What", "Why"], rows, "s")] if rows else []
    )
    if not rows:
        blocks.append(Paragraph("Every value that either script put out was checked."))
    is_step = (item for item in audit.r.items if item.role is Role.STEP and item.form is Form.VARIABLE)
    steps = [[_described(item)] for item in is_step if item not in audit.by_item]
    covered = {
        statement
        for item in audit.r.items
        if item.role is not Role.TEXT
        for observation in item.lineage()
        for statement in (*observation.statements, *observation.callers)
    }
    idle = [
        [f"{statement.file} {statement.place}\n{say.one_line(statement.code)}"]
        for statement in audit.r.recording.statements
        if statement not in covered
    ]
    for caption, own in (
        ("step of R's with no partner, which a step does not need", steps),
        ("statement of R's that made no value", idle),
    ):
        noun, _, rest = caption.partition(" ")
        blocks += (
            [ReportTable(f"{counted(len(own), noun)} {rest}", ["In R"], own, "s", folded=True)] if own else []
        )
    return Section("What was not checked", blocks)


def _plan(audit: Audit) -> list[Section]:
    if (file := audit.plan.file) is None:
        return []
    lead = Paragraph(f"This is {file}, whose SHA-256 is {audit.plan.sha256}.")
    return [Section("The validation plan", [lead, Code(file.read_text("utf-8-sig"), wrap=True)])]


def _method(record: ComparisonRecord) -> Section:
    r, port = record.audit.r.recording, record.audit.port.recording
    method = Paragraph(
        "A result is whatever R prints, writes or draws, and any variable that nothing later uses. Each "
        "needs a partner that agrees. Digits are −log₁₀ of the largest relative error. Each number is held "
        "to its own digits, however small it is, and a rounded one to those that it shows. Whole numbers "
        "and gaps must match. Places count from 0. A cause is named only if undoing it brings agreement, or "
        "if the two sides drew from different generators."
    )
    sides = {f"R's side, from {r.source}": r.versions, "Python's side": port.versions}
    rows = [["Date", record.date], ["Command", record.command]]
    rows += [
        [side, ", ".join(map(" ".join, versions.items())) or "no versions are recorded"]
        for side, versions in sides.items()
    ]
    table = ReportTable(
        "This run. The hash of each input is at the foot of the page.", ["What", "Value"], rows, "w"
    )
    return Section("How they were compared", [method, table])
