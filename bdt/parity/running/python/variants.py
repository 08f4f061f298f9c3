"""List the other ways to make one call, as the function's own signature and docstring allow them."""

from __future__ import annotations

import copy
import inspect
import json
import re
from functools import cached_property
from itertools import combinations
from typing import Any, Iterator, NamedTuple

from .formulas import other_formulas
from .libraries import Related

# These govern how a value is computed or handed back, and not what it is.
_CHANGE_NO_VALUE = re.compile(
    r"inplace|copy.*|overwrite.*|check.*|verbose|disp|show.*|engine|warm_start|store_.*|memory.*|iterator"
    r"|cache|where|subok|casting|ret(urn_.*|step|all)|full_output|keepdims|n_jobs|workers|out"
    r"|random_state|seed|rng"
)
# The words that a docstring quotes may be no choices, so few are taken unless a call can tell.
_MOST_CHOICES, _MOST_UNCHECKED_CHOICES = 24, 6
_MOST_AT_ONCE = 3
_PARAMETER = re.compile(r"(?m)^( *)(\w+) ?: *(.*)\n((?:\1 +.*\n|\n)*)")
_QUOTED = re.compile(r"""[`'"]+([\w.+-]+)[`'"]+""")
_NO_DEFAULT = inspect.Parameter.empty
_LEFT_OUT = object()


class Keyword(NamedTuple):
    name: str
    value: Any
    is_likely: bool = True  # it deserves a run of its own, even with no sign of R's numbers in its result


class Variant(NamedTuple):
    """This is one other way to make a call."""

    call: LibraryCall
    settings: tuple[Keyword, ...] = ()
    arrangement: str = ""  # the first two arguments are "exchanged", or the first is "transposed"
    related: Related | None = None  # the function that stands in for the port's

    @property
    def changes(self) -> int:
        return len(self.settings) + bool(self.arrangement) + bool(self.related)

    @property
    def is_likely(self) -> bool:
        if self.changes > 1 or self.arrangement == "transposed":
            return False
        return self.related.is_likely if self.related else all(setting.is_likely for setting in self.settings)

    def made(self) -> Any:
        """Make the call. Another function might change its arguments, so it is given copies."""
        function, arguments, named = self.call.function, list(self.call.arguments), dict(self.call.named)
        if self.related:
            arguments, named = copy.deepcopy((arguments, named))
            owner = getattr(function, "__self__", None)
            if not (owner is None or inspect.ismodule(owner)):
                function = getattr(copy.deepcopy(owner), self.related.name)
        for name, value, _ in self.settings:
            if value is _LEFT_OUT:
                del named[name]
            elif name in self.call.positional:
                arguments[self.call.positional.index(name)] = value
            else:
                named[name] = value
        if self.arrangement:
            arguments[:2] = (
                arguments[1::-1] if self.arrangement == "exchanged" else [arguments[0].T, *arguments[1:2]]
            )
        return function(*arguments, **named)


