"""Time `bdt compare` beside its two scripts, run one after the other."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import bdt
from benchmarks.footprint import as_text, cost_of, gaussian_frame, metered, save_csv
from benchmarks.measure import ROWS, fastest

_REPEATS = 5
_TINY = (
    'd <- read.csv("d.csv")\nprint(aggregate(x0 ~ g, d, mean))\n',
    'import pandas as pd\nd = pd.read_csv("d.csv")\nprint(d.groupby("g")["x0"].mean())\n',
)
_JACKKNIFE = (
    """d <- read.csv("d.csv")
slope <- function(rows) coef(lm(x0 ~ x1 + x2, rows))[["x1"]]
slopes <- sapply(seq_len(nrow(d)), function(left_out) slope(d[-left_out, ]))
cat("spread", sd(slopes), "\\n")
""",
    """import numpy as np
import pandas as pd
d = pd.read_csv("d.csv")
def slope(rows):
    return np.linalg.lstsq(rows[["x1", "x2"]].assign(one=1), rows["x0"])[0][0]
slopes = [slope(d.drop(left_out)) for left_out in d.index]
print("spread", np.std(slopes, ddof=1))
""",
)
_LOOPS = (
    "x <- 0\nfor (i in 1:3e7) x <- x + i %% 7",
    "x = 0\nfor i in range(1, 3 * 10**7 + 1):\n    x += i % 7",
)
_TABLE = (
    'd <- read.csv("d.csv")\nd$sum <- d$x0 + d$x1\nwrite.csv(d, "out.csv", row.names = FALSE)\n',
    """import pandas as pd
d = pd.read_csv("d.csv")
d["total"] = d.x0 + d.x1
d.to_csv("out.csv", index=False)
""",
)
_SCATTER = (
    'x <- sin(1:1e6)\nplot(x, cos(2.5 * 1:1e6), pch = ".", col = ifelse(x > 0, "red", "blue"))',
    """import matplotlib.pyplot as plt
import numpy as np
x, y = np.sin(np.arange(1, 10**6 + 1)), np.cos(2.5 * np.arange(1, 10**6 + 1))
for is_chosen in (x <= 0, x > 0):
    plt.plot(x[is_chosen], y[is_chosen], ",")
plt.savefig("scatter.png")
""",
)
# Each pair, with the rows of its table.
_PAIRS = {
    "a tiny pair that uses pandas": (_TINY, 20),
    "a jackknife in the scripts' own functions": (_JACKKNIFE, 3_000),
    "two long loops": (_LOOPS, 20),
    "a table of 45,000 rows, read and written": (_TABLE, 45_000),
}


def measures() -> Iterator[tuple[str, str]]:
    with TemporaryDirectory() as folder:
        for title, (scripts, rows) in _PAIRS.items():
            save_csv(gaussian_frame(rows, 5, 3), Path(folder, "d.csv"))
            compared, alone = _compared(folder, *scripts)[0], _alone(folder)
            yield f"`bdt compare`, {title}", f"{compared:.1f} s, {compared / alone:.2f} × the scripts alone"
        forms = "v{0} <- c({0}.5, 2, 3) / 7\n", "v{0} = np.array([{0}.5, 2, 3]) / 7\n"
        one, many = (
            _compared(folder, r, f"import numpy as np\n{python}")[0]
            for r, python in (
                ["".join(map(form.format, range(count))) for form in forms] for count in (1, 2_000)
            )
        )
        yield "`bdt compare`, 2,000 small variables", f"{many:.1f} s, {many / one:.1f} × the time of one"
        cost = _compared(
            folder, "x <- seq_len(1e7) / 7", "import numpy as np\nx = np.arange(1, 10**7 + 1) / 7"
        )
        yield "`bdt compare`, ten million values, with both scripts", as_text(*cost)
        yield (
            "`bdt compare`, a scatter of a million points, with both scripts",
            as_text(*_compared(folder, *_SCATTER)),
        )
        frame = gaussian_frame(ROWS, 19, 5).assign(g=range(ROWS))
        save_csv(frame, Path(folder, "a.csv"))
        frame.sample(frac=1, random_state=1).to_parquet(Path(folder, "b.parquet"), index=False)
        title = "`bdt compare`, a CSV and a Parquet file of 1,000,000 × 20, by key"
        yield title, cost_of(folder, "compare a.csv b.parquet --key g")
    with bdt.parity.RFunction("mean") as mean:
        yield "one small call of an `RFunction`", f"{1_000 * fastest(partial(mean, [1.5, 2.5]), 200):.1f} ms"


def _compared(folder: str, in_r: str, in_python: str) -> tuple[float, float]:
    """Return the seconds and the peak megabytes of the quickest comparison of two scripts."""
    Path(folder, "a.R").write_text(in_r)
    Path(folder, "a.py").write_text(in_python)
    return min(metered(folder, "compare a.R a.py") for _ in range(_REPEATS))


def _alone(folder: str) -> float:
    """Return the seconds of the two scripts one after the other, in a copy that takes what they write."""
    with TemporaryDirectory() as copy:
        shutil.copytree(folder, copy, dirs_exist_ok=True)
        run = partial(subprocess.run, cwd=copy, check=True, capture_output=True)
        return sum(
            fastest(partial(run, command), _REPEATS)
            for command in (["Rscript", "a.R"], [sys.executable, "a.py"])
        )
