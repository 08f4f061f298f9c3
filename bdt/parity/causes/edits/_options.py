"""Make the edits that a call's own options allow. The port's Python finds those, in a run of their own."""

from collections.abc import Iterable, Sequence

import libcst as cst

from bdt._errors import listed
from bdt.parity.causes._entry import ChangeCall, Edit, Known, SetKeywords, Substitute
from bdt.parity.causes.edits._editing import Change, before_and_after, edited
from bdt.parity.causes.edits._sites import PortSource, Site
from bdt.parity.causes.edits._suspects import ENTRIES, Suspect
from bdt.parity.running import FoundOption

_ARRANGEMENTS = {
    "exchanged": "its first two arguments exchanged",
    "transposed": "its first argument transposed",
}


def with_calls_watched(source: PortSource, sites: Sequence[Site]) -> list[str]:
    """Return the cells with each of these calls wrapped, under its number in the list."""
    wrappers = []
    for number, site in enumerate(sites):
        edit = Substitute(f'_bdt_options({number}, {{function}}, "{site.function}")({{args}})')
        change = Change(site, _searched("", edit), edit)
        if isinstance(site.node, cst.Call) and before_and_after(source, [change]):
            wrappers.append(change)
    return edited(source, wrappers)


def option_suspects(
    source: PortSource, sites: Sequence[Site], options: Iterable[FoundOption]
) -> list[Suspect]:
    """Return an edit for each option that the run found.

    Those that were seen to have an effect come first.
    """
    found: dict[Suspect, None] = {}
    for option in sorted(options, key=lambda option: not option["has_effect"]):
        site, names = sites[option["site"]], [name for name, _ in option["keywords"]]
        edits: list[Edit] = (
            [SetKeywords(tuple((name, code) for name, code in option["keywords"]))] if names else []
        )
        if option["function"] or option["arrangement"]:
            edits.append(ChangeCall(option["function"], option["arrangement"]))
        known = _searched(_reason(site, option), edits[0], ", ".join(option["positional"]))
        changes = tuple(Change(site, known, edit) for edit in edits)
        if before_and_after(source, changes):
            found[Suspect(changes, (site, *names), True, option["hits"], option["tries"])] = None
    return list(found)


def _searched(why: str, edit: Edit, signature: str = "") -> Known:
    return Known("", "", why, edit, ("", ""), signature)


def _reason(site: Site, option: FoundOption) -> str:
    """Say why an option matters: in the table's words if an entry sets the same keywords, or else plainly."""
    names = [name for name, _ in option["keywords"]]
    if not (option["function"] or option["arrangement"]):
        for known in ENTRIES:
            sets_them = (
                isinstance(known.edit, SetKeywords) and [name for name, _ in known.edit.keywords] == names
            )
            if sets_them and site.is_one_of(known.python):
                return known.why
        if names[0].startswith("formula"):
            return "R reads the model's terms in another way, which this formula spells out."
    ways = [_ARRANGEMENTS[option["arrangement"]]] if option["arrangement"] else []
    ways += [f"another {listed(names)}".replace("'", "`")] if names else []
    own = site.function.rstrip("()").rpartition(".")[2]
    how = f" with {' and '.join(ways)}" if ways else ""
    if option["function"]:
        return f"R's value is what {option['function']} gives{how}, and not {own}."
    return f"R's value is what {own} gives{how}."
