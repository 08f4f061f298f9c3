"""Find each of R's results its partner."""

from pathlib import Path

from bdt._errors import BdtError, suggestion
from bdt.parity.values import folded


def partners_by_name(
    chosen: list[str], in_r: list[str], in_python: list[str], by_hand: dict[str, str], port: Path
) -> dict[str, str]:
    """The same name; or that with underscores for dots; or a name that is alone in being nearly the same."""
    for partner in by_hand.values():
        if partner not in in_python:
            raise BdtError(f"{port} leaves no variable {partner!r}. {suggestion(partner, in_python)}")
    partners = dict(by_hand)
    for key in (str, lambda name: name.replace(".", "_"), folded):
        free_in_r = [name for name in in_r if name not in partners]
        free_in_python = [name for name in in_python if name not in partners.values()]
        their_keys, our_keys = list(map(key, free_in_r)), list(map(key, free_in_python))
        for name, each in zip(free_in_r, their_keys, strict=True):
            if their_keys.count(each) == our_keys.count(each) == 1:
                partners[name] = free_in_python[our_keys.index(each)]
    return {name: partners[name] for name in chosen if name in partners}
