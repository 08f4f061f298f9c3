"""Redo the decision-theory article, on Gaussian discriminants under three kinds of covariance."""
