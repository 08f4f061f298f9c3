"""Bayes decision rules for Gaussian classes, their boundaries and their errors. Import them from `bdt`."""
