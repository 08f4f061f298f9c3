"""These are the known differences that no small edit undoes. They are suggested, and never proven."""

from bdt.parity.causes._entry import Hint

WITHOUT_EDITS = [
    Hint(
        "confint",
        ".conf_int()",
        "For a glm, R's confint profiles the likelihood, and statsmodels gives Wald's interval, which is R's "
        "confint.default.",
        only_after="glm",
    ),
    Hint(
        "power.t.test",
        ".power() .solve_power()",
        "R's power leaves out the far tail of a two-sided test, and statsmodels' is R's with strict = TRUE.",
    ),
    Hint(
        "glm.nb",
        "statsmodels.NegativeBinomial",
        "glm.nb estimates theta. statsmodels' family holds its alpha, which is 1 / theta, at 1 unless it is "
        "given one, and its negativebinomial model estimates it.",
    ),
    Hint(
        "poly",
        "sklearn.PolynomialFeatures numpy.vander numpy.polyfit",
        "R's poly is orthogonal unless it is given raw = TRUE, and so has other coefficients.",
    ),
    Hint(
        "density",
        "scipy.gaussian_kde",
        "R's density has another bandwidth, and bins its data. bdt.density gives R's.",
    ),
    Hint(
        "svm",
        "sklearn.SVC sklearn.SVR",
        "e1071's svm scales the variables and sets gamma to 1/p, and scikit-learn does neither.",
    ),
    Hint(
        "kmeans",
        "sklearn.KMeans",
        "The two start k-means from different centres, and may end in different clusters.",
    ),
    Hint(
        "createFolds train cv.glm",
        "sklearn.KFold sklearn.StratifiedKFold sklearn.cross_val_score",
        "The two sides draw different folds. bdt.create_folds gives caret's.",
    ),
    Hint(
        "cor.test",
        "scipy.spearmanr",
        "With no ties, R's test of Spearman's rho is exact or nearly so. scipy's is R's with exact = FALSE.",
    ),
]
