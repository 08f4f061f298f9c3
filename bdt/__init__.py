"""bdt is Bayesian decision theory that gives R's numbers.

The public names are those in the `__all__` of this package, `bdt.plots`, `bdt.parity` and `bdt.sklearn`. Each
is imported when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from bdt._errors import BdtError, BdtWarning
from bdt._lazy import first_offered
from bdt._version import __version__

if TYPE_CHECKING:
    from bdt import parity as parity, plots as plots
    from bdt.discriminant import (
        Fit,
        LdaFit,
        NaiveBayesFit,
        Prediction,
        QdaFit,
        RdaFit,
        SdaFit,
        Selection,
        greedy_wilks,
        lda,
        lda_cv,
        naive_bayes,
        qda,
        qda_cv,
        rda,
        save_model,
        sda,
    )
    from bdt.evaluation import (
        ConfusionMatrix,
        PermutationTest,
        Roc,
        TrainControl,
        Trained,
        confusion_matrix,
        create_data_partition,
        create_folds,
        permutation_test,
        roc,
        sample_split,
        train,
        train_control,
    )
    from bdt.files import load_model, read_r
    from bdt.inference import BoxM, FitSummary, Mardia, Shapiro, box_m, mardia, mshapiro_test
    from bdt.r import (
        Bins,
        Density,
        KernelDensity,
        RRandom,
        ash2,
        bandwidth_nrd,
        bin2,
        cov,
        density,
        factor,
        ginv,
        iris,
        kde2d,
        mvrnorm,
        rmvnorm,
    )
    from bdt.theory import Boundary, BoundaryKind, GaussianRule

__all__ = [
    "BdtError",
    "BdtWarning",
    "Bins",
    "Boundary",
    "BoundaryKind",
    "BoxM",
    "ConfusionMatrix",
    "Density",
    "Fit",
    "FitSummary",
    "GaussianRule",
    "KernelDensity",
    "LdaFit",
    "Mardia",
    "NaiveBayesFit",
    "PermutationTest",
    "Prediction",
    "QdaFit",
    "RRandom",
    "RdaFit",
    "Roc",
    "SdaFit",
    "Selection",
    "Shapiro",
    "TrainControl",
    "Trained",
    "__version__",
    "ash2",
    "bandwidth_nrd",
    "bin2",
    "box_m",
    "confusion_matrix",
    "cov",
    "create_data_partition",
    "create_folds",
    "density",
    "factor",
    "ginv",
    "greedy_wilks",
    "iris",
    "kde2d",
    "lda",
    "lda_cv",
    "load_model",
    "mardia",
    "mshapiro_test",
    "mvrnorm",
    "naive_bayes",
    "permutation_test",
    "qda",
    "qda_cv",
    "rda",
    "read_r",
    "rmvnorm",
    "roc",
    "sample_split",
    "save_model",
    "sda",
    "train",
    "train_control",
]


# In the order of the layers, so that looking for a name loads no layer above its own.
_PACKAGES = ("bdt.r", "bdt.theory", "bdt.inference", "bdt.discriminant", "bdt.evaluation", "bdt.files")
_SUBMODULES = ("parity", "plots", "sklearn")

if not TYPE_CHECKING:  # which would otherwise allow any attribute

    def __getattr__(name):
        if name in _SUBMODULES:
            return import_module(f"bdt.{name}")
        if name not in __all__:
            raise AttributeError(f"module 'bdt' has no attribute {name!r}")
        return globals().setdefault(name, first_offered(name, _PACKAGES))

    def __dir__():
        return sorted([*__all__, "parity", "plots"])
