"""Write numbers, p-values and lists for a sentence."""

from collections.abc import Iterable


def number_text(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def p_text(p: float) -> str:
    return "p < 1e-300" if p < 1e-300 else f"p = {p:.2g}"


def in_words(items: Iterable[str], most: int = 5) -> str:
    """Join some items for a sentence, as in "a, b and 3 more"."""
    items = list(items)
    if len(items) > most:
        items[most - 1 :] = [f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
