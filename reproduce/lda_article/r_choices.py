"""Choose levels, ticks, limits, palettes and the 3-D view as R's graphics do."""

import colorsys
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from bdt.r import pretty
from bdt.theory import Floats

_SLACK = 1e-10
# Axes hold on to a finer step for longer than contour levels do.
_AXIS_CUTS = (14 / 9, 28 / 9, 70 / 9)
_WHITE_UV = (0.1978398, 0.4683363)  # D65
_XYZ_TO_SRGB = np.array(
    [[3.240479, -1.537150, -0.498535], [-0.969256, 1.875992, 0.041556], [0.055648, -0.204043, 1.057311]]
)


def padded(values: ArrayLike) -> Floats:
    """Return an axis's limits, which are the range widened by 4% on each side."""
    ends = np.array([np.min(values), np.max(values)], dtype=float)
    return np.asarray(ends + np.ptp(ends) * np.array([-0.04, 0.04]))


def ticks(limits: ArrayLike) -> Floats:
    """Return an axis's ticks. R: ``axTicks``."""
    candidates, slack = pretty(limits, 5, _AXIS_CUTS), _SLACK * np.ptp(limits)
    return np.asarray(
        candidates[(candidates >= np.min(limits) - slack) & (candidates <= np.max(limits) + slack)]
    )


def topo_colors(n: int, alpha: float) -> list[str]:
    """Return the palette of R's ``topo.colors``."""
    third = n // 3
    hues = [*np.linspace(43, 31, n - 2 * third), *np.linspace(23, 11, third), *np.linspace(10, 6, third)]
    saturations = [1] * (n - third) + [*np.linspace(1, 0.3, third)]
    return [
        _hex([*colorsys.hsv_to_rgb(hue / 60, s, 1), alpha]) for hue, s in zip(hues, saturations, strict=True)
    ]


def yellow_to_red(n: int) -> list[str]:
    """Return filled.contour's palette, a path through HCL space.

    R: ``hcl.colors(n, "YlOrRd", rev = TRUE)``.
    """
    along = np.linspace(0, 1, n)
    hue, luminance = np.radians(85 - 80 * along), 99 - 74 * along**1.3
    peak = 1 / (1 + abs(180 - 75) / abs(180 - 40))
    chroma = np.interp(along**1.6, [0, peak, 1], [40, 180, 75])
    u, v = chroma * [np.cos(hue), np.sin(hue)] / (13 * luminance) + np.array(_WHITE_UV)[:, None]
    xyz = ((luminance + 16) / 116) ** 3 * np.array(
        [9 * u / (4 * v), np.ones(n), (12 - 3 * u - 20 * v) / (4 * v)]
    )
    linear = (_XYZ_TO_SRGB @ xyz).clip(0, 1)
    return [
        _hex(rgb) for rgb in np.where(linear > 0.00304, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear).T
    ]


def view(box: Floats, theta: float, phi: float) -> Floats:
    """Return the 4 × 4 matrix from rows (x, y, z, 1) in `box`, of shape (3, 2), to the screen.

    R: ``persp``.
    """
    to_cube = np.diag([*2 / np.ptp(box, axis=1), 1])
    to_cube[3, :3] = -box.sum(axis=1) / np.ptp(box, axis=1)
    to_eye, perspective = np.eye(4), np.eye(4)
    to_eye[3, 2], perspective[2, 3] = -(np.sqrt(3) + 1), -1
    turns = _turn(1, 2, -90) @ _turn(2, 0, -theta) @ _turn(1, 2, phi)
    return np.asarray(to_cube @ turns @ to_eye @ perspective)


def _turn(from_axis: int, to_axis: int, degrees: float) -> Floats:
    matrix, angle = np.eye(4), np.radians(degrees)
    plane = np.ix_([from_axis, to_axis], [from_axis, to_axis])
    matrix[plane] = [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
    return matrix


def _hex(channels: Iterable[float]) -> str:
    return "#" + "".join(f"{int(255 * channel + 0.5):02X}" for channel in channels)
