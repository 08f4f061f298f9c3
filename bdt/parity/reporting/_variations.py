"""Say what varied data showed, for the terminal, the page, the JSON and the XML."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from bdt._errors import counted
from bdt._shell import shell_join, shell_split
from bdt.parity.experiments import Counterexample, Variations
from bdt.parity.plan import VARIATIONS
from bdt.parity.reporting import _sentences as say
from bdt.parity.verdicts import Audit, Finding, Verdict
from bdt.report import Block, Code, Paragraph, Section

_MOST_NAMES = 6
_MOST_SHOWN = 8  # on the terminal
_WITH_A_PATH = ("--out", "--junit", "--write-plan")
# A command that shows a counterexample again leaves out these options. The first may have a number.
_LEFT_OUT = ("--vary", "--store", *_WITH_A_PATH)


@dataclass(frozen=True)
class VariationReport:
    variations: Variations
    own: Audit  # on the user's data, of the port as the user wrote it
    folder: Path
    command: str

    def headline(self) -> str:
        """Return what the page's headline gains."""
        count = len(self.variations.counterexamples)
        return f" On other data, the port parts from R in {counted(count, 'place')}." if count else ""

    def summary(self) -> list[str]:
        """Say what was tried, and what that leaves unproven."""
        found = self.variations
        sentences = [self._given_data()] if found.are_given else self._counts()
        if found.unchanged and found.refused + found.untried < found.total:
            titles = [item.title for item in found.unchanged]
            names = say.joined(titles) if len(titles) <= _MOST_NAMES else counted(len(titles), "result")
            sentences.append(
                f"{names} never changed in a run that could be judged, so there is no proof for "
                f"{'it' if len(titles) == 1 else 'them'} on other data."
            )
        not_given = [f"The other data have no {name}, so your own was used." for name in found.not_given]
        return [*sentences, *found.unvaried, *not_given]

    def _given_data(self) -> str:
        found, tables = self.variations, say.joined(self.variations.tables)
        if found.refused:
            return f"The other {tables} could not be judged: {found.refusal}"
        return f"They {'also agree' if found.agreeing else 'do not agree'} with the other {tables}."

    def _counts(self) -> list[str]:
        found = self.variations
        those = "The results that agree also do so" if self.own.failures else "They also agree"
        which = (
            f"all {found.total:,}"
            if found.agreeing == found.total
            else f"{found.agreeing:,} of {found.total:,}"
        )
        sentence = f"{those} on {which} variations of {say.joined(found.tables)}."
        if found.refused:
            sentence += f" {found.refused:,} {'was' if found.refused == 1 else 'were'} set aside."
        if found.untried:
            sentence += f" {found.untried:,} got no verdict within the limit of runs."
        return [sentence + (f" R's first objection: {found.refusal}" if found.refusal else "")]

    def lines(self) -> list[str]:
        lines = self.summary()
        examples = self.variations.counterexamples
        for number, example in enumerate(examples[:_MOST_SHOWN], 1):
            lead, *details = self.account(example, number)
            lines += [lead, *(f"    {line}" for line in details)]
        if len(examples) > _MOST_SHOWN:
            lines.append(f"The report has {counted(len(examples) - _MOST_SHOWN, 'more finding')}.")
        return lines + ([self._whose_rows()] if self.files() else [])

    def _whose_rows(self) -> str:
        return (
            f"The rows saved in {self.folder / VARIATIONS} are from your own data, so share them with care."
        )

    def account(self, example: Counterexample, number: int) -> list[str]:
        """Return a line on what differs, and then lines on where it starts and how to see it again."""
        return [
            *self._what_differs(example),
            *say.fix_lines(self.own, example.fixes),
            *self._where_saved(example, number),
        ]

    def _what_differs(self, example: Counterexample) -> list[str]:
        divergence, lead = example.divergence, f"With {example.description},"
        if (start := divergence.start) is None:
            return [f"{lead} R runs, but the port fails ({divergence.name}): {divergence.error}"]
        result = start if start in divergence.results else divergence.results[0]
        lines = [f"{lead} {self._titled(result)} differs: {_how(result, is_start=result is start)}"]
        lines += (
            [] if result is start else [f"It starts at {self._titled(start)}: {_how(start, is_start=True)}"]
        )
        return lines + say.code_lines(self._own_finding(start))

    def _own_finding(self, finding: Finding) -> Finding:
        """Return the same finding for the user's own port, whose lines an edit's import has not moved."""
        same = (result for result in self.own.findings if result.name == finding.name and result.partners)
        return next(same, finding)

    def _titled(self, finding: Finding) -> str:
        return say.titled(self._own_finding(finding))

    def _where_saved(self, example: Counterexample, number: int) -> list[str]:
        if example.rows is None:
            return []
        paths = [str(self.folder / name) for name in self._names(example, number)]
        return [
            f"The smallest data found to show it: {say.joined(paths)} ({counted(example.rows, 'row')})",
            f"To see it again: {self._command_for(number)}",
        ]

    def _command_for(self, number: int) -> str:
        """Return the user's command, changed so that it compares on the data of one finding."""
        words, kept = shell_split(self.command), []
        while words:
            option, equals, _ = (word := words.pop(0)).partition("=")
            if option not in _LEFT_OUT:
                kept.append(word)
            elif not equals and words and (option in _WITH_A_PATH or words[0].isdigit()):
                del words[0]
        data = self.folder / VARIATIONS / str(number)
        return shell_join([*kept, "--data", str(data), "--out", str(self.folder / "again")])

    def after_edits(self) -> list[str]:
        """Say whether the edits of a repair hold on the varied data."""
        if (left := self.variations.left_after_edits) is None:
            return []
        if not left:
            return ["With the edits, the two agree on all the varied data that R accepted."]
        titles = {finding.name: finding.item.title for finding in self.own.findings}
        names = say.joined([titles.get(name, name) for name in left])
        return [f"With the edits, varied data still show a difference at {names}."]

    @staticmethod
    def _names(example: Counterexample, number: int) -> list[str]:
        return [f"{VARIATIONS}/{number}/{name}" for name in example.files]

    def files(self) -> dict[str, bytes]:
        return {
            name: content
            for number, example in enumerate(self.variations.counterexamples, 1)
            for name, content in zip(self._names(example, number), example.files.values(), strict=True)
        }

    def sections(self) -> list[Section]:
        method = (
            "Both scripts were run on the other data, and compared with the pairs that were found on yours. "
            "A difference is set aside if those data leave its fit ill-conditioned or separated. "
            f"R was run {counted(self.variations.runs, 'time')}."
        )
        sentences = [
            *self.summary(),
            *self.after_edits(),
            method,
            *([self._whose_rows()] if self.files() else []),
        ]
        examples = enumerate(self.variations.counterexamples, 1)
        return [
            *(self._section(example, number) for number, example in examples),
            Section("Other data", list(map(Paragraph, sentences))),
        ]

    def _section(self, example: Counterexample, number: int) -> Section:
        start, sentences = example.divergence.start, self._what_differs(example)
        code = say.code_lines(self._own_finding(start)) if start else []
        blocks: list[Block] = [Paragraph(sentence) for sentence in sentences if sentence not in code]
        blocks += [Code("\n".join(code), wrap=True)] if code else []
        blocks += (
            [Code("\n".join(say.fix_lines(self.own, example.fixes)), wrap=True)] if example.fixes else []
        )
        if saved := self._where_saved(example, number):
            blocks += [Paragraph(f"{saved[0]}. To see it again:"), Code(self._command_for(number), wrap=True)]
        subject = f"{start.item.title} differs" if start else "the port fails"
        return Section(f"With {example.description}, {subject}", blocks)

    def test_cases(self) -> dict[str, list[str]]:
        """Return a test for each counterexample, with the lines of its failure, or else one that passes."""
        examples = enumerate(self.variations.counterexamples, 1)
        failing = {
            f"other data: {example.divergence.name}": self.account(example, n) for n, example in examples
        }
        return failing or {"other data": []}

    def record(self) -> dict[str, Any]:
        found = self.variations
        counts = {name: getattr(found, name) for name in ("runs", "total", "agreeing", "refused", "untried")}
        return {
            "tables": list(found.tables),
            **counts,
            "unchanged": [item.name for item in found.unchanged],
            "unvaried": list(found.unvaried),
            "not_given": list(found.not_given),
            "left_after_edits": found.left_after_edits,
            "findings": [self._record_of(example, n) for n, example in enumerate(found.counterexamples, 1)],
        }

    def _record_of(self, example: Counterexample, number: int) -> dict[str, Any]:
        divergence = example.divergence
        return {
            "variation": example.description,
            "name": divergence.name,
            "results": [result.name for result in divergence.results],
            "detail": _how(divergence.start, is_start=True) if divergence.start else divergence.error,
            "port_fails": divergence.start is None,
            "data": self._names(example, number),
            "rows": example.rows,
            "command": self._command_for(number) if example.files else None,
            "edits": list(map(asdict, example.fixes)),
        }


def _how(finding: Finding, is_start: bool) -> str:
    if finding.verdict is Verdict.NO_PARTNER:
        return "The port reports none of R's values there."
    return say.explanation(finding) if is_start else say.values_of(finding)
