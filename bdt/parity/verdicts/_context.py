"""Hold what every pass of an audit works with."""

from collections.abc import Mapping

from bdt.parity.items import Side
from bdt.parity.plan import Plan
from bdt.parity.recording import Form
from bdt.parity.verdicts._held_pairs import HeldPairs
from bdt.parity.verdicts._hints import HintFinder
from bdt.parity.verdicts._port_items import without_read_backs
from bdt.parity.verdicts._scope import Scope


class AuditContext:
    """This holds the two sides of an audit, and the items of each that take part in it.

    Attributes
    ----------
    tighter
        R's side from a second run, in which its solvers went on to the end.
    handed_over
        Both sides' names for each file that R wrote for the port to read.
    held
        The pairs of an earlier audit, if this one is on other data and must keep to them.
    by_hand
        The partners that the user gave.
    r_items
        R's items that are to be judged.
    offered
        The port's items that may be their partners. Figures are not among them, since they have their own
        pass.
    """

    def __init__(
        self,
        r: Side,
        port: Side,
        plan: Plan,
        tighter: Side | None,
        handed_over: Mapping[str, str],
        held: HeldPairs | None,
    ) -> None:
        self.r, self.port, self.tighter = r, port, tighter
        self.handed_over, self.held = handed_over, held
        self.scope, self.hints = Scope(r, plan), HintFinder(r)
        self.by_hand = self.scope.by_hand(port)
        self.r_items = [
            item for item in r.items if item.variable not in handed_over and not self.scope.is_skipped(item)
        ]
        if held is not None:
            self.r_items = [item for item in self.r_items if item in held]
        self.offered = [
            item for item in without_read_backs(port, handed_over.values()) if item.form is not Form.FIGURE
        ]
