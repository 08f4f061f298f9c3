"""Lay out a confusion matrix and its statistics as caret prints them."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from bdt.r import as_character, escaped, format_cells, format_matrix, format_numbers, format_p_values

_DIGITS = 4
_NOT_PRINTED = ["Precision", "Recall", "F1"]


def as_caret_prints(
    table: pd.DataFrame, overall: pd.Series, by_class: pd.Series | pd.DataFrame, positive: Hashable | None
) -> str:
    labels, titles = (
        [as_character(label) for label in table.columns],
        (str(table.index.name), str(table.columns.name)),
    )
    counts = format_matrix(labels, labels, table.to_numpy(), titles, alike=True)
    lines, pairs = ["Confusion Matrix and Statistics", "", counts], _overall(overall)
    if isinstance(by_class, pd.Series):
        rates = by_class.drop(_NOT_PRINTED)
        pairs += [("", ""), *zip(rates.index, _rates(rates, pad=True), strict=True), ("", "")]
        return "\n".join(
            [*lines, *_aligned([*pairs, ("'Positive' Class", escaped(as_character(positive))), ("", "")])]
        )
    shown = by_class.drop(columns=_NOT_PRINTED)
    columns = [_rates(rates, pad=False) for _, rates in shown.iterrows()]
    each_class = format_cells(shown.columns.tolist(), shown.index.tolist(), columns)
    return "\n".join(
        [*lines, "", "Overall Statistics", *_aligned(pairs), "", "Statistics by Class:", "", each_class]
    )


def _overall(overall: pd.Series) -> list[tuple[str, str]]:
    def rounded(name: str) -> str:
        return "NaN" if np.isnan(overall[name]) else as_character(round(float(overall[name]), _DIGITS))

    accuracy_p, mcnemar_p = format_p_values([overall["AccuracyPValue"], overall["McnemarPValue"]], _DIGITS)
    return [
        ("", ""),
        ("Accuracy", rounded("Accuracy")),
        ("95% CI", f"({rounded('AccuracyLower')}, {rounded('AccuracyUpper')})"),
        ("No Information Rate", rounded("AccuracyNull")),
        ("P-Value [Acc > NIR]", accuracy_p),
        ("", ""),
        ("Kappa", rounded("Kappa")),
        ("", ""),
        ("Mcnemar's Test P-Value", mcnemar_p),
    ]


def _rates(rates: pd.Series, pad: bool) -> list[str]:
    """Format a class's rates. R has NA where the class has no rows, and NaN where a later rate is 0/0."""
    undefined = "NA" if rates[["Sensitivity", "Specificity"]].isna().any() else "NaN"
    texts = [undefined if text == "NA" else text for text in format_numbers(rates, _DIGITS)]
    return [text.rjust(max(map(len, texts))) for text in texts] if pad else texts


def _aligned(pairs: list[tuple[str, str]]) -> list[str]:
    names = [f"{name} :" if name else "" for name, _ in pairs]
    left, right = max(map(len, names)), max(len(value) for _, value in pairs)
    return [f" {name:>{left}} {value:<{right}}" for name, (_, value) in zip(names, pairs, strict=True)]
