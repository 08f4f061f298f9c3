"""Turn a report into one page."""

import unicodedata
from base64 import b64encode

from bdt._version import __version__
from bdt.report._content import Report

# Those that override the direction of writing, and the two that XML forbids.
_UNPRINTABLE = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufffe\uffff")


def printable(text: str, keep: str = "") -> str:
    """Spell out control characters, as Python would."""
    if text.isprintable():
        return text

    def is_control(character: str) -> bool:
        return unicodedata.category(character) in ("Cc", "Cs") or character in _UNPRINTABLE

    return "".join(
        ascii(character)[1:-1] if is_control(character) and character not in keep else character
        for character in text
    )


def render(report: Report, listing: str) -> str:
    """Return one page that needs no other file, no script and no network. `listing` names its companions."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("bdt.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value, keep="\n") if type(value) is str else value,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["data_url"] = lambda png: "data:image/png;base64," + b64encode(png).decode()
    return environment.get_template("page.html").render(report=report, listing=listing, version=__version__)
