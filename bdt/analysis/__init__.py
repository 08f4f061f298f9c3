"""Turn a user's table into a report, a model and predictions.

A table goes through `data`, `evaluation` and `sections`, in that order, and `_analysis` puts the report
together. `prediction` needs only `data`.
"""

from typing import TYPE_CHECKING

from bdt.analysis.data._request import AnalysisRequest
from bdt.analysis.prediction._predict import PredictionRequest, check_holds_predictions, predict_file

if TYPE_CHECKING:
    from bdt.analysis._analysis import FILES, analyze_file

__all__ = [
    "FILES",
    "AnalysisRequest",
    "PredictionRequest",
    "analyze_file",
    "check_holds_predictions",
    "predict_file",
]


def __getattr__(name: str) -> object:
    """Import the report's code only when it is asked for, since `predict` should not wait for matplotlib."""
    if name not in __all__:
        raise AttributeError(name)
    from bdt.analysis import _analysis

    return getattr(_analysis, name)
