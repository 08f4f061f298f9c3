"""The core of the comparison: text becomes cells, cells agree or not, and each finds one partner."""

from math import inf, isnan, nan

import pytest
from hypothesis import given, strategies as st

from bdt.parity.items import Cell, term_of, words_of
from bdt.parity.items._from_text import TextReader
from bdt.parity.items._pieces import Author, Piece
from bdt.parity.items._precision import Rounding
from bdt.parity.items._tokens import tokens_in
from bdt.parity.matching import Tolerance
from bdt.parity.matching._assignment import Candidate, assigned
from bdt.parity.matching._equality import agree

EIGHT_DIGITS = Tolerance(1e-8)

signs = st.sampled_from([-1, 1])
mantissas = st.floats(1, 9.999)
numbers = st.builds(lambda sign, size, power: sign * size * 10.0**power, signs, mantissas, st.integers(-3, 4))
decimals = st.integers(0, 4)
forms = st.sampled_from(["{:.0f}", "{:.3f}", "{:,.2f}", "{:+.1f}", "{:.4g}", "{:.2e}", "{!r}"])


def cells_in(text):
    """The numbers that a script prints as this text, each rounded to the digits that it shows."""
    cells = []
    TextReader().read([Piece(text, Author(Rounding(is_open=True)), cells)])
    return [cell for cell in cells if not (cell.is_label or cell.word)]


def as_cell(value):
    """Text is read as it is when printed, and a number is known in full."""
    (cell,) = cells_in(value) if isinstance(value, str) else [Cell(value, frozenset())]
    return cell


def agrees(r, python, tolerance=EIGHT_DIGITS):
    return agree([as_cell(r)], [as_cell(python)], [tolerance]).item()


def numbers_in(line):
    return [token.value for token in tokens_in(line) if token.value is not None]


@given(numbers, forms)
def test_a_formatted_number_agrees_with_its_full_value_on_either_side(value, form):
    assert agrees(form.format(value), value)
    assert agrees(value, form.format(value))


@given(numbers, decimals, signs)
def test_a_number_shown_to_some_decimals_differs_from_one_two_units_away(value, places, sign):
    shown, other = f"{value:.{places}f}", value + sign * 2 * 10.0**-places
    assert not agrees(shown, other, Tolerance(0))
    assert not agrees(other, shown, Tolerance(0))


@given(mantissas, st.integers(-200, 200), st.integers(1, 7), signs)
def test_a_number_shown_to_some_digits_differs_from_one_two_units_away(mantissa, power, digits, sign):
    shown = f"{mantissa:.{digits - 1}f}"
    other = (float(shown) + sign * 2 * 10.0 ** (1 - digits)) * 10.0**power
    assert not agrees(f"{shown}e{power}", other)


@given(numbers, decimals, decimals)
def test_two_roundings_of_one_number_agree(value, r_places, python_places):
    assert agrees(f"{value:.{r_places}f}", f"{value:.{python_places}f}")


@given(st.integers(-(10**6), 10**6), decimals)
def test_two_numbers_shown_to_the_same_digits_differ_if_their_last_digits_do(units, places):
    r, python = (f"{count / 10**places:.{places}f}" for count in (units, units + 1))
    assert not agrees(r, python)


@given(mantissas, st.integers(-200, 0), signs)
def test_a_full_number_is_held_to_eight_of_its_own_digits_however_small(mantissa, power, sign):
    value = mantissa * 10.0**power
    assert agrees(value, value * (1 + sign * 1e-9))
    assert not agrees(value, value * (1 + sign * 1e-7))


@given(st.integers(0, 10**12))
def test_whole_numbers_must_be_equal(count):
    assert agrees(float(count), float(count))
    assert not agrees(float(count), count + 1.0)


@given(st.floats(0.01, 0.999), decimals)
def test_a_percentage_agrees_with_its_share_and_with_no_other(share, places):
    shown = f"{share:.{places}%}"
    assert agrees(shown, share)
    assert agrees(share, shown)
    assert not agrees(shown, share + 2 * 10.0 ** -(places + 2))


