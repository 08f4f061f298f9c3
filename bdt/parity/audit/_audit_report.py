"""The evidence of `bdt compare`: lines for the terminal, the page, results.json and JUnit XML."""

import json
import math
from dataclasses import asdict
from typing import Any
from xml.etree import ElementTree

from bdt._data import Floats
from bdt._errors import counted, listed
from bdt._version import __version__
from bdt.parity.audit._scripts import Audit, Finding
from bdt.parity.judge import digits_text, shown
from bdt.report import (
    Block,
    Code,
    Figure,
    Paragraph,
    Report,
    Section,
    Table,
    Verdict,
    new_figure,
    png,
    printable,
    writer_of,
)

RESULTS = "results.json"

_MOST_PLOTS = 6
_MOST_SECTIONS = 30
_MOST_CODE = 600


def summary_lines(audit: Audit) -> list[str]:
    differing = [f"{_place(audit, each)}: {_explained(each)}" for each in audit.where(False)]
    return [_headline(audit), *differing, *_remarks(audit)]


def audit_report(audit: Audit) -> Report:
    differing = audit.where(False)
    facts = [
        (str(len(audit.where(True))), "agree"),
        (str(len(differing)), "differ"),
        (str(len(audit.where(None))), "cannot be compared"),
        (str(len(audit.only_in_r) + len(audit.only_in_python)), "have no partner"),
    ]
    remarks = _remarks(audit)
    if len(differing) > 1:
        remarks.insert(
            0, f"Start with {_place(audit, differing[0])}: the first difference often explains the rest."
        )
    verdict = Verdict(
        _headline(audit), False if differing else None if audit.where(None) else True, facts, remarks
    )
    plotted = [each for each in differing if each.points is not None][:_MOST_PLOTS]
    sections = [
        _every_variable(audit),
        *(
            _difference(audit, each, any(each is other for other in plotted))
            for each in differing[:_MOST_SECTIONS]
        ),
        _method(audit),
    ]
    results = json.dumps(_results(audit), indent=1, allow_nan=False).encode()
    title = f"{audit.port.name}, compared with {audit.script.name}"
    return Report("compare", title, verdict, sections, _inputs(audit), {RESULTS: writer_of(results)})


def junit_xml(audit: Audit) -> bytes:
    def add(parent: ElementTree.Element, tag: str, **attributes: object) -> ElementTree.Element:
        return ElementTree.SubElement(
            parent, tag, {key: printable(str(value)) for key, value in attributes.items()}
        )

    root = ElementTree.Element("testsuites")
    counts = {
        "tests": len(audit.findings),
        "failures": len(audit.where(False)),
        "skipped": len(audit.where(None)),
    }
    suite = add(
        root, "testsuite", name=f"bdt compare {audit.script.name} {audit.port.name}", errors=0, **counts
    )
    properties = add(suite, "properties")
    facts = {"bdt": __version__, **audit.answers.versions, **audit.port_versions}
    for name, value in (
        facts | {f"sha256 {name}": digest for name, digest in _inputs(audit).items()}
    ).items():
        add(properties, "property", name=name, value=value)
    for finding in audit.findings:
        case = add(suite, "testcase", classname=audit.script.name, name=finding.name)
        if finding.passed is None:
            add(case, "skipped", message=finding.comparison.detail)
        elif not finding.passed:
            add(case, "failure", type=finding.comparison.cause or "unknown", message=_explained(finding))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _headline(audit: Audit) -> str:
    agreeing, total = len(audit.where(True)), len(audit.findings)
    return (
        f"{agreeing} of {counted(total, 'variable')} agree{'s' if total == 1 else ''} to {audit.digits} "
        "digits or more."
    )


def _place(audit: Audit, finding: Finding) -> str:
    return (
        finding.name
        if finding.origin.line is None
        else f"{finding.name} ({audit.script.name} line {finding.origin.line})"
    )


def _explained(finding: Finding) -> str:
    return f"{finding.comparison.cause or 'cause unknown'}. {finding.comparison.detail}"


def _remarks(audit: Audit) -> list[str]:
    groups = {
        "Cannot be compared": [finding.name for finding in audit.where(None)],
        "Only in R": audit.only_in_r,
        "Only in Python": audit.only_in_python,
        "Skipped": audit.skipped,
    }
    remarks = [f"{title}: {listed(names, most=20)}." for title, names in groups.items() if names]
    return remarks + (
        ["R was not run: its answers are those stored beside the script."]
        if audit.answers.source == "stored answers"
        else []
    )


