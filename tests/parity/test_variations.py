"""The variations of a table, and what --vary refuses before it runs anything."""

from collections import Counter
from itertools import chain

import pandas as pd
import pytest

from bdt.files import Gap
from bdt.parity.experiments.vary import KINDS
from bdt.parity.experiments.vary._bundling import bundles_for
from bdt.parity.experiments.vary._data import contents_of, varied
from bdt.parity.experiments.vary._tables import read_tables
from bdt.parity.plan import USUAL_RUNS
from bdt.parity.recording import Statement
from tests.helpers import ROOT

VISITS = "id,site,day,dose,weight,visits,arm,year,unused,pain,nurse\n" + "".join(
    f"{n},{'ABC'[n % 3]},2024-03-{n:02},{n * 0.37:.2f},{70 + n * 7 % 11 + n / 100},"
    f"{n * n % 31},{'pq'[n % 2]},{2020 + n % 2},x{n},{n % 5},N{n % 7}\n"
    for n in range(1, 29)
)
CODE = "merge(visits, sites); visits$dose > 2.5; weight; day; cost; id; arm; year; pain; table(nurse) >= 3"


@pytest.fixture
def files(tmp_path):
    tables = {"visits.csv": VISITS, "sites.csv": "site,cost\nA,1.5\nB,2.25\nC,9.5\n"}
    for name, text in tables.items():
        (tmp_path / name).write_text(text)
    statements = [Statement("a.R", line, code) for line, code in enumerate(CODE.split("; "))]
    return read_tables({name: tmp_path / name for name in tables}, statements)[0]


def variation_called(files, description):
    return next(one for one in chain(*bundles_for(files, USUAL_RUNS)) if one.description == description)


def descriptions(files, runs=USUAL_RUNS):
    return {variation.description for bundle in bundles_for(files, runs) for variation in bundle}


@pytest.mark.parametrize("kind", list(chain(*KINDS.values())), ids=lambda kind: kind.description)
def test_each_kind_suits_some_column_of_ordinary_tables(files, kind):
    start, _, end = kind.description.partition("{}")
    assert any(
        description.startswith(start) and description.endswith(end) for description in descriptions(files)
    )


def test_values_that_stand_for_none_are_left_alone(tmp_path):
    (tmp_path / "d.csv").write_text("end,p\n9999-12-31,1.2e-12\n2024-01-01,3.4e-11\n0001-01-01,7.7e-12\n")
    files = read_tables({"d.csv": tmp_path / "d.csv"}, [])[0]
    changes = {
        variation.description: variation.change.cells
        for bundle in bundles_for(files, USUAL_RUNS)
        for variation in bundle
    }
    assert list(changes["later dates in 'end'"]) == [(1, 0)]
    assert 0 not in changes["other values in 'p'"].values()


def test_a_column_that_no_script_names_is_left_alone(files):
    assert [description for description in descriptions(files) if "unused" in description] == []


@pytest.mark.parametrize(
    ("description", "is_made"),
    [
        ("zeros in 'dose'", True),
        ("zeros in 'weight'", False),
        ("negative values in 'dose'", True),
        ("negative values in 'visits'", False),
        ("other values in 'id'", False),
    ],
)
def test_a_column_gets_only_values_that_it_could_have(files, description, is_made):
    assert (description in descriptions(files)) == is_made


def test_a_threshold_of_the_scripts_turns_up_in_its_column(files):
    variation = variation_called(files, "values in 'dose' that the scripts name")
    assert set(variation.change.cells.values()) == {2.5}


def test_a_repeated_row_is_like_its_model_whatever_else_its_run_changes(files):
    (bundle,) = (b for b in bundles_for(files, USUAL_RUNS) if "repeated rows" in {v.description for v in b})
    rows = [row.cells for row in varied(bundle)[files[0]]]
    assert len(set(rows)) < len(rows)


@pytest.mark.parametrize("runs", [1, 3, 5, USUAL_RUNS])
def test_every_variation_of_a_run_leaves_a_trace_in_its_data(files, runs):
    for bundle in bundles_for(files, runs):
        whole = contents_of(varied(bundle))
        others = {one.description: [other for other in bundle if other is not one] for one in bundle}
        # With two levels, another label is just the one that exchanging them gives.
        others = {name: rest for name, rest in others.items() if not name.startswith("other labels")}
        erased = [name for name, rest in others.items() if contents_of(varied(rest)) == whole]
        assert erased == []


