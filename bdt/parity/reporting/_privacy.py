"""Keep out of a report what came from the environment, and where the user's home is."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from bdt.parity.items import Item
from bdt.parity.recording import Recording
from bdt.parity.values import Array, leaves
from bdt.parity.verdicts import Audit, Finding

Anything = TypeVar("Anything")

# A shorter value, such as 2, also turns up by chance. It is withheld only from what was computed from it.
_LEAST_TELLING_LENGTH = 6
# A key is withheld even if no script was seen to read it, since a shell command may have.
_LEAST_SECRET_LENGTH = 12
_NAME_OF_A_KEY = re.compile("KEY|TOKEN|SECRET|PASS|PWD|AUTH|CREDENTIAL|URL|DSN", re.IGNORECASE)
_MOST_NUMBERS_SEARCHED = 1_000
_WITHHELD = "Its values are not shown, since one of them came from the environment."


class Secrets:
    """This knows the environment variables that either script read, and any other that looks like a key."""

    def __init__(self, recordings: Sequence[Recording]) -> None:
        texts = (
            text for recording in recordings for statement in recording.statements for text in statement.texts
        )
        named = set(re.findall(r"\w+", " ".join(texts)))
        self._values = {
            name: text
            for name, text in os.environ.items()
            if _is_like_a_key(text) and (name in named or _NAME_OF_A_KEY.search(name))
        }
        for recording in recordings:
            self._values |= recording.environment
        self._stand_ins = {
            text: f"${name}" for name, text in self._values.items() if len(text) >= _LEAST_TELLING_LENGTH
        }
        if len((home := Path.home()).parts) > 1:
            self._stand_ins |= {os.fspath(home): "~", home.as_posix(): "~"}
        longest_first = sorted(self._stand_ins, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(_as_whole_words, longest_first)) or r"(?!)")

    def without(self, content: Anything) -> Anything:
        """Return any nest of records, lists and texts, with a stand-in for each secret."""
        cleaned: Any = content
        if type(content) is str:
            cleaned = self._pattern.sub(lambda found: self._stand_ins[found[0]], str(content))
        elif isinstance(content, list | tuple):
            cleaned = [self.without(element) for element in content]
        elif isinstance(content, pd.DataFrame):
            cleaned = content.map(self.without)
        elif isinstance(content, Mapping):
            cleaned = {self.without(key): self.without(value) for key, value in content.items()}
        elif is_dataclass(content) and not isinstance(content, type):
            cleaned = replace(
                content,
                **{field.name: self.without(getattr(content, field.name)) for field in fields(content)},
            )
        return cleaned  # type: ignore[no-any-return]

    def are_in(self, item: Item) -> bool:
        """Tell whether an item holds the value of an environment variable, or prints it."""
        named = {
            text
            for observation in item.lineage()
            for statement in observation.statements
            for text in statement.texts
        }
        secrets = [text for name, text in self._values.items() if text in self._stand_ins or name in named]
        # Code that reads a key may cut it, or change its case.
        for text in (text for name, text in self._values.items() if name in named and _is_like_a_key(text)):
            secrets += [text[: len(text) // 2], text[len(text) // 2 :]]
        if not secrets:
            return False
        pattern = re.compile("|".join(map(_as_whole_words, secrets)), re.IGNORECASE)
        return any(map(pattern.search, _texts_of(item)))

    def withhold_from(self, audit: Audit) -> None:
        """Leave a finding with values only if they differ, matter to the verdict, and hold no secret."""
        shown = {
            result
            for finding in audit.findings
            if finding.is_needed
            for result in (finding, *finding.follows)
        }
        for finding in audit.findings:
            comparison = finding.comparison
            if finding.figure is not None and any(map(self.are_in, (finding.item, *finding.partners))):
                finding.figure = None  # its pictures would show the value
            if comparison.passed:
                _strip(finding, comparison.detail)
            elif finding not in shown:
                _strip(finding, "It differs." if comparison.differing else comparison.detail)
            elif finding.partners and any(map(self.are_in, (finding.item, *finding.partners))):
                _strip(finding, _WITHHELD)
                finding.unchecked_parts = []


def _strip(finding: Finding, detail: str) -> None:
    finding.comparison = replace(finding.comparison, worst=None, detail=detail)
    finding.cells = finding.points = None
    finding.rows = finding.rows and finding.rows.without_keys()


def _is_like_a_key(text: str) -> bool:
    """Tell whether a text is long and odd. A path or a plain name may well be a label in the data too."""
    is_a_name = re.fullmatch(r"[a-z_. ]*", text) is not None or Path(text).is_absolute()
    return len(text) >= _LEAST_SECRET_LENGTH and not is_a_name


def _as_whole_words(text: str) -> str:
    """Return a pattern for a text. A short one, or a path, must not be just a part of a longer word."""
    start = r"(?<![\w.])" if text[0].isalnum() and len(text) < _LEAST_TELLING_LENGTH else ""
    end = r"(?![^\W_]|\.\d)" if len(text) < _LEAST_TELLING_LENGTH or text.startswith(("/", "\\")) else ""
    return start + re.escape(text) + end


def _texts_of(item: Item) -> Iterable[str]:
    """Yield all the text of an item in which a secret could stand."""
    yield from item.figure.texts if item.figure else ()
    for observation in item.observations:
        yield observation.text
        if item.is_reported and observation.load is not None and isinstance(prose := observation.load(), str):
            yield prose
        for path, part in leaves(item.values(observation)):
            yield path
            if isinstance(part, Array):
                yield _as_text(part)


def _as_text(array: Array) -> str:
    axes = [index for index in array.names if index is not None and index.dtype.kind not in "iu"]
    lines = [str(name) for index in axes for name in index]
    if array.is_text or array.values.size <= _MOST_NUMBERS_SEARCHED:
        lines += [str(value).removesuffix(".0") for value in array.values.flat]
    return "\n".join(lines)
