"""A file as people save it gives the clean file's data, or a message that names the cause."""

import gzip
import re

import numpy as np
import pandas as pd
import pytest

import bdt

FRAME = pd.DataFrame(
    {
        "espèce": ["None", "café, noir", "thé"] * 4,
        "width": [1.5, -0.25, 3, 0.1, 2.25, 1e-7, 7, 0.3, 12.125, 4, 5.5, 0.1 + 0.2],
        "site": ["north", "south"] * 6,
    }
)
CLEAN = FRAME.to_csv(index=False)
SEMICOLONS = FRAME.to_csv(index=False, sep=";", decimal=",")


FORMS = {
    "clean": CLEAN,
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "semicolons and decimal commas": SEMICOLONS,
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "all quoted": FRAME.to_csv(index=False, quoting=1),
    "a title": "Survey of 2024, by espèce\n\n" + CLEAN,
    "a title padded by a spreadsheet": "Survey;;\n;;\n" + SEMICOLONS,
    "Excel's separator line": "sep=;\n" + SEMICOLONS,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "no last newline": CLEAN.rstrip(),
    "CRLF and a BOM": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": CLEAN.replace("\n", "\r"),
    "padded cells": SEMICOLONS.replace(";", "  ;\N{NO-BREAK SPACE} "),
    "write.csv's row names": FRAME.to_csv(),
    "write.table's row names": FRAME.to_csv(sep=" ", index_label=False, quoting=2),
    "accents as marks of their own": CLEAN.replace("è", "e\u0300").replace("é", "e\u0301", 1),
    "UTF-16": FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "aligned with spaces and tabs": FRAME.to_csv(index=False, sep="|", quoting=2)
    .replace("|", " \t  ")
    .replace("\n", " \n  "),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_data(read, form):
    dataset = read(FORMS[form])
    assert dataset.frame.to_dict("list") == FRAME.to_dict("list")
    assert dataset.remarks == []


def test_text_that_is_not_unicode_gets_a_remark(read):
    dataset = read(SEMICOLONS.encode("cp1252"))
    assert dataset.frame.to_dict("list") == FRAME.to_dict("list")
    assert re.search(r"not Unicode.*'espèce'.*--encoding", dataset.remarks[0])


def test_a_name_may_be_given_in_another_case(read):
    assert read(CLEAN, "ESPÈCE", ["Width"]).frame.columns.tolist() == ["espèce", "width"]


@pytest.mark.parametrize("gap", ["", "NA", " NaN ", "#N/A", "?", ".", "#DIV/0!"])
def test_a_gap_drops_its_row(read, gap):
    dataset = read(CLEAN.replace("2.25", gap))
    assert len(dataset.frame) == 11
    assert dataset.dropped_rows["width"].tolist() == [6]
    assert (f"1 cell of {gap.strip()!r}" in dataset.remarks[0]) == (gap not in ("", "NA", " NaN "))


@pytest.mark.parametrize(("cell", "gap"), [("ND", "ND"), ("-999", "-999"), ("-999.0", "-999")])
def test_the_user_may_name_a_gap(read, cell, gap):
    assert read(CLEAN.replace("2.25", cell), missing=[gap]).dropped_rows["width"].tolist() == [6]


@pytest.mark.parametrize(
    "cells",
    [
        ["3,750.0", "950.5", "1,234,567"],
        ["3.750,0", "950,5", "1.234.567"],
        ["3 750,0", "950,5", "1\N{NARROW NO-BREAK SPACE}234\N{NO-BREAK SPACE}567"],
        ["3'750.0", "950.5", "1'234'567"],
    ],
)
def test_thousands_that_can_be_read_in_one_way(read, cells):
    assert read("g;x\n" + "".join(f"a;{cell}\n" for cell in cells), "g").frame["x"].tolist() == [
        3750,
        950.5,
        1234567,
    ]


def test_another_column_shows_which_mark_is_for_thousands(read):
    assert read("g;x;y\na;3.750;39,1\nb;950;40,25\n", "g").frame["x"].tolist() == [3750, 950]


def test_measurements_to_three_decimals_are_not_thousands(read):
    assert read("g,x\na,1.250\nb,2.581\na,3\n", "g").frame["x"].tolist() == [1.25, 2.581, 3]


def test_a_header_of_wavelengths(read):
    spectra = pd.DataFrame(
        np.random.default_rng(1).uniform(380, 420, (12, 3)), columns=[400, 402, 404]
    ).assign(g=["a", "b"] * 6)
    assert read(spectra.to_csv(index=False), "g").frame.columns.tolist() == ["g", "400", "402", "404"]


@pytest.mark.parametrize(
    ("content", "asked"),
    [
        ("1,14.2,1.7\n1,13.2,1.8\n2,12.4,0.9\n2,12.9,1.1\n", "1"),
        ("low,big,no\nlow,tiny,no\nlow,big,yes\nlow,big,no\n", "no"),
    ],
)
def test_a_row_of_data_never_becomes_the_header(read, content, asked):
    with pytest.raises(bdt.BdtError, match="add --no-header"):
        read(content, asked)
    assert len(read(content, asked, header=True).frame) == 3
    assert len(read(content, "V1").frame) == len(read(content, "V1", header=False).frame) == 4


def test_the_separator_and_the_tables_start_can_be_given(read):
    assert read("g:x\nin:mm\ng:x\na:1\nb:2\n", "g", separator=":", skip=2).frame["x"].tolist() == [1, 2]


def test_remarks_of_one_kind_become_one(read):
    remarks = read(FRAME.assign(a=1, b="same", c=0).to_csv(index=False)).remarks
    assert remarks == ["Columns 'a', 'b', 'c' are constant, so they are left out."]


def test_a_row_of_totals_is_left_out(read):
    dataset = read(f"{CLEAN}Total,{FRAME['width'].sum()},north\n")
    assert len(dataset.frame) == 12
    assert dataset.remarks == ["Row 14 holds the totals of the rows above it, so it is left out."]


def test_a_class_column_that_is_a_measurement(read):
    assert "looks like a measurement" in " ".join(read(CLEAN, "width").remarks)


def test_a_factor_of_measurements_gets_a_remark(read):
    assert (
        "look like measurements"
        in read(FRAME.assign(dose=["5 mg", "7.5 mg", "<1"] * 4).to_csv(index=False)).remarks[0]
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("2.25", "lost"), "Row 6, column 'width': 'lost' is not a number"),
        (CLEAN.replace("2.25", "2.25 cm"), "Row 6, column 'width': '2.25 cm' is not a plain"),
        (CLEAN.replace("2.25", "Inf"), "Row 6, column 'width'"),
        (CLEAN.replace("2.25", "1e999"), "Row 6, column 'width'"),
        (CLEAN.replace("2.25", '"1,234"'), "'1,234' has a comma"),
        (CLEAN.replace("2.25", "2,25"), "Row 6 of"),
        (CLEAN.replace("2.25", '"2.25'), "Row 6 of"),
        ("espèce;width\na;1.234\nb;2.500\n", "may mark decimals or thousands"),
        (CLEAN.replace("site", "width"), "2 columns named 'width'"),
        (CLEAN.replace("espèce", "espece"), "Did you mean 'espece'?"),
        ("espèce x y\na 1 2\nb 3\n", "Write NA for a missing value"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-20], "damaged or cut short"),
        (CLEAN.splitlines()[0], "no rows under it"),
        ("\n\n", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81\x8d", "is not text"),
        ("espèce,x\n" + "".join(f"{row},1\n" for row in range(501)), "more than 500 different values"),
        ("espèce," + ",".join(f"x{at}" for at in range(25_001)), "25,001 features, past the limit"),
        (
            "espèce,x\n" + "".join(f"{row % 2},level {row % 501}\n" for row in range(2000)),
            "limit of 500 levels",
        ),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_the_cause_is_named(read, content, message):
    with pytest.raises(bdt.BdtError, match=re.escape(message)):
        read(content)


def test_the_decimal_mark_can_be_given(read):
    assert read("espèce;width\na;1.234\nb;2.500\n", decimal="point").frame["width"].tolist() == [1.234, 2.5]


@pytest.mark.parametrize("slip", ["Thé", "t hé", "thé.", "ｔhé"])
def test_labels_that_nearly_match_are_pointed_out(read, slip):
    (remark,) = read(CLEAN.replace("thé", slip, 1)).remarks
    assert repr(slip) in remark
    assert "differ only in case, spacing" in remark


@pytest.mark.parametrize("values", [range(101, 113), [f"S-{row}" for row in range(12)]])
def test_an_identifier_is_left_out_unless_it_is_asked_for(read, values):
    content = FRAME.assign(sample_id=values).to_csv(index=False)
    assert read(content).remarks == ["Column 'sample_id' looks like an identifier, so it is left out."]
    assert "but is used, as a" in read(content, features=["sample_id"]).remarks[0]


@pytest.mark.parametrize(
    ("name", "values", "remark"),
    [
        ("X", range(1, 13), "looks like an identifier, so it is left out"),
        ("Bird ID", list("abcd") * 3, "looks like an identifier, so it is left out"),
        ("X", [row**2 for row in range(12)], "rises on every row"),
        ("X", ["9:30", "14:05"] * 6, "holds dates or times"),
        ("X", ["checked"] + [None] * 11, "is text that most rows lack"),
    ],
)
def test_a_column_that_does_not_suit_is_pointed_out(read, name, values, remark):
    assert remark in read(FRAME.assign(**{name: values}).to_csv(index=False)).remarks[0]


def test_numbers_as_labels_sort_by_value(read):
    classes = read("g,x\n10,1\n9,2\n2,3\n9.0,4\n", "g").frame["g"]
    assert classes.cat.categories.tolist() == ["2", "9", "10"]
    assert classes.tolist() == ["10", "9", "2", "9"]


def test_late_rows_are_read_as_early_ones_are(read, monkeypatch):
    monkeypatch.setattr("bdt.files._source._CELLS_IN_A_BATCH", 1)
    values = np.random.default_rng(1).normal(size=2000)
    lines = [f"{'ab'[row % 2]},{value!r}" for row, value in enumerate(values.tolist())]
    lines[700], lines[1200], lines[1700] = (
        f'"two\nlines", {values[700]}',
        f"\né,{values[1200]}",
        f' "a",{values[1700]}',
    )
    content = "\n".join(["g,x", *lines])
    frame = read(content, "g").frame
    assert np.array_equal(frame["x"], values)
    assert frame.index[-1] == 2003
    assert set(frame["g"]) == {"a", "b", "two\nlines", "é"}
    with pytest.raises(bdt.BdtError, match="Row 2004, column 'x'"):
        read(content + "\na,oops", "g")


def test_one_whole_number_among_three_decimals(read):
    assert read("g,x\na,1.250\nb,31.197\na,48\nb,55.021\n", "g").frame["x"].tolist() == [
        1.25,
        31.197,
        48,
        55.021,
    ]


def test_joined_files_are_refused_at_the_second_header(read):
    with pytest.raises(bdt.BdtError, match="Row 5, column 'x'"):
        read("g,x\na,1.5\nb,2.5\na,1\n" * 2, "g")


@pytest.mark.parametrize(
    ("cells", "remark"), [("u . v u", "add --na . to"), ("ND 1.2 ND ND", "look like measurements")]
)
def test_a_doubtful_factor_gets_a_remark(read, cells, remark):
    rows = "".join(f"{g},{cell}\n" for g, cell in zip("abab", cells.split(), strict=True))
    assert remark in read("g,z\n" + rows * 3, "g").remarks[0]


@pytest.mark.parametrize(
    ("encoding", "column", "labels"),
    [
        ("cp1251", "g", ["да", "нет"]),
        ("cp1251", "пол", ["ж", "м"]),
        ("cp1252", "g", ["café", "thé"]),
        ("cp1252", "Größe", ["a", "b"]),
        ("cp1252", "año", ["España", "Perú"]),
        ("cp1252", "prix€", ["a", "b"]),
    ],
)
def test_what_excel_saves_in_western_europe_and_in_russia_is_read(read, encoding, column, labels):
    rows = "".join(f"{row * 37 % 101},5;{labels[row % 2]}\r\n" for row in range(60))
    dataset = read(f"x;{column}\r\n{rows}".encode(encoding), column)
    assert dataset.frame[column].cat.categories.tolist() == labels


def test_stata_codes_that_share_a_label_are_one_class(read, tmp_path):
    frame = pd.DataFrame({"x": [0.5, 1.5, 0.7, 2.5, 0.1, 3.5], "g": [1, 2, 3] * 2})
    frame.to_stata(tmp_path / "s.dta", write_index=False, value_labels={"g": {1: "yes", 2: "yes", 3: "no"}})
    assert (
        read((tmp_path / "s.dta").read_bytes(), "g", name="d.dta").frame["g"].tolist()
        == ["yes", "yes", "no"] * 2
    )
