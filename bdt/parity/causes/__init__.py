"""Find why two values differ: by causes that the numbers prove, and by a table of known differences.

The package `edits` makes a known difference's edit. It is apart because it needs libcst, which is slow to
import.
"""

from bdt.parity.causes._entry import Known
from bdt.parity.causes._rearranged import FILLED_BY_ROW
from bdt.parity.causes._search import explained
from bdt.parity.causes.known import KNOWN

__all__ = ["FILLED_BY_ROW", "KNOWN", "Known", "explained"]
