"""Carry out `bdt analyze`: evaluate a user's data, and assemble the report and its companions."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bdt._errors import counted
from bdt.analysis._r_script import LiveCheck, check_in_r, r_script, run_in_r, stored_rows
from bdt.analysis._results import results_json
from bdt.analysis.data._request import AnalysisRequest
from bdt.analysis.evaluation._evaluation import Evaluation, evaluate_file
from bdt.analysis.evaluation._study import Study
from bdt.analysis.evaluation._verdict import Colour, box, first_sentence
from bdt.analysis.sections._answer import Answer
from bdt.analysis.sections._appendix import MOST_REMARKS, the_fit, what_was_read
from bdt.analysis.sections._assumptions import assumptions
from bdt.analysis.sections._calibration import how_sure
from bdt.analysis.sections._costs import what_costs_change
from bdt.analysis.sections._model_choice import best_model, which_model
from bdt.analysis.sections._performance import how_good
from bdt.analysis.sections._variables import which_variables
from bdt.discriminant import with_gap_marks, write_model
from bdt.files import Reading, write_csv
from bdt.parity.processes import NoRError, find_rscript
from bdt.report import Progress, Report, Writer, figure_files, file_hash, writer_of

FILES = ("model.json", "analysis.R", "data.csv", "results.json")


@dataclass(frozen=True)
class Analysis:
    report: Report
    lines: list[str]  # for the terminal
    remarks: list[str]
    disagrees: bool  # with R


def analyze_file(
    path: Path, request: AnalysisRequest, reading: Reading, live: bool, progress: Progress
) -> Analysis:
    """Read a table, evaluate the models on it, and return the report. With `live`, R checks the fit too."""
    if live:
        _insist_on_r(request)
    outcome = evaluate_file(path, request, reading, progress)
    study, chance = outcome.study, outcome.chance
    script = r_script(study, outcome.summary)
    progress("Checking against R")
    in_r = run_in_r(script, stored_rows(study)) if live else None
    progress("Drawing")
    with ThreadPoolExecutor(1) as pool:  # a large file takes seconds to hash
        hashing = pool.submit(_hashes_of, [path, request.test])
        answers = [*_answers(outcome), check_in_r(study, in_r)]
    disagrees = in_r is not None and not in_r.passed
    colour = Colour.RED if disagrees else _colour_of(outcome)
    writers: list[Writer] = [
        partial(write_model, with_gap_marks(study.fit, reading.missing)),
        writer_of(script.encode()),
        partial(write_csv, stored_rows(study)),
        writer_of(results_json(outcome, colour, None if in_r is None else in_r.passed, hashing.result())),
    ]
    sections = [answer.section for answer in answers]
    files = dict(zip(FILES, writers, strict=True)) | figure_files(sections) | _table_files(answers)
    findings, remarks = (
        [outcome.assessment.text, *_findings(study, in_r)],
        _first_remarks(outcome.dataset.remarks),
    )
    verdict = box(study, chance, colour, [*outcome.doubts, " ".join(findings), *remarks])
    report = Report(
        "analyze", f"Discriminant analysis of {path.name}", verdict, sections, hashing.result(), files
    )
    lines = [first_sentence(study.main, chance), *findings, *outcome.accounts]
    return Analysis(report, lines, [*outcome.doubts, *remarks], disagrees)


def _insist_on_r(request: AnalysisRequest) -> None:
    try:
        find_rscript()
    except NoRError as error:
        raise NoRError(f"{error} --live needs R, with {request.model.in_r.package}.") from None


def _hashes_of(paths: Sequence[Path | None]) -> dict[str, str]:
    return {path.name: file_hash(path) for path in paths if path is not None}


def _answers(outcome: Evaluation) -> list[Answer]:
    """Return every section of the page but the check in R."""
    import matplotlib.style

    study, summary = outcome.study, outcome.summary
    with matplotlib.style.context("default"):
        return [
            how_good(study, outcome.chance, outcome.assessment, outcome.roc),
            *([] if study.loss is None else [what_costs_change(study, study.loss)]),
            how_sure(study),
            which_model(study),
            which_variables(study, summary, outcome.is_grouped),
            assumptions(study, summary, outcome.is_grouped),
            what_was_read(outcome.source, outcome.dataset),
            the_fit(study),
        ]


def _colour_of(outcome: Evaluation) -> Colour:
    """Return the box's colour.

    A dependence always makes it amber. A doubt or a better model turns green to amber.
    """
    colour = outcome.assessment.colour
    if outcome.dependence or (colour is Colour.GREEN and (outcome.doubts or best_model(outcome.study)[0])):
        return Colour.AMBER
    return colour


def _table_files(answers: Sequence[Answer]) -> dict[str, Writer]:
    files: dict[str, Writer] = {}
    for answer in answers:
        for name, table in answer.tables.items():
            with_index = table.reset_index(names=table.index.name or "name", allow_duplicates=True)
            files[f"tables/{name}.csv"] = partial(write_csv, with_index)
    return files


def _first_remarks(remarks: list[str]) -> list[str]:
    if (more := len(remarks) - MOST_REMARKS) <= 0:
        return remarks
    return [*remarks[:MOST_REMARKS], f"The report has {counted(more, 'more remark')}."]


def _findings(study: Study, in_r: LiveCheck | None) -> list[str]:
    """Return the sentences on other models, on selection and on R that belong in the box."""
    is_beaten, comparison = best_model(study)
    # With more variables than rows, there are seldom rows enough to prove a gap.
    is_wide = study.sample.table.width > study.sample.table.height
    findings = [comparison] if is_beaten or is_wide else []
    if study.flattering is not None and study.flattering.accuracy > study.main.score.accuracy:
        findings.append(
            f"Selecting once from all the rows would have claimed {study.flattering.accuracy:.1%}."
        )
    return findings if in_r is None else [*findings, in_r.sentence]
