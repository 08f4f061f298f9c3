"""Tell a script's results from the rest of its items.

A result is what the analysis delivers: whatever it prints, writes or draws, and any variable that nothing
later uses. The exceptions are few, and each is listed in the report: a look at the data, a timing, and text
that holds no value.
"""

from collections.abc import Sequence

from bdt.parity.items._cell import Cell
from bdt.parity.items._item import Item, Role
from bdt.parity.recording import PRINTERS, Form, Observation, Recording, is_a_look
from bdt.parity.values import Array, Opaque, holds_a_result, leaves

CLOCKS = frozenset(["Sys.time", "Sys.Date", "date", "proc.time", "system.time", "now", "today", "timestamp"])
# What is computed from the clock with only these is still a timing.
_TIME_KEEPING = PRINTERS | CLOCKS | frozenset([
    "-", "/", "*", "[", "[[", "$", "difftime", "as.numeric", "as.double", "unname", "round", "signif",
    "format", "cat", "message", "paste", "paste0", "sprintf", "c",
])  # fmt: skip
_ABOUT_THE_SESSION = frozenset([
    "getwd", "ls", "search", "dev.off", "packageVersion", "require", "requireNamespace", "library",
    "gc", "file.exists", "dir.create", "file.remove", "file.copy", "Sys.setlocale", "Sys.setenv",
    "citation", "dev.copy", "dev.copy2pdf", "dev.print", "dev.cur", "dev.set", "png", "pdf", "jpeg", "svg",
])  # fmt: skip
_PATH_MAKERS = frozenset(
    ["c", "file.path", "here", "paste", "paste0", "cols", "suppressMessages", "as.data.frame"]
)
_LOADERS = frozenset(
    ["load", "data", "fread", "vroom", "scan", "Sys.getenv", "commandArgs", "fromJSON", "yaml.load_file"]
)


def _source_of_excerpt(item: Item) -> Observation | None:
    """Return the table whose head or tail an item prints, if that is a result and no mere look.

    The head of a ranking is a result. So is that of a table which was made only to be shown.
    """
    if not (item.is_printed and is_a_look(item.first.called) and item.first.called & {"head", "tail"}):
        return None
    for source in (source for source in item.first.inputs if source.name):
        is_ranked = bool(source.called & {"sort", "order", "arrange", "setorder"})
        is_read_in = any(name.startswith("read") or name in _LOADERS for name in source.called)
        if (is_ranked or not source.is_used) and not is_read_in:
            return source
    return None


def give_roles(items: Sequence[Item], recording: Recording) -> None:
    """Set each item's role. The items must be in the order that they were made."""
    excerpts = {item: source for item in items if (source := _source_of_excerpt(item))}
    for source in excerpts.values():
        source.is_used = True
    timings: set[Observation] = set()
    for item in items:
        if item in excerpts or item.form is Form.FIGURE:
            item.role = Role.RESULT
        elif _is_a_timing(item.first, timings):
            item.role = Role.TIMING
            timings.add(item.first)
        elif item.is_printed:
            item.role = _role_of_output(item)
        elif item.form is Form.FILE:
            item.role = Role.TEXT if item.is_prose and not _has_values(item.cells()) else Role.RESULT
        else:
            item.role = Role.RESULT if _is_a_final_value(item, recording) else Role.STEP


def _role_of_output(item: Item) -> Role:
    first = item.first
    if is_a_look(first.called) or _is_about_the_session(first):
        return Role.LOOK
    if first.is_withheld:
        return Role.RESULT if first.is_needed else Role.TEXT
    has_values = _has_values(item.printed_cells) if item.printed_cells else _holds_values(item)
    return Role.RESULT if has_values else Role.TEXT


def _is_about_the_session(output: Observation) -> bool:
    asks_about_it = not output.called.isdisjoint(_ABOUT_THE_SESSION)
    return asks_about_it and output.called <= _ABOUT_THE_SESSION | _TIME_KEEPING and not output.inputs


def _has_values(cells: Sequence[Cell]) -> bool:
    return any(not cell.is_label for cell in cells)


def _is_a_final_value(item: Item, recording: Recording) -> bool:
    """Tell whether a variable is a result: the script computed it, and then left it unused."""
    first = item.first
    if item.form is not Form.VARIABLE or first.is_used or first.is_removed:
        return False
    is_in_a_helper = first.owner and not first.is_in_main
    if is_in_a_helper or _is_an_input(first) or _is_a_placeholder(first):
        return False
    if first.is_withheld:
        return first.is_needed
    return holds_a_result(item.value()) and not _is_from_the_environment(item, recording)


def _holds_values(item: Item) -> bool:
    """Tell whether output with no cells still has values.

    It may be too large to have cells, or come from stored answers that have no text.
    """
    shown = [item.values(observation) for observation in item.observations if observation.load is not None]
    has_text = any(observation.text for observation in item.observations)
    return any(
        (isinstance(part, Array) and part.values.size > has_text)
        or (isinstance(part, Opaque) and "MB" in part.kind)
        for value in shown
        for _, part in leaves(value)
    )


def _is_a_timing(observation: Observation, timings: set[Observation]) -> bool:
    """Tell whether a value comes only from the clock, or from these earlier timings."""
    called = observation.called
    if "system.time" in called and "proc_time" in observation.classes:
        return True
    own_calls = {call.name for statement in observation.statements[:1] for call in statement.calls}
    if "system.time" in own_calls and own_calls <= _TIME_KEEPING:
        return True
    has_a_source = bool(called & CLOCKS or observation.inputs)
    return has_a_source and called <= _TIME_KEEPING and timings.issuperset(observation.inputs)


def _is_an_input(variable: Observation) -> bool:
    """Tell whether a variable is only what was read from a file, the command line or the environment."""
    called = variable.called
    picks_one_value = bool(called) and called <= {"$", "[["} and variable.rows == 1
    if picks_one_value and len(variable.inputs) == 1:
        return _is_an_input(variable.inputs[0])  # one setting of several, such as a password
    readers = {name for name in called if name in _LOADERS or name.startswith(("read", "col_"))}
    return bool(readers) and called <= readers | _PATH_MAKERS


def _is_a_placeholder(variable: Observation) -> bool:
    """Tell whether this is a name's first, literal value, as in `best <- 0` before a loop."""
    return (
        variable.is_replaced
        and not variable.inputs
        and variable.called <= {"c", "list", "-", "numeric", "character"}
    )


def _is_from_the_environment(item: Item, recording: Recording) -> bool:
    value = item.value()
    if not (recording.environment and isinstance(value, Array) and value.values.size == 1):
        return False
    return str(value.values.flat[0]).removesuffix(".0") in recording.environment.values()
