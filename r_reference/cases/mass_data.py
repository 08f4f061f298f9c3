"""Check lda and qda on the data sets that come with MASS. They are read from R, so these run live only."""

from typing import Any

import bdt
from r_reference.case import Case, FromR, both_refuse
from r_reference.cases.discriminant import POSTERIORS
from r_reference.cases.formula import formula_case, formula_cv_case, formula_print_case

_CRABS = "data.frame(group = interaction(crabs$sp, crabs$sex), crabs[4:8])"
_CUSHINGS = 'droplevels(Cushings[Cushings$Type != "u", ])'

# The formula, the rows to fit and the rows to predict.
DATA_SETS = {
    "crabs": ("group ~ log(FL) + log(RW) + log(CL) + log(CW) + log(BD)", _CRABS, _CRABS),
    "fgl": ("type ~ .", "fgl", "fgl"),
    "Cushings": ("Type ~ log(Tetrahydrocortisone) + log(Pregnanetriol)", _CUSHINGS, "Cushings"),
    "Pima": ("type ~ .", "Pima.tr", "Pima.te"),
    "biopsy": ("class ~ . - ID", "biopsy", "na.omit(biopsy)"),
    "synth": ("yc ~ xs + ys", "synth.tr", "synth.te"),
}


def _cases(name: str, formula: str, train: str, test: str) -> list[Case]:
    inputs = {"data": FromR(train), "newdata": FromR(test)}
    # One class of glass has nine rows, for nine variables.
    qda_standard = both_refuse("too small", "'Tabl' is too small") if name == "fgl" else POSTERIORS
    return [
        formula_case(f"mass-data/{name}/lda", "lda", formula, inputs, POSTERIORS),
        formula_case(f"mass-data/{name}/qda", "qda", formula, inputs, qda_standard),
        formula_cv_case(f"mass-data/{name}/lda-leave-one-out", "lda", formula, inputs["data"], POSTERIORS),
        formula_cv_case(f"mass-data/{name}/qda-leave-one-out", "qda", formula, inputs["data"], qda_standard),
    ]


def _pima_errors(train: Any, test: Any) -> list[int]:
    fit = bdt.qda("type ~ .", data=train)
    methods: Any = ("plug-in", "predictive", "debiased", "student-t")
    return [(fit.predict(test, method=method).labels != test["type"]).sum() for method in methods]


CASES = [
    *(case for name, parts in DATA_SETS.items() for case in _cases(name, *parts)),
    formula_print_case("mass-data/fgl/print", "type ~ .", FromR("fgl")),
    Case(
        "mass-data/Pima/qda-errors-by-method",
        "fit <- qda(type ~ ., data = train); wrong <- function(class) sum(class != test$type); "
        'c(sapply(c("plug-in", "predictive", "debiased"), USE.NAMES = FALSE, '
        "function(m) wrong(predict(fit, test, method = m)$class)), "
        'wrong(fit$lev[max.col(student_t_posterior(train[1:7], train$type, test[1:7]), "first")]))',
        _pima_errors,
        {"train": FromR("Pima.tr"), "test": FromR("Pima.te")},
    ),
]
