"""Labels, and their spellings."""

import re

import pandas as pd

from bdt.r import as_character


def spelt(names: pd.Index) -> list[str]:
    return [as_character(name) for name in names.tolist()]


def folded(name: str) -> str:
    """lda.fit meets lda_fit and ldaFit. A point or a minus in a number still counts."""
    return re.sub(r"[_ ]|(?<!\d)\.|\.(?!\d)", "", name.replace("(Intercept)", "Intercept")).casefold()
