"""Check that marks which agree also fall into the same groups, under the same labels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from bdt._data import Integers
from bdt.parity.figures._form import Layer
from bdt.parity.figures._labels import likeness, value_of
from bdt.parity.figures._match import Match, Task


@dataclass(frozen=True)
class GroupFaults:
    sentence: str = ""
    marks: Integers = field(default_factory=lambda: np.empty(0, np.intp))  # those that are in the wrong group
    unrelated: dict[str, str] = field(default_factory=dict)  # R's labels, with the port's that are unlike


@dataclass(frozen=True)
class _Groups:
    labels: list[str]
    members: np.ndarray  # a row for each group, which tells whether each mark is in it

    @classmethod
    def of(cls, layers: Sequence[Layer], numbers: Sequence[Integers], size: int, by_look: bool) -> "_Groups":
        rows = defaultdict[tuple[str, str], np.ndarray](lambda: np.zeros(size, bool))
        for layer, marks in zip(layers, numbers, strict=True):
            if (layer.label or by_look) and (marks >= 0).any():
                rows[layer.label, "" if layer.label else layer.look][marks[marks >= 0]] = True
        members = np.array(list(rows.values()), bool).reshape(-1, size)
        # Marks that are drawn again over a larger group, to pick them out, are seen only in their own.
        shared, sizes = _overlaps(members, members), members.sum(axis=1)
        is_inside = (shared == sizes) & (sizes < sizes[:, None])
        visible = [own & ~members[inside].any(axis=0) for own, inside in zip(members, is_inside, strict=True)]
        return cls([label for label, _ in rows], np.array(visible, bool).reshape(-1, size))


def _overlaps(groups: np.ndarray, others: np.ndarray) -> Integers:
    """Count the marks that each of some groups shares with each of the others."""
    return np.array([others[:, group].sum(axis=1) for group in groups], int).reshape(len(groups), len(others))


def group_faults(task: Task, match: Match, noun: str, by_look: bool) -> GroupFaults:
    """Check that the port groups and labels its marks as R does.

    With `by_look`, a colour or a symbol makes a group even if no legend names it.
    """
    if len(task.r) == 1 and not task.r[0].label:
        return GroupFaults()
    r = _Groups.of(task.r, match.r, match.next_number, by_look)
    python = _Groups.of(task.python, match.python, match.next_number, by_look)
    mixed = _mixed_group(r, python, noun) if by_look and not _only_decorate(task.r, python) else None
    return mixed or _wrong_labels(r, python, task, noun)


def _only_decorate(r: Sequence[Layer], python: _Groups) -> bool:
    """Tell whether R's colours say no more than its axis does.

    That is so if each place on the axis has one colour, and either each colour has one place or the port has
    no colours.
    """
    looks = defaultdict[float, set[str]](set)
    for layer in r:
        if layer.kind == "points" and np.ptp(layer.x):
            return False
        for place in np.unique(layer.x).tolist():
            looks[place].add(layer.look)
    has_one_each = all(len(own) == 1 for own in looks.values())
    return has_one_each and (len(python.labels) == 1 or len({layer.look for layer in r}) == len(looks))


def _mixed_group(r: _Groups, python: _Groups, noun: str) -> GroupFaults | None:
    """Find a group of R's that the port mixes with another. The port may split one further."""
    shared = _overlaps(r.members, python.members)
    for label, group, counts in zip(r.labels, r.members, shared, strict=True):
        parts = python.members[counts == python.members.sum(axis=1)]
        if (group & ~parts.any(axis=0)).any():
            closest = python.members[counts.argmax()] if len(python.labels) > 1 else np.zeros_like(group)
            which = f"the group {label!r}" if label else "one of R's colours or symbols"
            sentence = f"The port's {noun} are in other groups. It does not set apart those of {which}."
            return GroupFaults(sentence, np.flatnonzero(closest ^ group))
    return None


def _wrong_labels(r: _Groups, python: _Groups, task: Task, noun: str) -> GroupFaults:
    """Find a label of the port's that is more like another of R's, while R's is more like another too."""
    r_labels, labels, unrelated = task.r_panel.labels, task.python_panel.labels, {}
    scores = likeness(r_labels, labels)
    for r_label, group, counts in zip(r.labels, r.members, _overlaps(r.members, python.members), strict=True):
        columns = {at: labels.index(label) for at, label in enumerate(python.labels) if label and counts[at]}
        if not r_label:
            continue
        row = scores[r_labels.index(r_label)]
        # Equal marks may be in two groups. If some hold all of R's group, only the likeliest is judged.
        whole = sorted((row[column], at) for at, column in columns.items() if counts[at] == group.sum())
        for at in [whole[-1][1]] if whole else columns:
            label, score = python.labels[at], row[columns[at]]
            is_another_value = not score and None not in (value_of(r_label), value_of(label))
            if is_another_value or score < min(row.max(), scores[:, columns[at]].max()):
                sentence = f"The {noun} that R labels {r_label!r} are labelled {label!r} in the port."
                return GroupFaults(sentence, np.flatnonzero(group & python.members[at]))
            if not score:
                unrelated[r_label] = label
    return GroupFaults(unrelated=unrelated)
