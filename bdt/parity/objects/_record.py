"""Hold a fitted object that has already been taken apart."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class AdaptedFit:
    """This is a fit that the port's own process took apart, or one of several in an object of R's."""

    parts: Mapping[str, Any]
    source: str = ""
