"""Random R values, each with a right port and a port that is broken in one cell, label, level, gap or row."""

from dataclasses import dataclass, replace
from random import Random

from tests.verdicts import columns
from tests.verdicts.columns import NUMBERS, WORDS, has_levels, in_python, in_r, quoted, random_column


@dataclass(frozen=True)
class Problem:
    shape: str
    fault: str
    r: str
    right: str
    broken: str


@dataclass(frozen=True)
class Content:
    columns: tuple
    names: tuple  # of the columns
    labels: tuple  # of the rows


def problem(seed):
    rng = Random(seed)
    shape = rng.choice(list(SHAPES))
    kinds, width, has_labels, has_names, write = SHAPES[shape]
    count = (
        1
        if shape == "scalar"
        else rng.choice([1_200 if shape == "named vector" and seed % 20 == 0 else 3, 5, 9])
    )
    width = rng.randint(*width)
    made = tuple(random_column(rng, count, kinds and rng.choice(kinds)) for _ in range(width))
    content = Content(made, tuple(f"v.{letter}" for letter in "abcde"[:width]), _labels(rng, count, shape))
    faults = ["cell", *(["gap"] if shape != "raw" else []), *(["row"] if count > 1 else [])]
    faults += ["label"] * has_labels + ["name"] * has_names + ["level"] * any(map(has_levels, made))
    fault, form = rng.choice(faults), rng.randrange(6)
    (r, right), (_, broken) = write(content, form), write(_broken(rng, content, fault), form)
    return Problem(shape, fault, r, right, broken)


def _labels(rng, count, shape):
    kind = (
        "years"
        if count > 100
        else rng.choice(["words", "years", "doses"] + ["pairs"] * (shape == "named vector"))
    )
    return {
        "words": lambda: tuple(rng.sample(WORDS, count)),
        "years": lambda: tuple(range(start := rng.choice([1990, 2019, 5001]), start + count)),
        "doses": lambda: tuple(0.5 + 2 * at for at in range(count)),
        "pairs": lambda: tuple((rng.choice("ab"), f"x{at}") for at in range(count)),
    }[kind]()


def _broken(rng, content, fault):
    at = rng.randrange(len(content.labels))
    if fault == "row":
        rows = [*range(at), *([at, at] if rng.random() < 0.5 else []), *range(at + 1, len(content.labels))]
        kept = tuple(
            replace(column, values=tuple(column.values[row] for row in rows)) for column in content.columns
        )
        return replace(content, columns=kept, labels=tuple(content.labels[row] for row in rows))
    if fault == "name":
        return replace(content, names=(*content.names[:-1], "other"))
    if fault == "label":
        label = content.labels[at]
        if isinstance(label, int):  # all of them one less, as row numbers would be
            return replace(content, labels=tuple(label - 1 for label in content.labels))
        new = (
            ("c", label[1]) if isinstance(label, tuple) else label + ("s" if isinstance(label, str) else 0.25)
        )
        return replace(content, labels=(*content.labels[:at], new, *content.labels[at + 1 :]))
    change = {
        "cell": columns.with_a_wrong_cell,
        "gap": columns.with_a_wrong_gap,
        "level": columns.with_a_wrong_level,
    }[fault]
    at = rng.choice(
        [at for at, column in enumerate(content.columns) if fault != "level" or has_levels(column)]
    )
    return replace(
        content, columns=(*content.columns[:at], change(rng, content.columns[at]), *content.columns[at + 1 :])
    )


def _r_labels(content):
    labels = (".".join(label) if isinstance(label, tuple) else str(label) for label in content.labels)
    return f"c({', '.join(map(quoted, labels))})"


def _index(content):
    is_pairs = isinstance(content.labels[0], tuple)
    return f"pd.MultiIndex.from_tuples({list(content.labels)})" if is_pairs else repr(list(content.labels))


def _r_columns(content):
    return ", ".join(
        f"{name} = {in_r(column)}" for name, column in zip(content.names, content.columns, strict=True)
    )


def _dict(content, form, is_polars=False):
    names = [name.replace(".", "_") if form % 2 else name for name in content.names]
    return (
        "{"
        + ", ".join(
            f"{name!r}: {in_python(column, is_polars)}"
            for name, column in zip(names, content.columns, strict=True)
        )
        + "}"
    )


