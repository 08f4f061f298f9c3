"""Time bdt beside scikit-learn and R on the same data, and check that the answers agree.

`make bench` runs this.
"""
