"""`make bench`: time bdt beside scikit-learn and R, on the same data, and check that the answers agree."""
