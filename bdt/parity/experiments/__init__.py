"""Change the port or its data, run it again, and see what then agrees.

The searches themselves are in `repair` and `vary`. They are slow to import, so each is loaded only when used.
"""

from bdt.parity.experiments._patch import Repair
from bdt.parity.experiments._runs import with_tighter_solvers
from bdt.parity.experiments._variations import Counterexample, Variations

__all__ = ["Counterexample", "Repair", "Variations", "with_tighter_solvers"]