@pytest.mark.parametrize(
    ("r", "python", "expected"),
    [
        pytest.param("0.125", 12.5, False, id="a share is no percentage without the sign"),
        pytest.param("< 2.2e-16", 1e-30, True, id="within a bound"),
        pytest.param("< 2.2e-16", 1e-10, False, id="beyond a bound"),
        pytest.param(0.0004, "<0.001", True, id="within the port's bound"),
        pytest.param(0.004, "<0.001", False, id="beyond the port's bound"),
        pytest.param("NA", "nan", True, id="two spellings of a gap"),
        pytest.param(nan, 0.0, False, id="a gap is not zero"),
        pytest.param("TRUE", "True", True, id="two spellings of truth"),
        pytest.param("TRUE", "False", False, id="true is not false"),
        pytest.param("-Inf", -inf, True, id="an infinity"),
        pytest.param(inf, -inf, False, id="the other infinity"),
        pytest.param(inf, 1e300, False, id="no number is infinite"),
        pytest.param("-1.50", "1.50", False, id="another sign"),
    ],
)
def test_a_spelling_is_forgiven_and_never_a_meaning(r, python, expected):
    assert agrees(r, python) is expected


def test_a_word_agrees_only_with_itself():
    r = [Cell(nan, frozenset(), word="setosa")]
    python = [Cell(nan, frozenset(), word=word) for word in ("setosa", "virginica", "")]
    assert agree(r, python, [EIGHT_DIGITS]).tolist() == [[True, False, False]]


def test_one_cells_tolerance_does_not_spread_to_the_next():
    r, python = [as_cell(1234.56)] * 2, [as_cell(1234.65)]
    assert agree(r, python, [Tolerance(1e-8, 0.1), EIGHT_DIGITS]).tolist() == [[True], [False]]


@given(
    st.lists(st.tuples(numbers, forms), min_size=1, max_size=6),
    st.sampled_from([" ", "\t", ", ", "; ", " | ", " and ", ", sd = ", " (", ") "]),
)
def test_the_tokens_of_a_formatted_line_give_back_its_numbers(values, separator):
    texts = [form.format(value) for value, form in values]
    assert numbers_in(f"Mean: {separator.join(texts)}.") == [float(text.replace(",", "")) for text in texts]


@given(numbers, decimals)
def test_a_token_knows_what_its_last_digit_is_worth(value, places):
    (token,) = tokens_in(f"{value:,.{places}f}")
    assert token.unit == pytest.approx(10.0**-places)


@given(st.text("0123456789.,eE+-−<>%$:[] aNJn", max_size=30) | st.text(max_size=30))
def test_the_tokens_of_any_line_come_in_order_and_do_not_overlap(line):
    ends = [end for token in tokens_in(line) for end in (token.start, token.end)]
    assert ends == sorted(ends)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        pytest.param(" [1] 5.1 4.9", [5.1, 4.9], id="R's position of a value"),
        pytest.param("[2,]  1.5 -3", [1.5, -3], id="R's position of a row"),
        pytest.param("CI [1.2, 3.4]", [1.2, 3.4], id="brackets hide nothing"),
        pytest.param("n: [12]", [12], id="a list of one"),
        pytest.param("ages 18-40", [18, 40], id="a range has no minus sign"),
        pytest.param("2024-02-29 10:00:30 mean 4.5", [4.5], id="a timestamp hides nothing"),
        pytest.param("x1 PC2 1st Qu. 7", [7], id="a digit in a name"),
        pytest.param("$1,234,567.50", [1234567.5], id="thousands"),
        pytest.param("−0.5 .25", [-0.5, 0.25], id="a true minus and a bare point"),
    ],
)
def test_only_the_numbers_of_a_line_are_read_as_numbers(line, expected):
    assert numbers_in(line) == expected


@pytest.mark.parametrize("gap", ["NA", "NaN", "nan", "NaT", "None"])
def test_a_printed_gap_is_a_value(gap):
    (value,) = numbers_in(f"mean {gap}")
    assert isnan(value)


