"""Take Python's fitted objects apart, into parts under R's names.

The port's own interpreter loads this file too, so it imports no library at the top, and suits Python 3.8.
"""

from __future__ import annotations

from typing import Any, Callable, Mapping

# R must have every part of a result of bdt's, except of these, which have more than R's.
_HAVE_MORE_THAN_R = ("bdt.FitSummary", "bdt.Roc")


def parts_of(result: Any, extra: Mapping[Any, Callable[[Any], Any]]) -> tuple[dict[str, Any], str] | None:
    """Return an object's parts, and whose adapter gave them: "user", "bdt" or "library".

    `extra` holds the user's own adapters, each under a class or a class's name. Return None if no adapter
    knows the object, or if it has not been fitted.
    """
    for kind in type(result).__mro__:
        name = f"{kind.__module__.partition('.')[0]}.{kind.__name__}"
        own = extra.get(kind) or extra.get(kind.__name__)
        adapter = own or ADAPTERS.get(name)
        if adapter is None:
            continue
        if (parts := adapter(result)) is None:
            return None
        source = "bdt" if name.startswith("bdt.") and name not in _HAVE_MORE_THAN_R else "library"
        return {key: part for key, part in parts.items() if part is not None}, "user" if own else source
    return None


def _bdt_fit(fit: Any) -> dict[str, Any]:
    from bdt.discriminant import parts_as_in_r

    return parts_as_in_r(fit)


def _bdt_estimator(model: Any) -> dict[str, Any] | None:
    if not hasattr(model, "fit_"):
        return None
    parts = _bdt_fit(model.fit_)
    if "tables" in parts:  # the estimator has the columns' names, and its fit has not
        tables = list(parts["tables"].values())
        names = getattr(model, "feature_names_in_", None)
        parts["tables"] = tables if names is None else dict(zip(names, tables))
    return parts


def _attributes(**names: str) -> Callable[[Any], dict[str, Any]]:
    """Make an adapter that takes each of R's parts from an attribute. Write p_value for R's p.value."""
    return lambda result: {
        part.replace("_", "."): getattr(result, name, None) for part, name in names.items()
    }


def _regression(fit: Any) -> dict[str, Any]:
    return {
        **_attributes(coefficients="params", std_errors="bse", df_residual="df_resid")(fit),
        "fitted.values": fit.fittedvalues,
        "r.squared": fit.rsquared,
    }


def _glm(fit: Any) -> dict[str, Any]:
    parts = _attributes(coefficients="params", std_errors="bse", df_residual="df_resid", deviance="deviance")
    return {**parts(fit), "logLik": fit.llf}


def _negative_binomial(fit: Any) -> dict[str, Any]:
    """Adapt statsmodels' fit, whose last parameter is alpha, the reciprocal of R's theta."""
    return {"coefficients": fit.params[:-1], "theta": 1 / list(fit.params)[-1], "logLik": fit.llf}


def _mixed_model(fit: Any) -> dict[str, Any]:
    import numpy as np

    variances = [*np.diag(fit.cov_re), *fit.vcomp]
    return {"coefficients": fit.fe_params, "variances": variances, "sigma": fit.scale**0.5, "logLik": fit.llf}


def _cox(model: Any) -> dict[str, Any] | None:
    if not hasattr(model, "params_"):
        return None
    errors = model.standard_errors_.to_numpy()
    return {"coefficients": model.params_, "std.errors": errors, "logLik": model.log_likelihood_}


def _kaplan_meier(model: Any) -> dict[str, Any] | None:
    if not hasattr(model, "event_table"):
        return None
    events = model.event_table[model.event_table["observed"] > 0]
    return {
        "time": events.index.to_numpy(),
        "surv": model.survival_function_at_times(events.index).to_numpy(),
        "n.risk": events["at_risk"].to_numpy(),
        "n.event": events["observed"].to_numpy(),
    }


