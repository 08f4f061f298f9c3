"""Workbooks, and files whose columns have types."""

import re
import zipfile
from io import BytesIO

import openpyxl
import pandas as pd
import pyreadstat
import pytest

import bdt
from bdt.files import read_frame
from tests.files.test_files import FRAME
from tests.helpers import DATA


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, frame in sheets.items():
        sheet = book.create_sheet(name)
        for row in [["A title"], [], [None, *frame], *([None, *row] for row in frame.to_numpy().tolist())]:
            sheet.append(row)
    return book


def test_a_hidden_sheet_does_not_count(read):
    book = workbook(Lookup=FRAME[:3], Data=FRAME)
    book["Lookup"].sheet_state = "hidden"
    assert len(read(book).frame) == 12


def test_a_stray_cell_is_named(read):
    book = workbook(Data=FRAME)
    book["Data"]["XFD1048576"] = " "
    with pytest.raises(bdt.BdtError, match="stray cell at XFD1048576"):
        read(book)


def test_a_workbook_that_upsets_its_library_is_one_line(read, capfd):
    whole, spoilt = BytesIO(), BytesIO()
    workbook(Data=FRAME).save(whole)
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(spoilt, "w") as target:
        for name in source.namelist():
            target.writestr(
                name, re.sub(rb't="\w+"><(is|v)>.*?</\1>', b't="s"><v>999</v>', source.read(name))
            )
    with pytest.raises(bdt.BdtError, match="not a workbook that can be read"):
        read(spoilt.getvalue())
    assert capfd.readouterr().err == ""


def test_a_workbook(read):
    frame = FRAME[:-1]  # openpyxl writes only 16 digits
    assert read(workbook(only=frame)).frame.to_dict("list") == frame.to_dict("list")
    two = workbook(First=frame[:3], Second=frame)
    assert read(two, sheet="second").frame.index.tolist() == list(range(4, 15))
    with pytest.raises(bdt.BdtError, match=r"several sheets: 'First', 'Second'. Choose one with --sheet"):
        read(two)


LEVELS = ["thé", "None", "café, noir"]


def as_spss(frame, path):
    coded = frame.assign(g=frame["g"].cat.codes + 1.0)
    pyreadstat.write_sav(coded, str(path), variable_value_labels={"g": dict(enumerate(LEVELS, 1))})


@pytest.mark.parametrize(
    ("suffix", "write"),
    [
        ("parquet", pd.DataFrame.to_parquet),
        ("dta", lambda frame, path: frame.to_stata(path, write_index=False, version=118)),
        ("sav", as_spss),
    ],
)
def test_other_formats_keep_labels_and_their_order(read, tmp_path, suffix, write):
    frame, path = (
        FRAME.iloc[:, 1:].assign(g=pd.Categorical(FRAME["espèce"], LEVELS)),
        tmp_path / f"made.{suffix}",
    )
    write(frame, path)
    found = read(path.read_bytes(), "g", name=path.name).frame
    assert found.to_dict("list") == frame.to_dict("list")
    assert found["g"].cat.categories.tolist() == LEVELS
    with pytest.raises(bdt.BdtError, match="cannot be read as a"):
        read(path.read_bytes()[:150], "g", name=path.name)


@pytest.mark.parametrize("name", ["frame.rds", "values.RData"])
def test_a_data_frame_from_r(read, name):
    frame = read(
        (DATA / "from-r" / name).read_bytes(), "g", name=name, **({"sheet": "d"} if "Data" in name else {})
    ).frame
    assert frame["g"].cat.categories.tolist() == ["c", "a", "b"]
    assert frame["dose"].cat.ordered
    assert frame["x"].iloc[0] == 1.2


@pytest.mark.parametrize("suffix", ["dta", "sav"])
def test_a_scale_with_some_labels_is_numbers(read, tmp_path, suffix):
    frame, path = pd.DataFrame({"g": list("ababab"), "q": [1, 2, 5, 99, 2, 1]}), tmp_path / f"made.{suffix}"
    write = pyreadstat.write_dta if suffix == "dta" else pyreadstat.write_sav
    write(frame, str(path), variable_value_labels={"q": {1: "low", 5: "high", 99: "refused"}})
    dataset = read(path.read_bytes(), "g", name=path.name)
    assert dataset.frame["q"].tolist() == list(frame["q"])
    assert "99 ('refused') in 'q'" in dataset.remarks[0]
    for gap in ("99", "refused"):
        assert read(path.read_bytes(), "g", name=path.name, missing=[gap]).frame["q"].tolist() == [
            1,
            2,
            5,
            2,
            1,
        ]


def test_spss_codes_for_a_gap_are_gaps_in_every_format(read, tmp_path):
    from_r = bdt.read_r(DATA / "from-r" / "user-missing.rds")
    frame = pd.DataFrame({"single": [1.5, 99, 3, 4], "range": [-9.0, 2, -7, 4]})
    codes = {"single": [99], "range": [{"lo": -9, "hi": -1}]}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", missing_ranges=codes)
    for found in (from_r, read_frame(tmp_path / "a.sav", [])):
        assert found[["single", "range"]].isna().to_numpy().T.tolist() == [[0, 1, 0, 0], [1, 0, 1, 0]]
    assert from_r["answer"].cat.categories.tolist() == ["no", "yes"]


def test_a_sas_transport_file(read, tmp_path):
    frame = FRAME.set_axis([f"v{at}" for at in range(FRAME.shape[1])], axis=1)
    frame.columns = [name if old != "espèce" else "kind" for name, old in zip(frame, FRAME, strict=True)]
    pyreadstat.write_xport(frame, tmp_path / "made.xpt")
    found = read((tmp_path / "made.xpt").read_bytes(), "kind", name="a.XPT").frame
    assert found.select_dtypes(float).to_numpy() == pytest.approx(frame.select_dtypes("number").to_numpy())


def test_a_workbook_is_read_under_any_name_and_arff_is_refused(read):
    assert len(read(workbook(Data=FRAME), name="data.csv").frame) == 12
    with pytest.raises(bdt.BdtError, match="ARFF"):
        read("@relation birds\n@attribute x numeric\n@attribute espèce {a,b}\n@data\n1,a\n2,b\n")


@pytest.mark.parametrize(("top", "left", "place"), [(18, 2, "header in row 18"), (3, 9, "column 9")])
def test_a_second_table_on_the_sheet_is_named(read, top, left, place):
    book = workbook(Data=FRAME)
    for down, row in enumerate([["kind", "mean"], ["a", 1.5], ["b", 2.5], ["c", 3.5]]):
        for across, cell in enumerate(row):
            book["Data"].cell(top + down, left + across, cell)
    with pytest.raises(bdt.BdtError, match=f"a second table, .*{place}"):
        read(book)
