"""`make mutations`: plant one porting mistake at a time in a copy of the tree, and see the tests fail."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parent.parent

# The mistake, the file under bdt/, the right code and the wrong code.
MISTAKES = [
    ("lda divides by n", "discriminant/_lda.py", "(total - classes, classes - 1)", "(total, classes - 1)"),
    ("qda divides by n", "discriminant/_qda.py", 'counts - 1 if method == "moment" else counts', "counts"),
    ("cov divides by n", "r/_linalg.py", "/ (len(data) - 1)", "/ len(data)"),
    ("h for h/4", "r/_kde.py", 'checks.pair(bandwidths, "h") / 4', 'checks.pair(bandwidths, "h")'),
    ("a transposed grid", "r/_kde.py", "grid_y, total /", "grid_y, total.T /"),
    ("1.349 for 1.34", "r/_kde.py", ") / 1.34)", ") / 1.349)"),
    ("a kernel cut short", "r/_kde.py", "_REACH = 38.7", "_REACH = 8"),
    ("row-wise normals", "r/_mvrnorm.py", ".reshape(len(mean), count).T", ".reshape(count, len(mean))"),
    ("eigenvalues ascending", "r/_mvrnorm.py", "values[::-1], 0)), vectors[:, ::-1]", "values, 0)), vectors"),
    ("pinv's cut-off", "r/_linalg.py", "tol: float = 2**-26", "tol: float = 1e-15"),
    ("ranks without averaging", "r/_linalg.py", ".rank()", '.rank(method="first")'),
    ("normals from one uniform", "r/_random.py", "bits=27", "bits=32"),
    (
        "a stable sort of weights",
        "r/_sampling.py",
        "_heapsort_descending(chances.tolist())",
        'np.argsort(-chances, kind="stable")',
    ),
    ("Walker's method from 200", "r/_sampling.py", "_ALIAS_FROM = 201", "_ALIAS_FROM = 200"),
    ("bin limits in double", "r/_ash.py", "float(np.float32(limits[0, 1]))", "limits[0, 1]"),
    (
        "ash weights in double",
        "r/_ash.py",
        "float(np.float32(half_width) / total)",
        "half_width / float(total)",
    ),
    (
        "a re-estimated prior",
        "discriminant/_leave_one_out.py",
        "        for row in np.flatnonzero(left < _REFIT_BELOW):",
        "        scores[at_own] -= np.log(inflation)\n        for row in np.flatnonzero(left < "
        "_REFIT_BELOW):",
    ),
    (
        "scores about the plain mean",
        "discriminant/_lda.py",
        "_weighted_centre(self._means, weights)",
        "self._means.mean(axis=0)",
    ),
    ("the textbook's predictive lda", "discriminant/_lda.py", "points * np.sqrt(total / freedom)", "points"),
    (
        "digammas up to p",
        "discriminant/_qda.py",
        "np.arange(1, classes + 1)",
        "np.arange(1, self._predictors.count + 1)",
    ),
    ("only exact ties draw", "discriminant/_prediction.py", "_NEAR_TIE = 1e-5", "_NEAR_TIE = 0"),
    ("no Householder signs", "discriminant/_qda.py", "    return signs", "    return np.ones(len(top))"),
    ("one pass for any data", "_data/moments.py", "if k in second_pass else", "if False else"),
    ("chunks merged without their gap", "_data/moments.py", "later.root, between]", "later.root]"),
    ("a transposed loss", "theory/_rule.py", "self._checked_loss(loss) @", "self._checked_loss(loss).T @"),
    (
        "x0 toward the likelier class",
        "theory/_boundary.py",
        "0.5 + self._pair.log_odds",
        "0.5 - self._pair.log_odds",
    ),
]


def first_failure(tree):
    """Stored cases first, since they catch most mistakes in a second or two."""
    command = [sys.executable, "-m", "pytest", "-xq", "--tb=no", "tests/parity", "tests/library"]
    result = subprocess.run(command, cwd=tree, capture_output=True, text=True)
    if result.returncode not in (0, 1):
        sys.exit(f"The tests did not run:\n{result.stdout}{result.stderr}")
    return next((line.split()[1] for line in result.stdout.splitlines() if line.startswith("FAILED")), None)


def main():
    survivors = 0
    with TemporaryDirectory() as folder:
        tree = shutil.copytree(ROOT, Path(folder, "tree"), ignore=shutil.ignore_patterns(".*", "__pycache__"))
        if failure := first_failure(tree):
            sys.exit(f"{failure} fails with no mistake planted.")
        for name, file, right, wrong in MISTAKES:
            path = tree / "bdt" / file
            source = path.read_text(encoding="utf-8")
            if source.count(right) != 1:
                sys.exit(f"{name}: {right!r} must stand exactly once in {file}.")
            path.write_text(source.replace(right, wrong), encoding="utf-8")
            failure = first_failure(tree)
            path.write_text(source, encoding="utf-8")
            survivors += failure is None
            print(f"{name}: {failure or 'SURVIVED'}", flush=True)
    print(f"{len(MISTAKES) - survivors} of {len(MISTAKES)} mistakes were caught.")
    return int(survivors > 0)


if __name__ == "__main__":
    sys.exit(main())
