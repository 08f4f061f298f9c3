"""Offer the command as one call, for use in a test."""

import shutil
from os import PathLike, fspath
from pathlib import Path
from tempfile import mkdtemp

from bdt._errors import BdtError
from bdt._shell import shell_join
from bdt.parity.command._request import ComparisonRequest, withdraw_earlier_report
from bdt.parity.command._start import compare_sides
from bdt.parity.plan import MOST_DIGITS, USUAL_RUNS, plan_from
from bdt.parity.running import Setting


def assert_port_agrees(
    r_script: str | PathLike[str],
    port: str | PathLike[str],
    *,
    vary: bool | int = False,
    strict: bool = False,
    digits: int | None = None,
    settings: str | PathLike[str] | None = None,
    out: str | PathLike[str] | None = None,
) -> None:
    """Run ``bdt compare``, and raise an AssertionError with what it says unless the port passes.

    Parameters
    ----------
    r_script, port : str or path
        The two sides. **Both are run**, each in a copy of its project.
    vary : bool or int
        Also compare them on varied data, in the usual number of runs or in this many. That needs R.
    strict, digits, settings
        As ``--strict``, ``--digits`` and ``--settings``.
    out : str or path, optional
        The report's folder. By default it is a temporary one, which is kept only if the port fails.

    Raises
    ------
    bdt.BdtError
        If a script fails on its own data, or nothing could be proven.

    Examples
    --------
    >>> bdt.parity.assert_port_agrees("examples/penguins/analysis.R", "examples/penguins/port.py")
    """
    __tracebackhide__ = True
    if not isinstance(vary, int) or vary < 0:
        raise BdtError(f"`vary` must be True, False or a number of runs, not {vary!r}.")
    if digits is not None and digits not in range(1, MOST_DIGITS + 1):
        raise BdtError(f"`digits` must be a whole number from 1 to {MOST_DIGITS}, not {digits}.")
    sides, plan_file = [Path(r_script), Path(port)], None if settings is None else Path(settings)
    plan = plan_from(plan_file, digits, strict, pairs=(), only=(), skip=(), key=(), accept=())
    runs = USUAL_RUNS if vary is True else int(vary)
    options = {"--vary": runs, "--digits": digits, "--settings": plan_file}
    words = [word for option, value in options.items() if value for word in (option, str(value))]
    command = shell_join(["bdt", "compare", *map(fspath, sides), *words, *["--strict"] * strict])
    folder, fails = Path(mkdtemp(prefix="bdt-report-") if out is None else out), False
    try:
        withdraw_earlier_report(folder, None, sides)
        request = ComparisonRequest(
            sides[0], sides[1], folder, plan, Setting(), Setting(), command, runs=runs
        )
        lines, fails = compare_sides(request, lambda step: None)
    finally:
        if out is None and not fails:
            shutil.rmtree(folder)
    if fails:
        raise AssertionError("\n".join(lines))
