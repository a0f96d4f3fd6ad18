"""Slope and curvature along a line, with error bars, from the values of f alone.

f is sampled at ±h on a ladder of steps, each a fixed ratio below the last. Three neighbouring
rungs make a window. A window gives a Richardson estimate, and a residual that vanishes for a
polynomial of degree four, so that it measures truncation, rounding and kinks all at once.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .arrays import EPS, Array

RATIO = 4.1  # not a power of two, whose rounding errors would repeat from rung to rung
SAFETY = 6.0  # an error bar is this many times the largest residual

# Weights on a window's rungs, coarse to fine, for values of the form a + b h² + c h⁴.
_POWERS = np.vander(RATIO ** np.array([4.0, 2.0, 0.0]), increasing=True)
_LIMIT = np.linalg.inv(_POWERS)[0]  # gives a
_EXCESS = np.linalg.inv(_POWERS)[2] / np.linalg.inv(_POWERS)[2, 2]  # gives 0 if c is 0

Line = Callable[[Array], Array]  # steps t -> f(x + t v), a row for each step


class Estimate(NamedTuple):
    """Derivatives along a line. `roughness` is the error of one value of f, as seen at `step`."""

    slope: Array
    curvature: Array
    roughness: Array
    step: Array

    def derivative(self, order: int) -> tuple[Array, Array]:
        """The first or second derivative, and its error bar."""
        if order == 1:
            return self.slope, SAFETY * self.roughness / self.step
        return self.curvature, 3 * SAFETY * self.roughness / self.step**2


def ladder(top: float, rungs: int) -> Array:
    return top / RATIO ** np.arange(rungs)


def windows(h: Array, ahead: Array, centre: Array, behind: Array, reach: Array) -> Estimate:
    """An estimate for each window down the first axis. `reach` is the size of x in steps."""
    slopes, curvatures = (ahead - behind) / (2 * h), ((ahead - centre) + (behind - centre)) / h**2
    slope, curvature, step = _mix(_LIMIT, slopes), _mix(_LIMIT, curvatures), h[2:]
    odd, even = _mix(_EXCESS, slopes) * step, _mix(_EXCESS, curvatures) * step**2 / 2
    rounding = EPS / 2 * (abs(centre) + abs(ahead - centre)[2:] + abs(slope) * reach)
    roughness = np.maximum(np.maximum(abs(odd), abs(even)), rounding)
    # Noise seen at a fine step is there at every coarser one, even where it happens to cancel.
    seen = np.fmax.accumulate(np.where(np.isfinite(roughness), roughness, 0)[::-1])[::-1]
    roughness = np.where(np.isfinite(roughness), seen, np.inf)
    return Estimate(slope, curvature, roughness, step + np.zeros_like(slope))


def _mix(weights: Array, rungs: Array) -> Array:
    mixed: Array = weights[0] * rungs[:-2] + weights[1] * rungs[1:-1] + weights[2] * rungs[2:]
    return mixed


def sharpest(each: Estimate, order: int) -> Estimate:
    """The window with the narrowest error bar, among those that no finer window contradicts."""
    error = np.where(_contradicted(each, order), np.inf, each.derivative(order)[1])
    best = np.argmin(error, axis=0)[None]
    return Estimate(*(np.take_along_axis(field, best, 0)[0] for field in each))


def _contradicted(each: Estimate, order: int) -> Array:
    """Windows too coarse to see a narrow feature of f, and all above them."""
    value, error = each.derivative(order)
    low = np.fmax.accumulate((value - error)[::-1])[::-1]
    high = np.fmin.accumulate((value + error)[::-1])[::-1]
    return low > high


def careful(line: Line, centre: Array, h: Array, reach: float, order: int) -> Estimate:
    """The best estimate on a ladder long enough to reach f's rounding noise."""
    ahead, behind = line(h), line(-h)
    each = windows(h[:, None], ahead, centre, behind, np.asarray(reach))
    each = Estimate(*(field[:-2] for field in each))  # the last two only sample the noise
    return sharpest(each, order)
