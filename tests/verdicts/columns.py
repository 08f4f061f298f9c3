"""Random columns of every kind, each written as R code and as any of its right forms in Python."""

import json
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from itertools import pairwise

WORDS = ["north", "South", "dose 2", "café", "001", "1.50", "x-ray", "<b>", "日本", "it's", "a,b", "TRUTH"]
NUMBERS = ["positive", "signed", "probability", "lopsided", "integer", "identifier"]
KINDS = [
    *NUMBERS,
    "logical",
    "text",
    "code",
    "factor",
    "interval",
    "date",
    "time",
    "zoned",
    "duration",
    "labelled",
]

_BREAKS = [0, 18, 40.5, 65, 90]
_UNITS = {"secs": "s", "mins": "min", "hours": "h", "days": "D"}


@dataclass(frozen=True)
class Column:
    kind: str
    values: tuple  # None for a gap
    detail: object = None  # levels, a zone or a unit
    form: int = 0  # which of Python's


def random_column(rng, count, kind=None):
    kind = kind or rng.choice(KINDS)
    detail = {
        "factor": tuple(rng.sample(WORDS, 4)),
        "labelled": tuple(rng.sample(WORDS, 3)),
        "zoned": rng.choice(["America/New_York", "Asia/Kolkata", "UTC"]),
        "duration": rng.choice(list(_UNITS)),
    }.get(kind)
    values = [_cell(rng, kind, detail) for _ in range(count)]
    if count > 2 and kind != "raw" and rng.random() < 0.3:
        values[rng.randrange(count)] = None
    return Column(kind, tuple(values), detail, rng.randrange(6))


def _cell(rng, kind, detail):
    moment = datetime(1950, 1, 1, 12) + timedelta(
        days=rng.randrange(30_000), seconds=rng.randrange(9_999) / 4
    )
    return {
        "positive": rng.lognormvariate(0, 3),
        "signed": rng.gauss(0, 50),
        "probability": 10 ** -rng.uniform(0, 250),
        "lopsided": rng.choice([-1, 1]) * 10 ** rng.uniform(-4, 5),
        "integer": rng.randrange(-50, 10**6),
        "identifier": rng.randrange(10**11, 9 * 10**15),
        "logical": rng.random() < 0.5,
        "text": rng.choice([*WORDS, "NA", ""]),
        "code": f"{rng.randrange(100):04}",
        "factor": rng.randrange(3),
        "labelled": rng.randrange(3),
        "interval": rng.randrange(4),
        "date": moment.date(),
        "time": moment,
        "zoned": moment,
        "duration": rng.randrange(1, 4_000) / 4,
        "raw": rng.randrange(256),
        "complex": complex(rng.gauss(0, 1), rng.gauss(0, 1)),
    }[kind]


def with_a_wrong_cell(rng, column):
    """The change may be in the seventh digit, but it is always more than rounding could do."""
    at = rng.choice([at for at, value in enumerate(column.values) if value is not None])
    old = new = column.values[at]
    while new == old:
        if column.kind in ("integer", "identifier"):
            new = old + rng.choice([-1, 1])
        elif column.kind in NUMBERS:
            largest = max(abs(value or 0) for value in column.values)
            is_tiny = column.kind in ("signed", "lopsided") and abs(old) < 1e-4 * largest
            new = old * rng.choice([-1, 2, 1.01] if is_tiny else [-1, 0, 1.01, 1 + 1e-6])
        elif column.kind in ("date", "time", "zoned"):
            new = (
                old + timedelta(days=1)
                if column.kind == "date"
                else old + timedelta(seconds=rng.choice([0.25, 3600]))
            )
        else:
            new = _cell(rng, column.kind, column.detail)
    return replace(column, values=(*column.values[:at], new, *column.values[at + 1 :]))


def with_a_wrong_gap(rng, column):
    at = rng.randrange(len(column.values))
    new = _cell(rng, column.kind, column.detail) if column.values[at] is None else None
    return replace(column, values=(*column.values[:at], new, *column.values[at + 1 :]))


