"""Convert the nodes that rdata parses to numpy, pandas and plain Python."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from bdt.r import NOTES, RList, ROpaque, format_numbers, notes_on

Node: TypeAlias = Any  # an rdata.parser.RObject

_KINDS = {"CLO": "function", "BUILTIN": "function", "SPECIAL": "function", "LANG": "call", "SYM": "name"}
_KINDS |= {"ENV": "environment", "GLOBALENV": "environment", "EXPR": "expression", "S4": "S4 object"}
_KINDS |= {"BASEENV": "environment", "EMPTYENV": "environment", "NAMESPACE": "environment"}
_LATIN_1 = 4
_NA = 1954  # the low bits of the NaN that stands for R's NA


def kind_of(node: Node) -> str:
    return str(resolved(node).info.type.name)


def resolved(node: Node) -> Node:
    """Follow a reference, and write out a compact vector."""
    node = node.referenced_object or node
    if node.info.type.name != "ALTREP":
        return node
    form, (_, state, attributes) = _compact_form(node), node.value
    kinds = type(node.info.type)
    if form.startswith("wrap_"):
        return replace(resolved(state.value[0]), attributes=attributes)
    if form == "deferred_string":
        kind, values = (
            kinds.STR,
            _spelt(resolved(state.value[0]), scipen=int(resolved(state.value[1]).value[0])),
        )
    else:
        count, start, step = state.value
        kind, dtype = {"compact_intseq": (kinds.INT, np.int32), "compact_realseq": (kinds.REAL, float)}[form]
        values = (start + step * np.arange(int(count))).astype(dtype)
    return replace(node, info=replace(node.info, type=kind), value=values, attributes=attributes)


def _spelt(numbers: Node, scipen: int) -> list[str | None]:
    """Spell numbers as R's as.character would have, when it put that off until they were needed."""
    if kind_of(numbers) == "INT":
        return [None if value is None else str(value) for value in np.ma.asarray(numbers.value).tolist()]
    doubles = np.ma.getdata(numbers.value).astype(float, copy=False)
    is_na = np.ma.getmaskarray(numbers.value) | (np.isnan(doubles) & (doubles.view(np.uint64) % 2**32 == _NA))
    return [
        None if is_gap else "NaN" if np.isnan(value) else format_numbers([value], 15, scipen)[0]
        for value, is_gap in zip(doubles.tolist(), is_na.tolist(), strict=True)
    ]


def expanded_bytes(node: Node | None) -> float:
    """Count the bytes that a value's compact sequences would take. R stores 1:n as three numbers."""
    total, waiting = 0.0, [node]
    while waiting:
        if (node := waiting.pop()) is None:
            continue
        kind = node.info.type.name
        if kind == "ALTREP" and _compact_form(node).startswith("compact_"):
            total += 8 * node.value[1].value[0]
        waiting += [node.attributes, *(node.value if kind in ("VEC", "LIST", "LANG", "ALTREP") else ())]
    return total


def _compact_form(node: Node) -> str:
    return symbol(node.value[0].value[0])


def _noted(value: Any, notes: dict[str, Any]) -> Any:
    if not notes:
        return value
    if isinstance(value, np.ndarray):
        return value if value.dtype == object else value.view(np.dtype(value.dtype, metadata={NOTES: notes}))
    value.attrs = {NOTES: notes}
    return value


def pairs(node: Node | None) -> Iterator[tuple[str, Node]]:
    """Yield the names and items of a pairlist, which holds attributes, a workspace or a call."""
    while node is not None and kind_of(node) in ("LIST", "LANG"):
        yield "" if node.tag is None else symbol(node.tag), node.value[0]
        node = node.value[1]


def symbol(node: Node) -> str:
    return _text(resolved(node).value) or ""


def attributes_of(node: Node) -> dict[str, Any]:
    return {name: to_python(value) for name, value in pairs(resolved(node).attributes)}


def to_python(node: Node) -> Any:
    """Convert any R value. What is not data becomes an `ROpaque`."""
    kind = kind_of(node := resolved(node))
    if kind in ("NIL", "NILVALUE"):
        return None
    if kind not in ("LGL", "INT", "REAL", "CPLX", "RAW", "STR", "VEC"):
        return ROpaque("plot" if _is_a_ggplot(node) else _KINDS.get(kind, "internal object"), node)
    attributes = attributes_of(node)
    classes = tuple(attributes.get("class", ()))
    if kind == "VEC":
        return _list([to_python(item) for item in node.value], attributes, classes)
    values = _vector(node.value, kind, attributes, classes)
    if len(shape := attributes.get("dim", [0])) > 1:
        values = np.asarray(values, dtype=float if kind == "LGL" and pd.isna(values).any() else None)
        values = values.reshape(np.asarray(shape).tolist(), order="F")
    return _labelled(values, attributes, _notes(attributes, classes))


