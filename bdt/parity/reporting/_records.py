"""Hold all that one run of `bdt compare` found, from which each form of report is written."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from bdt.parity.experiments import Repair, Variations
from bdt.parity.plan import FOLDERS
from bdt.parity.reporting._privacy import Secrets
from bdt.parity.reporting._variations import VariationReport
from bdt.parity.running import stored_path
from bdt.parity.verdicts import Audit, Finding
from bdt.report import file_hash


@dataclass(frozen=True)
class ComparisonRecord:
    """This is one run of the command."""

    audit: Audit
    repair: Repair | None
    date: str
    command: str
    folder: Path
    secrets: Secrets
    variations: Variations | None = None

    @property
    def fails(self) -> bool:
        return bool(self.audit.failures or (self.variations and self.variations.counterexamples))

    @cached_property
    def other_data(self) -> VariationReport | None:
        if self.variations is None:
            return None
        return VariationReport(self.variations, self.audit, self.folder, self.command)

    @cached_property
    def inputs(self) -> dict[str, str]:
        """This has the hash of each file that the verdict rests on."""
        plan, found = self.audit.plan, dict[str, str]()
        for recording in (self.audit.r.recording, self.audit.port.recording):
            found |= {
                (recording.script.parent / name).as_posix(): digest
                for name, digest in recording.files.inputs.items()
            }
        if self.audit.r.recording.source == "stored answers":
            answers = stored_path(self.audit.r.recording.script)
            found[answers.as_posix()] = file_hash(answers)
        return found | {path.as_posix(): file_hash(path) for path in (plan.file, plan.adapters) if path}

    @cached_property
    def cell_files(self) -> dict[Finding, str]:
        """This has the name of the file for each finding's differing cells."""
        findings = [finding for finding in self.audit.findings if finding.cells is not None]
        names = file_names(FOLDERS[0], [f"{finding.name}.csv" for finding in findings])
        return dict(zip(findings, names, strict=True))


def file_names(folder: str, names: list[str]) -> list[str]:
    """Return plain names for files in a folder, which differ even where letter case does not count."""
    found: dict[str, str] = {}
    for name in map(PurePosixPath, names):
        stem = re.sub(r"[^\w-]", "_", name.stem, flags=re.ASCII)[:80]
        suffix = name.suffix if re.fullmatch(r"\.\w+", name.suffix, re.ASCII) else ".txt"
        stem += f"-{len(found)}" if f"{stem}{suffix}".lower() in found else ""
        found[f"{stem}{suffix}".lower()] = f"{folder}/{stem}{suffix}"
    return list(found.values())
