"""Load Anderson's iris measurements."""

from __future__ import annotations

from importlib.resources import files

import pandas as pd


def iris() -> pd.DataFrame:
    """Load the iris data as R has them (the UCI copy differs in two rows). R: ``datasets::iris``.

    The flowers were measured by Edgar Anderson (1935) and published by R. A. Fisher (1936).

    Returns
    -------
    DataFrame of shape (150, 5)
        Sepal.Length, Sepal.Width, Petal.Length and Petal.Width in centimetres, and the categorical
        Species. Rows are numbered from 0.

    Examples
    --------
    >>> bdt.iris().shape
    (150, 5)
    """
    with files("bdt.r").joinpath("iris.csv").open("rb") as source:
        return pd.read_csv(source, dtype={"Species": "category"})
