"""`make mutations`: plant one porting mistake at a time in a copy of the tree, and see the tests fail."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parent.parent

# The mistake, the file under bdt/, the right code and the wrong code.
MISTAKES = [
    ("lda divides by n", "theory/_axes.py", "(total - classes, classes - 1)", "(total, classes - 1)"),
    (
        "qda divides by n",
        "discriminant/_qda_whiteners.py",
        'counts if method == "mle" else counts - 1',
        "counts",
    ),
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
        "discriminant/_lda_cv.py",
        "squared_length / (1 - leverage)",
        "squared_length / (1 - leverage) + 2 * np.log(inflation)",
    ),
    (
        "scores about the plain mean",
        "discriminant/_lda.py",
        "weighted_centre(self._means, prior)",
        "self._means.mean(axis=0)",
    ),
    (
        "the textbook's predictive lda",
        "discriminant/_lda.py",
        "points * np.sqrt(total / residual_df)",
        "points",
    ),
    (
        "digammas up to p",
        "discriminant/_qda.py",
        "np.arange(1, classes + 1)",
        "np.arange(1, self._predictors.count + 1)",
    ),
    ("only exact ties draw", "discriminant/_prediction.py", "_NEAR_TIE = 1e-5", "_NEAR_TIE = 0"),
    (
        "no Householder signs",
        "discriminant/_qda_whiteners.py",
        "    return signs",
        "    return np.ones(len(top))",
    ),
    ("one pass for any data", "_data/moments.py", "if k in second_pass else", "if False else"),
    ("chunks merged without their gap", "_data/moments.py", "later.root, between[None]]", "later.root]"),
    ("a transposed loss", "theory/_gaussians.py", "-loss @ posterior", "-loss.T @ posterior"),
    (
        "x0 toward the likelier class",
        "theory/_boundary.py",
        "0.5 + self._pair.log_odds",
        "0.5 - self._pair.log_odds",
    ),
    (
        "posteriors under 1e-14 set to zero",
        "theory/_gaussians.py",
        "    return log_scores\n",
        "    return np.where(log_scores < 1e-14, 0, log_scores)\n",
    ),
    (
        "scores negated, but not scaling",
        "discriminant/_prediction.py",
        "= points.T[: len(scores)]",
        "= -points.T[: len(scores)]",
    ),
    (
        "rda pools by class, not by row",
        "discriminant/_rda.py",
        "(1 - lambda_) * scatters / degrees",
        "(1 - lambda_) * scatters / (degrees + 1)",
    ),
    ("the t without its variance factor", "discriminant/_lda_whitener.py", " * np.sqrt(nu / (nu - 2))", ""),
    (
        "a permutation p without the observed",
        "evaluation/_permutation.py",
        "(1 + np.count_nonzero(",
        "(np.count_nonzero(",
    ),
    ("ties that draw nothing", "evaluation/_permutation.py", "shuffler.keep(clear + 1)", "pass"),
    ("a stack that is always trusted", "evaluation/_stacks.py", "_MOST_GROWTH = 1e4", "_MOST_GROWTH = 1e300"),
    (
        "train seeds its folds directly",
        "evaluation/_train.py",
        "rng.sample(2**31 - 1, 1)",
        "rng.sample(2**30, 1)",
    ),
    (
        "Mardia's covariance over n",
        "inference/_normality.py",
        "np.sqrt(len(values) - 1)",
        "np.sqrt(len(values))",
    ),
    (
        "the two error rates exchanged",
        "theory/_bayes_error.py",
        "np.array([s, 1 - s])",
        "np.array([1 - s, s])",
    ),
    (
        "a p-value as 1 - cdf",
        "inference/_tests.py",
        'fdtrc(table["df1"], table["df2"], table["f"])',
        '1 - (1 - fdtrc(table["df1"], table["df2"], table["f"]))',
    ),
    ("Box's M without its correction", "inference/_tests.py", "m * (1 - correction)", "m"),
    (
        "F to remove on n - K - p",
        "inference/_summary.py",
        "self._within_df - self._p + 1",
        "self._within_df - self._p",
    ),
    ("the textbook's partial F", "inference/_selection.py", "df2 + 1, best.f", "df2, best.f"),
    ("DeLong's variance over n", "evaluation/_roc.py", "/ (counts.sum() - 1) /", "/ counts.sum() /"),
    (
        "McNemar without its correction",
        "evaluation/_confusion.py",
        "np.abs(above - below) - 1",
        "np.abs(above - below)",
    ),
    (
        "a partition rounded down",
        "evaluation/_splits.py",
        "np.ceil(len(rows) * share)",
        "np.floor(len(rows) * share)",
    ),
    (
        "spare rows in the first folds",
        "evaluation/_splits.py",
        "rng.sample(range(count), spare)",
        "np.arange(spare)",
    ),
    (
        "a split by the largest uniforms",
        "evaluation/_splits.py",
        "np.argsort(rng.runif",
        "np.argsort(-rng.runif",
    ),
    ("laplace added once", "discriminant/_naive_bayes.py", "laplace * len(levels)", "laplace"),
    ("sda's shrinkage over n", "discriminant/_sda.py", "off_diagonal) / (n - 1)", "off_diagonal) / n"),
    ("rbinom's inversion up to 40", "r/_binomial.py", "SMALL_MEAN = 30", "SMALL_MEAN = 40"),
    ("rexp from the greatest uniform", "r/_exponential.py", "if other < least", "if other > least"),
    ("rgamma with Marsaglia's third", "r/_gamma.py", "s2 = shape - 0.5", "s2 = shape - 1 / 3"),
    (
        "rt's chi-square first",
        "r/_gamma.py",
        "numerator, half = normal(uniform), self.gamma.one(uniform)",
        "half, numerator = self.gamma.one(uniform), normal(uniform)",
    ),
    ("rchisq with a rate of 2", "r/_random.py", "/ 2, scale=2)", "/ 2, rate=2)"),
    ("rmvnorm with mvrnorm's root", "r/_mvrnorm.py", "axes * spreads @ axes.T", "(axes * spreads).T"),
    ("levels by code point", "r/_factor.py", "dictionary_key(str(label))", "str(label)"),
    ("ldahist's breaks unshifted", "plots/_histograms.py", "start = -h / 1000", "start = 0"),
    ("scale() over n", "formula/_bases.py", "max(len(present) - 1, 1)", "len(present)"),
    ("poly() not normalised", "formula/_bases.py", "current / np.sqrt(norms[k + 2])", "current"),
    ("a gap equals any number", "parity/judge/_standard.py", "python[rows]) & np", "python[rows]) | np"),
    ("counts held to 8 digits", "parity/judge/_standard.py", " | (is_count & (error >= 0.5))", ""),
    ("small entries forgiven", "parity/judge/_standard.py", "share * beside", "beside"),
    ("levels not compared", "parity/judge/_agreement.py", "if python.levels != r.levels:", "if False:"),
    ("001 taken for 1", "parity/judge/_arrays.py", "= text in (*_TRUTH, ", "= text in (text, *_TRUTH, "),
    ("long identifiers as doubles", "parity/judge/_arrays.py", "Kind.DIGITS and python.is_whole", "None"),
    (
        "--strict lets the unpaired pass",
        "parity/verdicts/_scope.py",
        "self.plan.strict and item.role is Role.STEP",
        "False",
    ),
    (
        "a pair by hand may go uncompared",
        "parity/verdicts/_scope.py",
        "{*self._paired, *(item",
        "{*(item",
    ),
    (
        "days taken for seconds",
        "parity/values/_cells.py",
        'np.timedelta64(1, "s"), Kind',
        'np.timedelta64(1, "D"), Kind',
    ),
    ("rounding ten times too loose", "parity/judge/_standard.py", "64 * np.finfo", "640 * np.finfo"),
    (
        "one of two causes accepted",
        "parity/verdicts/_acceptance.py",
        "comparison.also or comparison.cause}",
        "comparison.cause}",
    ),
    (
        "green at p < 0.10",
        "analysis/evaluation/_verdict.py",
        "elif test.p_value >= SIGNIFICANCE",
        "elif test.p_value >= 0.1",
    ),
    (
        "right answers taken for errors",
        "analysis/sections/_calibration.py",
        "np.argsort(best), score.decided != score.truth",
        "np.argsort(best), score.decided == score.truth",
    ),
    (
        "too few groups off by one",
        "evaluation/_permutation.py",
        "round(1 / SIGNIFICANCE))",
        "round(1 / SIGNIFICANCE) - 1)",
    ),
]


# Stored cases first, since they catch most mistakes in a second or two.
OF_THE_NUMBERS = ["tests/r_reference/test_stored.py", "tests/r_reference/test_without_r.py"]
OF_THE_NUMBERS += [
    f"tests/{name}" for name in ("r", "theory", "formula", "inference", "discriminant", "evaluation", "plots")
]
OF_THE_NUMBERS += ["tests/analysis/test_boundaries.py"]
OF_THE_COMPARISON = [
    f"tests/parity/test_{name}.py"
    for name in ("boundaries", "judge", "audit", "values", "verdicts", "projects", "repair")
]


def first_failure(tree, places):
    command = [sys.executable, "-m", "pytest", "-xq", "--tb=no", *places]
    environment = os.environ | {"PYTHONPATH": str(tree)}  # for the ports that the tests start
    result = subprocess.run(command, cwd=tree, env=environment, capture_output=True, text=True)
    if result.returncode not in (0, 1):
        sys.exit(f"The tests did not run:\n{result.stdout}{result.stderr}")
    return next((line.split()[1] for line in result.stdout.splitlines() if line.startswith("FAILED")), None)


def main():
    survivors = 0
    with TemporaryDirectory() as folder:
        tree = shutil.copytree(ROOT, Path(folder, "tree"), ignore=shutil.ignore_patterns(".*", "__pycache__"))
        if failure := first_failure(tree, OF_THE_NUMBERS + OF_THE_COMPARISON):
            sys.exit(f"{failure} fails with no mistake planted.")
        for name, file, right, wrong in MISTAKES:
            path = tree / "bdt" / file
            source = path.read_text(encoding="utf-8")
            if source.count(right) != 1:
                sys.exit(f"{name}: {right!r} must stand exactly once in {file}.")
            path.write_text(source.replace(right, wrong), encoding="utf-8")
            failure = first_failure(tree, OF_THE_COMPARISON if file.startswith("parity/") else OF_THE_NUMBERS)
            path.write_text(source, encoding="utf-8")
            survivors += failure is None
            print(f"{name}: {failure or 'SURVIVED'}", flush=True)
    print(f"{len(MISTAKES) - survivors} of {len(MISTAKES)} mistakes were caught.")
    return int(survivors > 0)


if __name__ == "__main__":
    sys.exit(main())
