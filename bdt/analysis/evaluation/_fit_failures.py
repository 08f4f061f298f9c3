"""Say why a model cannot be fitted, in the user's own columns, with a remedy that has been tried."""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np

from bdt._data import Floats, Sample, first_dependent, stacked_root
from bdt._errors import BdtError, BdtWarning, listed
from bdt._shell import shell_quote
from bdt.analysis.evaluation._study import Study
from bdt.discriminant import Model, term_names, term_spans, with_terms
from bdt.formula import Design, Training
from bdt.theory import DEFAULT_TOL

_MOST_TO_SEARCH = 200


def why_not(study: Study, model: Model, error: str) -> str:
    sample, names = study.sample, term_names(study.sample)
    if _can_fit(study, model, list(range(len(names)))):
        return error  # it came from holding rows out
    for fault, kept in _smaller_sets(study):
        if 0 < len(kept) < len(names) and _can_fit(study, model, kept):
            dropped = [name for at, name in enumerate(names) if at not in set(kept)]
            reason = (
                f"{listed(dropped, most=12)} {'is' if len(dropped) == 1 else 'are'} {fault}."
                if fault
                else error
            )
            return f"{reason} It can be fitted with {_option(study, sample, kept)}"
    return error


def determined_terms(study: Study) -> list[str]:
    """Return the terms that earlier ones determine within classes."""
    if study.sample.table.width > min(_MOST_TO_SEARCH, study.sample.table.height - len(study.labels)):
        return []
    spans = term_spans(study.sample)
    kept = _independent([study.summary.pooled.root], spans, range(len(spans)))
    return [str(name) for at, name in enumerate(term_names(study.sample)) if at not in kept]


def _smaller_sets(study: Study) -> Iterator[tuple[str, list[int]]]:
    """Yield sets of terms to try, each with what is wrong with the terms that it leaves out."""
    summary, spans = study.summary, term_spans(study.sample)
    spreads = np.linalg.norm(summary.pooled.root, axis=0) / np.sqrt(max(summary.counts.sum() - 1, 1))
    varying = [at for at, span in enumerate(spans) if spreads[span].min() >= DEFAULT_TOL]
    yield (
        f"constant within the classes, or in units so small that the spread is under {DEFAULT_TOL:g}",
        varying,
    )
    if len(spreads) <= _MOST_TO_SEARCH:
        is_too_small = summary.counts.min() <= len(spreads)
        strengths = np.linalg.norm(summary.pooled.between_root, axis=0) / np.maximum(spreads, DEFAULT_TOL)
        order = sorted(varying, key=lambda at: -strengths[spans[at]].max()) if is_too_small else varying
        # Each class must still do with one row left out.
        roots, most = [moments.root for moments in summary.moments], int(summary.counts.min()) - 2
        kept = _independent(roots, spans, order, most)
        yield (
            "" if is_too_small else "constant, or determined by the other columns, within some class",
            sorted(kept),
        )


def _independent(
    roots: list[Floats], spans: list[range], order: Sequence[int], most: int = _MOST_TO_SEARCH
) -> list[int]:
    """Take terms in this order, and keep each that is no combination of those kept, in any of the roots."""
    kept: list[int] = []
    for term in order:
        columns = [column for at in (*kept, term) for column in spans[at]]
        if len(columns) <= most and all(
            first_dependent(stacked_root([root[:, columns]])) is None for root in roots
        ):
            kept.append(term)
    return kept


def _can_fit(study: Study, model: Model, terms: list[int]) -> bool:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", BdtWarning)
            design = with_terms(study.sample, terms).predictors
            assert isinstance(design, Design)
            model.fit(model.read(Training(design.formula, study.frame, None, None)), study.prior)
    except BdtError:
        return False
    return True


def _option(study: Study, sample: Sample, terms: list[int]) -> str:
    design = with_terms(sample, terms).predictors
    assert isinstance(design, Design)
    if study.request.formula is not None:
        return f"--formula {shell_quote(design.formula)}"
    names = [part.plain_name for part in design.parts]
    entries = names if any("," in name for name in names) else [",".join(names)]
    return " ".join(f"--features {shell_quote(entry)}" for entry in entries)
