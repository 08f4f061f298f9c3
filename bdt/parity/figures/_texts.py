"""Match text. Its wording and its exact place are style, but its numbers and what it points at are data."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from bdt._data import Floats, Mask
from bdt._errors import listed
from bdt.parity.figures._form import Layer, Panel
from bdt.parity.figures._labels import CLOSE_LIKENESS, likeness, numbers_in, words_in
from bdt.parity.figures._match import EXCUSED, LONE, Match, Task, by_layer
from bdt.parity.figures._numbers import joined
from bdt.parity.judge import Cause

_MOST_TEXTS = 2_000
# A label may be nudged by this share of the panel, to keep clear of its mark.
_MOST_NUDGE = 0.1
_STRICT_SIGNS = str.maketrans("≤≥", "<>")


def match_texts(task: Task) -> Match:
    """Find the labels with a wrong number or at a wrong mark. Every other label is excused."""
    r_texts, texts = ([text for layer in side for text in layer.texts] for side in (task.r, task.python))
    r_marks, marks = np.full(len(r_texts), EXCUSED), np.full(len(texts), EXCUSED)
    match = Match(by_layer(r_marks, task.r), by_layer(marks, task.python))
    if max(len(r_texts), len(texts)) > _MOST_TEXTS:
        if sorted(r_texts) != sorted(texts):
            match.notes.doubts.append(f"A panel has more than {_MOST_TEXTS:,} labels, which is the limit.")
        return match
    r_is_wrong, is_wrong = _with_other_numbers(task, r_texts, texts)
    r_marks[r_is_wrong] = marks[is_wrong] = LONE
    for r_row, row in _misplaced(task, _namesakes(r_texts, texts)):
        r_marks[r_row] = marks[row] = LONE
    r_names, names = _unshared_names(r_texts, texts), _unshared_names(texts, r_texts)
    if r_names and task.r_panel.kinds == {"text"}:  # the labels are all its data
        r_marks[np.isin(r_texts, r_names)] = LONE
    elif len(r_names) == len(names) > 1:
        match.notes.causes[Cause.LABELS] = f"R writes {listed(r_names)}, and the port {listed(names)}."
    elif r_names:
        match.notes.unchecked.append(f"Only R writes {listed(r_names)}.")
    return match


def _with_other_numbers(task: Task, r_texts: Sequence[str], texts: Sequence[str]) -> tuple[Mask, Mask]:
    """Tell which of R's labels have a number that the port lacks, and which of the port's are new."""
    shown = _numbers([*texts, task.python_panel.title, *task.python_panel.captions])
    if not len(_numbers(texts)):  # labels that only repeat the heights of their bars may be left out
        shown = np.vstack([shown, _drawn_values(task.r_panel)])
    r_is_wrong = np.array([_is_a_statistic(text) and not _has_only(text, shown) for text in r_texts], bool)
    if not r_is_wrong.any():
        return r_is_wrong, np.zeros(len(texts), bool)
    r_shown = _numbers(r_texts)
    return r_is_wrong, np.array([not _has_only(text, r_shown) for text in texts], bool)


def _unshared_names(texts: Sequence[str], others: Sequence[str]) -> list[str]:
    names = [text for text in dict.fromkeys(texts) if not _is_a_statistic(text)]
    scores = likeness(names, others)
    return [name for name, own in zip(names, scores, strict=True) if not own.any()]


def _is_a_statistic(text: str) -> bool:
    """Tell a number, or a statistic with its name, from a name with digits in it, such as "Plot 12"."""
    has_decimals = any(half < 0.5 for _, half in numbers_in(text))
    return has_decimals or bool(set(text) & set("=%<>")) or not _words(text)


def _words(text: str) -> set[str]:
    return {word for word in words_in(text) if word.isalpha()}


def _numbers(texts: Sequence[str]) -> Floats:
    """Return a row for each number in some texts, with its value and half the unit of its last digit."""
    return np.array([number for text in texts for number in numbers_in(text)]).reshape(-1, 2)


def _drawn_values(panel: Panel) -> Floats:
    marks = [layer for layer in panel.layers if layer.kind != "text"]
    values = joined([column for layer in marks for column in layer.columns.values()])
    return np.column_stack([values, np.zeros(len(values))])


def _equals(value: float, half: float, others: Floats) -> np.ndarray:
    """Tell which numbers equal a value to the fewer digits that are shown, or are its per cent."""
    is_equal = np.zeros(len(others), bool)
    for factor in (1, 100, 0.01):
        slack = np.maximum(half, factor * others[:, 1]) * (1 + 1e-6)
        is_telling = (factor == 1) | (abs(value) > 10 * slack)
        is_equal |= (np.abs(factor * others[:, 0] - value) <= slack) & is_telling
    return is_equal


def _has_only(text: str, numbers: Floats) -> bool:
    return all(_equals(*number, numbers).any() for number in numbers_in(text))


def _namesakes(r_texts: Sequence[str], texts: Sequence[str]) -> list[tuple[int, int]]:
    """Pair the labels that say the same as just one of the other side's, which may round its numbers."""

    def parts(side: Sequence[str]) -> tuple[np.ndarray, Floats]:
        # Stars stand for a p-value.
        words = np.array([" ".join(sorted(_words(text))) + "*" * text.count("*") for text in side], object)
        return words, np.array([(numbers_in(text) or [(0.0, 0.0)])[0] for text in side]).reshape(-1, 2)

    (r_words, r_numbers), (words, numbers) = parts(r_texts), parts(texts)
    rows = [
        (words == own) & _equals(value, half, numbers)
        for own, (value, half) in zip(r_words, r_numbers, strict=True)
    ]
    is_same = np.array(rows, bool).reshape(len(r_texts), len(texts))
    is_same &= (is_same.sum(axis=1, keepdims=True) == 1) & (is_same.sum(axis=0) == 1)
    return [(r_row, row) for r_row, row in np.argwhere(is_same).tolist()]