@given(st.lists(st.lists(numbers, min_size=2, max_size=2), min_size=1, max_size=3))
def test_each_number_of_a_printed_table_is_labelled_by_its_row_and_its_column(rows):
    table = dict(zip(["north", "south", "east"], rows, strict=False))
    lines = [f"{name:6}{dose:12.3f}{weight:12.3f}\n" for name, (dose, weight) in table.items()]
    cells = cells_in(f"{'':6}{'dose':>12}{'weight':>12}\n{''.join(lines)}")
    assert {cell.labels: cell.value for cell in cells} == {
        frozenset([name, column]): round(value, 3)
        for name, row in table.items()
        for column, value in zip(["dose", "weight"], row, strict=True)
    }


@pytest.mark.parametrize(
    ("r", "python"),
    [
        ("1st Qu.", "25%"),
        ("3rd Qu.", "75%"),
        ("Median", "50%"),
        ("Std. Error", "std err"),
        ("Pr(>|t|)", "P>|t|"),
        ("p-value", "pvalue"),
        ("Estimate", "coef"),
        ("(Intercept)", "const"),
        ("sd", "std"),
        ("n", "count"),
        ("X-squared", "chi2"),
        ("R-squared", "rsquared"),
        ("Mean of the doses", "Average dose"),
    ],
)
def test_synonyms_have_the_same_words(r, python):
    assert words_of(r)
    assert words_of(r) == words_of(python)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("1st Qu.", "75%"),
        ("Std. Error", "std"),
        ("Mean", "Median"),
        ("Min.", "max"),
        ("2.5 %", "25%"),
        ("2.5 %", "97.5 %"),
        ("PC1", "PC2"),
        ("week 1", "week 10"),
    ],
)
def test_labels_that_mean_different_things_have_different_words(one, other):
    assert words_of(one) != words_of(other)


@given(st.permutations(["mean", "dose", "placebo"]), st.sampled_from([" ", "_", ".", ""]))
def test_a_name_has_its_words_in_any_order_and_any_style(words, joint):
    assert words_of(joint.join(word.title() for word in words)) >= {"mean", "dose", "placebo"}


def test_a_term_of_a_formula_is_one_word_in_both_spellings():
    assert term_of("armB") == term_of("C(arm)[T.B]")
    assert term_of("armB") != term_of("C(arm)[T.C]")


def candidates_from(scores):
    return [Candidate(score, r, python) for (r, python), score in scores.items()]


pairs = st.tuples(st.integers(0, 4), st.integers(0, 4))
candidates = st.dictionaries(pairs, st.integers(0, 9), min_size=1).map(candidates_from)


@given(candidates)
def test_the_assignment_is_one_to_one(offered):
    chosen = assigned(offered)
    assert set(chosen.values()) <= set(offered)
    assert [pair.r for pair in chosen.values()] == list(chosen)
    assert len({pair.python for pair in chosen.values()}) == len(chosen)


@given(candidates)
def test_no_two_things_would_both_rather_be_with_each_other(offered):
    chosen = assigned(offered).values()
    r_has, python_has = {pair.r: pair.score for pair in chosen}, {pair.python: pair.score for pair in chosen}
    tempting = [
        pair
        for pair in offered
        if pair.score > max(r_has.get(pair.r, -inf), python_has.get(pair.python, -inf))
    ]
    assert tempting == []


@given(st.lists(pairs, unique=True), st.data())
def test_without_ties_the_order_of_the_candidates_does_not_matter(ranked, data):
    offered = candidates_from({pair: score for score, pair in enumerate(ranked)})
    assert assigned(data.draw(st.permutations(offered))) == assigned(offered)


def test_a_sure_pair_is_not_given_up_for_two_doubtful_ones():
    chosen = assigned(candidates_from({("a", "x"): 9, ("a", "y"): 5, ("b", "x"): 5}))
    assert {r: pair.python for r, pair in chosen.items()} == {"a": "x"}


@pytest.mark.parametrize("score", [1, 9])
def test_a_shared_candidate_takes_nothing_from_another(score):
    chosen = assigned([Candidate(5, "a", "x"), Candidate(score, "b", "x", is_shared=True)])
    assert {r: pair.python for r, pair in chosen.items()} == {"a": "x", "b": "x"}
