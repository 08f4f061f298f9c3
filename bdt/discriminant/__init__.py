"""Define the models. They share one `Fit`, one table and model.json, and each has a file of its own."""

import sys
from importlib import import_module

from bdt._upgrades import MOVED_MODULES
from bdt.discriminant._access import (
    FAR_CHANCE,
    are_far,
    class_codes,
    distance_dimensions,
    distance_limits,
    for_an_estimator,
    gap_marks_of,
    log_posterior,
    loss_of,
    parts_as_in_r,
    predictors_of,
    training_rows,
    with_gap_marks,
    with_loss,
    within_spreads,
)
from bdt.discriminant._fit import Fit
from bdt.discriminant._lda import LdaFit, lda
from bdt.discriminant._lda_cv import lda_cv
from bdt.discriminant._model import Covariances, Model
from bdt.discriminant._models import MODELS, ModelName, model_named, model_of
from bdt.discriminant._naive_bayes import NaiveBayesFit, naive_bayes
from bdt.discriminant._prediction import Deciding, Prediction, choose_as_r_does, has_near_tie
from bdt.discriminant._qda import QdaFit, qda
from bdt.discriminant._qda_cv import qda_cv
from bdt.discriminant._rda import RdaFit, rda
from bdt.discriminant._sda import SdaFit, sda
from bdt.discriminant._stepwise import (
    Selection,
    greedy_wilks,
    select_terms,
    term_names,
    term_spans,
    with_terms,
)
from bdt.discriminant._storage import (
    MODEL_FORMAT,
    MODEL_VERSION,
    fit_from_document,
    read_model,
    save_model,
    write_model,
)
from bdt.discriminant._training import fitted_prior

__all__ = [
    "FAR_CHANCE",
    "MODELS",
    "MODEL_FORMAT",
    "MODEL_VERSION",
    "Covariances",
    "Deciding",
    "Fit",
    "LdaFit",
    "Model",
    "ModelName",
    "NaiveBayesFit",
    "Prediction",
    "QdaFit",
    "RdaFit",
    "SdaFit",
    "Selection",
    "are_far",
    "choose_as_r_does",
    "class_codes",
    "distance_dimensions",
    "distance_limits",
    "fit_from_document",
    "fitted_prior",
    "for_an_estimator",
    "gap_marks_of",
    "greedy_wilks",
    "has_near_tie",
    "lda",
    "lda_cv",
    "log_posterior",
    "loss_of",
    "model_named",
    "model_of",
    "naive_bayes",
    "parts_as_in_r",
    "predictors_of",
    "qda",
    "qda_cv",
    "rda",
    "read_model",
    "save_model",
    "sda",
    "select_terms",
    "term_names",
    "term_spans",
    "training_rows",
    "with_gap_marks",
    "with_loss",
    "with_terms",
    "within_spreads",
    "write_model",
]

sys.modules.update({old: import_module(new) for old, new in MOVED_MODULES.items()})
