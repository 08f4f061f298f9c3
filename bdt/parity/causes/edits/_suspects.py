"""List the known differences that a value's calls suggest."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from bdt.parity.causes._entry import Hint, Known, Options
from bdt.parity.causes.edits._editing import Change, before_and_after
from bdt.parity.causes.edits._sites import PortSource, Site
from bdt.parity.causes.known import KNOWN, WITHOUT_EDITS

ENTRIES = [known for family in KNOWN.values() for known in family]


@dataclass(frozen=True)
class Suspect:
    """These are changes that are tried as one. Two suspects with one `key` are alternatives."""

    changes: tuple[Change, ...]
    key: object
    is_searched: bool = False  # it is one of a call's own options, and not from the table
    hits: int = field(default=0, compare=False)  # how many more of R's numbers the call then gave
    tries: int = field(default=1, compare=False)  # how many variants of the call it took to find that

    @property
    def known(self) -> Known:
        return self.changes[0].known


def suspects(
    source: PortSource,
    lines: Sequence[tuple[int, int]],
    r_calls: Sequence[tuple[str, Mapping[str, str]]] | None,
    drew: bool,
) -> list[Suspect]:
    """Return the edits of the known differences whose functions both sides call.

    `lines` are the port's that the value came from, nearest first, as a cell's place and a line. `r_calls`
    are the functions that R's value came from, with their options, or None if those are not known. `drew`
    tells whether R drew random numbers for it.
    """
    called = [name for name, _ in r_calls or ()]
    found: dict[Suspect, None] = {}
    for site in source.sites_at(lines):
        for known in (entry for entry in ENTRIES if site.is_one_of(entry.python)):
            if known.is_draw:
                if (drew or r_calls is None) and (changes := _draws(source)):
                    found[Suspect(changes, "draws")] = None
                continue
            given = (
                [{}] if r_calls is None else [options for name, options in r_calls if name in known.r.split()]
            )
            for change in _changes(source, site, known, given, called):
                found[Suspect((change,), (site, known.why))] = None
    return list(found)


def suggestions(source: PortSource, lines: Collection[tuple[int, int]], called: Collection[str]) -> list[str]:
    """Say how the two sides' calls are known to differ, where no edit can be tried."""
    sites = source.sites_at(lines)

    def fits(hint: Hint) -> bool:
        is_called = any(name in called for name in hint.r.split()) and hint.only_after in ("", *called)
        return is_called and any(site.is_one_of(hint.python) for site in sites)

    return [hint.why for hint in WITHOUT_EDITS if fits(hint)]


def _changes(
    source: PortSource,
    site: Site,
    known: Known,
    given: Sequence[Mapping[str, str]],
    called: Collection[str] = (),
) -> list[Change]:
    changes = (
        Change(site, known, edit) for options in given for edit in known.edits(Options(options, called))
    )
    return [change for change in dict.fromkeys(changes) if before_and_after(source, [change])]


def _draws(source: PortSource) -> tuple[Change, ...]:
    """Return the changes for every draw of the port and its seed. With no seed, it has no stream to match."""
    draws = [known for known in ENTRIES if known.is_draw]
    pairs = ((site, known) for site in source.sites for known in draws if site.is_one_of(known.python))
    changes = tuple(change for site, known in pairs for change in _changes(source, site, known, [{}]))
    return changes if any(change.known.r == "set.seed" for change in changes) else ()
