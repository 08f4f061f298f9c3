"""Gather the known differences. Each has a case that differs in real R before its edit, and agrees after."""

from bdt.parity.causes.known.classical import CLASSICAL
from bdt.parity.causes.known.distributions import DISTRIBUTIONS
from bdt.parity.causes.known.draws import DRAWS
from bdt.parity.causes.known.learning import LEARNING
from bdt.parity.causes.known.models import MODELS
from bdt.parity.causes.known.shapes import SHAPES
from bdt.parity.causes.known.summaries import SUMMARIES
from bdt.parity.causes.known.without_edits import WITHOUT_EDITS as WITHOUT_EDITS

KNOWN = {
    "Summaries, scaling, ranks and missing values": SUMMARIES,
    "Bins, tables, matrices and smoothers": SHAPES,
    "Classical tests": CLASSICAL,
    "Linear and logistic models": MODELS,
    "Components, clusters and classifiers": LEARNING,
    "Distributions": DISTRIBUTIONS,
    "Random draws": DRAWS,
}
