"""Time the density estimates beside R."""

from collections.abc import Iterator

import bdt
from benchmarks.measure import ROWS, Result, fastest, gaussian_classes, in_r, share_with_r


def densities() -> Iterator[Result]:
    points = gaussian_classes(ROWS, 2, 2)[0]
    share_with_r(points=points)

    def kde() -> bdt.Density:
        return bdt.kde2d(points[:, 0], points[:, 1], n=100)

    def ash() -> bdt.Density:
        return bdt.ash2(bdt.bin2(points, nbin=(200, 200)))

    in_mass = in_r("kde2d(points[, 1], points[, 2], n = 100)", "result$z", kde().z)
    yield Result("kde2d, 100 × 100", fastest(kde), [in_mass])
    in_ash = in_r("ash2(bin2(points, nbin = c(200, 200)))", "result$z", ash().z)
    yield Result("bin2 and ash2, 200 × 200", fastest(ash), [in_ash])