def _is_a_ggplot(node: Node) -> bool:
    """Tell whether this is a plot of ggplot2, which from its version 4 is an object and not a list."""
    classes = dict(pairs(node.attributes)).get("class") if kind_of(node) == "S4" else None
    return classes is not None and "gg" in to_python(classes)


def _labelled(values: Any, attributes: dict[str, Any], notes: dict[str, Any]) -> Any:
    """Return a vector or a matrix as a Series or a DataFrame if it has names, and else as an array."""
    names, titles = _names_of_axes(attributes)
    if "dim" in attributes and values.ndim == 1 and names[0] is not None:
        notes["is_a_table"] = True
    if values.ndim > 2 and "dimnames" in attributes:
        notes["dimnames"] = [None if name is None else list(name) for name in names]
    if values.ndim > 2 or all(name is None for name in names):
        return _noted(values, notes)
    result = (
        pd.Series(values, names[0], copy=False)
        if values.ndim == 1
        else pd.DataFrame(values, names[0], names[1], copy=False)
    )
    for axis, title in zip(result.axes, titles, strict=False):
        axis.name = title
    return _noted(result, notes)


def _names_of_axes(attributes: dict[str, Any]) -> tuple[list[Any], list[str | None]]:
    """Return the labels along each axis, and the axes' own titles if R has any."""
    names = attributes.get("dimnames") if "dim" in attributes else [attributes.get("names")]
    if isinstance(names, dict):
        return list(names.values()), [None if title.startswith("[[") else title for title in names]
    return names or [None, None], []


def _notes(attributes: dict[str, Any], classes: tuple[str, ...]) -> dict[str, Any]:
    if "difftime" in classes:
        return {"units": attributes["units"][0]}
    if "ci.auc" in classes:
        return {"class": list(classes)}
    if "POSIXct" in classes:
        return {"zone": attributes.get("tzone", [""])[0]}
    if "haven_labelled" in classes and attributes.get("labels") is not None:
        return {"codes": attributes["labels"].dropna().to_dict()}
    return {}


def _text(node: Node) -> str | None:
    if node is None or isinstance(node, str):
        return node
    if (content := node.value) is None:
        return None
    return str(content.decode("cp1252" if node.info.gp & _LATIN_1 else "utf-8", "backslashreplace"))


def _vector(values: Any, kind: str, attributes: dict[str, Any], classes: tuple[str, ...]) -> Any:
    if kind == "STR":
        text = np.fromiter(map(_text, values), dtype=object, count=len(values))
        text[_is_user_missing(text, attributes)] = None
        return text
    if "factor" in classes:
        return _categorical(np.ma.filled(values, 0) - 1, list(attributes["levels"]), "ordered" in classes)
    if "integer64" in classes:
        values = np.ma.masked_equal(values.view(np.int64), -(2**63))
        if np.ma.is_masked(values) and np.abs(values.filled(0)).max() > 2**53:
            return pd.arrays.IntegerArray(values.data, values.mask)
    if np.ma.is_masked(values) and kind == "LGL":
        return pd.arrays.BooleanArray(values.data, values.mask)
    values = values.astype(float).filled(np.nan) if np.ma.is_masked(values) else np.asarray(values)
    if values.dtype.kind in "fc":
        # R's NA is a signalling NaN, at which numpy would warn.
        values[np.isnan(values)] = np.nan
    if "Date" in classes or "POSIXct" in classes:
        return _times(values, 86_400 if "Date" in classes else 1)
    if (is_gap := _is_user_missing(values, attributes)).any():
        values = np.where(is_gap, np.nan, values)
    return _with_value_labels(values, attributes) if "haven_labelled" in classes else values


def _with_value_labels(values: Any, attributes: dict[str, Any]) -> Any:
    """Return one of haven's labelled vectors as a factor, if every value has a label."""
    if (labels := attributes.get("labels")) is None:
        return values
    labels = labels[~_is_user_missing(np.asarray(labels), attributes)]
    if not np.isin(values[~pd.isna(values)], labels).all():
        return values
    labels = labels.dropna().sort_values()
    return _categorical(pd.Index(labels).get_indexer(values), list(labels.index), is_ordered=False)


