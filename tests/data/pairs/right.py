"""A right port of analysis.R, in the forms that Python users choose."""

import time

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from scipy.cluster.hierarchy import linkage
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression

import bdt
from bdt.sklearn import NaiveBayes

iris = bdt.iris().rename(columns=lambda name: name.replace(".", "_"))
x = iris.iloc[:, :4]
two = iris[50:].assign(Species=iris["Species"].cat.remove_categories("setosa"))
outcome, sepals = (two["Species"] == "virginica").astype(int), two[["Sepal_Length", "Sepal_Width"]]
first, second = two["Sepal_Length"][:50], two["Sepal_Length"][50:]
states = [[13.2, 236, 58, 21.2], [10, 263, 48, 44.5], [8.1, 294, 80, 31], [8.8, 190, 50, 19.5]]
states += [[9, 276, 91, 40.6], [7.9, 204, 78, 38.7], [3.3, 110, 77, 11.1], [5.9, 238, 72, 15.8]]

ids = pd.DataFrame({"id": [123456789012, 123456789013], "x": [0.5, 1.5]})
long_ids = [9007199254740993, None]
years = pd.Series([1.5, 2.5], index=[2019, 2020])
many_names = pd.Series(np.arange(1, 1501) / 7, index=range(5001, 6501))
two_levels = pd.Series({("a", "x"): 1.5, ("a", "y"): 2.5})
codes = ["001", "002"]
lopsided = np.array([-250000, 3e-4 + 1e-10])
with_a_p = {"t": -20.5, "p": 1e-30}
durations = pd.DataFrame({"x": [0.5, 1.5], "t": pd.to_timedelta([1, 2], "D")})
strange = pd.DataFrame({"x": [0.5, 1.5], "f": [sum, np.mean]})
in_new_york = pd.Timestamp("2024-07-01 14:00", tz="UTC")
clock = pd.Timestamp("2024-07-01 10:00:30")
bytes = b"bdt"
answers = [1, 2, 1]
cube = np.array([[[12, 0], [3, 4]], [[0, 6], [0, 7]]])
total = 0
for i in range(10):
    total += iris.iloc[i, 0]
j = 0
while j < 3:
    j += 1
started = time.time()
means = iris.groupby("Species", observed=True)[["Sepal_Length"]].mean()
by_two = (
    iris.assign(wide=iris["Sepal_Width"] > 3)
    .groupby(["Species", "wide"], observed=True)["Sepal_Length"]
    .mean()
)
counts = pd.cut(iris["Sepal_Length"], [4, 5, 6, 8]).value_counts()
ages = pd.cut([18, 45, 70], [18, 40, 65, 90], include_lowest=True)
terms = smf.ols("Sepal_Length ~ Petal_Width + C(Species)", iris).fit().params
centres = ((x - x.mean()) / x.std()).mean()
tiny_mean = 2e-20
nothing = np.flatnonzero(iris["Sepal_Length"] > 10)
kept_rows = smf.ols("Sepal_Length ~ Petal_Width", iris[100:]).fit().fittedvalues

test = stats.ttest_ind(first, second, equal_var=False)
linear = smf.ols("Sepal_Length ~ Petal_Width + Species", iris).fit()
sums = sm.stats.anova_lm(smf.ols("Sepal_Length ~ Species + Petal_Width", iris).fit())
logistic = sm.Logit(outcome, sm.add_constant(sepals)).fit(disp=0)
errors = logistic.bse
slopes = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(sepals, outcome)
components = PCA(2).fit(x)
tree = linkage(states, "complete")
discriminant = LinearDiscriminantAnalysis().fit(two.iloc[:, :4], outcome)
bayes = NaiveBayes().fit(two.iloc[:, :4], two["Species"])
