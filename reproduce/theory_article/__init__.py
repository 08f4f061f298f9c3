"""The decision-theory article: Gaussian discriminants under three kinds of covariance."""