class LibraryCall:
    """This is one of the port's calls. `r_arguments` are the numbers in R's calls, with their names."""

    def __init__(
        self,
        function: Any,
        arguments: tuple[Any, ...],
        named: dict[str, Any],
        r_arguments: list[tuple[str, float]],
    ) -> None:
        self.function, self.arguments, self.named = function, arguments, named
        self._r_arguments = r_arguments
        try:
            parameters = list(inspect.signature(function).parameters.values())
        except (TypeError, ValueError):  # as for a function written in C
            parameters = [inspect.Parameter("named", inspect.Parameter.VAR_KEYWORD)]
        self._parameters = {
            parameter.name: parameter for parameter in parameters if parameter.kind <= parameter.KEYWORD_ONLY
        }
        self._takes_any = any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters)
        by_position = [
            parameter.name for parameter in parameters if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD
        ]
        self.positional = by_position[: len(arguments)]
        self._given = {**dict(zip(self.positional, arguments)), **named}

    def variants(self, related: list[Related], can_tell: bool) -> Iterator[Variant]:
        """Yield those with the fewest changes first. `can_tell` is whether a result shows its numbers."""
        settings = list(self._settings(_MOST_CHOICES if can_tell else _MOST_UNCHECKED_CHOICES))
        arrangements = ["exchanged"] * (len(self.arguments) > 1)
        arrangements += ["transposed" for first in self.arguments[:1] if getattr(first, "ndim", 0) == 2]
        others = [
            Variant(
                LibraryCall(other_call.function, self.arguments, self.named, self._r_arguments),
                related=other_call,
            )
            for other_call in related
        ]
        bases = [Variant(self, arrangement=arrangement) for arrangement in arrangements]
        yield from (Variant(self, (setting,)) for setting in settings)
        yield from (*bases, *others)
        yield from (base._replace(settings=(setting,)) for base in bases for setting in settings)
        yield from self._groups(settings, 2)
        for other in others:
            yield from (
                other._replace(settings=(setting,)) for setting in other.call._settings(_MOST_CHOICES)
            )
        yield from self._groups(settings, _MOST_AT_ONCE)

    def code_for(self, name: str, value: Any) -> str | None:
        """Return the code for a keyword's value, or None if the keyword need only be left out."""
        if value is _LEFT_OUT or (name in self.named and _are_same(value, self._default_of(name))):
            return None
        return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)

    def _groups(self, settings: list[Keyword], size: int) -> Iterator[Variant]:
        groups = combinations(settings, size)
        return (Variant(self, group) for group in groups if len({member.name for member in group}) == size)

    def _settings(self, most_choices: int) -> Iterator[Keyword]:
        """Yield each other value that one parameter could be given."""
        yield from self._formulas()
        for name in self._names_to_vary():
            found = [Keyword(name, choice) for choice in self._choices(name)[:most_choices]]
            found += self._numbers(name)
            if name in self.named:
                found.append(Keyword(name, _LEFT_OUT, is_likely=False))
            present = self._given.get(name, self._default_of(name))
            yield from (keyword for keyword in found if not _are_same(keyword.value, present))

    def _formulas(self) -> Iterator[Keyword]:
        data = next((value for value in self._given.values() if hasattr(value, "columns")), None)
        for name in ("formula", "formula_like"):
            if isinstance(self._given.get(name), str) and data is not None:
                yield from (Keyword(name, formula) for formula in other_formulas(self._given[name], data))

    def _names_to_vary(self) -> Iterator[str]:
        """Yield the parameters that are options.

        One with no default that is given by position is the data.
        """
        for name in dict.fromkeys(
            [*self._parameters, *(self._described if self._takes_any else ()), *self.named]
        ):
            is_data = name in self.positional and self._default_of(name) is _NO_DEFAULT
            if not (is_data or _CHANGE_NO_VALUE.fullmatch(name)):
                yield name

    def _default_of(self, name: str) -> Any:
        return self._parameters[name].default if name in self._parameters else _NO_DEFAULT

    @cached_property
    def _described(self) -> dict[str, tuple[str, str]]:
        """This has the type and the description that the docstring gives each parameter."""
        text = re.split(r"\n *(?:Returns|Attributes|Examples)\n", inspect.getdoc(self.function) or "")[0]
        return {name: (kind, about) for _, name, kind, about in _PARAMETER.findall(text + "\n")}

    def _choices(self, name: str) -> list[Any]:
        if name == "ddof":
            return [0, 1]
        (kind, about), default = self._described.get(name, ("", "")), self._default_of(name)
        annotation = str(self._parameters[name].annotation) if name in self._parameters else ""
        if "{" in kind and "}" not in kind:  # a long set runs on over several lines
            kind += about.partition("}")[0]
        words = _QUOTED.findall(kind + (annotation if "Literal" in annotation else ""))
        is_a_text = re.match(r"\{?str", kind) or (isinstance(default, str) and "bool" not in kind)
        if is_a_text and len(set(words)) < 2:
            words += _QUOTED.findall(about)
        choices: list[Any] = [True, False] if isinstance(default, bool) or re.search(r"\bbool", kind) else []
        choices += [word for word in dict.fromkeys(words) if word not in ("None", "True", "False")]
        return choices + [None] * bool(words and "None" in kind)

    def _numbers(self, name: str) -> list[Keyword]:
        """Return 0, 1 and the numbers in R's own code. Any other number would be fitted to R's answer."""
        kind = f"{self._described.get(name, ('', ''))[0]} {type(self._default_of(name)).__name__}"
        takes_fractions = re.search(r"\b(float|scalar|number)", kind)
        if not (takes_fractions or re.search(r"\bint", kind)):
            return []
        is_likely: dict[float, bool] = {0: False, 1: False}
        for r_name, number in self._r_arguments:
            if takes_fractions or isinstance(number, int):
                is_a_namesake = len(r_name) > 2 and r_name.partition(".")[0] in name
                is_likely[number] = is_likely.get(number, False) or is_a_namesake
        return [Keyword(name, number, likely) for number, likely in is_likely.items()]


def _are_same(value: Any, other: Any) -> bool:
    return type(value) is type(other) and bool(value == other)
