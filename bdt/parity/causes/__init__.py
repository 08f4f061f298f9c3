"""Why two values differ."""

from bdt.parity.causes._evidence import Context, Difference, Explanation, some
from bdt.parity.causes._search import common_explanation

__all__ = ["Context", "Difference", "Explanation", "common_explanation", "some"]