def with_a_wrong_level(rng, column):
    """An unused level is lost, or the levels run in another order."""
    if rng.random() < 0.5:
        return replace(column, detail=column.detail[:3])
    values = tuple({0: 1, 1: 0}.get(code, code) for code in column.values)
    return replace(column, values=values, detail=(column.detail[1], column.detail[0], *column.detail[2:]))


def has_levels(column):
    return column.kind == "factor" and column.form % 3 > 0


def quoted(text):
    return json.dumps(text, ensure_ascii=False)


def in_r(column):
    def vector(spell):
        return f"c({', '.join('NA' if value is None else spell(value) for value in column.values)})"

    numbers, text = (lambda: vector(repr)), (lambda: vector(lambda value: quoted(str(value))))
    return {
        "logical": lambda: vector(lambda value: str(value).upper()),
        "text": text,
        "code": text,
        "factor": lambda: f"factor({numbers()}, 0:3, c({', '.join(map(quoted, column.detail))}))",
        "labelled": lambda: (
            f"haven::labelled({numbers()} + 1, "
            f"c({', '.join(f'{quoted(name)} = {at}' for at, name in enumerate(column.detail, 1))}))"
        ),
        "interval": lambda: f"cut({vector(lambda code: str(_BREAKS[code + 1]))}, c({str(_BREAKS)[1:-1]}))",
        "date": lambda: f"as.Date({text()})",
        "time": lambda: f"as.POSIXct({text()}, tz = 'UTC', format = '%F %H:%M:%OS')",
        "zoned": lambda: f"as.POSIXct({text()}, tz = '{column.detail}', format = '%F %H:%M:%OS')",
        "duration": lambda: f"as.difftime({numbers()}, units = '{column.detail}')",
        "raw": lambda: f"as.raw({numbers()})",
        "complex": lambda: vector(
            lambda value: f"complex(real = {value.real!r}, imaginary = {value.imag!r})"
        ),
    }.get(column.kind, numbers)()


def in_python(column, is_polars=False):
    """A list or an array, which any container takes. A right port has rounding of its own."""
    values, form, detail = list(column.values), column.form, column.detail
    if column.kind in NUMBERS[:4]:
        values = [value and value * (1 + 1e-14 * (at % 5 - 2)) for at, value in enumerate(values)]
    if column.kind in ("factor", "labelled"):
        labels = [None if code is None else detail[code] for code in values]
        if has_levels(column):
            return (
                f"pl.Series({labels}, dtype=pl.Enum({list(detail)}))"
                if is_polars
                else f"pd.Categorical({labels}, {list(detail)})"
            )
        return repr(
            labels
            if column.kind == "factor" or form % 2
            else [code if code is None else code + 1 for code in values]
        )
    if column.kind == "interval":
        if is_polars:
            return repr(
                [
                    code if code is None else "({}, {}]".format(*list(pairwise(_BREAKS))[code])
                    for code in values
                ]
            )
        return (
            f"pd.cut(np.array({[code if code is None else _BREAKS[code + 1] for code in values]}, float), "
            f"{_BREAKS})"
        )
    if column.kind == "duration":
        seconds = {"secs": 1, "mins": 60, "hours": 3_600, "days": 86_400}[detail]
        if form % 3 == 0 and not is_polars:
            return f"pd.to_timedelta(np.array({values}, float), '{_UNITS[detail]}').array"
        return repr(
            [value and timedelta(seconds=value * seconds) for value in values] if form % 3 < 2 else values
        )
    if column.kind == "zoned" and form % 2:
        zoned = (
            f"pl.Series({values}).dt.replace_time_zone('{detail}')"
            if is_polars
            else f"pd.to_datetime({values}).tz_localize('{detail}')"
        )
        return zoned if is_polars else f"{zoned}{'.tz_convert(datetime.UTC)' if form == 3 else ''}.array"
    if is_polars or form < 3:
        return f"bytes({values})" if column.kind == "raw" and form == 0 else repr(values)
    if isinstance(next(filter(None, values), None), date):
        return f"np.array({values}, 'M8[us]')" if form == 3 else f"pd.to_datetime({values}).array"
    return f"pd.array({values})" if form == 3 and column.kind != "complex" else f"np.array({values})"
