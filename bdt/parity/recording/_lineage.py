"""Work out what each value was computed from.

A recorder sees a script one top-level statement at a time, which is called a turn here. It tells which
variables changed in a turn, and what was printed, but not what happened in between. That follows from the
parsed code: a name that a statement reads stands for the assignments that can reach that statement. Those may
lie in the same function, in the same turn, or in an earlier turn.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from bdt.parity.recording._model import Form, Observation, Statement

# To show a few rows of a table, or its structure, is no use of it.
LOOKS = frozenset(["head", "tail", "str", "glimpse", "info", "sessionInfo", "session_info"])
# These show a value, or pass it on, and compute nothing.
PRINTERS = frozenset(["print", "kable", "pander", "invisible", "display", "to_string", "as.data.frame"])


def is_a_look(called: frozenset[str]) -> bool:
    """Tell whether a statement that makes these calls only takes a look at some data."""
    return bool(called & LOOKS) and called <= LOOKS | PRINTERS | {"[", "c", ":"}


@dataclass(eq=False)
class Node:
    """This is a statement, with its place in the tree of statements and the names that it uses."""

    number: int
    statement: Statement
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)
    defines: str = ""  # the function that it defines; its own reads and calls are then those of the body
    parameters: Sequence[str] = ()
    is_loop: bool = False
    reads: Sequence[str] = ()
    binds: Sequence[str] = ()
    touches: Sequence[str] = ()  # the names whose values it changes in part
    counters: Sequence[str] = ()

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node is not None:
            yield node
            node = node.parent

    @property
    def function(self) -> "Node | None":
        """This is the definition of the function in which the statement runs."""
        return next((node for node in (self, *self.ancestors()) if node.defines), None)

    @property
    def is_main(self) -> bool:
        """Tell whether this defines a function that holds the script's own steps."""
        return self.defines == "main" or not self.parameters

    def tree(self) -> Iterator["Node"]:
        """Yield this and the statements inside it, without the functions that those define."""
        yield self
        for child in self.children:
            if not child.defines:
                yield from child.tree()

    def headers(self) -> Iterator["Node"]:
        """Yield the loops and branches round this statement, which decide whether it runs."""
        for node in self.ancestors():
            if node.defines:
                return
            yield node


