"""From a user's table to a report, a model and predictions."""

from bdt.analysis._analysis import FILES, analyze_file
from bdt.analysis._choices import Request
from bdt.analysis._predict import Asking, predict_file

__all__ = ["FILES", "Asking", "Request", "analyze_file", "predict_file"]
