"""Define the density on a grid that `kde2d` and `ash2` return."""

from dataclasses import dataclass

from bdt._data import Floats, read_only
from bdt._errors import BdtError

_MOST_CELLS = 25_000_000


@dataclass(frozen=True, eq=False)
class Density:
    """This is a density on a grid. R: the list that ``contour`` and ``persp`` take.

    Attributes
    ----------
    x : ndarray of shape (nx,)
    y : ndarray of shape (ny,)
    z : ndarray of shape (nx, ny)
        ``z[i, j]`` is the density at ``(x[i], y[j])``, as in R. matplotlib takes ``z.T``.
    """

    x: Floats
    y: Floats
    z: Floats

    def __post_init__(self) -> None:
        for name in ("x", "y", "z"):
            object.__setattr__(self, name, read_only(getattr(self, name)))


def grid_shape(sides: Floats, name: str) -> tuple[int, int]:
    """Check two whole numbers of grid points against the limits."""
    nx, ny = (int(side) for side in sides)
    if min(nx, ny) < 1:
        raise BdtError(f"`{name}` must be at least 1 on each axis.")
    if nx * ny > _MOST_CELLS or max(nx, ny) > 10_000:
        raise BdtError(
            f"`{name}` asks for a grid of {nx:,} × {ny:,}, past the limit of 10,000 a side and "
            f"{_MOST_CELLS:,} in all. Use a coarser grid."
        )
    return nx, ny
