"""Gather a recording's observations into items, and read the cells of what they print."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from bdt.parity.items._item import Item, Side, Values
from bdt.parity.items._names import give_names
from bdt.parity.items._pieces import Author
from bdt.parity.items._precision import Rounding, general_rounding, rounding_in
from bdt.parity.items._roles import CLOCKS, give_roles
from bdt.parity.items._transcript import Transcript
from bdt.parity.recording import PICTURES, PRINTERS, Form, Observation, Recording


def side_of(recording: Recording) -> Side:
    """Return a recording's items, each with its cells, its role and its names."""
    values = Values()
    items = list(_items_in(recording, values))
    transcript = _read_output(recording, [item for item in items if item.is_printed], values)
    give_roles(items, recording)
    give_names(items)
    return Side(recording, items, transcript.shown_numbers)


def _read_output(recording: Recording, printed: Sequence[Item], values: Values) -> Transcript:
    """Read all the output in the order that it was printed, and give its cells to their items."""
    general = general_rounding(recording.statements)
    authors = {item: _author_of(item.first, general) for item in printed}
    item_of = {observation: item for item in printed for observation in item.observations}
    transcript = Transcript(values)
    for output in recording.observations:
        if (item := item_of.get(output)) is not None:
            transcript.add(output, authors[item], item.printed_cells)
    transcript.finish()
    for item in printed:
        if item.variable:
            _label_by_variable(item)
    return transcript


def _items_in(recording: Recording, values: Values) -> Iterator[Item]:
    """Yield the items. All that one statement printed, when called from one place, is one item."""
    repeated: dict[object, Item] = {}
    for observation in recording.observations:
        key = (
            (observation.statement, *observation.callers) if observation.form is Form.OUTPUT else observation
        )
        if key in repeated:
            repeated[key].observations.append(observation)
        elif observation.form is not Form.FILE or not _is_a_picture(observation, recording):
            repeated[key] = Item([observation], values, variable=_variable_of(observation))
            yield repeated[key]


def _is_a_picture(file: Observation, recording: Recording) -> bool:
    """Tell whether a file is a saved figure, which counts where it is drawn and not again as a file."""
    has_figures = any(observation.form is Form.FIGURE for observation in recording.observations)
    return has_figures and PurePosixPath(file.name).suffix.lower() in PICTURES


def _variable_of(observation: Observation) -> str:
    """Return the name of a variable or a file, or that of the one variable that a statement prints."""
    if observation.form is Form.FIGURE:
        return "figure"
    if observation.form is not Form.OUTPUT:
        return observation.name
    shown = [source for source in observation.inputs if source.name and source.form is not Form.COUNTER]
    is_bare = observation.called <= PRINTERS | {"round", "signif"} and observation.load is not None
    return shown[0].name if is_bare and len(shown) == 1 else ""


def _author_of(output: Observation, general: Rounding) -> Author:
    """Gather what the code behind some output spells out, and how it rounds."""
    behind = [statement for observation in output.lineage() for statement in observation.statements]
    # Text may be spelt out by the statements that called it, by functions that it calls, or in a variable.
    spelling = [*output.statements, *output.callers]
    for source in output.inputs:
        if not source.name or _is_wording(source):
            spelling += source.statements
    return Author(
        general | rounding_in([*behind, *output.callers]),
        [text for statement in spelling for text in statement.texts],
        reads_the_clock=bool(output.called & CLOCKS),
    )


def _is_wording(observation: Observation) -> bool:
    """Tell whether a variable was pasted together to be printed, as a title or a sentence is."""
    return observation.form is not Form.COUNTER and bool(
        observation.called & {"paste", "paste0", "sprintf", "glue", "format"} or not observation.called
    )


def _label_by_variable(item: Item) -> None:
    """Label printed cells by the name of their variable, as a heading would."""
    for cell in item.printed_cells:
        cell.context |= item.words
        cell.labels = cell.labels or item.words
