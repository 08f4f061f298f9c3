"""Find a root by Brent's method, from Algorithms for Minimization without Derivatives (1973), chapter 4.

With a loose tolerance the answer depends on every step, and scipy's `brentq` takes other steps than R's.
"""

import math
import sys
from collections.abc import Callable


def brent_root(f: Callable[[float], float], a: float, b: float, tolerance: float) -> float:
    """Find a root of `f` between `a` and `b`. R: ``uniroot``.

    Throughout, `b` is the best guess, `a` is the one before it, and the root lies between `b` and `c`.
    """
    fa, fb = f(a), f(b)
    c, fc = a, fa
    while True:
        last_step = abs(b - a)
        if abs(fc) < abs(fb):
            a, b, c, fa, fb, fc = b, c, b, fb, fc, fb
        least_step, step = 2 * sys.float_info.epsilon * abs(b) + tolerance / 2, (c - b) / 2
        if abs(step) <= least_step or fb == 0:
            return b
        if last_step >= least_step and abs(fa) > abs(fb):
            guess = _interpolated_step(a, b, c, fa, fb, fc)
            if guess * step > 0 and abs(guess) < min(1.5 * abs(step) - least_step / 2, last_step / 2):
                step = guess
        a, fa = b, fb
        b += math.copysign(max(abs(step), least_step), step)
        fb = f(b)
        if (fb > 0) == (fc > 0):
            c, fc = a, fa


def _interpolated_step(a: float, b: float, c: float, fa: float, fb: float, fc: float) -> float:
    """Return the step along the secant, or along the inverse quadratic if there are three points."""
    s = fb / fa
    if a == c:
        return (c - b) * s / (s - 1)
    q, r = fa / fc, fb / fc
    divisor = (q - 1) * (r - 1) * (s - 1)
    return s * ((b - a) * (r - 1) - (c - b) * q * (q - r)) / divisor if divisor else math.inf
