"""Find each of R's items its partner in the port.

Each kind of evidence gives every candidate a score, and then one assignment takes the best candidates first.
That is done for items as wholes, and for the cells of results whose layout may differ. Equal values are only
one kind of evidence, so a wrong result still finds its partner.
"""

from bdt.parity.matching._cells import CellPair, agree_in_turn, match_cells, match_in_order
from bdt.parity.matching._equality import Tolerance
from bdt.parity.matching._items import Found, ItemPair, has_same_name, match_items

__all__ = [
    "CellPair",
    "Found",
    "ItemPair",
    "Tolerance",
    "agree_in_turn",
    "has_same_name",
    "match_cells",
    "match_in_order",
    "match_items",
]
