"""Give each item two names: one by its line, and one that survives an added line."""

import re
from collections import Counter
from collections.abc import Sequence

from bdt.parity.items._item import Item
from bdt.parity.recording import Form

_MOST_LABEL_LENGTH = 50
_PLACEHOLDER = re.compile(r"%[-+ #0,']*\d*(?:\.\d+)?[dfegsi]|\{[^{}]*\}")
_COMMENT = re.compile(r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|#.*""")


def give_names(items: Sequence[Item]) -> None:
    """Set each item's name, label and order.

    A variable's last value has the variable's name. Any other item has its line too, as in fit@12 or
    printed@20.
    """
    holders: dict[str, Item] = {}
    for item in items:
        is_last = item.form not in (Form.OUTPUT, Form.FIGURE) and not item.first.is_replaced
        if is_last and (item.variable not in holders or _rank(item) >= _rank(holders[item.variable])):
            holders[item.variable] = item
    names, labels = Counter[str](), Counter(holders.keys())
    for order, item in enumerate(items):
        item.order = order
        if item.is_printed and not item.first.wording:
            item.first.wording = _wording(item)  # stored answers keep it, as they may leave out the text
        if holders.get(item.variable) is item:
            item.name = item.label = item.variable
            continue
        name, label = f"{'printed' if item.is_printed else item.variable}@{_place(item)}", _label(item)
        names[name] += 1
        labels[label] += 1
        item.name = name if names[name] == 1 else f"{name}.{names[name]}"
        item.label = label if labels[label] == 1 else f"{label}#{labels[label]}"


def _rank(item: Item) -> tuple[bool, bool, bool]:
    """Rank the items that share a name.

    A variable comes before a file, and the top level before a function.
    """
    return item.form is not Form.FILE, not item.first.owner, item.first.is_in_main


def _place(item: Item) -> str:
    statement = item.statement
    if statement is None:
        return ""
    return str(statement.line) if statement.cell is None else f"{statement.cell}:{statement.line}"


def _label(item: Item) -> str:
    """Return a name that survives an added line. It comes from the code alone, so it quotes no data."""
    first = item.first
    if item.form is Form.FIGURE:
        return f"figure of {_as_a_name(_shortened(_code(item)))}"
    if not item.is_printed:
        owner = first.owner + (f"#{first.call}" if first.call > 1 else "")
        return f"{owner}/{item.variable}" if owner else f"earlier {item.variable}"
    return _as_a_name(first.wording)


def _wording(item: Item) -> str:
    """Return the first words of the code's own that a statement prints, or else its code."""
    first = item.first
    statements = [*first.statements[:1], *first.callers]
    texts = (_PLACEHOLDER.sub(" ", text) for statement in statements for text in statement.texts)
    shown = "".join(observation.text for observation in item.observations[:5])
    for text in texts if first.load is None else ():
        phrase = " ".join(re.findall(r"[^\W\d][\w'-]*|\d[\d.]*%?", text))
        if re.search(r"[^\W\d]{2}", phrase) and phrase.split()[0] in shown:
            return _shortened(phrase)
    return _shortened(_code(item)) or "printed"


def _code(item: Item) -> str:
    code = _COMMENT.sub(lambda found: found[1] or "", item.statement.code if item.statement else "")
    return " ".join(code.replace('"', "'").split())


def _as_a_name(text: str) -> str:
    """Drop the commas and equals signs at which the command line splits names, and a plan's dollar signs."""
    return " ".join(re.sub(r"[,=]", " ", text.replace("$", ".")).split())


def _shortened(text: str) -> str:
    if len(text) <= _MOST_LABEL_LENGTH:
        return text
    whole_words = text[: _MOST_LABEL_LENGTH + 1].rpartition(" ")[0]
    return whole_words or text[:_MOST_LABEL_LENGTH]
