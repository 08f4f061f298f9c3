"""Compute the normal quantile by Wichura (1988), Algorithm AS 241, Applied Statistics 37, 477-484.

SciPy's `ndtri` is as accurate, but differs from R in the last bit of most values.
"""

from math import copysign, sqrt
from statistics import NormalDist

import numpy as np
import scipy

from bdt._data import Floats
from bdt.r._elementwise import Real, c_log

# Numerators and denominators, highest power first.
# fmt: off
_CENTRE = (
    (2.5090809287301226727e3, 3.3430575583588128105e4, 6.7265770927008700853e4, 4.5921953931549871457e4,
     1.3731693765509461125e4, 1.9715909503065514427e3, 1.3314166789178437745e2, 3.3871328727963666080),
    (5.2264952788528545610e3, 2.8729085735721942674e4, 3.9307895800092710610e4, 2.1213794301586595867e4,
     5.3941960214247511077e3, 6.8718700749205790830e2, 4.2313330701600911252e1, 1.0),
)
_TAIL = (
    (7.74545014278341407640e-4, 2.27238449892691845833e-2, 2.41780725177450611770e-1, 1.27045825245236838258,
     3.64784832476320460504, 5.76949722146069140550, 4.63033784615654529590, 1.42343711074968357734),
    (1.05075007164441684324e-9, 5.47593808499534494600e-4, 1.51986665636164571966e-2,
     1.48103976427480074590e-1, 6.89767334985100004550e-1, 1.67638483018380384940, 2.05319162663775882187,
     1.0),
)
_FAR_TAIL = (
    (2.01033439929228813265e-7, 2.71155556874348757815e-5, 1.24266094738807843860e-3,
     2.65321895265761230930e-2, 2.96560571828504891230e-1, 1.78482653991729133580, 5.46378491116411436990,
     6.65790464350110377720),
    (2.04426310338993978564e-15, 1.42151175831644588870e-7, 1.84631831751005468180e-5,
     7.86869131145613259100e-4, 1.48753612908506148525e-2, 1.36929880922735805310e-1,
     5.99832206555887937690e-1, 1.0),
)
# fmt: on
_STANDARD = NormalDist()


def normal_quantile(p: Floats) -> Floats:
    """Invert the standard normal distribution function at each probability in (0, 1)."""
    q = p - 0.5
    quantile = _rational(_CENTRE, 0.180625 - q * q, factor=q)
    tail = np.flatnonzero(np.abs(q) > 0.425)
    # xlogy calls the C library's log, as R does; numpy has its own on some processors.
    depth = np.sqrt(scipy.special.xlogy(-1.0, np.minimum(p[tail], 1 - p[tail])))
    magnitude = _rational(_TAIL, depth - 1.6)
    far = depth > 5
    if far.any():
        magnitude[far] = _rational(_FAR_TAIL, depth[far] - 5)
    quantile[tail] = np.copysign(magnitude, q[tail])
    return quantile


def one_normal_quantile(p: float) -> float:
    """Give the same bits as `normal_quantile`, but quickly for a single probability."""
    if abs(p - 0.5) <= 0.425:
        return _STANDARD.inv_cdf(p)
    # Python's own log may come from another C library than scipy's.
    depth = sqrt(-c_log(min(p, 1 - p)))
    magnitude = _rational(_FAR_TAIL, depth - 5) if depth > 5 else _rational(_TAIL, depth - 1.6)
    return copysign(magnitude, p - 0.5)


def _rational(fraction: tuple[tuple[float, ...], ...], x: Real, factor: Real | float = 1.0) -> Real:
    numerator, denominator = (_horner(coefficients, x) for coefficients in fraction)
    numerator *= factor
    numerator /= denominator
    return numerator


def _horner(coefficients: tuple[float, ...], x: Real) -> Real:
    total = x * coefficients[0]
    for coefficient in coefficients[1:-1]:
        total += coefficient
        total *= x
    total += coefficients[-1]
    return total