def _misplaced(task: Task, pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return those pairs of labels in which the port's stands at another mark than R's."""
    if len(pairs) < 2:
        return []
    r_rows, rows = np.array(pairs).T
    r_places = _as_shares_of(task.r_panel, task.r)[r_rows]
    places = _as_shares_of(task.r_panel, task.python)[rows]
    places -= np.median(places - r_places, axis=0)  # all may be moved alike, as from inside bars to above
    distances = np.linalg.norm(r_places[:, None] - places, axis=2)
    own = distances.diagonal()
    is_swapped = (distances.min(axis=1) < own / 2) & (distances.min(axis=0) < own / 2)
    follow_the_data = len(own) > 2 and np.median(own) < 1e-6  # and were not placed by hand
    is_on_another = distances.min(axis=0) < 1e-6
    is_misplaced = ((own > _MOST_NUDGE) & (is_swapped | follow_the_data)) | (is_on_another & (own > 1e-6))
    return [pairs[at] for at in np.flatnonzero(is_misplaced).tolist()]


def _as_shares_of(panel: Panel, texts: Sequence[Layer]) -> Floats:
    """Return the places of some labels, in units of the width and the height that a panel's marks cover."""
    marks = np.ma.masked_invalid(np.vstack([layer.table("xy") for layer in panel.layers]))
    extent = np.ma.filled(marks.max(axis=0) - marks.min(axis=0), 0)
    places = np.vstack([layer.table("xy") for layer in texts])
    return np.nan_to_num(places / np.where(extent > 0, extent, 1), posinf=0, neginf=0)


def faults_in_captions(r: Panel, python: Panel) -> Iterator[str]:
    """Yield a sentence if the axes have each other's titles, and for each caption that has another number."""
    if _have_exchanged_titles(r, python):
        yield f"The port's axes, {python.x.title!r} and {python.y.title!r}, have each other's titles."
    r_captions, captions = _captions_of(r), [*_captions_of(python), *_placed_texts(python)]
    r_shown, shown = _numbers(r_captions), _numbers(captions)
    by_wording = defaultdict[object, list[str]](list)
    for caption in captions:
        by_wording[_wording(caption)].append(caption)
    for r_caption in filter(_is_a_statistic, dict.fromkeys([*r_captions, *_placed_texts(r)])):
        others = by_wording[_wording(r_caption)] if _words(r_caption) else []
        if any(_say_the_same(r_caption, other) for other in others):
            continue
        if not others and r_caption in r_captions and not _has_only(r_caption, shown):
            others = [
                caption
                for caption in captions
                if _are_alike(r_caption, caption) and not _has_only(caption, r_shown)
            ]
        yield from (f"R writes {r_caption!r}, and the port {other!r}." for other in others[:1])


def _have_exchanged_titles(r: Panel, python: Panel) -> bool:
    r_titles, titles = [r.x.title, r.y.title], [python.x.title, python.y.title]
    scores = likeness(r_titles, titles) * np.outer(list(map(bool, r_titles)), list(map(bool, titles)))
    crossed, straight = np.fliplr(scores).diagonal(), scores.diagonal().max()
    return bool(crossed.min() > straight or (crossed.max() >= CLOSE_LIKENESS and not straight))


def _captions_of(panel: Panel) -> list[str]:
    return [panel.title, *panel.captions, panel.x.title, panel.y.title, *panel.labels]


def _placed_texts(panel: Panel) -> list[str]:
    return [text for layer in panel.layers for text in layer.texts][:_MOST_TEXTS]


def _wording(text: str) -> tuple[str, ...]:
    """Return a text's words in their order, with a blank for each number."""
    return tuple(word if word.isalpha() else "" for word in words_in(text) if word[0].isalnum())


def _say_the_same(text: str, other: str) -> bool:
    """Tell whether two texts of one wording have the same numbers in turn, and no opposite signs."""
    signs = [re.findall("[<>]", wording.translate(_STRICT_SIGNS)) for wording in (text, other)]
    numbers = zip(numbers_in(text), _numbers([other])[:, None], strict=False)
    return (signs[0] == signs[1] or not all(signs)) and all(_equals(*own, twin)[0] for own, twin in numbers)


def _are_alike(text: str, other: str) -> bool:
    """Tell whether the shorter of two texts has half of its words from the other."""
    words, other_words = _words(text), _words(other)
    return 2 * len(words & other_words) >= max(min(len(words), len(other_words)), 1)