def _tukey(result: Any) -> dict[str, Any]:
    import itertools

    import pandas as pd

    names = [f"{later}-{earlier}" for earlier, later in itertools.combinations(result.groupsunique, 2)]
    lower, upper = result.confint.T
    return {"diff": pd.Series(result.meandiffs, names), "lwr": lower, "upr": upper, "p adj": result.pvalues}


def _tukey_of_scipy(result: Any) -> dict[str, Any]:
    """Adapt scipy's result, which has each pair both ways round. R takes the later less the earlier."""
    import numpy as np

    pairs = np.triu_indices(len(result.statistic), 1)[::-1]
    return {"diff": result.statistic[pairs], "p adj": result.pvalue[pairs]}


def _manova(table: Any) -> dict[str, Any]:
    return {test: row.to_numpy() for test, row in table.iterrows()}


def _anova(table: Any) -> dict[str, Any] | None:
    """Adapt a data frame that is one of statsmodels' tables of variance, or return None for any other."""
    names = {"df": "Df", "sum_sq": "Sum Sq", "mean_sq": "Mean Sq", "F": "F value", "PR(>F)": "Pr(>F)"}
    if "PR(>F)" in table.columns:
        return {part: table.get(name) for name, part in names.items()}
    if list(table.index[:5]) == ["Wilks", "Pillai", "Hotelling-Lawley", "Roy"]:
        return _manova(table)
    if "ss_diff" in table.columns:  # of nested models
        return {"Res.Df": table["df_resid"], "RSS": table["ssr"], "F": table["F"], "Pr(>F)": table["Pr(>F)"]}
    return None


def _linear_model(model: Any) -> dict[str, Any] | None:
    import numpy as np

    if not hasattr(model, "coef_") or np.size(model.intercept_) > 1:
        return None
    values, names = list(np.ravel(model.coef_)), list(getattr(model, "feature_names_in_", ()))
    if model.fit_intercept:
        values, names = [np.ravel(model.intercept_)[0], *values], names and ["(Intercept)", *names]
    return {"coefficients": dict(zip(names, values)) if names else values}


def _pca(model: Any) -> dict[str, Any] | None:
    if not hasattr(model, "components_"):
        return None
    return {"rotation": model.components_.T, "sdev": model.explained_variance_**0.5}


def _kmeans(model: Any) -> dict[str, Any] | None:
    if not hasattr(model, "inertia_"):
        return None
    return {"tot.withinss": model.inertia_, "centers": sorted(model.cluster_centers_.tolist())}


def _lda(model: Any) -> dict[str, Any] | None:
    if not hasattr(model, "means_"):
        return None
    # Only the default solver has axes like R's, and the others' rule is in their coefficients.
    axes = model.scalings_[:, : len(model.classes_) - 1] if model.solver == "svd" else None
    rule = model.coef_[1:] - model.coef_[0] if len(model.classes_) > 2 else model.coef_
    return {
        "means": model.means_,
        "prior": model.priors_,
        "scaling": axes,
        "weights": rule if axes is None else None,
    }


def _qda(model: Any) -> dict[str, Any] | None:
    import numpy as np

    if not hasattr(model, "means_"):
        return None
    return {
        "means": model.means_,
        "prior": model.priors_,
        "ldet": [np.log(scaling).sum() for scaling in model.scalings_],
    }


def _naive_bayes(model: Any) -> dict[str, Any] | None:
    if not hasattr(model, "theta_"):
        return None
    return {"means": model.theta_, "sds": model.var_**0.5, "prior": model.class_prior_}


def _rank_test(result: Any) -> dict[str, Any]:
    """Adapt the one class of scipy's many rank tests. Only a correlation's statistic is a part of R's."""
    return {"p.value": result.pvalue, "estimate": getattr(result, "correlation", None)}


_TEST = _attributes(p_value="pvalue", statistic="statistic")
_SAME_STATISTIC = (
    "Bartlett F_oneway Fligner Friedmanchisquare Kruskal Kstest Levene Mannwhitneyu Power_divergence"
)
_SAME_STATISTIC += " Shapiro Ttest_ind Ttest_rel Ttest_1samp Ansari"

