"""Flatten a recording into results and steps, each of which has a value and labelled cells."""

from bdt.parity.items._cell import Cell
from bdt.parity.items._item import Item, Role, Side
from bdt.parity.items._labels import STATISTICS, term_of, words_of
from bdt.parity.items._side import side_of
from bdt.parity.items._transcript import MOST_CELLS

__all__ = ["MOST_CELLS", "STATISTICS", "Cell", "Item", "Role", "Side", "side_of", "term_of", "words_of"]
