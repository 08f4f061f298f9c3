"""Write a comparison as JUnit XML, with a test for each result and for each step that had to agree."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from bdt._version import __version__
from bdt.parity.reporting import _sentences as say
from bdt.parity.reporting._records import ComparisonRecord
from bdt.parity.verdicts import Finding, Verdict
from bdt.report import printable


def junit_xml(record: ComparisonRecord) -> bytes:
    root = Element("testsuites")
    _SuiteWriter(record).add_suite(root)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


class _SuiteWriter:
    """This adds a comparison's elements, with every text made printable and cleared of secrets."""

    def __init__(self, record: ComparisonRecord) -> None:
        self._record, self._audit = record, record.audit
        self._script = record.audit.r.recording.script.name

    def add_suite(self, root: Element) -> None:
        record, audit = self._record, self._audit
        needed = [finding for finding in audit.findings if finding.is_needed]
        on_other_data = record.other_data.test_cases() if record.other_data else {}
        suite = self._add(
            root,
            "testsuite",
            name=f"bdt compare {self._script} {audit.port.recording.script.name}",
            errors=0,
            timestamp=record.date,
            tests=len(needed) + len(audit.skipped) + len(on_other_data),
            failures=len(audit.failures) + sum(map(bool, on_other_data.values())),
            skipped=len(audit.skipped),
        )
        self._add_properties(suite)
        for finding in needed:
            self._add_finding(suite, finding)
        for name, lines in on_other_data.items():
            case = self._add_case(suite, name)
            if lines:
                self._add(case, "failure", "\n".join(lines), type="variation", message=lines[0])
        for item in audit.skipped:
            self._add(self._add_case(suite, item.name), "skipped", message="Left out as asked.")

    def _add_properties(self, suite: Element) -> None:
        facts = {"bdt": __version__, "command": self._record.command}
        facts |= {**self._audit.r.recording.versions, **self._audit.port.recording.versions}
        facts |= {f"sha256 {name}": digest for name, digest in self._record.inputs.items()}
        properties = self._add(suite, "properties")
        for name, value in facts.items():
            self._add(properties, "property", name=name, value=value)

    def _add_finding(self, suite: Element, finding: Finding) -> None:
        case = self._add_case(suite, finding.name)
        if finding.fails:
            differs = finding.verdict is Verdict.DIFFERS
            kind = (finding.comparison.cause or "unknown") if differs else finding.verdict
            self._add(case, "failure", self._account(finding), type=kind, message=say.explanation(finding))
        elif finding.verdict is Verdict.ACCEPTED:
            self._add(case, "system-out", f"{self._account(finding)}\nAccepted. {finding.reason}")

    def _account(self, finding: Finding) -> str:
        start = finding.start
        lines = [f"{say.titled(finding)}: {say.explanation(finding)}"]
        if start is not finding:
            lines.append(f"It starts at {say.titled(start)}: {say.explanation(start)}")
        lines += [*say.code_lines(start), *say.advice(self._audit, start, self._record.repair)]
        return "\n".join([*lines, *say.as_a_diff(finding.fixes)])

    def _add_case(self, suite: Element, name: str) -> Element:
        return self._add(suite, "testcase", classname=self._script, name=name)

    def _add(self, parent: Element, tag: str, body: str = "", **attributes: object) -> Element:
        without_secrets = self._record.secrets.without
        texts = {key: printable(without_secrets(str(value))) for key, value in attributes.items()}
        element = ElementTree.SubElement(parent, tag, texts)
        element.text = printable(without_secrets(body), keep="\n") or None
        return element