def test_dates_that_are_text_stay_dates(tmp_path):
    days = [f"{day:02}/02/2024" for day in range(20, 30)]
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text(
            "".join(f"{day},{at / 7}\n" for at, day in enumerate(days)).join([f"day,{name[0]}\n", ""])
        )
    for names in (["a.csv"], ["a.csv", "b.csv"]):
        files = read_tables({name: tmp_path / name for name in names}, [])[0]
        rows = chain.from_iterable(
            chain(*varied(bundle).values()) for bundle in bundles_for(files, USUAL_RUNS)
        )
        texts = {row.cells[0] for row in rows} - {Gap("NA")}
        assert pd.to_datetime(list(texts), format="%d/%m/%Y", errors="coerce").notna().all()


def test_a_parquet_file_with_no_rows_is_not_varied(tmp_path):
    pd.DataFrame({"dose": [1.5]})[:0].to_parquet(tmp_path / "d.parquet")
    assert read_tables({"d": tmp_path / "d.parquet"}, []) == ([], ["d was not varied. It has no rows."])


def test_each_twin_has_the_doses_of_its_group(files):
    rows = [row.cells for row in varied([variation_called(files, "a twin for each group")])[files[0]]]
    doses = {nurse: [row[3] for row in rows if row[-1] == nurse] for *_, nurse in rows}
    assert len(doses) == 14
    assert [doses[f"N{n}X"] for n in range(7)] == [doses[f"N{n}"] for n in range(7)]


@pytest.mark.parametrize(
    ("times", "added"),
    [
        ("2022-12 2023-01", "2024-12 2025-01"),
        ("2024-02-28 2024-02-29", "2025-02-28"),
        ("29/02/2024 01/03/2024", "01/03/2025"),
        ("2024-02-28T10:00 2024-02-29T10:00", "2025-02-28T10:00"),
        ("2020-W52 2020-W53", "2021-W52"),
        ("2019/2020 2020/2021", "2021/2022 2022/2023"),
        ("1950 2020 2021", "2030 2031"),
    ],
)
def test_further_years_follow_the_last_and_have_no_false_dates(tmp_path, times, added):
    rows = [f"{time},{at}.5" for at, time in enumerate(times.split())]
    (tmp_path / "d.csv").write_text("\n".join(["year,x", *rows]))
    files = read_tables({"d.csv": tmp_path / "d.csv"}, [])[0]
    longer = varied([variation_called(files, "rows for further years")])[files[0]]
    assert [str(row.cells[0]) for row in longer] == [*times.split(), *added.split()]


def test_a_group_gets_as_many_rows_as_a_script_names(files):
    rows = varied([variation_called(files, "groups of the sizes that the scripts name")])[files[0]]
    assert sorted(Counter(row.cells[-1] for row in rows).values()) == [3, 4, 4, 4, 4, 4, 4]


def test_a_group_that_more_than_doubles_repeats_no_identifier(tmp_path):
    rows = [f"P{n},{arm},{n / 7}" for n, arm in enumerate("aaaaaaaaabbcc")]
    (tmp_path / "d.csv").write_text("\n".join(["id,arm,x", *rows]))
    files = read_tables({"d.csv": tmp_path / "d.csv"}, [Statement("a.R", 1, "f(id, x, arm, 9, 6)")])[0]
    rows = varied([variation_called(files, "groups of the sizes that the scripts name")])[files[0]]
    assert len({row.cells[0] for row in rows}) == 9 + 6 + 2


def test_a_gap_changes_only_its_own_column(files):
    variation = variation_called(files, "gaps in 'dose'")
    changed = {
        (at, new)
        for row, own in zip(varied([variation])[files[0]], files[0].table.rows, strict=True)
        for at, (new, old) in enumerate(zip(row.cells, own, strict=True))
        if new != old
    }
    assert changed == {(3, Gap("NA"))}


@pytest.mark.parametrize("runs", [1, 4, USUAL_RUNS, 20])
def test_there_are_as_many_runs_as_were_asked_for_and_they_are_seeded(files, runs):
    first, second = (
        [contents_of(varied(variations)) for variations in bundles_for(files, runs)] for _ in range(2)
    )
    assert first == second
    assert len({tuple(counts.items()) for counts in first}) == runs


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--vary", "--stored"], "needs a live R"),
        (["--vary", "0"], "--vary"),
        (["--vary", "--data", "."], "not both"),
        (["--data", "nowhere"], "not a folder"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused(run, options, said):
    sides = [ROOT / "examples" / "vary" / name for name in ("analysis.R", "port.py")]
    assert said in run("compare", *sides, *options).refusal()


def test_the_help_gives_the_usual_number_of_runs(run):
    assert f"By default, {USUAL_RUNS}." in " ".join(run("compare", "--help").out.replace("│", " ").split())
