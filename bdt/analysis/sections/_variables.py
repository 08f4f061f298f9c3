"""Say which variables matter."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from bdt._data import Floats, Integers
from bdt._errors import BdtError, counted, listed
from bdt.analysis._wording import in_words, number_text, p_text
from bdt.analysis.evaluation._fit_failures import determined_terms
from bdt.analysis.evaluation._study import Study
from bdt.analysis.sections import _figures as figures
from bdt.analysis.sections._answer import MOST_ROWS, Answer, not_independent
from bdt.analysis.sections._digits import USUAL_DIGITS, digits_to_print
from bdt.discriminant import term_names, term_spans
from bdt.evaluation import SIGNIFICANCE
from bdt.inference import TITLES, FitSummary, table_of, term_tests
from bdt.report import Paragraph

_P_COLUMNS = dict.fromkeys(("p_value", "p_to_remove", "partial_p_value"), "p")
_TO_CLASSIFY_WITH = ("classification_functions", "canonical_functions", "centroids")
_FOLDED = (
    "manova",
    "axes",
    "canonical_functions",
    "standardized",
    "structure",
    "centroids",
    "class_distances",
    "classification_functions",
)


def which_variables(study: Study, summary: FitSummary, is_grouped: bool) -> Answer:
    answer = Answer("Which variables matter?")
    if is_grouped:
        answer.blocks.append(not_independent("Wilks' Λ and the F tests in this section"))
    if study.steps is not None:
        _add_selection(answer, study, study.steps)
    tests = term_tests(summary, term_spans(study.sample)).set_axis(
        pd.Index(term_names(study.sample), name="variable")
    )
    has_partial_tests = tests["f_to_remove"].notna().all()
    ranked = tests.sort_values(
        ["p_to_remove", "f_to_remove"] if has_partial_tests else ["p_value", "f"], ascending=[True, False]
    )
    if is_grouped:
        largest = in_words(f"{name!r} ({number_text(f)})" for name, f in tests["f"].nlargest(5).items())
        ranking = f"Taken alone, the largest F ratios are those of {largest}."
    else:
        ranking = _ranking(ranked) if has_partial_tests else _ranking_alone(study, ranked)
    answer.blocks.append(Paragraph(ranking))
    caption = "Each variable on its own" + (", and given all the others" if has_partial_tests else "")
    answer.add_table(
        "variables",
        caption,
        ranked.dropna(axis=1, how="all"),
        formats=_P_COLUMNS,
        folded=len(ranked) > MOST_ROWS,
    )
    answer.blocks += [] if is_grouped else [Paragraph(_overall(summary))]
    answer.blocks += figures.separation(study, ranked.index.tolist())
    _add_folded_tables(answer, study, summary)
    return answer


def _add_folded_tables(answer: Answer, study: Study, summary: FitSummary) -> None:
    digits = _digits(study, summary)
    for name in _FOLDED:
        try:
            table = table_of(summary, name)
        except BdtError:
            continue  # the paragraph above says why
        shown = None
        if len(table) > MOST_ROWS and name in ("standardized", "structure"):  # the largest come first
            shown = table.loc[table.abs().max(axis=1).sort_values(ascending=False).index]
        title, formats = TITLES[name], _P_COLUMNS
        if name in _TO_CLASSIFY_WITH:
            formats = dict.fromkeys(map(str, table.columns), f".{digits}g")
        if name == "classification_functions":
            title += "" if study.main.name == "lda" else ", of lda"
            title += "" if study.loss is None else ", without the costs"
        answer.add_table(name.replace("_", "-"), title, table, folded=True, formats=formats, shown=shown)


def _digits(study: Study, summary: FitSummary) -> int:
    """Return the digits that Fisher's functions need, and the canonical ones with their centroids."""
    try:
        fisher, axes, centroids = (table_of(summary, name).to_numpy() for name in _TO_CLASSIFY_WITH)
    except BdtError:
        return USUAL_DIGITS
    if len(fisher) > MOST_ROWS:  # the page shows only a part, and the file has every digit
        return USUAL_DIGITS
    prior = np.asarray(study.fit.prior)
    shown = np.flatnonzero(prior)[:MOST_ROWS]
    fisher, centroids, log_weights = fisher[:, shown], centroids[shown], np.log(prior[shown])

    def classify(points: Floats, rounded: Callable[[Floats], Floats]) -> Integers:
        lifted, centres = np.column_stack([points, np.ones(len(points))]), rounded(centroids)
        nearness = lifted @ rounded(axes) @ centres.T - np.square(centres).sum(axis=1) / 2 + log_weights
        return np.array([(lifted @ rounded(fisher)).argmax(axis=1), nearness.argmax(axis=1)])

    return digits_to_print(study.sample.table, classify, fisher.size)


