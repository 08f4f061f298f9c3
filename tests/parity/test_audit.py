"""What decides that a run fails, on recordings that are made by hand."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bdt.parity.items import Cell, side_of
from bdt.parity.matching import CellPair
from bdt.parity.plan import Entry, Plan
from bdt.parity.recording import Call, Form, Observation, Recording, Statement
from bdt.parity.recording._model import Files
from bdt.parity.verdicts import Verdict, audit
from bdt.parity.verdicts._allowance import allowance
from bdt.parity.verdicts._early_stops import EarlyStops
from bdt.parity.verdicts._stale_labels import stale_label

X, WRONG = np.array([1.25, 2.5, 4.75]), np.array([1.25, 2.5, 4.85])
TABLE = pd.DataFrame({"a": X, "b": 3 * X})


def variable(name, value, inputs=(), calls=(), is_in_loop=False, **facts):
    statement = Statement("script", 1, name, calls=list(map(Call, calls)), is_in_loop=is_in_loop)
    for source in inputs:
        source.is_used = True
    rows, columns = len(np.atleast_1d(value)), list(getattr(value, "columns", ()))
    return Observation(
        Form.VARIABLE, name, [statement], list(inputs), lambda: value, rows=rows, columns=columns, **facts
    )


def side(*observations):
    return side_of(Recording(Path("script"), "live R", observations, Files()))


def with_a_result(*steps):
    """Return a side with these steps, and one result that always agrees."""
    return side(*steps, variable("answer", 42.125, steps, ["mean"]))


def failures(r_steps, port_steps, **plan):
    found = audit(with_a_result(*r_steps), with_a_result(*port_steps), Plan(**plan))
    return [finding.name for finding in found.failures]


@pytest.mark.parametrize(
    ("python", "r", "fails"),
    [
        (X, X, False),
        (WRONG, X, True),
        (X[:2], X, True),
        (X[:1], X, False),  # one number may be something else under the same name
        (np.array([X, X]), X, False),
        (X[:2], np.array([X, X, X]), False),
        (np.array(["a", "b", "d"]), np.array(["a", "b", "c"]), False),
        (TABLE[:2], TABLE, True),
        (TABLE[:2].rename(columns={"b": "c"}), TABLE, False),
        (TABLE.set_axis(list("xyz")), TABLE.set_axis(list("pqr")), False),
    ],
)
def test_a_step_fails_only_for_other_numbers_or_another_length(python, r, fails):
    assert failures([variable("x", r)], [variable("x", python)]) == ["x"] * fails


@pytest.mark.parametrize(
    ("name", "facts"), [("y", {}), ("x", {"is_in_loop": True})], ids=["another name", "in a loop"]
)
def test_a_step_with_an_unsure_partner_does_not_fail(name, facts):
    assert failures([variable("x", X)], [variable(name, WRONG, **facts)]) == []


def with_a_draft(draft, last, **facts):
    first = variable("x", draft, **facts or {"is_replaced": True})
    return [first, variable("x", last, [first])]


@pytest.mark.parametrize("facts", [{"is_replaced": True}, {"is_removed": True}, {"owner": "helper"}])
def test_only_the_last_value_of_a_reused_name_can_fail(facts):
    assert failures(with_a_draft(X, 7 * X, **facts), with_a_draft(WRONG, 7 * X, **facts)) == []


def test_the_last_value_of_a_reused_name_fails_for_other_numbers():
    assert failures(with_a_draft(X, 7 * X), with_a_draft(X, 7 * WRONG)) == ["x"]


def test_the_last_value_of_a_reused_name_does_not_fail_for_its_length():
    assert failures(with_a_draft(X, 7 * X), with_a_draft(X, 7 * X[:2])) == []


@pytest.mark.parametrize(
    ("value", "facts", "is_needed"),
    [
        (X, {}, True),
        (X, {"is_replaced": True}, False),
        (X, {"is_removed": True}, False),
        (X, {"owner": "helper"}, False),
        (X, {"owner": "main", "is_in_main": True}, True),
        (X[:0], {}, False),
    ],
)
def test_strict_needs_a_partner_for_each_lasting_step(value, facts, is_needed):
    assert len(failures([variable("x", value, **facts)], [], strict=True)) == is_needed


@pytest.mark.parametrize(
    ("plan", "failing"),
    [({}, []), ({"only": ["x", "answer"]}, ["x"]), ({"strict": True, "skip": ["x"]}, [])],
)
def test_a_step_is_needed_only_if_it_is_asked_for(plan, failing):
    assert failures([variable("x", X)], [], **plan) == failing


def audit_of_two_results(**plan):
    r = side(variable("x", X), variable("y", 5 * X))
    return audit(r, side(variable("x", X), variable("extra", 0.123)), Plan(**plan))


@pytest.mark.parametrize("plan", [{"skip": ["y"]}, {"only": ["x"]}])
def test_a_result_that_is_left_out_is_listed(plan):
    found = audit_of_two_results(**plan)
    assert found.failures == []
    assert [item.name for item in found.skipped] == ["y"]


def test_what_only_the_port_reports_is_listed():
    assert [item.name for item in audit_of_two_results().only_in_python] == ["extra"]


def finding_on_a_table(python, *entries):
    (finding,) = audit(
        side(variable("d", TABLE)), side(variable("d", python)), Plan(entries=entries)
    ).findings
    return finding


@pytest.mark.parametrize(
    ("entry", "verdict"),
    [
        (Entry("d", tolerance=0.01), Verdict.AGREES),
        (Entry("d$b", tolerance=0.01), Verdict.AGREES),
        (Entry("d$B", digits=2), Verdict.AGREES),
        (Entry("d$b*", digits=2), Verdict.AGREES),
        (Entry("d$a", tolerance=0.01), Verdict.DIFFERS),
        (Entry("d$b", accept=["any"], reason="Why."), Verdict.ACCEPTED),
        (Entry("d$a", accept=["any"], reason="Why."), Verdict.DIFFERS),
    ],
)
def test_an_entry_of_a_plan_reaches_only_its_own_column(entry, verdict):
    assert finding_on_a_table(TABLE.assign(b=[3.75, 7.5, 14.251]), entry).verdict is verdict


@pytest.mark.parametrize(
    ("entries", "standard"),
    [
        ([], ""),
        ([Entry("d", digits=4)], "as the plan asks"),
        ([Entry("d", tolerance=0.01)], "as the plan asks"),
        ([Entry("d$b", digits=4)], "as the plan asks"),
    ],
)
def test_a_looser_standard_is_named(entries, standard):
    assert finding_on_a_table(TABLE, *entries).standard == standard


@pytest.mark.parametrize(
    ("tighter", "unit", "allowed"),
    [
        (200.5, 0, 1),  # twice the shift
        (202, 0, 4),
        (202.1, 0, 0),  # over 1%, so it had not settled
        (203, 1, 3),  # a rounded value may move by its last digit too, and gets the shift once
        (204, 1, 0),
    ],
)
def test_the_allowance_for_rs_solver(tighter, unit, allowed):
    assert allowance(np.array([200.0]), np.array([tighter]), unit).tolist() == [allowed]


class TestAFitThatStoppedEarly:
    @pytest.fixture
    def stops(self):
        data = variable("data", TABLE)
        fit, one = variable("fit", X, [data], ["coxph"]), variable("one", 2.5)
        joined = variable("joined", TABLE, [data, fit], ["cbind"])
        self.r = side(
            data,
            fit,
            one,
            joined,
            variable("ratio", np.exp(X), [fit, one], ["exp"]),
            variable("predicted", X, [fit, data], ["predict", "round"]),
            variable("residual", X, [fit, data], ["predict", "-"]),
            variable("mean", 2.5, [data], ["mean"]),
            variable("from_the_table", 2.5, [joined], ["mean"]),
            variable("mixed", X, [fit, data], ["c", "mean"]),
        )
        stops = EarlyStops(self.r)
        stops.note(self.r.by_name["fit"], 6.9)
        return stops

    @pytest.mark.parametrize(
        ("name", "digits"),
        [
            ("ratio", 4),
            ("predicted", 4),
            ("fit", None),
            ("residual", None),
            ("mean", None),
            ("joined", None),
            ("from_the_table", None),
            ("mixed", None),
        ],
    )
    def test_loosens_only_what_comes_wholly_from_it(self, stops, name, digits):
        assert stops.digits_of(self.r.by_name[name]) == digits

    def test_leaves_three_digits_at_least(self, stops):
        stops.note(self.r.by_name["fit"], 2)
        assert stops.digits_of(self.r.by_name["ratio"]) == 3

    @pytest.mark.parametrize(
        ("name", "value", "digits"),
        [
            ("ratio", 3.5, 4),
            ("ratio", 3.0, None),  # a count
            ("mean", 2.5, None),
            ("mixed", 4.75, 4),  # one of the fit's own numbers
            ("mixed", 3.49, 4),  # exp(1.25), rounded
            ("mixed", 4.754, 4),
            ("mixed", 4.756, None),
        ],
    )
    def test_loosens_only_its_own_cells(self, stops, name, value, digits):
        cell = Cell(value, frozenset(), unit=0.01)
        assert stops.digits_of_cells(self.r.by_name[name], [cell]) == [digits]


def pairs_of(*rows):
    """Pair cells whose labels are given as (R's words, the port's words)."""
    pairs = {}
    for value, (r, python) in enumerate(rows):
        r_cell, cell = (Cell(value + 0.5, frozenset(words.split()), where=words) for words in (r, python))
        pairs[r_cell] = CellPair(None, cell, value, agrees=True)
    return pairs


@pytest.mark.parametrize(
    ("before", "now", "is_stale"),
    [
        ([("north", "north"), ("south", "south")], [("east", "north"), ("south", "south")], True),
        ([("north", "north"), ("south", "south")], [("south", "north"), ("north", "south")], True),
        ([("north", "north"), ("south", "south")], [("east", "east"), ("south", "south")], False),
        ([("north", "north"), ("south", "south")], [("east", ""), ("south", "south")], False),
        ([("north", "first"), ("south", "second")], [("east", "first"), ("south", "second")], False),
        ([("north", "north"), ("south", "north")], [("east", "north"), ("south", "north")], False),
        ([("north mean", "north")], [("mean", "north")], False),
    ],
)
def test_a_label_is_stale_if_the_port_keeps_it_in_the_place_of_rs_new_one(before, now, is_stale):
    assert bool(stale_label(pairs_of(*before), pairs_of(*now))) == is_stale


@pytest.mark.parametrize("kind", [float, str])
def test_a_table_with_no_rows_has_only_its_titles_for_cells(kind):
    item = side(variable("d", TABLE.astype(kind)[:0])).by_name["d"]
    assert [cell.word for cell in item.cells()] == ["a", "b"]


@pytest.mark.parametrize(("iterated", "verdict"), [(True, Verdict.AGREES), (False, Verdict.DIFFERS)])
def test_only_a_value_from_a_solver_gets_its_allowance(iterated, verdict):
    r, port, tighter = (side(variable("x", x, iterated=iterated)) for x in (0.8331, 0.83313, 0.83312))
    assert audit(r, port, Plan(), tighter=tighter).findings[0].verdict is verdict
