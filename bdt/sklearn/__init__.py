"""These are our models as scikit-learn estimators, with R's numbers. They need the ``sklearn`` extra."""

from bdt.sklearn._lda import LDA
from bdt.sklearn._naive_bayes import NaiveBayes
from bdt.sklearn._qda import QDA
from bdt.sklearn._regularized import RDA, SDA

__all__ = ["LDA", "QDA", "RDA", "SDA", "NaiveBayes"]
