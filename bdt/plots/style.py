"""Define what the plots share: colours, limits, and labels that are never read as mathematics.

This module is not public.
"""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from matplotlib import font_manager, rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.gridspec import GridSpecFromSubplotSpec
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from bdt._data import Floats, checks
from bdt._errors import BdtError
from bdt.r import as_character
from bdt.theory import GaussianRule

INK = "#222222"
# Okabe and Ito's palette, without its yellow, which is lost on white; then darker hues for more classes.
_COLOURS: tuple[str, ...] = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#777777")
_COLOURS += ("#332288", "#999933", "#882255", "#225522", "#AA44EE")
_MARKERS = "o^sDvP<X>*"
_LONGEST_LABEL = 32
MOST_IN_A_LEGEND = 20
BAR_OPACITY = 0.35


def colour(k: int) -> str:
    return _COLOURS[k % len(_COLOURS)]


def marker(k: int) -> str:
    return _MARKERS[k % len(_MARKERS)]


def axes_or_new(ax: Axes | None, size: tuple[float, float] | None = None, **options: Any) -> Any:
    if isinstance(ax, Axes):
        return ax
    if ax is not None:
        raise BdtError(f"`ax` must be a matplotlib Axes, not {ax!r}. Give the other options by name.")
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained").add_subplot(**options)


def divided(frame: Axes, rows: int, columns: int, **options: Any) -> GridSpecFromSubplotSpec:
    """Hide an Axes, and share its place among panels."""
    place = frame.get_subplotspec()
    if place is None:
        raise BdtError("`ax` must be a subplot, so that it can be divided. Make it with add_subplot.")
    frame.set_axis_off()
    return place.subgridspec(rows, columns, **options)


def text_options(text: str) -> dict[str, Any]:
    """Draw a user's text as it is, in installed fonts that have its letters if there are any."""
    others = dict.fromkeys(filter(None, (_family_with(letter) for letter in text if not letter.isascii())))
    return {"parse_math": False} | ({"fontfamily": [*rcParams["font.family"], *others]} if others else {})


@cache
def _family_with(letter: str) -> str | None:
    """Find a font that has a letter. Return None if the default font has it, or if no font does."""
    if font_manager.get_font(font_manager.findfont("DejaVu Sans")).get_char_index(ord(letter)):
        return None
    for path in _installed_fonts():
        # A file that FreeType cannot read, or that has only bitmaps, is of no use.
        with suppress(RuntimeError, OSError, NotImplementedError):
            if (font := font_manager.get_font(path)).get_char_index(ord(letter)):
                _register(path)
                return font.family_name
    return None


@cache
def _installed_fonts() -> list[str]:
    return sorted(
        font_manager.findSystemFonts(), key=lambda path: ("Regular" not in path, "Sans" not in path, path)
    )


_register = cache(font_manager.fontManager.addfont)


def shown(label: Hashable) -> str:
    text = "".join(character if character.isprintable() else " " for character in as_character(label))
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


def name_axes(ax: Any, names: Sequence[Hashable]) -> None:
    for axis, name in zip("xyz", names, strict=False):
        getattr(ax, f"set_{axis}label")(shown(name), **text_options(shown(name)))


def class_legend(
    ax: Axes,
    labels: Sequence[Hashable],
    *extra: Line2D,
    as_bars: bool = False,
    styles: Sequence[int] = (),
    **options: Any,
) -> None:
    """Add a legend of the classes.

    The texts are set afterwards, because matplotlib hides a label that starts with an underscore.
    """
    named = labels[:MOST_IN_A_LEGEND]
    handles: list[Artist] = [
        Patch(facecolor=(colour(k), BAR_OPACITY), edgecolor=colour(k))
        if as_bars
        else Line2D([], [], color=colour(k), marker=marker(k), linestyle="")
        for k in (styles or range(len(labels)))[: len(named)]
    ]
    texts = [shown(label) for label in named]
    if len(labels) > len(named):
        handles.append(Line2D([], [], linestyle=""))
        texts.append(f"and {len(labels) - len(named)} more")
    texts += [str(handle.get_label()) for handle in extra]
    legend = ax.legend([*handles, *extra], ["x"] * len(texts), fontsize="small", framealpha=0.85, **options)
    for entry, text in zip(legend.get_texts(), texts, strict=True):
        entry.set(text=text, **text_options(text))


def room_for_a_legend(width: float, height: float, classes: int) -> tuple[float, float]:
    """Return a figure's size, made taller if its legend would squeeze the axes."""
    return width, max(height, 1.2 + 0.2 * min(classes, MOST_IN_A_LEGEND))


def plot_limits(rule: GaussianRule, lims: ArrayLike | None, dimension: int, function: str) -> Floats:
    """Return (low, high) for each axis: those given, or 3.5 standard deviations around every mean."""
    if not isinstance(rule, GaussianRule):
        raise BdtError(f"{function}() draws a GaussianRule. For an lda or qda fit, pass fit.rule.")
    if rule.means.shape[1] != dimension:
        raise BdtError(
            f"{function}() draws a rule in {dimension}-D, not {rule.means.shape[1]}-D. "
            "There are densities() for 1-D, regions() for 2-D and surface() for 3-D."
        )
    if lims is None:
        reach = 3.5 * np.sqrt(np.diagonal(rule.covariances, axis1=1, axis2=2))
        return np.column_stack([(rule.means - reach).min(axis=0), (rule.means + reach).max(axis=0)])
    limits = checks.vector(np.ravel(lims), "lims", 2 * dimension).reshape(dimension, 2)
    if np.any(limits[:, 0] >= limits[:, 1]):
        raise BdtError("`lims` must give each axis a low limit and then a higher one.")
    return limits
