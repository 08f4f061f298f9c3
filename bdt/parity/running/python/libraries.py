"""Tell which library functions are safe to call again, and which others might have been meant instead."""

from __future__ import annotations

import inspect
import os
import re
import sys
from typing import Any, NamedTuple

# Only these are known to compute and do nothing else, so that a call can be made again.
_LIBRARIES = (
    "numpy",
    "pandas",
    "scipy",
    "statsmodels",
    "sklearn",
    "patsy",
    "polars",
    "lifelines",
    "pingouin",
)
_HAS_EFFECTS = re.compile(
    r"to_(?!numeric|datetime|period).*|tofile|dump|write.*|sink.*|save.*|fetch.*|get_rdataset|.*plot.*"
    r"|test|webdoc|show.*|set_?(option|err|print|config).*"
)
_READS_TEXT = re.compile(r"read_(csv|table|fwf|excel|json)|loadtxt|genfromtxt")
_OPENS = re.compile(r"read|scan|load|open|memmap|from_?file|HDFStore|Excel")

# scipy's distributions have no "See Also", and their methods' names share no stem.
_OF_A_DISTRIBUTION = ("pdf", "pmf", "cdf", "sf", "ppf", "isf", "logpdf", "logpmf", "logcdf", "logsf")
_SEE_ALSO = re.compile(r"See Also\n-+\n(.*?)(?:\n\w[\w ]*\n-{3}|\Z)", re.DOTALL)
_STEM_LENGTH = 3
# Another function may build a table of every pair of values, so it is given only small arguments.
_MOST_VALUES = 10_000


class Related(NamedTuple):
    name: str
    function: Any
    is_likely: bool  # its name holds that of R's function, or the other way round


def only_computes(function: Any) -> bool:
    module = getattr(function, "__module__", None) or type(getattr(function, "__self__", function)).__module__
    has_effects = _HAS_EFFECTS.fullmatch(getattr(function, "__name__", ""))
    return module.partition(".")[0] in _LIBRARIES and not has_effects


def may_be_repeated(function: Any, arguments: list[Any]) -> bool:
    """Tell whether a call can safely be made again with other options.

    Only a plain reader may be given a file, since an option such as a mode could overwrite it. Nor is a
    reader asked again for what is no file, such as a database or an address.
    """
    paths = (argument for argument in arguments if isinstance(argument, (str, os.PathLike)))
    has_a_file = any(os.path.isfile(path) for path in paths)
    name = getattr(function, "__name__", "")
    return has_a_file if _READS_TEXT.fullmatch(name) else not (has_a_file or _OPENS.match(name))


def related_functions(call: Any, full_name: str, r_functions: list[str]) -> list[Related]:
    """Return the functions beside a call's own that its docstring names, or that are named like it or R's.

    `full_name` is as in "scipy.stats.chisquare", or as in ".mean()" for a method.
    """
    path, _, own = full_name.rstrip("()").rpartition(".")
    owner = _resolved(path) if path else getattr(call.function, "__self__", None)
    arguments = [*call.arguments, *call.named.values()]
    if owner is None or _OPENS.match(own) or max(map(_size, [owner, *arguments])) > _MOST_VALUES:
        return []
    named = _named_in_the_docs(call.function, own)
    r_stems = tuple(_stem_of(name) for name in r_functions if len(name) >= _STEM_LENGTH)
    found = []
    for name in _neighbours(owner, own, named, r_stems):
        function = _function_named(owner, name)
        if function and only_computes(function) and may_be_repeated(function, arguments):
            is_likely = _stem_of(own) not in r_stems and _stem_of(name).startswith(r_stems)
            found.append(Related(name, function, is_likely))
    return sorted(found, key=lambda related: (not related.is_likely, related.name not in named))


def _named_in_the_docs(function: Any, name: str) -> set[str]:
    see_also = _SEE_ALSO.search(inspect.getdoc(function) or "")
    named = set(re.findall(r"\w+", see_also[1])) if see_also else set()
    return named.union(_OF_A_DISTRIBUTION if name in _OF_A_DISTRIBUTION else ())


def _neighbours(owner: Any, own: str, named: set[str], r_stems: tuple[str, ...]) -> list[str]:
    """List the owner's other public names that are in `named`, or resemble `own` or one of R's functions."""
    public = (name for name in dir(owner) if name != own and not name.startswith("_"))
    return [
        name for name in public if name in named or any(_are_alike(name, like) for like in (own, *r_stems))
    ]


def _resolved(path: str) -> Any:
    parent, _, name = path.rpartition(".")
    return sys.modules[path] if path in sys.modules else parent and getattr(_resolved(parent), name, None)


def _function_named(owner: Any, name: str) -> Any:
    """Return a function of a module or an object, or None if the name stands for anything else."""
    try:
        function = getattr(owner, name)
    except Exception:  # a property may raise anything
        return None
    return function if callable(function) and hasattr(function, "__name__") else None


def _size(value: Any) -> int:
    size = getattr(value, "size", None)
    return size if isinstance(size, int) else len(value) if isinstance(value, (list, tuple)) else 0


def _stem_of(name: str) -> str:
    """Return "chisq" for R's chisq.test, and "ttestind" for ttest_ind."""
    return re.sub(r"[._]", "", re.sub(r"(?<=\w\w)\.test$", "", name)).lower()


def _are_alike(name: str, other: str) -> bool:
    name, other = _stem_of(name), _stem_of(other)
    shorter, longer = sorted((name, other), key=len)
    return len(shorter) >= _STEM_LENGTH and (name[:_STEM_LENGTH] == other[:_STEM_LENGTH] or shorter in longer)
