"""Turn a recorder's log into a `Recording`.

R's recorder and Python's write the same log, which is a list of records in JSON. Each has a `kind`.

statement, call
    The parsed code. A statement has a `number`, by which other records name it.
turn, sourced
    A top-level statement starts to run, or one of a file that it loads. The records up to the next turn tell
    what it did.
variable, removal, value
    A name is bound or removed, and a value is saved under a number.
output, drawing, figure
    Text is printed or a figure is drawn on, by a stack of `statements`, and a figure is saved.
draw, solver, terms, count, ill-conditioned
    Random numbers were drawn, a solver ran, and so on. `Observation` says what each is for.
handled, passed over, shell, engine
    An error did not end the run, or some code was not run.
version, environment, end
    These tell of the run as a whole.
"""

import pickle
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from bdt._errors import ScriptError
from bdt.parity.figures import Figure, figure_from
from bdt.parity.recording._files_used import files_used, name_from
from bdt.parity.recording._from_files import file_value, r_value
from bdt.parity.recording._lineage import Node, Turn
from bdt.parity.recording._model import Call, Form, Observation, Recording, Statement
from bdt.parity.recording._revive import revived
from bdt.parity.running import NOTEBOOKS, Trace, Workplace

Record = dict[str, Any]


def recording_of(trace: Trace, source: str) -> Recording:
    """Read what a run left. If the script failed, raise its `ScriptError`."""
    if trace.failure is not None:
        raise trace.failure
    return _Reader(trace).recording(source)