class Turn:
    """This works out the lineage of what one top-level statement made.

    `variables` holds each top-level variable as the earlier turns left it, and `functions` each definition.
    """

    def __init__(
        self, roots: Sequence[Node], variables: dict[str, Observation], functions: dict[str, Node]
    ) -> None:
        self._variables, self._functions = variables, functions
        self._roots = [root for root in roots if not root.defines]
        self._scopes: dict[Node | None, list[Node]] = {
            None: [node for root in self._roots for node in root.tree()]
        }
        self._callers = defaultdict[Node, list[Node]](list)
        self._assigned: dict[tuple[Node, str], Observation] = {}
        self._links: dict[tuple[Node, str], Observation] = {}
        self._unresolved: list[tuple[Observation, Sequence[Node], str]] = []
        self._find_called_functions()
        for node in [node for nodes in self._scopes.values() for node in nodes]:
            self._mark_uses(node)

    def variable(self, name: str, owner: str = "") -> Observation:
        """Return the value that a name has at the end of the turn, or at the end of a function."""
        function = self._functions.get(owner)
        assigners = self._reaching(name, self._nodes_in(function), None)
        is_extended = function is None and any(name in node.touches for node in self._scopes[None])
        if is_extended and not assigners and name in self._variables:  # the new value holds the old one
            self._variables[name].is_used = True
        if not assigners:  # as by assign(), load() or <<-
            unexplained = Observation(Form.LINK, name)
            self._made_by(unexplained, self._roots[:1], "")
            return unexplained
        last, *others = (self._assignment(node, name) for node in assigners)
        last.inputs += [other for other in others if other not in last.inputs]
        return last

    def made_at(self, form: Form, stack: Sequence[Node]) -> Observation:
        """Return new output, or a new file or figure, of the innermost of these running statements."""
        observation = Observation(form, callers=[node.statement for node in stack[1:]])
        if stack:
            node = stack[0]
            self._made_by(observation, [node] if node.is_loop or node.defines else list(node.tree()), "")
        return observation

    def close(self) -> None:
        """Find the inputs of all that was asked for, and note changes in place to earlier variables."""
        for node in self._scopes[None]:
            for name in node.touches:
                if name in self._variables and not self._reaching(name, self._scopes[None], node):
                    self._made_by(self._variables[name], list(node.tree()), name)
        while self._unresolved:
            observation, nodes, own_name = self._unresolved.pop()
            readers = dict.fromkeys(reader for node in nodes for reader in (node, *node.headers()))
            reads = [(name, reader) for reader in readers for name in reader.reads if name != own_name]
            sources = [*observation.inputs, *(source for read in reads for source in self._read(*read))]
            observation.inputs = [source for source in dict.fromkeys(sources) if source is not observation]

    def _nodes_in(self, function: Node | None) -> list[Node]:
        if function is not None and function not in self._scopes:
            self._scopes[function] = list(function.tree())
        return self._scopes[function]

    def _find_called_functions(self) -> None:
        waiting = list(self._scopes[None])
        for node in waiting:
            for function in filter(None, map(self._functions.get, node.reads)):
                self._callers[function].append(node)
                if function not in self._scopes:
                    waiting += self._nodes_in(function)

    def _mark_uses(self, node: Node) -> None:
        if is_a_look(frozenset(call.name for call in node.statement.calls)) and not node.binds:
            return
        for name in set(node.reads).difference(node.touches):
            for observation in self._read(name, node, only_earlier=True):
                observation.is_used = True

    def _made_by(self, observation: Observation, nodes: Sequence[Node], own_name: str) -> None:
        """Give an observation its statements. Their inputs, other than `own_name`, are found by `close`."""
        observation.statements += [node.statement for node in nodes]
        self._unresolved.append((observation, nodes, own_name))

    def _read(self, name: str, reader: Node, only_earlier: bool = False) -> list[Observation]:
        """Return what a name may stand for where it is read."""
        function = reader.function
        assigners = self._reaching(name, self._nodes_in(function), reader, only_earlier)
        found = [self._assignment(node, name) for node in assigners]
        if any(_always_precedes(node, reader) for node in assigners):
            return found
        if function is not None and name in function.parameters:
            return [*found, self._arguments_of(function)]
        if function is not None:  # a name from outside the function has the value that it has at the call
            enclosing = function.parent and function.parent.function
            outer = self._reaching(name, self._nodes_in(enclosing), None) or self._reaching(
                name, self._scopes[None], None
            )
            found += [self._assignment(node, name) for node in outer]
        if name in self._functions:
            return [*found, self._body_of(self._functions[name])]
        return [*found, self._variables[name]] if name in self._variables else found

    def _reaching(
        self, name: str, nodes: list[Node], reader: Node | None, only_earlier: bool = False
    ) -> list[Node]:
        """Return the assignments to a name that may reach `reader`, or else the end, latest first."""
        assigners = [node for node in nodes if name in node.binds or name in node.counters]
        found = []
        for node in reversed(assigners):
            if reader is None or node.number < reader.number or (node is reader and name in node.counters):
                found.append(node)
                if _always_precedes(node, reader):
                    break
        if reader is None or only_earlier:
            return found
        return found + [node for node in _in_the_same_loop(assigners, reader) if node not in found]

    def _assignment(self, node: Node, name: str) -> Observation:
        """Return the observation for what a statement assigns to a name, with later changes in place."""
        if (node, name) not in self._assigned:
            is_counter = name in node.counters and name not in node.binds
            observation = self._assigned[node, name] = Observation(Form.LINK, name)
            nodes = self._nodes_in(node.function)
            touchers = [
                frame
                for frame in nodes
                if name in frame.touches and node in self._reaching(name, nodes, frame)
            ]
            self._made_by(observation, [node] if is_counter or node.is_loop else list(node.tree()), "")
            self._made_by(observation, touchers, name)
            if is_counter or _counts_turns(node, name):
                observation.form = Form.COUNTER
        return self._assigned[node, name]

    def _body_of(self, function: Node) -> Observation:
        return self._link(function, "body", self._nodes_in(function))

    def _arguments_of(self, function: Node) -> Observation:
        return self._link(function, "arguments", self._callers[function], function.defines)

    def _link(self, function: Node, kind: str, nodes: Iterable[Node], own_name: str = "") -> Observation:
        """Return the observation that stands for a function's body or arguments, and joins others up."""
        if (function, kind) not in self._links:
            self._links[function, kind] = Observation(Form.LINK)
            self._made_by(self._links[function, kind], list(nodes), own_name)
        return self._links[function, kind]


def _in_the_same_loop(nodes: Sequence[Node], reader: Node) -> list[Node]:
    """Return the statements in the outermost loop round a reader. Even a later one reaches its next round."""
    loops = [header for header in reader.headers() if header.is_loop]
    return [node for node in nodes if loops[-1] in node.ancestors()] if loops else []


def _counts_turns(node: Node, name: str) -> bool:
    """Tell whether a statement only steps a variable on, by which a `while` loop knows when to stop."""
    steps = {"+", "-", "<", "<=", ">", ">=", "operator"}
    is_a_step = set(node.reads) - steps == {name} and {call.name for call in node.statement.calls} <= steps
    return is_a_step and any(loop.is_loop and name in loop.reads for loop in (node, *node.headers()))


def _always_precedes(assigner: Node, reader: Node | None) -> bool:
    """Tell whether an assignment lies in no branch or loop that the reader is outside of."""
    outside = set() if reader is None else {reader, *reader.headers()}
    return all(header in outside for header in assigner.headers()) and (
        reader is None or assigner.number <= reader.number
    )
