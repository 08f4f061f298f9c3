"""These are the known differences in linear and logistic models, and in their contrasts."""

from bdt.parity.causes._entry import Known, ReplaceInFormula, Substitute, keywords

_OLS, _LM = 'smf.ols("y ~ x", d).fit()', "lm(y ~ x, d)"
_LOGIT, _GLM = 'smf.logit("hit ~ x", d).fit(disp=0)', "glm(hit ~ x, binomial, d)"
_BINOMIAL = 'smf.glm("hit ~ x", d, family=sm.families.Binomial()).fit()'
_FORMULAS = "statsmodels.ols statsmodels.wls statsmodels.glm statsmodels.logit statsmodels.poisson"

MODELS = [
    Known(
        "lm glm",
        "statsmodels.OLS statsmodels.WLS statsmodels.GLM statsmodels.Logit statsmodels.Poisson",
        "R's formula has an intercept, and statsmodels adds none to an array.",
        Substitute("{function}({endog}, sm.add_constant({exog}){rest})"),
        (f"unname(coef({_LM}))", "sm.OLS(y, x).fit().params"),
        "endog, exog",
        unless=r"add_constant|dmatri|\bones(_like)?\(|(?i:const|intercept)",
    ),
    Known(
        "glm multinom",
        "sklearn.LogisticRegression",
        "scikit-learn's logistic regression has a penalty, and stops early. R's has none.",
        keywords(penalty=None, C="np.inf", solver='"newton-cholesky"', tol="1e-12"),
        (f"unname(coef({_GLM})[2])", 'LogisticRegression().fit(d[["x"]], d["hit"]).coef_[0]'),
        unless=r"(penalty=None|inf\b).*tol=|tol=.*(penalty=None|inf\b)",
    ),
    Known(
        "glm",
        "sklearn.PoissonRegressor sklearn.GammaRegressor",
        "scikit-learn's generalised linear models have a penalty, and stop early. R's have none.",
        keywords(alpha=0, solver='"newton-cholesky"', tol="1e-12"),
        ("unname(coef(glm(tied ~ x, poisson))[2])", "PoissonRegressor().fit(x[:, None], tied).coef_"),
    ),
    Known(
        "coxph",
        "statsmodels.PHReg statsmodels.phreg statsmodels.from_formula",
        "R handles tied times by Efron's method, and statsmodels by Breslow's.",
        lambda r: keywords(ties=r.choice("ties", "efron", {"efron": "efron", "breslow": None})),
        (
            "unname(coef(survival::coxph(survival::Surv(tied) ~ x)))",
            "sm.PHReg(tied, x[:, None]).fit().params",
        ),
    ),
    Known(
        "lm",
        "numpy.polyfit",
        "R's coefficients start with the intercept, and polyfit's end with it.",
        Substitute("{it}[::-1]"),
        (f"unname(coef({_LM}))", "np.polyfit(x, y, 1)"),
    ),
    Known(
        "anova aov",
        "statsmodels.anova_lm",
        "R's anova and aov give sequential sums of squares, of type I.",
        keywords(typ=1),
        (
            'anova(lm(y ~ g + x, d))[1, "F value"]',
            'sm.stats.anova_lm(smf.ols("y ~ g + x", d).fit(), typ=2)["F"].iloc[0]',
        ),
    ),
    Known(
        "Anova",
        "statsmodels.anova_lm",
        "car's Anova is by default of type II, and statsmodels' of type I.",
        lambda r: keywords(typ=3 if r.text("type") in ("3", "III") else 2),
        (
            'car::Anova(lm(y ~ g + x, d))[1, "F value"]',
            'sm.stats.anova_lm(smf.ols("y ~ g + x", d).fit())["F"].iloc[0]',
        ),
    ),
    Known(
        "AIC",
        ".aic",
        "R counts the variance as a parameter of a linear model, and statsmodels does not.",
        Substitute("{it} + 2"),
        (f"AIC({_LM})", f"{_OLS}.aic"),
    ),
    Known(
        "BIC",
        ".bic",
        "R's BIC comes from the likelihood, and counts the variance as a parameter.",
        [Substitute("{it} + np.log({self}.nobs)"), Substitute("{self}.bic_llf")],
        (f"BIC({_LM})", f"{_OLS}.bic"),
    ),
    Known(
        "residuals resid",
        ".resid_response .resid_pearson",
        "The residuals of R's glm are by default those of the deviance.",
        lambda r: (
            [Substitute("{self}.resid_deviance"), Substitute("{self}.resid_dev")]
            if r.text("type", "deviance") == "deviance"
            else None
        ),
        (f"unname(residuals({_GLM}))", f"{_BINOMIAL}.resid_response"),
    ),
    Known(
        "rstandard",
        ".resid_pearson",
        "R's standardised residuals allow for each row's leverage.",
        Substitute("{self}.get_influence().resid_studentized_internal"),
        (f"unname(rstandard({_LM}))", f"{_OLS}.resid_pearson"),
    ),
    Known(
        "predict",
        ".predict()",
        "R predicts a glm on the scale of the link unless it is told otherwise, and statsmodels the mean.",
        lambda r: (
            keywords(which='"linear"') if r.text("type", "link") == "link" and r.is_after("glm") else None
        ),
        (f"unname(predict({_GLM}))", f"{_BINOMIAL}.predict()"),
    ),
    Known(
        "glm",
        ".fittedvalues",
        "R's fitted values are probabilities, and those of statsmodels' Logit are log odds.",
        Substitute("{self}.predict()"),
        (f"unname(fitted({_GLM}))", f"{_LOGIT}.fittedvalues"),
    ),
    Known(
        "glm",
        ".fit()",
        "R's quasi families estimate the dispersion, and then use Student's t.",
        lambda r: keywords(scale='"X2"', use_t=True) if "quasi" in r.text("family") else None,
        (
            "summary(glm(tied ~ x, quasipoisson))$coefficients[2, 2]",
            "sm.GLM(tied, sm.add_constant(x), family=sm.families.Poisson()).fit().bse[1]",
        ),
    ),
    Known(
        "confint",
        ".conf_int()",
        "R gives an interval's level, and statsmodels its alpha.",
        lambda r: keywords(alpha=f"{1 - level:.10g}") if (level := r.number("level")) else None,
        (f"unname(confint({_LM}, level = 0.9))", f"{_OLS}.conf_int()"),
        "alpha=0.05",
    ),
    Known(
        "model.matrix lm glm",
        "pandas.get_dummies",
        "R's treatment contrasts leave out the first level, and get_dummies keeps it.",
        keywords(drop_first=True),
        ("unname(model.matrix(~g, d)[, -1])", 'pd.get_dummies(d["g"]).to_numpy()'),
    ),
    Known(
        "ordered factor contr.poly",
        _FORMULAS,
        "R gives an ordered factor polynomial contrasts, and patsy gives it treatment contrasts.",
        ReplaceInFormula(r"\bC\((\w+)\)", r"C(\1, Poly)"),
        ("unname(coef(lm(y ~ ordered(g), d)))", 'smf.ols("y ~ C(g)", d).fit().params'),
    ),
    Known(
        "contr.sum options",
        _FORMULAS,
        "R's contrasts were set to sum to zero. In patsy, the formula must say so.",
        ReplaceInFormula(r"\bC\((\w+)\)", r"C(\1, Sum)"),
        (
            "unname(coef(lm(y ~ g, d, contrasts = list(g = contr.sum))))",
            'smf.ols("y ~ C(g)", d).fit().params',
        ),
    ),
    Known(
        "lm glm aov",
        _FORMULAS,
        "In a formula, a power must stand inside I(), or else it is an interaction.",
        ReplaceInFormula(r"\b(\w+) ?(?:\*\*|\^) ?(\d)\b(?![^(]*\))", r"I(\1 ** \2)"),
        ("unname(coef(lm(y ~ x + I(x^2), d)))", 'smf.ols("y ~ x + x ** 2", d).fit().params'),
    ),
]
