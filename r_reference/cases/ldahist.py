"""Check the bars that ldahist draws."""

from typing import Any

from r_reference.case import Case
from r_reference.cases.data import IRIS_X, SPECIES, normals

# R draws its bars with rect, so a trace sees them.
_BARS = """bars <- list(); pdf(NULL)
note <- function() bars[[length(bars) + 1]] <<- with(parent.frame(), unname(cbind(xleft, xright, ytop)))
trace("rect", as.call(list(note)), print = FALSE, where = asNamespace("MASS"))
tryCatch(ldahist(data, g), finally = { untrace("rect", where = asNamespace("MASS")); dev.off() })
bars"""


def _bars(data: Any, g: Any) -> Any:
    from bdt import plots
    from bdt.report import new_figure

    figure = new_figure(6, 6)
    plots.ldahist(data, g, figure.add_subplot())
    panels: list[Any] = figure.axes[1:]
    return [
        [[bar.get_x(), bar.get_x() + bar.get_width(), bar.get_height()] for bar in panel.patches]
        for panel in panels
    ]


CASES = [
    Case("ldahist/values-on-round-numbers", _BARS, _bars, {"data": IRIS_X[:, 2], "g": SPECIES}),
    Case("ldahist/signed-values", _BARS, _bars, {"data": 4 * normals(1, 150, 1).ravel(), "g": SPECIES}),
]
