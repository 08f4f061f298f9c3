"""These are the known differences in principal components, clustering, classifiers and their measures."""

from bdt.parity.causes._entry import Known, Substitute, keywords

_LINKAGES = {"complete": "complete", "single": "single", "average": "average", "ward.D2": "ward"}
_METRICS = {"euclidean": None, "manhattan": "cityblock", "maximum": "chebyshev", "canberra": "canberra"}
_FLOWERS = "iris[16:150, 1:2], iris$Species[16:150]"
_POSTERIOR = '().fit(iris.iloc[15:, :2], iris["Species"][15:]).predict_proba(iris.iloc[15:, :2])'

LEARNING = [
    Known(
        "prcomp",
        "PCA.fit() PCA.fit_transform()",
        "R's prcomp was told to scale the variables, and scikit-learn's PCA never does.",
        lambda r: Substitute("{function}(stats.zscore({X}, ddof=1))") if r.flag("scale.", False) else None,
        ("prcomp(m, scale. = TRUE)$sdev^2", "PCA().fit(m).explained_variance_"),
        "X",
        unless=r"zscore|Scaler|\bscale\(|\.std\(",
    ),
    Known(
        "prcomp princomp",
        ".components_",
        "R's loadings are columns, and scikit-learn's components are rows.",
        Substitute("{it}.T"),
        ("abs(unname(prcomp(m)$rotation))", "abs(PCA().fit(m).components_)"),
    ),
    Known(
        "prcomp",
        ".explained_variance_",
        "R's sdev are standard deviations, and scikit-learn gives variances.",
        Substitute("np.sqrt({it})"),
        ("prcomp(m)$sdev", "PCA().fit(m).explained_variance_"),
    ),
    Known(
        "princomp",
        ".explained_variance_",
        "R's princomp divides by n, and scikit-learn's PCA by n - 1.",
        Substitute("{it} * (1 - 1 / {self}.n_samples_)"),
        ("unname(princomp(m)$sdev^2)", "PCA().fit(m).explained_variance_"),
    ),
    Known(
        "dist",
        "scipy.pdist scipy.linkage",
        "The two sides use different distances.",
        lambda r: keywords(metric=r.choice("method", "euclidean", _METRICS)),
        ('as.vector(dist(m, "manhattan"))', "pdist(m)"),
        unless="cityblock|chebyshev|canberra",
    ),
    Known(
        "mahalanobis",
        "scipy.mahalanobis scipy.cdist",
        "R's Mahalanobis distance is squared, and scipy's is not.",
        Substitute("{it} ** 2"),
        ("mahalanobis(m[1, ], m[2, ], cov(m))", "mahalanobis(m[0], m[1], np.linalg.inv(np.cov(m.T)))"),
    ),
    Known(
        "hclust",
        "scipy.linkage",
        "R's linkage is by default complete, and scipy's is single.",
        lambda r: keywords(method=r.choice("method", "complete", _LINKAGES | {"mcquitty": "weighted"})),
        ("hclust(dist(m))$height", "hierarchy.linkage(m)[:, 2]"),
        'y, method="single"',
    ),
    Known(
        "as.dist",
        "scipy.linkage",
        "R was given a matrix of distances. scipy takes a square matrix for rows of measurements.",
        Substitute("{function}(np.asarray({y})[np.triu_indices(len({y}), 1)]{rest})"),
        ('hclust(as.dist(1 - cor(m)), "single")$height', "hierarchy.linkage(1 - np.corrcoef(m.T))[:, 2]"),
        "y",
    ),
    Known(
        "hclust",
        "sklearn.AgglomerativeClustering",
        "R's linkage is by default complete, and scikit-learn's is Ward's.",
        lambda r: keywords(linkage=r.choice("method", "complete", _LINKAGES)),
        ("hclust(dist(m))$height", "AgglomerativeClustering(compute_distances=True).fit(m).distances_"),
        '*, linkage="ward"',
    ),
    Known(
        "cutree",
        "scipy.fcluster AgglomerativeClustering.fit_predict()",
        "R numbers clusters from 1 as they first appear, and Python by their place in the tree.",
        Substitute("pd.factorize({it})[0] + 1"),
        ("cutree(hclust(dist(m)), 3)", 'hierarchy.fcluster(hierarchy.linkage(m, "complete"), 3, "maxclust")'),
    ),
    Known(
        "kmeans",
        "sklearn.KMeans",
        "R was given several starts, and scikit-learn makes one.",
        lambda r: keywords(n_init=starts, tol=0) if (starts := r.number("nstart")) else None,
        (
            "{set.seed(1); kmeans(iris[, 1:4], 3, nstart = 25)$tot.withinss}",
            "KMeans(3, random_state=0).fit(iris.iloc[:, :4]).inertia_",
        ),
    ),
    Known(
        "lda",
        "sklearn.LinearDiscriminantAnalysis",
        "scikit-learn's LDA divides the covariance by n, and MASS's by n - K.",
        Substitute("bdt.sklearn.LDA({args})"),
        (f"unname(predict(MASS::lda({_FLOWERS}))$posterior)", f"LinearDiscriminantAnalysis{_POSTERIOR}"),
    ),
    Known(
        "qda",
        "sklearn.QuadraticDiscriminantAnalysis",
        "scikit-learn's QDA divides each covariance by its n, and MASS's by n - 1.",
        Substitute("bdt.sklearn.QDA({args})"),
        (f"unname(predict(MASS::qda({_FLOWERS}))$posterior)", f"QuadraticDiscriminantAnalysis{_POSTERIOR}"),
    ),
    Known(
        "naiveBayes",
        "sklearn.GaussianNB",
        "scikit-learn's naive Bayes divides by n and smooths the variances. e1071's divides by n - 1.",
        Substitute("bdt.sklearn.NaiveBayes({args})"),
        (
            f'unname(predict(e1071::naiveBayes({_FLOWERS}), iris[16:150, 1:2], type = "raw"))',
            f"GaussianNB{_POSTERIOR}",
        ),
    ),
    Known(
        "knn",
        "sklearn.KNeighborsClassifier",
        "R's knn takes one neighbour by default, and scikit-learn's takes five.",
        lambda r: keywords(n_neighbors=k) if (k := r.number("k", None if r.text("k") else 1)) else None,
        ("as.character(class::knn(m, m, d$g))", 'KNeighborsClassifier().fit(m, d["g"]).predict(m)'),
        "n_neighbors=5",
    ),
    Known(
        "table confusionMatrix",
        "sklearn.confusion_matrix",
        "R's table has the predictions in its rows, and scikit-learn's has the truth there.",
        Substitute("{it}.T"),
        ("table(guess, d$hit)", 'metrics.confusion_matrix(d["hit"], guess)'),
    ),
    Known(
        "confusionMatrix sensitivity specificity precision recall F_meas posPredValue",
        "sklearn.recall_score sklearn.precision_score sklearn.f1_score",
        "caret's positive class is the first level, and scikit-learn's is 1.",
        lambda r: (
            None
            if r.text("positive")
            else [keywords(pos_label=f"np.unique({{y_true}})[{at}]") for at in (0, 1)]
        ),
        ("caret::sensitivity(factor(guess), factor(d$hit))", 'metrics.recall_score(d["hit"], guess)'),
        "y_true",
    ),
    Known(
        "roc auc",
        "sklearn.roc_auc_score",
        "pROC chooses the direction in which the cases score higher, and scikit-learn does not.",
        Substitute("1 - {it}"),
        ("as.numeric(pROC::auc(d$hit, -x, quiet = TRUE))", 'metrics.roc_auc_score(d["hit"], -x)'),
    ),
    Known(
        "RMSE postResample",
        "sklearn.mean_squared_error",
        "caret gives the root of the mean squared error.",
        Substitute("np.sqrt({it})"),
        ("caret::RMSE(x, y)", "metrics.mean_squared_error(y, x)"),
    ),
    Known(
        "R2 postResample",
        "sklearn.r2_score",
        "caret's R² is the squared correlation, and scikit-learn's is 1 less the share of error.",
        Substitute("np.corrcoef({y_true}, {y_pred})[0, 1] ** 2"),
        ("caret::R2(x, y)", "metrics.r2_score(y, x)"),
        "y_true, y_pred",
    ),
]
