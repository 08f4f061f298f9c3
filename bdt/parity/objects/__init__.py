"""Fitted objects, as records of named parts."""

from bdt.parity.objects._fits import as_value

__all__ = ["as_value"]