class _Reader:
    """This reads a log one turn at a time. A turn is all that one top-level statement did."""

    def __init__(self, trace: Trace) -> None:
        self._trace, self._folder = trace, trace.workplace.folder
        self._by_kind = _by_kind(trace.records)
        self._nodes = _statement_tree(self._by_kind, trace.workplace)
        self._values = {record["number"]: record for record in self._by_kind["value"]}
        self._variables: dict[str, Observation] = {}
        self._functions = dict[str, Node]()
        self._members = {record["figure"]: record["member"] for record in self._by_kind["figure"]}
        self._figures: dict[int, Observation] = {}
        self._observations: list[Observation] = []
        self._unmade: dict[str, str] = {}
        self._calls_seen = Counter[str]()
        self._stream = cache(lambda name: (self._folder / name).read_bytes())
        self._printed_values = cache(lambda member: r_value(self._content(member)))
        self._content_of = cache(lambda member: partial(self._content, member))
        self._writers = self._find_writers()

    def recording(self, source: str) -> Recording:
        for records in self._turns():
            self._read_turn(records)
        for name in self._writers.get(0, {}):  # no statement was seen to write these
            self._observations.append(self._as_file(Observation(Form.FILE), name))
        self._observations += self._files_outside()
        statements = {number: node.statement for number, node in self._nodes.items()}
        (end,) = self._by_kind["end"]
        return Recording(
            self._trace.workplace.script,
            source,
            self._observations,
            files_used(self._trace, statements, end["libraries"]),
            list(statements.values()),
            {record["name"]: record["text"] for record in self._by_kind["version"]},
            {record["name"]: record["text"] for record in self._by_kind["environment"] if record.get("text")},
            self._unmade,
            list(self._caveats()),
            end.get("most_rows") and int(end["most_rows"]),
            [(statements[event["statement"]], event["error"]) for event in self._by_kind["passed over"]],
            self._trace.seconds,
            ill_conditioned={
                statements[n] for event in self._by_kind["ill-conditioned"] for n in event["statements"] if n
            },
        )

    def _find_writers(self) -> dict[int, dict[str, list[int]]]:
        """Return, by turn, the files that were last opened in it, and the statements that opened them."""
        events = [event for event in self._trace.events if event.statements and event.kind != "read"]
        last = {
            event.path: event.statements for event in sorted(events, key=lambda event: event.kind == "write")
        }
        writers = defaultdict[int, dict[str, list[int]]](dict)
        for name, path in self._trace.written.items():
            naming = (node for node in reversed(self._nodes.values()) if _names(node, path.name))
            stack = last.get(path) or next(([node.number, _top_of(node).number] for node in naming), [0])
            is_a_turn = any(record["statement"] == stack[-1] for record in self._by_kind["turn"])
            writers[stack[-1] if is_a_turn else 0][name] = list(dict.fromkeys(stack))
        return writers

    def _files_outside(self) -> Iterator[Observation]:
        """Yield the files that the script wrote by their full paths."""
        events = {event.path: event for event in self._trace.events if event.path in self._trace.outside}
        for path, event in events.items():
            if not path.is_file():
                continue
            statements = [self._nodes[number].statement for number in event.statements[:1] if number]
            file = Observation(Form.FILE, name_from(self._trace.workplace, path), statements)
            file.load, file.content = partial(file_value, path), path.read_bytes
            yield file

    def _turns(self) -> Iterator[list[Record]]:
        turn: list[Record] = []
        for record in self._trace.records:
            if record["kind"] == "turn" and turn:
                yield turn
                turn = []
            if turn or record["kind"] == "turn":
                turn.append(record)
        if turn:
            yield turn

    def _read_turn(self, records: list[Record]) -> None:
        """Add the observations of one top-level statement.

        They are first asked of the turn's lineage, while the variables are still as earlier turns left them.
        Only when that is closed do the new variables take the place of the old.
        """
        by_kind = _by_kind(records)
        roots = [self._nodes[record["statement"]] for record in (*by_kind["turn"], *by_kind["sourced"])]
        self._functions |= {node.defines: node for root in roots for node in _all_in(root) if node.defines}
        turn = Turn(roots, self._variables, self._functions)
        variables = self._variables_in(turn, by_kind["variable"])
        outputs = self._outputs_in(turn, by_kind["output"])
        drawings = self._drawings_in(turn, by_kind["drawing"])
        files = self._files_in(turn, roots[0])
        turn.close()
        self._end_variables(records)
        made = [*self._as_variables(variables), *(self._as_output(*output) for output in outputs)]
        self._note_shown_assignment(roots[0], made)
        for observation in (*made, *files):
            _note_what_happened(observation, by_kind)
            self._observations.append(observation)
        for number, drawing in drawings:
            self._add_to_figure(number, drawing, has_iterated=bool(by_kind["solver"]))
        self._note_handled_errors(by_kind["handled"])

    def _stack(self, numbers: Iterable[int]) -> list[Node]:
        return [self._nodes[number] for number in numbers]

    def _variables_in(self, turn: Turn, records: list[Record]) -> list[tuple[Observation, Record]]:
        values = (record for record in records if not record.get("is_function"))
        return [(turn.variable(record["name"], record.get("owner", "")), record) for record in values]

    def _outputs_in(self, turn: Turn, records: list[Record]) -> list[tuple[Observation, Record]]:
        """Return each record with the lineage of its place. All that one place prints shares one."""
        lineage_of = cache(lambda numbers: turn.made_at(Form.OUTPUT, self._stack(numbers)))
        return [(lineage_of(tuple(record["statements"])), record) for record in records]

    def _drawings_in(self, turn: Turn, records: list[Record]) -> list[tuple[int, Observation]]:
        kept = (record for record in records if record["figure"] in self._members)
        return [
            (record["figure"], turn.made_at(Form.FIGURE, self._stack(record["statements"])))
            for record in kept
        ]

    def _files_in(self, turn: Turn, root: Node) -> list[Observation]:
        written = self._writers.get(root.number, {}).items()
        return [
            self._as_file(turn.made_at(Form.FILE, self._stack(numbers)), name) for name, numbers in written
        ]

    def _as_variables(self, variables: list[tuple[Observation, Record]]) -> list[Observation]:
        """Return a turn's variables in order: those of each call of a function, then the top-level ones."""
        calls: dict[int, int] = {}
        made = [self._as_variable(observation, record, calls) for observation, record in variables]
        return sorted(
            made, key=lambda own: (own.owner == "", own.call, own.statement.line if own.statement else 0)
        )

    def _note_handled_errors(self, records: list[Record]) -> None:
        last_errors = {record["statement"]: record.get("error") for record in records}
        for number, error in last_errors.items():
            self._note_handled_error(self._nodes[number], error)

    def _add_to_figure(self, number: int, drawing: Observation, has_iterated: bool) -> None:
        """Add a drawing to its figure. That is one observation, which stands where the first drawing does."""
        if (figure := self._figures.setdefault(number, drawing)) is drawing:
            figure.figure = cache(partial(self._figure, self._members[number]))
            self._observations.append(figure)
        figure.statements = list(dict.fromkeys([*figure.statements, *drawing.statements]))
        figure.inputs = list(dict.fromkeys([*figure.inputs, *drawing.inputs]))
        figure.iterated |= has_iterated

    def _figure(self, member: str) -> Figure:
        picture, from_r = self._folder / f"{member}.png", self._folder / f"{member}.rds"
        if from_r.exists():
            record = r_value(from_r.read_bytes())
        else:
            record = pickle.loads(self._content(f"{member}.pickle"))  # our own recorder wrote it
        return figure_from(record, picture.read_bytes() if picture.exists() else None)

    def _note_shown_assignment(self, node: Node, made: list[Observation]) -> None:
        """Make a variable a step if R printed its assignment, as it does for `(x <- 1)`."""
        output = made[-1] if made and made[-1].form is Form.OUTPUT else None
        if output is not None and output.load is not None and not output.callers and len(node.binds) == 1:
            for variable in made:
                if variable.name == node.binds[0] and variable.statement is node.statement:
                    variable.is_used, output.inputs = True, [variable]

    def _end_variables(self, records: list[Record]) -> None:
        """Mark the top-level variables that this turn replaced or removed."""
        for record in records:
            is_global = record["kind"] == "variable" and record.get("owner", "") not in self._functions
            if (is_global or record["kind"] == "removal") and (
                old := self._variables.pop(record["name"], None)
            ):
                old.is_removed = record["kind"] == "removal"
                old.is_replaced = not (old.is_removed or old.owner)

    def _as_variable(self, observation: Observation, record: Record, calls: dict[int, int]) -> Observation:
        """Fill in a variable from its record. `calls` numbers each function's calls as they are met."""
        owner, saved = record.get("owner", ""), self._values.get(record["value"], {})
        is_from_another_call = observation.load is not None or observation.form is Form.VARIABLE
        if is_from_another_call:
            observation = replace(observation)
        if owner and record["call"] not in calls:
            self._calls_seen[owner] += 1
            calls[record["call"]] = self._calls_seen[owner]
        observation.form = Form.COUNTER if observation.form is Form.COUNTER else Form.VARIABLE
        observation.owner, observation.call = owner, calls.get(record.get("call", 0), 1)
        observation.is_in_main = owner in self._functions and self._functions[owner].is_main
        observation.classes, observation.columns = saved.get("classes", ()), saved.get("columns", ())
        observation.rows = saved.get("rows") and int(saved["rows"])
        observation.load = self._loader(saved) if saved.get("is_saved") else None
        if saved.get("is_saved") and "start" not in saved:
            bare = f"{saved['number']}-without-data.rds"
            observation.content = partial(self._content, bare, f"{saved['number']}.rds")
        if owner not in self._functions:
            self._variables[observation.name] = observation
        return observation

    def _as_output(self, site: Observation, record: Record) -> Observation:
        output = Observation(Form.OUTPUT, "", site.statements, site.inputs, callers=site.callers)
        if "text" in record:
            output.text = record["text"]
        else:
            content = self._stream(record["stream"])[int(record["start"]) : int(record["end"])]
            output.text = content.decode(errors="backslashreplace").replace("\r\n", "\n")
        output.classes, output.prose = record.get("classes", ()), record.get("prose", "")
        if "value" in record:
            output.load = self._loader(self._values[record["value"]])
        elif "member" in record:
            output.part, output.content = record["part"], self._content_of(record["member"])
            output.load = partial(part_of, partial(self._printed_values, record["member"]), record["part"])
        return output

    def _as_file(self, observation: Observation, name: str) -> Observation:
        path, trace = self._trace.written[name], self._trace
        observation.name = name_from(trace.workplace, path)
        observation.load = lambda: file_value(trace.written[name])
        observation.content = lambda: trace.written[name].read_bytes()
        return observation

    def _loader(self, saved: Record) -> Callable[[], Any]:
        """Return a function that loads a saved value: R's from its file, and Python's from the pickles."""
        if "start" not in saved:
            return lambda: r_value(self._content(f"{saved['number']}.rds"))

        def load() -> Any:
            with (self._folder / "values.pickles").open("rb") as file:
                file.seek(saved["start"])
                return revived(pickle.load(file))  # our own recorder wrote it

        return load

    def _content(self, *members: str) -> bytes:
        """Return the first of these files of the recorder's that exists."""
        return next(path for path in map(self._folder.joinpath, members) if path.exists()).read_bytes()

    def _note_handled_error(self, guard: Node, error: str | None) -> None:
        """Note the names that a handled error left unbound, or raise it if it cut off the main function."""
        guarded, script = list(guard.tree()), self._trace.workplace.script
        called = (
            self._functions.get(call.name)
            for node in guarded
            if not node.binds
            for call in node.statement.calls
        )
        failure = f"at {guard.statement.place}, under its own handler" + (f": {error}" if error else "")
        if script.suffix.lower() not in NOTEBOOKS and any(
            function and function.is_main for function in called
        ):
            raise ScriptError(f"{script} failed {failure}.", script)
        unbound = (name for node in guarded for name in node.binds if name not in self._variables)
        self._unmade |= dict.fromkeys(unbound if guard.function is None else (), failure)

    def _caveats(self) -> Iterator[str]:
        """Yield a sentence on each thing that was not run, or that failed and was passed over."""
        script = self._trace.workplace.script.name
        sentences = {
            "shell": f"The shell commands of {script} were not run, at {{}}.",
            "handled": f"{script} met an error and went on, at {{}}.",
        }
        for engine, is_shell in {
            event["name"]: event["is_shell"] for event in self._by_kind["engine"]
        }.items():
            if is_shell:
                yield f"The shell commands of {script} were not run, in its {engine} chunks."
            else:
                yield f"What {script} prints from its {engine} chunks is not compared."
        for kind, sentence in sentences.items():
            statements = (self._nodes[record["statement"]].statement for record in self._by_kind[kind])
            if places := dict.fromkeys(statement.place for statement in statements):
                yield sentence.replace("{}", ", ".join(places))


