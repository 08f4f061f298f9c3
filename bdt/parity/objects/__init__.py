"""Turn fitted objects into records of named parts. A new kind of object needs one adapter."""

from bdt.parity.objects._adapt import Adapters, as_value
from bdt.parity.objects._record import AdaptedFit

__all__ = ["AdaptedFit", "Adapters", "as_value"]