_MARDIA = "b1p b2p skew p_skew small_skew p_small kurtosis p_kurt"

# By the package and the name of a class, or of any class that it inherits from.
ADAPTERS: dict[str, Callable[[Any], dict[str, Any] | None]] = {
    "bdt.Fit": _bdt_fit,
    "bdt.Estimator": _bdt_estimator,
    "bdt._Discriminant": _bdt_estimator,  # The port's own Python may have an earlier bdt.
    "bdt.Prediction": lambda result: {
        "class": result.labels,
        "posterior": result.posterior,
        "x": result.scores,
    },
    "bdt.ConfusionMatrix": _attributes(table="table", overall="overall", byClass="by_class"),
    "bdt.Roc": _attributes(
        auc="auc",
        ci="interval",
        thresholds="thresholds",
        sensitivities="sensitivities",
        specificities="specificities",
    ),
    "bdt.FitSummary": lambda summary: _manova(summary.manova),
    "bdt.BoxM": _attributes(statistic="statistic", parameter="df", p_value="p_value"),
    "bdt.Shapiro": _attributes(statistic="statistic", p_value="p_value"),
    "bdt.Mardia": _attributes(**{name: name for name in _MARDIA.split()}),
    "bdt.KernelDensity": _attributes(x="x", y="y", bw="bw"),
    "bdt.Trained": _attributes(results="results"),
    "pandas.DataFrame": _anova,
    **{f"scipy.{name}Result": _TEST for name in _SAME_STATISTIC.split()},
    "scipy.TtestResult": _attributes(p_value="pvalue", statistic="statistic", parameter="df"),
    "scipy.Chi2ContingencyResult": _attributes(p_value="pvalue", statistic="statistic", parameter="dof"),
    "scipy.PearsonRResult": _attributes(p_value="pvalue", estimate="statistic"),
    "scipy.SignificanceResult": _rank_test,
    "scipy.WilcoxonResult": _attributes(p_value="pvalue"),  # scipy gives the smaller sum of ranks
    "scipy.BinomTestResult": _attributes(
        p_value="pvalue", estimate="statistic", statistic="k", parameter="n"
    ),
    "scipy.LinregressResult": lambda fit: {
        "coefficients": [fit.intercept, fit.slope],
        "std.errors": [fit.intercept_stderr, fit.stderr],
    },
    "statsmodels.GLMResultsWrapper": _glm,
    "statsmodels.BinaryResultsWrapper": _glm,
    "statsmodels.PoissonResultsWrapper": _glm,
    "statsmodels.RegressionResultsWrapper": _regression,
    "statsmodels.NegativeBinomialResultsWrapper": _negative_binomial,
    "statsmodels.MixedLMResultsWrapper": _mixed_model,
    "statsmodels.PHRegResults": _attributes(coefficients="params", std_errors="bse", logLik="llf"),
    "statsmodels.SurvfuncRight": _attributes(
        time="surv_times", surv="surv_prob", n_risk="n_risk", n_event="n_events"
    ),
    "statsmodels.TukeyHSDResults": _tukey,
    "scipy.TukeyHSDResult": _tukey_of_scipy,
    "lifelines.CoxPHFitter": _cox,
    "lifelines.KaplanMeierFitter": _kaplan_meier,
    "lifelines.StatisticalResult": _attributes(statistic="test_statistic", p_value="p_value"),
    "sklearn.LinearRegression": _linear_model,
    "sklearn.LogisticRegression": _linear_model,
    "sklearn.PoissonRegressor": _linear_model,
    "sklearn.KMeans": _kmeans,
    "sklearn.PCA": _pca,
    "sklearn.LinearDiscriminantAnalysis": _lda,
    "sklearn.QuadraticDiscriminantAnalysis": _qda,
    "sklearn.GaussianNB": _naive_bayes,
}