def _statement_tree(by_kind: Mapping[str, list[Record]], workplace: Workplace) -> dict[int, Node]:
    """Return each statement by its number, linked to the one that it stands in."""
    calls, nodes = defaultdict[int, list[Call]](list), dict[int, Node]()
    name_of = cache(lambda file: name_from(workplace, Path(file)))
    for record in by_kind["call"]:
        options = dict(zip(record.get("keys", ()), record.get("options", ()), strict=True))
        calls[record["statement"]].append(Call(record["name"], options))
    for record in sorted(by_kind["statement"], key=lambda record: record["number"]):
        parent = nodes.get(record.get("parent", 0))
        is_in_loop = record.get("is_loop") or (parent is not None and parent.statement.is_in_loop)
        statement = Statement(
            name_of(record["file"]),
            record["line"],
            record["code"],
            record.get("cell"),
            calls[record["number"]],
            record.get("texts", ()),
            bool(is_in_loop),
        )
        names = ("defines", "parameters", "is_loop", "reads", "binds", "touches", "counters")
        node = Node(
            record["number"], statement, parent, **{key: record[key] for key in names if key in record}
        )
        nodes[node.number] = node
        if parent is not None:
            parent.children.append(node)
    return nodes


def _by_kind(records: Iterable[Record]) -> defaultdict[str, list[Record]]:
    by_kind = defaultdict[str, list[Record]](list)
    for record in records:
        by_kind[record["kind"]].append(record)
    return by_kind


def _note_what_happened(observation: Observation, by_kind: Mapping[str, list[Record]]) -> None:
    """Note on an observation the draws, solvers and sums of its turn, which causes need as evidence."""
    observation.drew, observation.iterated = bool(by_kind["draw"]), bool(by_kind["solver"])
    observation.terms = next((float(record["size"]) for record in by_kind["terms"]), 0.0)
    observation.counts = [int(record["count"]) for record in by_kind["count"]] or ()


def part_of(load_all: Callable[[], Any], part: int) -> Any:
    """Return one of the values that a place printed."""
    values = load_all()
    return values[part - 1] if isinstance(values, list) else values


def _all_in(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children:
        yield from _all_in(child)


def _top_of(node: Node) -> Node:
    return [node, *node.ancestors()][-1]


def _names(node: Node, file_name: str) -> bool:
    return any(text.endswith(file_name) for text in node.statement.texts)
