"""Define a cell, which is the smallest thing that a script reports: one number or word, with its labels."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(slots=True, eq=False)
class Cell:
    """This is a number, a gap or a word. Its labels are words, as `words_of` spells them."""

    value: float  # NaN for a gap, and for a word
    labels: frozenset[str]  # of its row and its column, or those printed next to it
    context: frozenset[str] = frozenset()  # those further off, as in a heading
    where: str = ""  # its labels as they were written, for a message
    word: str = ""  # if it is no number
    unit: float = 0.0  # of the last digit that it shows; 0 if it is known in full
    bound: int = 0  # -1 if the number is only said to be less than its value, and 1 if greater
    is_percentage: bool = False  # it has the sign %, so it may stand for a hundredth of its value
    column: str = ""  # the cells of one column belong in one order
    part: str = ""  # its column or its part, as a plan would name it
    keys: tuple[str, ...] = ()  # the texts from the data that stand in its row
    # This spells the numbers in its row or its line, such as a year. Only a run on other data asks for them.
    numbers_beside: Callable[[], frozenset[str]] = frozenset
    is_row_named: bool = False  # the script itself named its row, which is then a statistic and no record
    # A library prints more about a fit than any port would. Such a cell is compared if the port has it too.
    is_optional: bool = False
    # A number in a label or in a literal text was not computed. It needs no partner, but can serve as one.
    is_label: bool = False