def _add_selection(answer: Answer, study: Study, steps: pd.DataFrame) -> None:
    names = term_names(study.every_term)
    steps = steps.set_axis(pd.Index([names[at] for at in steps.index], name="variable"))
    answer.blocks.append(
        Paragraph(
            f"Forward selection by Wilks' Λ took {len(steps):,} of the {counted(len(names), 'variable')}: "
            f"{in_words(map(repr, steps.index), most=8)}. The tests below know nothing of that search, so "
            "their p-values are too small."
        )
    )
    answer.add_table(
        "selection",
        "The steps of the selection",
        steps,
        folded=True,
        formats=_P_COLUMNS,
        shown=steps.assign(partial_p_value=steps["exact_p_value"]).drop(columns="exact_p_value"),
    )


def _ranking(tests: pd.DataFrame) -> str:
    needed = tests[tests["p_to_remove"] < SIGNIFICANCE]
    alone = tests.sort_values(["p_value", "f"], ascending=[True, False])
    if len(tests) == 1:
        return (
            f"There is one variable, {tests.index[0]!r} (F = {number_text(tests['f'].iloc[0])}, "
            f"{p_text(tests['p_value'].iloc[0])})."
        )
    most = in_words(f"{name!r} ({number_text(f)})" for name, f in needed["f_to_remove"].items())
    text = (
        f"Given the others, the clearest gain comes from {most}. The figure in brackets is the F to remove."
        if len(needed)
        else "Given the others, no variable is needed on its own."
    )
    if 0 < len(needed) < len(tests):
        text += (
            " No more than noise is added by "
            f"{in_words(map(repr, tests.index.difference(needed.index, sort=False)))}."
        )
    text += (
        f" Taken alone, {alone.index[0]!r} separates the classes best (F = "
        f"{number_text(alone['f'].iloc[0])})."
    )
    return (
        f"{text} The raw coefficients are no guide, since they depend on the units and on the correlations."
    )


def _ranking_alone(study: Study, tests: pd.DataFrame) -> str:
    # Benjamini and Hochberg's step-up rule.
    passing = np.flatnonzero(
        tests["p_value"].to_numpy() <= SIGNIFICANCE * np.arange(1, len(tests) + 1) / len(tests)
    )
    strongest = in_words(f"{name!r} ({number_text(f)})" for name, f in tests["f"][:5].items())
    text = (
        f"Taken alone, {passing.max(initial=-1) + 1:,} of the {counted(len(tests), 'variable')} separate the "
        f"classes, at a false discovery rate of 5%. The largest F ratios are those of {strongest}."
    )
    determined = determined_terms(study)
    return (
        f"{text} The others determine {listed(determined)}: leave that out, to learn what each adds."
        if determined
        else text
    )


def _overall(summary: FitSummary) -> str:
    try:
        wilks, axes = summary.manova.iloc[0].to_dict(), summary.axes
    except BdtError as reason:
        return str(reason).replace("This", "The test of all the variables together", 1)
    verdict = "differ" if wilks["p_value"] < SIGNIFICANCE else "do not clearly differ"
    text = (
        f"Taken together, the classes' means {verdict}: Wilks' Λ = {wilks['statistic']:.3g}, "
        f"F({wilks['df1']:.0f}, {round(wilks['df2'], 1):.10g}) = {number_text(wilks['f'])}, "
        f"{p_text(wilks['p_value'])}."
    )
    if len(axes) == 1:
        return f"{text} The canonical correlation is {axes['canonical_correlation'].iloc[0]:.3f}."
    shares = in_words(f"{name} {share:.1%}" for name, share in axes["proportion"][:3].items())
    clear = int((axes["p_value"] < SIGNIFICANCE).cummin().sum())
    return (
        f"{text} Of the {len(axes)} discriminant axes, {clear} {'separates' if clear == 1 else 'separate'} "
        f"the classes by more than noise. The shares of the separation are {shares}."
    )
