"""A natural port of analysis.R, and a wrong one. `bdt compare analysis.R port.py --repair` mends it."""

import numpy as np
from scipy import stats

import bdt

iris = bdt.iris()
a = iris["Petal.Width"][iris["Species"] == "setosa"]
b = iris["Petal.Width"][iris["Species"] == "virginica"]
p = stats.ttest_ind(a, b).pvalue
spread = np.std(a)
effect = (b.mean() - a.mean()) / spread
