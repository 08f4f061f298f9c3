"""Make the page of `bdt compare`, for a reader who has seen neither script. It starts with the faults."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from bdt.parity.judge import MOST_CELLS, shown, where_they_differ
from bdt.parity.reporting import _sentences as say
from bdt.parity.reporting._coverage import checked_section, unchecked_section
from bdt.parity.reporting._figures import pictures_of
from bdt.parity.reporting._files import report_files
from bdt.parity.reporting._plot import difference_plot
from bdt.parity.reporting._records import ComparisonRecord
from bdt.parity.verdicts import MOST_POINTS, Audit, Finding, Verdict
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
        checked_section(audit),
        unchecked_section(audit),
        *_plan(audit),
        _method(record),
    ]
    title = f"{audit.port.recording.script.name}, compared with {audit.r.recording.script.name}"
    report = Report("compare", title, _box(record), sections, record.inputs, command_line=record.command)
    return replace(record.secrets.without(report), files=report_files(record))


def _box(record: ComparisonRecord) -> VerdictBox:
    """Return the box at the top. It is green only if nothing was accepted, skipped or left unproven."""
    audit, other_data = record.audit, record.other_data
    headline = say.headline(audit)
    is_whole = not audit.skipped and all(result.verdict is Verdict.AGREES for result in audit.results)
    if other_data is not None:
        headline += other_data.headline()
        is_whole = is_whole and other_data.variations.is_whole
    return VerdictBox(headline, False if record.fails else is_whole or None, _facts(audit), _remarks(record))


def _facts(audit: Audit) -> list[tuple[str, str]]:
    counts = Counter(result.verdict for result in audit.results)
    facts = [
        (f"{counts[verdict]:,}", text)
        for verdict, text in _FACTS.items()
        if counts[verdict] or verdict is Verdict.AGREES
    ]
    return [*facts, (f"{sum(result.comparison.compared for result in audit.results):,}", "values compared")]


def _remarks(record: ComparisonRecord) -> list[str]:
    audit, other_data = record.audit, record.other_data
    remarks = say.caveats(audit)
    if failures := audit.first_differences or audit.failures:
        remarks.insert(0, f"Start with {say.titled(failures[0])}.")
    if other_data is not None:
        remarks += other_data.summary()
    if record.repair is not None:
        remarks.append(say.repair_outcome(audit, record.repair, record.folder, bool(other_data)))
        remarks += other_data.after_edits() if other_data else []
    return [*remarks, *say.precision(audit)]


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
    """Return the section on one difference: its code, its values, what to try, and what came from it."""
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
    return Section(_heading(finding), blocks)


def _heading(finding: Finding) -> str:
    title = finding.item.title
    if finding.is_settled:
        return f"{title}: accepted"
    if finding.fixes:
        return f"{title}: mended by an edit"
    return f"{title}: {say.cause_of(finding)}" if finding.causes else f"{title} differs"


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
    sample = " Of many values, a sample is drawn." if finding.comparison.compared > MOST_POINTS else ""
    yield ReportFigure("difference", caption + sample, difference_plot(finding.points))


def _cells(finding: Finding, file: str) -> ReportTable:
    assert finding.cells is not None
    first = finding.cells[:_CELLS_TO_SHOW].fillna({"column": "", "R": "", "Python": ""})
    rows = []
    for cell in first.map(str).to_dict("records"):
        place = cell["row"] if cell["column"] in cell["row"] else f"{cell['row']} {cell['column']}"
        problem = "" if cell["problem"] == "differs" else f" ({cell['problem']})"
        rows.append([place.strip() + problem, *where_they_differ(cell["R"], cell["Python"])])
    extent = (
        f"The first {MOST_CELLS:,}" if len(finding.cells) >= MOST_CELLS else f"All {len(finding.cells):,}"
    )
    return ReportTable(
        f"The first cells that differ. {extent} are in {file}.", ["Place", "R", "Python"], rows, "w"
    )


def _without_verdict(audit: Audit) -> list[Section]:
    """Return the section on results that fail because they have no partner or were not compared."""
    lone = [finding for finding in audit.failures if finding.verdict is not Verdict.DIFFERS]
    blocks: list[Block] = []
    for finding in lone:
        blocks.append(Notes([(f"{say.titled(finding)}:", say.explanation(finding))]))
        blocks += [*_code_of(finding), *pictures_of(finding)]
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
            note = " ".join([verdict, *finding.figure.remarks, *finding.figure.unchecked])
            blocks += [Notes([(f"{say.titled(finding)}:", note)]), *pictures_of(finding)]
    return [Section("Figures", blocks)] if blocks else []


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
