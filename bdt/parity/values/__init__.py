"""One neutral form for R's values and for Python's."""

from bdt.parity.values._convert import plain
from bdt.parity.values._forms import Array, Opaque, Parts, Value, leaves, numbered, unnamed
from bdt.parity.values._labels import folded, spelt

__all__ = ["Array", "Opaque", "Parts", "Value", "folded", "leaves", "numbered", "plain", "spelt", "unnamed"]
