"""Name the causes of a difference that bdt can prove, and that a plan can accept."""

from enum import StrEnum


class Cause(StrEnum):
    """This is a change that, undone, makes two results agree. Each member equals its text."""

    SIGNS = "signs"
    TRANSPOSED = "transposed"
    ORDER = "order"
    OFF_BY_ONE = "off by one"
    DIVISOR = "divisor"
    PRIOR = "prior"
    FACTOR = "factor"
    OFFSET = "offset"
    ROUNDING = "rounding"
    RANDOM_STREAM = "random stream"
    OTHER_CLASS = "other class"
    LABELS = "labels"
    NAMES = "names"
    POWER = "power"
    LOG_BASE = "log base"
    EMPTY_TEXT = "empty text"
