"""Read R's figures and matplotlib's into one form, and compare what they draw.

A reader runs inside each side (`r/` and `_matplotlib.py`) and gives a record, which becomes a `Figure`. Two
panels are compared in four steps. Their shapes are sorted into kinds of layer, the port's axes are read in
R's units, each kind matches its own marks, and then the marks' groups and labels are checked.
"""

from importlib.resources import files

from bdt.parity.figures._form import MOST_PICTURED_VALUES, MOST_PICTURES, MOST_VALUES, Figure, Layer, Panel
from bdt.parity.figures._from_record import figure_from
from bdt.parity.figures._matplotlib import read_figure, watch_grids
from bdt.parity.figures._pairing import FigureOutcome, compare_figures
from bdt.parity.figures._stored import figure_bytes, stored_figure, without_samples

BASE_GRAPHICS_READER = files(__name__) / "r" / "base.R"

__all__ = [
    "BASE_GRAPHICS_READER",
    "MOST_PICTURED_VALUES",
    "MOST_PICTURES",
    "MOST_VALUES",
    "Figure",
    "FigureOutcome",
    "Layer",
    "Panel",
    "compare_figures",
    "figure_bytes",
    "figure_from",
    "read_figure",
    "stored_figure",
    "watch_grids",
    "without_samples",
]
