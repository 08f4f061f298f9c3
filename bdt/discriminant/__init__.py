"""Linear and quadratic discriminant analysis, as MASS does it. Import the functions from `bdt`."""