def _inputs(audit: Audit) -> dict[str, str]:
    sides = ((audit.script, audit.answers.inputs), (audit.port, audit.port_inputs))
    return {
        (script.parent / name).as_posix(): digest
        for script, inputs in sides
        for name, digest in inputs.items()
    }


def _every_variable(audit: Audit) -> Section:
    def row(finding: Finding) -> list[str]:
        comparison, worst = finding.comparison, finding.comparison.worst
        outcome = {
            True: "agrees",
            None: "not compared",
            False: f"DIFFERS: {comparison.cause or 'cause unknown'}",
        }[finding.passed]
        evidence = [comparison.detail, ""]
        if worst is not None and finding.passed is not None:
            evidence = [worst.where, f"R: {shown(worst.theirs)[:80]}\nPython: {shown(worst.ours)[:80]}"]
        name = finding.name if finding.name == finding.partner else f"{finding.name} and {finding.partner}"
        return [name, str(finding.origin.line or "–"), outcome, digits_text(comparison.digits), *evidence]

    header = ["Variable", "Line", "Result", "Digits", "Worst value", "On each side"]
    order = (
        "as the workspace lists them"
        if audit.answers.source == "a saved workspace"
        else "in the order that R made them"
    )
    return Section(
        "Every variable", [Table(f"The variables, {order}", header, list(map(row, audit.findings)), "wrwrwv")]
    )


def _difference(audit: Audit, finding: Finding, with_plot: bool) -> Section:
    blocks: list[Block] = [Code(finding.origin.code[:_MOST_CODE], wrap=True)] if finding.origin.code else []
    blocks.append(Paragraph(finding.comparison.detail))
    if with_plot and finding.points is not None:
        caption = "The port's values against R's, and their differences. Of many, a sample is drawn."
        blocks.append(Figure("difference", caption, _plot(finding.points)))
    return Section(f"{finding.name}: {finding.comparison.cause or 'cause unknown'}", blocks)


def _plot(points: Floats) -> bytes:
    theirs, ours = points.clip(-1e300, 1e300)
    figure = new_figure(8, 3.4)
    left, right = (
        figure.add_subplot(121, xlabel="R", ylabel="Python"),
        figure.add_subplot(122, xlabel="R", ylabel="Python − R"),
    )
    for axes, heights in ((left, ours), (right, ours - theirs)):
        axes.plot(theirs, heights, ".", color="#0072B2", markersize=4, alpha=0.7)
    left.set(xlim=left.get_xlim(), ylim=left.get_ylim())
    left.plot(left.get_xlim(), left.get_xlim(), color="#777777", linewidth=0.8)
    right.axhline(0, color="#777777", linewidth=0.8)
    return png(figure)


def _method(audit: Audit) -> Section:
    method = Paragraph(
        "Digits are −log₁₀ of the largest relative error. A column in which R has no negative number, such "
        "as one of probabilities, is held value by value; any other is held relative to its largest value. "
        "Shapes and gaps must match, and so must names and levels where both sides have them. Places count "
        "from 0. A cause is named only if undoing it brings agreement, or if R's line drew random numbers."
    )
    sides = {
        f"R's side, from {audit.answers.source}": audit.answers.versions,
        "The port": audit.port_versions,
    }
    rows = [
        [side, ", ".join(map(" ".join, versions.items())) or "not recorded"]
        for side, versions in sides.items()
    ]
    return Section("How they were compared", [method, Table("Versions", ["Side", "Loaded"], rows, "w")])


def _results(audit: Audit) -> dict[str, Any]:
    def variable(finding: Finding) -> dict[str, Any]:
        entry: dict[str, Any] = asdict(finding.comparison) | {"passed": finding.passed}
        for side, value in (entry["worst"] or {}).items():
            if isinstance(value, float) and math.isinf(value):
                entry["worst"][side] = "Inf" if value > 0 else "-Inf"
        return {"name": finding.name, "partner": finding.partner, "line": finding.origin.line, **entry}

    return {
        "format": "bdt-comparison",
        "version": 1,
        "bdt": __version__,
        "digits": audit.digits,
        "passed": not audit.where(False),
        "r": {"source": audit.answers.source, "versions": audit.answers.versions},
        "python": {"versions": audit.port_versions},
        "inputs": _inputs(audit),
        "variables": list(map(variable, audit.findings)),
        "only_in_r": audit.only_in_r,
        "only_in_python": audit.only_in_python,
        "skipped": audit.skipped,
    }
