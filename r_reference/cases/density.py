"""Check density, bandwidth.nrd, kde2d, bin2 and ash2."""

from typing import Any

import numpy as np

import bdt
from bdt.parity.judge import Standard
from r_reference.case import BIT_FOR_BIT, DIGITS_12, Case, both_refuse
from r_reference.cases.data import IRIS_X, TIED, normals
from r_reference.cases.random import passed_on

CLOUD = normals(5, 200, 2) * [1, 3] + [0.3, -2]
XY: dict[str, Any] = {"x": CLOUD[:, 0], "y": CLOUD[:, 1]}
TENTHS = np.array([(i / 10, j / 10) for i in range(13) for j in range(13)])
SEPALS = IRIS_X[:, 0]
_IN_THE_TAILS = Standard(digits=10, reason="R's Fourier transform leaves noise of 1e-16 of the peak.")
# In a gap between the values, that noise is all there is.
BESIDE_THE_PEAK = Standard(signed=("y",))


def density_case(name: str, agree: Standard = _IN_THE_TAILS, **inputs: Any) -> Case:
    return Case(name, f'density({passed_on(inputs)})[c("x", "y", "bw", "n")]', bdt.density, inputs, agree)


def kde2d_case(name: str, agree: Standard = DIGITS_12, **inputs: Any) -> Case:
    return Case(name, f"kde2d({passed_on(inputs)})", bdt.kde2d, inputs, agree)


def bin2_case(name: str, agree: Standard = BIT_FOR_BIT, **inputs: Any) -> Case:
    return Case(name, f'bin2({passed_on(inputs)})[c("nc", "ab", "nskip")]', bdt.bin2, inputs, agree)


def ash2_case(name: str, binning: dict[str, Any], **options: Any) -> Case:
    def python(**inputs: Any) -> bdt.Density:
        return bdt.ash2(
            bdt.bin2(**{key: inputs[key] for key in binning}), **{key: inputs[key] for key in options}
        )

    arguments = ", ".join([f"bin2({passed_on(binning)})", *(f"{key} = {key}" for key in options)])
    return Case(name, f'ash2({arguments})[c("x", "y", "z")]', python, binning | options)


CASES = [
    density_case("density/defaults", x=SEPALS),
    *(density_case(f"density/{rule}", x=SEPALS, bw=rule, n=40) for rule in ("nrd", "SJ")),
    density_case("density/lower-case", x=CLOUD[:, 1], bw="sj", adjust=1.5, n=40),
    density_case("density/SJ-of-many", x=normals(6, 501, 1)[:, 0], bw="SJ", n=40),
    density_case("density/SJ-above-its-first-interval", x=np.arange(8.0), bw="SJ", n=40),
    density_case(
        "density/SJ-below-its-first-interval", BESIDE_THE_PEAK, x=np.arange(400.0) % 3, bw="SJ", n=40
    ),
    density_case("density/SJ-far-from-the-origin", x=CLOUD[:, 0] + 1e9, bw="SJ", n=40),
    density_case("density/part-of-the-range", x=CLOUD[:, 1], bw=0.3, from_=-3, to=0.5, n=7.2),
    density_case("density/backwards", x=[1, 2, 3], from_=3, to=1, n=9),
    density_case("density/past-512-points", x=SEPALS, n=513, cut=1),
    density_case("density/one-value", x=[2], bw=1, n=1),
    density_case("density/matrix", x=CLOUD[:20], n=20),
    density_case("density/gaps", BESIDE_THE_PEAK, x=[-20, *[0] * 98, 20], n=100),
    *(density_case(f"density/all-{value}", x=[value] * 3, n=9) for value in (0, 0.1, -3)),
    density_case("density/missing-and-infinite", x=[1, np.nan, 3, np.inf, 4], na_rm=True, n=20),
    density_case("density/nodes-that-coincide", x=[1e9, 1e9 + 1e-6], n=20),
    density_case("density/missing", both_refuse("missing values", "na_rm=True"), x=[1, np.nan, 3]),
    density_case("density/too-few", both_refuse("at least 2 points", "at least two"), x=[1, np.inf]),
    density_case("density/logical", both_refuse("must be numeric", "True and False"), x=[True, False]),
    density_case("density/tied-nrd", both_refuse("not positive", "are tied"), x=TIED["y"], bw="nrd"),
    density_case("density/tied-SJ", both_refuse("too sparse", "are tied"), x=TIED["y"], bw="SJ"),
    density_case("density/unknown-rule", both_refuse("unknown bandwidth", "one of"), x=SEPALS, bw="scott"),
    density_case("density/no-width", both_refuse("not positive", "`adjust`"), x=SEPALS, adjust=0),
    density_case("density/endless", both_refuse("non-finite 'to'", "`to`"), x=SEPALS, to=np.inf),
    Case("bandwidth/by-sd", "bandwidth.nrd(x)", bdt.bandwidth_nrd, {"x": IRIS_X[:, 2]}),
    Case("bandwidth/by-quartiles", "bandwidth.nrd(x)", bdt.bandwidth_nrd, {"x": [1, 2, 4, 8]}),
    Case("bandwidth/far-from-the-origin", "bandwidth.nrd(x)", bdt.bandwidth_nrd, {"x": CLOUD[:10, 0] + 1e9}),
    Case("bandwidth/tied", "bandwidth.nrd(x)", bdt.bandwidth_nrd, {"x": TIED["y"]}),
    kde2d_case("kde2d/defaults", **XY),
    kde2d_case("kde2d/oblong", **XY, h=[1.5, 4], n=[7, 4], lims=[-1, 1, -6, 3]),
    kde2d_case("kde2d/one-bandwidth", **XY, h=2, n=4.2),
    kde2d_case("kde2d/reversed-limits", **XY, n=5, lims=[2, -2, 3, -6]),
    kde2d_case("kde2d/one-point", x=[0.5], y=[1.0], h=4, n=3, lims=[0, 1, 0, 2]),
    kde2d_case("kde2d/tied", both_refuse("strictly positive", "`y` has a bandwidth of zero"), **TIED),
    kde2d_case("kde2d/missing", both_refuse("missing or infinite", "`x`"), x=[1, np.nan], y=[1, 2]),
    bin2_case("bin2/defaults", x=CLOUD),
    bin2_case("bin2/points-outside", x=CLOUD, ab=[[-1, 1], [-4, 2]], nbin=[6, 4]),
    bin2_case("bin2/on-the-edges", x=TENTHS, ab=[[0, 1], [0, 1]], nbin=[10, 10]),
    bin2_case("bin2/single-precision-limits", x=TENTHS, ab=[[0.1, 1.1], [0.1, 1.1]], nbin=[10, 5]),
    bin2_case("bin2/reversed-limits", x=CLOUD, ab=[[2, -2], [-8, 4]], nbin=[4, 3]),
    ash2_case("ash2/defaults", {"x": CLOUD}),
    ash2_case("ash2/oblong", {"x": CLOUD, "nbin": [9, 14]}, m=[3, 7]),
    ash2_case("ash2/points-outside", {"x": CLOUD, "ab": [[-1, 1], [-4, 2]], "nbin": [8, 8]}, m=[2, 1]),
    ash2_case("ash2/far-from-the-origin", {"x": CLOUD + 1000, "nbin": [10, 10]}),
    *(
        ash2_case(f"ash2/kernel-{inner}-{outer}", {"x": CLOUD, "nbin": [8, 8]}, m=[7, 6], kopt=[inner, outer])
        for inner, outer in [(1, 0), (1, 1), (3, 3), (5, 4)]
    ),
]
