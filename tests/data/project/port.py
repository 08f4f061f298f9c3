"""A right port of analysis.R. The tests edit it."""

import numpy as np
import pandas as pd

import bdt

iris = bdt.iris()
lengths = iris["Sepal.Length"].to_numpy()
groups = 3
keep = lengths[lengths >= 5.8]
m = keep.mean()
s = np.std(keep, ddof=1)  # as R does
shifted = keep - m
fit = np.median(lengths) / 7
fit = lengths.mean() / 7


def main():
    widest = iris["Sepal.Width"].max() / 3
    print(f"Narrowest: {iris['Sepal.Width'].min() / 7.3:.1f}", "of", widest)


rows = np.flatnonzero(lengths > 7.6)
picked = iris["Petal.Width"][rows].sum()
visits = pd.DataFrame({"id": [2, 1, 3], "weight": [70.125, 81.25, 64.5], "arm": ["a", "b", "a"]})
visits.to_csv("result.csv", index=False)
if __name__ == "__main__":
    main()
