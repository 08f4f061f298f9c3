"""Each variable below the data is a wrong port of its namesake in analysis.R."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from scipy.cluster.hierarchy import linkage
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

import bdt

iris = bdt.iris().rename(columns=lambda name: name.replace(".", "_"))
x = iris.iloc[:, :4]
two = iris[50:].assign(Species=iris["Species"].cat.remove_categories("setosa"))
outcome, sepals = (two["Species"] == "virginica").astype(int), two[["Sepal_Length", "Sepal_Width"]]
first, second = two["Sepal_Length"][:50], two["Sepal_Length"][50:]
states = [[13.2, 236, 58, 21.2], [10, 263, 48, 44.5], [8.1, 294, 80, 31], [8.8, 190, 50, 19.5]]
states += [[9, 276, 91, 40.6], [7.9, 204, 78, 38.7], [3.3, 110, 77, 11.1], [5.9, 238, 72, 15.8]]

ids = pd.DataFrame({"id": [123456789012, 123456789999], "x": [0.5, 1.5]})
long_ids = [9007199254740992, None]
years = pd.Series([1.5, 2.5], index=[2018, 2019])
many_names = pd.Series(np.arange(1, 1501) / 7, index=range(9001, 10501))
two_levels = pd.Series({("b", "y"): 1.5, ("b", "x"): 2.5})
codes = [1, 2]
lopsided = np.array([-250000, -3e-4])
with_a_p = np.array([-20.5, 1e-20])
durations = pd.DataFrame({"x": [0.5, 1.5], "t": pd.to_timedelta([1, 2], "h")})
strange = pd.DataFrame({"x": [0.5, 2.5], "f": [object(), object()]})
in_new_york = pd.Timestamp("2024-07-01 10:00", tz="UTC")
clock = pd.Timestamp("2024-07-01 10:00:31")
bytes = b"bdu"
answers = ["no", "yes", "no"]
cube = np.array([[[12, 0], [3, 4]], [[0, 7], [0, 6]]])
total = 10**400
means = (
    iris.groupby("Species", observed=True)[["Sepal_Length"]]
    .mean()
    .set_axis(pd.Index(["virginica", "versicolor", "setosa"], name="Species"))
)
counts = pd.cut(iris["Sepal_Length"], [4, 5, 6, 9]).value_counts()
ages = pd.cut([18, 45, 70], [18, 40, 65, 90], right=False)
terms = smf.ols("Sepal_Length ~ Petal_Width + C(Species, Treatment('virginica'))", iris).fit().params
centres = ((x - x.mean()) / x.std()).mean() + 1e-9
tiny_mean = 3e-20
nothing = [149]

test = stats.ttest_ind(first, second)
linear = smf.ols("Sepal_Length ~ Petal_Width + Species", iris).fit(cov_type="HC3")
sums = sm.stats.anova_lm(smf.ols("Sepal_Length ~ Species + Petal_Width", iris).fit(), typ=2)
logistic = sm.Probit(outcome, sm.add_constant(sepals)).fit(disp=0)
errors = sm.Logit(outcome, sm.add_constant(sepals)).fit(disp=0).bse * 1.001
slopes = LogisticRegression(C=100).fit(sepals, outcome)
components = PCA().fit(x / x.std())
tree = linkage(states, "average")
discriminant = QuadraticDiscriminantAnalysis().fit(two.iloc[:, :4], outcome)
bayes = GaussianNB().fit(two.iloc[:, :4], outcome)
