"""Files that R 4.5.3 saved, by `tests/data/from-r/make.R`."""

import gzip
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

import bdt
from bdt import parity
from tests.helpers import DATA

FOLDER = DATA / "from-r"
POSTERIORS = bdt.read_r(FOLDER / "posteriors.rds")


def test_values_keep_their_names_levels_and_gaps():
    values = bdt.read_r(FOLDER / "values.RData")
    assert values["numbers"].equals(pd.Series({"a": 1.5, "b": np.nan, "c": -np.inf}))
    assert np.array_equal(values["whole"], [1, np.nan, 3], equal_nan=True)
    assert values["flags"].tolist() == [True, pd.NA, False]
    assert values["words"].tolist() == ["café", None, "é"]
    assert values["grade"].equals(pd.Categorical(["hi", None, "lo"], ["lo", "mid", "hi"], ordered=True))
    assert values["grid"].loc["s"].tolist() == [2, 4, 6]
    assert values["counts"].index.name == "dose"
    assert values["counts"].loc["low", "north"] == 3
    assert values["nested"]["first"][1][0] == "two"
    assert values["nested"]["none"] is None
    assert values["nested"]["f"].kind == "function"
    assert values["day"][0] == np.datetime64("2024-02-29")
    assert values["spelt"].tolist() == ["1e+05", "0.1", None]
    assert values["d"].equals(bdt.read_r(FOLDER / "frame.rds"))


@pytest.mark.parametrize("name", POSTERIORS)
def test_a_fit_from_mass_gives_rs_posteriors(name, tmp_path):
    new = pd.read_csv(FOLDER / "new.csv")
    bdt.save_model(fit := bdt.load_model(FOLDER / f"{name}.rds"), tmp_path / "model.json")
    for model in (fit, bdt.load_model(tmp_path / "model.json")):
        parity.assert_agrees(
            model.predict(new if fit.variables else new[["x", "y"]]).posterior, POSTERIORS[name], 11
        )
    parity.assert_agrees(
        fit, bdt.read_r(FOLDER / f"{name}.rds") | ({"scaling": fit.scaling} if "robust" in name else {}), 12
    )


@pytest.mark.parametrize(
    "use", [lambda fit: fit.summary(), lambda fit: fit.rule, lambda fit: fit.distances([1, 2])]
)
def test_an_lda_from_r_has_no_covariance(use):
    with pytest.raises(bdt.BdtError, match="without the covariance"):
        use(bdt.load_model(FOLDER / "lda-bare-matrix.rds"))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("unsupported-term.rds", r"sin\(\) is not supported"),
        ("unsupported-contrasts.rds", "'site' has contrasts other than"),
        ("not-a-fit.rds", "holds no lda or qda"),
        ("a-long-sequence.rds", "unpacks to more than 500 MB"),
    ],
)
def test_what_we_lack_is_refused_by_name(name, message):
    with pytest.raises(bdt.BdtError, match=message):
        bdt.load_model(FOLDER / name)


def test_a_file_that_unpacks_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("bdt.files._r_file.MOST_UNPACKED_BYTES", 10**6)
    (path := tmp_path / "large.rds").write_bytes(gzip.compress(b"X\n" + bytes(2 * 10**6)))
    with pytest.raises(bdt.BdtError, match="more than 1 MB"):
        bdt.read_r(path)


def test_a_vector_that_is_cut_short_is_refused(tmp_path):
    whole = (
        b"X\n"
        + np.array([2, 0x40503, 0x20300, 14, 3], ">i4").tobytes()
        + np.array([1, 2, 3], ">f8").tobytes()
    )
    (path := tmp_path / "cut.rds").write_bytes(whole)
    assert bdt.read_r(path).tolist() == [1, 2, 3]
    path.write_bytes(whole[:-8])
    with pytest.raises(bdt.BdtError, match="damaged"):
        bdt.read_r(path)


@given(st.integers(0, 2500), st.integers(0, 255), st.booleans())
def test_damage_gives_our_error_or_a_model(tmp_path_factory, place, byte, is_cut):
    content = bytearray(gzip.decompress((FOLDER / "lda-bases.rds").read_bytes()))
    content[place] = byte
    (path := tmp_path_factory.mktemp("damage") / "fit.rds").write_bytes(
        content[:place] if is_cut else content
    )
    try:
        assert len(bdt.load_model(path).levels) == 3
        assert not is_cut
    except bdt.BdtError as error:
        assert "fit.rds" in str(error)  # noqa: PT017


@pytest.mark.parametrize("form", ["bzip2", "xz", "zstd", "ascii", "hex", "native"])
def test_every_form_that_r_writes_is_read(form):
    values = bdt.read_r(FOLDER / f"small-{form}.rds")
    assert {name: value.tolist() for name, value in values.items()} == {
        "k": [3.25],
        "bytes": [0, 255],
        "text": ["a b"],
    }


def test_an_ascii_file_that_is_cut_anywhere_is_refused(tmp_path):
    whole = (FOLDER / "small-ascii.rds").read_bytes()
    for length in range(len(whole)):
        (path := tmp_path / "cut.rds").write_bytes(whole[:length])
        with pytest.raises(bdt.BdtError):
            bdt.read_r(path)


def test_one_variable_that_cannot_be_read_leaves_the_rest():
    values = bdt.read_r(FOLDER / "awkward.RData")
    assert values["k"][0] == 3.25
    assert values["v1500"][0] == 1500
    assert len(values["fit"]["coefficients"]) == 2
    assert values["long"].kind == "value of more than 500 MB"


def test_reading_leaves_the_warning_filters_alone(monkeypatch):
    """Whatever swaps them for a while can leave another thread's in their place."""
    bdt.read_r(FOLDER / "values.RData")
    monkeypatch.setattr(warnings, "catch_warnings", lambda *arguments, **options: 1 / 0)
    assert bdt.read_r(FOLDER / "small-xz.rds")["k"] == 3.25


def test_a_vector_named_by_a_frames_rows_gets_its_index():
    values = bdt.read_r(FOLDER / "rows.rds")
    for vector, frame in (("all", "cars"), ("part", "some")):
        assert pd.crosstab(values[vector], values[frame]["far"]).to_numpy().sum() == len(values[frame])
    assert values["counts"].index.tolist() == ["1", "2", "3", "4"]


def test_a_subset_lines_up_with_its_data_frame():
    r = bdt.read_r(DATA / "from-r" / "subset.rds")
    assert (r["d"]["y"] - r["sub"]["y"]).dropna().to_dict() == {1: 0, 2: 0}
    assert (r["d"]["y"] - r["part"]).dropna().to_dict() == {1: 0, 2: 0}


def test_row_names_that_may_be_no_row_numbers_are_text():
    assert bdt.read_r(DATA / "from-r" / "subset.rds")["years"].index.tolist() == ["2019", "2020"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("scipen", ["100000", "200000", "0.0001"]),
        ("nan", ["NaN", "1", None, "Inf"]),
        ("levels", ["NA", None, "b"]),
    ],
)
def test_text_is_spelt_as_r_prints_it(name, expected):
    values = bdt.read_r(DATA / "from-r" / "spellings.rds")[name]
    assert [None if pd.isna(value) else value for value in values] == expected
