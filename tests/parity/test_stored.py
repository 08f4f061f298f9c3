"""Every case that `bdt verify` runs, and proof that each of them can fail."""

import os
import platform
import subprocess
import sys

import numpy as np
import pytest

from r_reference.cases.discriminant import ILL_CONDITIONED
from r_reference.compare import Refusal, compare, leaves
from r_reference.store import FIXTURES, StoredR
from r_reference.verify import check_case, our_answer
from reproduce.proof import all_cases, checks_without_r

R = StoredR()
CASES = [case for case in all_cases() if case.is_stored]
every_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)


@every_case
def test_agrees_with_r(case):
    check = check_case(case, R)
    assert check.passed, check.detail


@every_case
def test_fails_when_any_stored_value_is_off(case):
    ours, theirs = our_answer(case, R), R.answer(case)
    if isinstance(theirs, Refusal):
        assert not compare(ours, Refusal("object 'typo' not found"), case.agree).passed
        return
    ours = dict(leaves(ours))
    for part, values in leaves(theirs):
        for position in range(values.size) if values.size <= 200 else [*range(0, values.size, 97), -1]:
            spoilt = {part: _spoilt(values, position, case.agree.digits)}
            assert not compare({part: ours[part]}, spoilt, case.agree).passed, (part, position)


def _spoilt(values, position, digits):
    flat = values.flatten().astype(object if values.dtype.kind == "U" else float)
    if values.dtype.kind == "U":
        flat[position] += " "
        return flat.astype(str).reshape(values.shape)
    if digits is None:
        flat[position] = np.nextafter(flat[position], np.inf)
    else:
        flat[position] += 2.5 * 10.0**-digits * (np.abs(values).max() or 1)
    return flat.reshape(values.shape)


@pytest.mark.parametrize("check", checks_without_r(), ids=lambda check: check.name)
def test_printed_rules_and_claims(check):
    assert check.passed, check.detail


def test_no_fixture_is_orphaned():
    assert R.orphans(CASES) == []


def test_fixtures_are_small_and_name_their_versions():
    assert sum(path.stat().st_size for path in FIXTURES.iterdir()) < 2e6
    assert set(R.versions) == {"R", "MASS", "ash", "BLAS", "LAPACK"}


@pytest.mark.parametrize(
    "case", [case for case in CASES if case.agree is ILL_CONDITIONED], ids=lambda case: case.name
)
def test_the_ill_conditioned_cases_are_ill_conditioned(case):
    x, grouping = case.inputs["x"], case.inputs["grouping"]
    residuals = np.vstack(
        [x[grouping == label] - x[grouping == label].mean(axis=0) for label in set(grouping)]
    )
    assert np.linalg.cond(residuals / residuals.std(axis=0)) > 1e3


def test_cases_pass_on_an_older_processors_kernels():
    oldest = "Nehalem" if platform.machine().lower() in ("x86_64", "amd64") else "ARMV8"
    script = """
import sys, threadpoolctl
from reproduce.cli import main
status = main(["verify"])
print({library.get("architecture") for library in threadpoolctl.threadpool_info()})
sys.exit(status)"""
    environment = os.environ | {"OPENBLAS_CORETYPE": oldest}
    result = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    if result.stdout.endswith("set()\n"):
        pytest.skip("The cases passed, but this numpy has no OpenBLAS whose kernels could be changed.")
    assert result.stdout.lower().endswith(f"{{'{oldest.lower()}'}}\n")
