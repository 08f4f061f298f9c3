"""`bdt analyze`: fit a user's data, and assemble the report and its companions."""

import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import matplotlib.style

import bdt
from bdt._errors import counted
from bdt.discriminant._design import read_formula_sample
from r_reference.bridge import live_r
from r_reference.verify import Check
from reproduce.own_data import r_script, sections
from reproduce.own_data.choices import MOST_FEATURES, Request, plan
from reproduce.own_data.dataset import Dataset, read_dataset
from reproduce.own_data.models import Model, fit_models
from reproduce.own_data.source import Source
from reproduce.report.content import Report, Verdict, digits_text
from reproduce.terminal import Progress

FILES = ("model.json", "analysis.R", "data.csv")
_MOST_REMARKS = 12


@matplotlib.style.context("default")
def analyze_file(source: Source, request: Request, live: bool, progress: Progress) -> Report:
    chosen = plan(request, source)
    r = live_r() if live else None
    dataset = read_dataset(source, chosen, progress)
    frame, classes = dataset.frame, dataset.frame[chosen.response]
    labels = classes.cat.categories.tolist()
    if len(labels) < 2:
        raise bdt.BdtError(
            f"Every complete row is in class {labels[0]!r}. There must be two classes or more."
        )
    sample = read_formula_sample(chosen.formula, frame)
    if sample.table.width > MOST_FEATURES:
        raise bdt.BdtError(
            f"With its factors coded, the model has {sample.table.width:,} features, past the limit of "
            f"{MOST_FEATURES:,}. Choose fewer with --features or --formula."
        )
    prior = request.priors(labels)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", bdt.BdtWarning)
        try:
            models, refusals = fit_models(chosen.formula, frame, prior, request.method, progress)
        except bdt.BdtError as error:
            # Lost rows are often the real cause, as when a workbook's class cells are merged.
            raise bdt.BdtError(f"{dataset.remark_on_dropped_rows} {error}".lstrip()) from None
    dataset.remarks += dict.fromkeys(str(each.message) for each in caught if each.category is bdt.BdtWarning)
    main = models[request.method]
    script = r_script.r_script(main.fit, chosen.formula, frame, main.left_out.posterior, prior is not None)
    progress("Checking against R")
    checks = r_script.run_in(r, script, frame) if r else []

    if checks and all(check.passed and check.name != "leave-one-out" for check in checks):
        dataset.remarks.insert(
            0, "R's leave-one-out formula fails on these data, so that part was not compared."
        )

    progress("Drawing")
    body = [
        sections.what_was_read(source, dataset),
        sections.the_fit(main),
        sections.accuracy(models, refusals),
        sections.mistakes(main),
        sections.plots(models, main, sample, frame, prior),
        sections.check_in_r(checks, r.versions if r else {}),
    ]
    writers: list[Callable[[Path], object]] = [
        partial(bdt.save_model, main.fit),
        partial(Path.write_bytes, data=script.encode()),
        partial(r_script.write_data, frame),
    ]
    verdict = _verdict(dataset, models, main, checks)
    return Report(
        f"Discriminant analysis of {source.path.name}", verdict, body, dict(zip(FILES, writers, strict=True))
    )


def _verdict(dataset: Dataset, models: dict[str, Model], main: Model, checks: list[Check]) -> Verdict:
    rows, counts = len(dataset.frame), main.fit.counts
    headline = (
        f"Leaving one out, {main.name} classifies {main.correct:,} of {counted(rows, 'row')} correctly "
        f"({main.accuracy:.1%})."
    )
    facts = [(f"{model.accuracy:.1%}", f"{model.name}, leaving one out") for model in models.values()]
    facts += [
        (f"{counts.max() / rows:.1%}", "by always guessing the largest class"),
        (f"{rows:,} × {main.fit.means.shape[1]:,}", f"rows and features, in {counted(len(counts), 'class')}"),
    ]
    remarks = dataset.remarks[:_MOST_REMARKS]
    if len(dataset.remarks) > len(remarks):
        remarks.append(f"The report has {counted(len(dataset.remarks) - len(remarks), 'more remark')}.")
    if not checks:
        return Verdict(
            headline, None if remarks else True, [*facts, ("not run", "the check against R")], remarks
        )
    agrees, digits = (
        all(check.passed for check in checks),
        digits_text(min(check.digits or 0 for check in checks)),
    )
    headline += f" R agrees to {digits} digits." if agrees else " R DISAGREES with this fit."
    return Verdict(
        headline,
        agrees and (None if remarks else True),
        [*facts, (digits, "digits agree with live R")],
        remarks,
    )