def _vector(content, form):
    ours = in_python(content.columns[0])
    return in_r(content.columns[0]), f"pd.Series({ours})" if form == 0 and not ours.startswith(
        "bytes"
    ) else ours


def _scalar(content, form):
    ours = in_python(content.columns[0])
    return in_r(content.columns[0]), ours if ours.startswith("pd.") else f"{ours}[0]"


def _named_vector(content, form):
    ours = f"pd.Series({in_python(content.columns[0])}, {_index(content)})"
    return f"setNames({in_r(content.columns[0])}, {_r_labels(content)})", ours


def _matrix(content, form):
    r = f"`rownames<-`(cbind({_r_columns(content)}), {_r_labels(content)})"
    return r, f"pd.DataFrame({_dict(content, form)}, {_index(content)})"


def _bare_array(content, form):
    columns = ", ".join(f"pd.Series({in_python(column)}).astype(float)" for column in content.columns)
    r, ours = f"cbind({_r_columns(content)})", f"np.array([{columns}]).T"
    return (
        (f"unname({r})", f"{ours}{'.tolist()' * (form == 0)}")
        if form < 4
        else (f"array({r}, c(dim({r}), 1))", f"{ours}[..., None]")
    )


def _frame(maker):
    def write(content, form):
        ours = (
            f"pl.DataFrame({_dict(content, form, True)})"
            if form < 2
            else f"pd.DataFrame({_dict(content, form)})"
        )
        return f"{maker}({_r_columns(content)})", ours

    return write


def _filtered_frame(content, form):
    """R's row numbers start at 3, and Python's at 2."""
    count = len(content.labels)
    r = f"data.frame({_r_columns(content)})[c(1, 1, 1:{count}), , drop = FALSE]"
    return (
        f"`row.names<-`({r}, NULL)[-(1:2), , drop = FALSE]",
        f"pd.DataFrame({_dict(content, form)}, range(2, {count + 2}))",
    )


def _keyed_frame(content, form):
    labels = (
        _r_labels(content) if isinstance(content.labels[0], str) else f"c({str(list(content.labels))[1:-1]})"
    )
    ours = f"pd.DataFrame({_dict(content, form)}, pd.Index({_index(content)}, name='key'))"
    return f"data.frame(key = {labels}, {_r_columns(content)})", ours + ("[::-1]" if form < 2 else "")


def _named_rows(content, form):
    r = f"data.frame({_r_columns(content)}, row.names = {_r_labels(content)})"
    ours = f"pd.DataFrame({_dict(content, form)}, {_index(content)})"
    return r, ours + (".reset_index()" if form == 0 else "")


def _list(content, form):
    r, ours = f"list({_r_columns(content)})", _dict(content, form)
    return (
        (r, ours)
        if form < 4
        else (f"list(inner = {r}, f = sum, k = 1.5)", f"{{'inner': {ours}, 'f': sum, 'k': 1.5}}")
    )


def _beside_a_strange_column(content, form):
    count = len(content.labels)
    r = f"tibble::tibble({_r_columns(content)}, nest = rep(list(list(1, 'a')), {count}))"
    return r, f"pd.DataFrame({_dict(content, form)}).assign(nest=[(1, 'a')] * {count})"


_PLAIN = [*NUMBERS, "logical", "text", "code", "factor", "date"]

# The kinds of column, how many, whether the port has row and column labels, and how to write both sides.
SHAPES = {
    "scalar": (None, (1, 1), False, False, _scalar),
    "vector": (None, (1, 1), False, False, _vector),
    "raw": (["raw"], (1, 1), False, False, _vector),
    "complex": (["complex"], (1, 1), False, False, _vector),
    "named vector": (_PLAIN, (1, 1), True, False, _named_vector),
    "matrix": (NUMBERS, (2, 4), True, True, _matrix),
    "bare array": (NUMBERS, (2, 4), False, False, _bare_array),
    "data frame": (None, (1, 5), False, True, _frame("data.frame")),
    "tibble": (None, (1, 5), False, True, _frame("tibble::tibble")),
    "data.table": (None, (1, 5), False, True, _frame("data.table::data.table")),
    "filtered rows": (None, (1, 3), False, True, _filtered_frame),
    "keys in an index": (None, (1, 3), True, True, _keyed_frame),
    "named rows": (None, (2, 3), True, True, _named_rows),
    "list": (None, (2, 4), False, True, _list),
    "list column": (None, (1, 3), False, True, _beside_a_strange_column),
}
