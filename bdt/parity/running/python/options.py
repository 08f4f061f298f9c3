"""Find other ways to make a port's library calls: with other options, other arguments or a related function.

bdt wraps each call that it suspects, and runs the port once. Each call is then made again in each other
way. A variant that fails, or that changes nothing, needs no run of its own. One whose result holds some of
R's numbers is tried first, and only such variants may make several changes at once.
"""

from __future__ import annotations

import _thread
import hashlib
import pickle
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager
from typing import Any, Callable, Iterator, NamedTuple

from .job import Clues, FoundOption
from .libraries import may_be_repeated, only_computes, related_functions
from .r_numbers import count_hits
from .variants import LibraryCall, Variant

_MOST_SECONDS, _MOST_SECONDS_AT_A_SITE, _MOST_SECONDS_OF_A_CALL = 20, 2, 1
_MOST_MORE_BYTES = 500_000_000
_MOST_CALLS = 3  # at one site, as in a loop


class _Outcome(NamedTuple):
    fingerprint: bytes | None  # None for what has no value yet, such as an estimator that is not fitted
    hits: int  # how many of R's differing numbers it holds
    kind: type | None = None


_UNKNOWN = _Outcome(None, 0)


class OptionWatch:
    """This wraps the suspected calls, and searches their options as they are made.

    The edited port calls it with the number of a site, the function there, and that function's full name.
    """

    def __init__(self, recorder: Any, portable: Callable[[Any, str], Any], clues: Clues) -> None:
        self._recorder, self._portable, self._clues = recorder, portable, clues
        self._calls: Counter[int] = Counter()
        self._seconds = 0.0

    def __call__(self, site: int, function: Any, full_name: str) -> Any:
        self._calls[site] += 1
        is_in_main_thread = threading.current_thread() is threading.main_thread()
        if self._calls[site] > _MOST_CALLS or not (is_in_main_thread and only_computes(function)):
            return function

        def watched(*arguments: Any, **named: Any) -> Any:
            start = time.monotonic()
            result = function(*arguments, **named)
            is_quick = time.monotonic() - start < _MOST_SECONDS_OF_A_CALL
            if result is not None and may_be_repeated(function, [*arguments, *named.values()]):
                with self._recorder.quietly(), self._recorder.files.read_only(), _memory_limit():
                    call = LibraryCall(function, arguments, named, self._clues["arguments"])
                    self._search(site, call, full_name, self._outcome_of(result) if is_quick else _UNKNOWN)
            return result

        return watched

    def _search(self, site: int, call: LibraryCall, full_name: str, own: _Outcome) -> None:
        """Log each variant of a call that holds more of R's numbers, or is likely and changes its result."""
        related = related_functions(call, full_name, self._clues["functions"])
        can_tell = own.fingerprint is not None and self._seconds < _MOST_SECONDS
        may_combine = can_tell and bool(self._clues["numbers"])
        seen, most_hits, deadline = {own.fingerprint}, own.hits, time.monotonic() + _MOST_SECONDS_AT_A_SITE
        for tries, variant in enumerate(call.variants(related, can_tell), 1):
            if variant.changes > 1 and not (may_combine and time.monotonic() <= deadline):
                break
            outcome = self._tried(variant)
            if outcome is None or (outcome.fingerprint is not None and outcome.fingerprint in seen):
                continue
            # A variant with more changes must explain more than any with fewer.
            if outcome.hits > (most_hits if variant.changes > 1 else own.hits):
                self._log(site, variant, outcome, outcome.hits - own.hits, tries)
            elif variant.is_likely and (variant.related is None or outcome.kind is own.kind):
                self._log(site, variant, outcome, hits=0, tries=1)
            else:
                continue
            seen.add(outcome.fingerprint)
            most_hits = max(most_hits, outcome.hits)

    def _log(self, site: int, variant: Variant, outcome: _Outcome, hits: int, tries: int) -> None:
        option = FoundOption(
            kind="option",
            site=site,
            keywords=[(name, variant.call.code_for(name, value)) for name, value, _ in variant.settings],
            positional=variant.call.positional,
            arrangement=variant.arrangement,
            function=variant.related.name if variant.related else "",
            has_effect=outcome.fingerprint is not None,
            hits=hits,
            tries=tries,
        )
        self._recorder.log.append(option)

    def _tried(self, variant: Variant) -> _Outcome | None:
        """Make a variant of a call. Return None if the library refuses it, which it may do in any way."""
        if self._seconds >= _MOST_SECONDS:
            return _UNKNOWN
        start = time.monotonic()
        try:
            with _time_limit(_MOST_SECONDS_OF_A_CALL):
                result = variant.made()
            return None if result is None else self._outcome_of(result)
        except KeyboardInterrupt:
            return _UNKNOWN
        except Exception:
            return None
        finally:
            self._seconds += time.monotonic() - start

    def _outcome_of(self, result: Any) -> _Outcome:
        if hasattr(result, "endog") and hasattr(result, "fit"):  # a model of statsmodels', with its data
            try:
                with _time_limit(_MOST_SECONDS_OF_A_CALL):
                    result = result.fit()
            except (Exception, KeyboardInterrupt):
                return _UNKNOWN
        value = self._portable(result, "")
        if isinstance(value, tuple) and value[0] == "opaque":
            return _Outcome(None, 0, type(result))
        # A fit's parts leave out its p-values.
        content = [value, self._portable(getattr(result, "pvalues", None), "")]
        fingerprint = hashlib.sha256(pickle.dumps(content)).digest()
        return _Outcome(fingerprint, count_hits(content, self._clues["numbers"]), type(result))


@contextmanager
def _memory_limit() -> Iterator[None]:
    """Cap the address space on Linux, since a trial with exchanged arguments may ask for a huge array."""
    if sys.platform != "linux":
        yield
        return
    import resource

    limits = resource.getrlimit(resource.RLIMIT_AS)
    with open("/proc/self/statm", encoding="ascii") as file:
        most = int(file.read().split()[0]) * resource.getpagesize() + _MOST_MORE_BYTES
    if limits[0] == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_AS, (most, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Raise KeyboardInterrupt in a block that takes too long. Unlike an alarm, this works on Windows."""
    timer = threading.Timer(seconds, _thread.interrupt_main)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