def _categorical(codes: Any, levels: list[str | None], is_ordered: bool) -> pd.Categorical:
    """Make a factor, in which codes that share a label become one level.

    NA as a level is spelt "NA", unless that text is taken.
    """
    spelt = levels if "NA" in levels else ["NA" if level is None else level for level in levels]
    merged, distinct = pd.factorize(np.array(spelt, dtype=object))
    return pd.Categorical.from_codes(
        np.append(merged, -1)[codes], pd.Index(list(distinct)), ordered=is_ordered
    )


def _is_user_missing(values: Any, attributes: dict[str, Any]) -> Any:
    """Mark SPSS's codes for a missing value, single or a range, which haven keeps beside the values."""
    is_gap = np.zeros(len(values), dtype=bool)
    if attributes.get("na_values") is not None:
        is_gap |= pd.Index(values).isin(attributes["na_values"])
    if attributes.get("na_range") is not None and values.dtype != object:
        low, high = attributes["na_range"]
        is_gap |= (low <= values) & (values <= high)
    return is_gap


def _times(counts: Any, seconds: int) -> Any:
    """Convert times to the microsecond, which is as fine as R's doubles go. An infinite date is missing."""
    is_known = np.isfinite(counts)
    whole, part = np.divmod(np.where(is_known, counts, 0) * float(seconds), 1)
    micro = whole.astype(np.int64) * 10**6 + np.rint(part * 1e6).astype(np.int64)
    return np.where(is_known, micro.view("M8[us]"), np.datetime64("NaT", "us"))


def _list(items: list[Any], attributes: dict[str, Any], classes: tuple[str, ...]) -> Any:
    if (names := attributes.get("names")) is None:
        return items
    if "data.frame" in classes:
        columns = {name: notes_on(item) for name, item in zip(names, items, strict=True) if notes_on(item)}
        has_results = not {"anova", "rstatix_test", "cor_test"}.isdisjoint(classes)
        notes = {"class": list(classes), "columns": columns} if columns or has_results else {}
        return _noted(_data_frame(list(names), items, attributes["row.names"]), notes)
    named = RList()
    named.r_class = classes
    if "POSIXlt" in classes:
        named["tzone"] = attributes.get("tzone", [""])[0]
    for at, (name, item) in enumerate(zip(names, items, strict=True), 1):
        named[name if name and name not in named else f"[[{at}]]"] = item
    return named


def _data_frame(names: list[str], items: list[Any], row_names: Any) -> pd.DataFrame:
    """Make a DataFrame. R's own row numbers become ours, counted from 0, and any other row names are kept."""
    # R stores the numbers 1 to n as the pair (NA, -n).
    is_numbered = row_names.dtype.kind == "f" and len(row_names) == 2 and np.isnan(row_names[0])
    index = pd.RangeIndex(abs(int(row_names[1]))) if is_numbered else pd.Index(row_names)
    columns: list[pd.Series[Any]] = []
    for name, item in zip(names, items, strict=True):
        if isinstance(item, pd.DataFrame) or (isinstance(item, np.ndarray) and item.ndim == 2):
            columns += _inner_columns(name, pd.DataFrame(item).set_axis(index))
        else:
            columns.append(pd.Series(_column_values(item, len(index)), index, name=name, copy=False))
    return pd.concat(columns, axis=1) if columns else pd.DataFrame(index=index)


def _inner_columns(name: str, inner: pd.DataFrame) -> Iterator["pd.Series[Any]"]:
    """Yield the columns of a matrix or a table that stands in one column, under the names that R prints."""
    for label, column in inner.items():
        suffix = label + 1 if isinstance(label, int) else label
        yield column.rename(f"{name}.{suffix}" if inner.shape[1] > 1 else name)


def _column_values(item: Any, height: int) -> Any:
    """Return a value for each row. A column that has none, such as a record of fields, gets placeholders."""
    if isinstance(item, ROpaque):
        return [item] * height
    if (isinstance(item, RList) and item.r_class) or len(item) != height:
        return [ROpaque("list of fields", None)] * height
    if isinstance(item, dict):
        return list(item.values())
    return item.array if isinstance(item, pd.Series) else item
