"""Slope and curvature along a line, with error bars, from the values of f alone.

f is sampled at ±h on a ladder of steps, each a fixed ratio below the last. Three neighbouring
rungs make a window. A window gives a Richardson estimate, and a residual that vanishes for a
polynomial of degree four, so that it measures truncation, rounding and kinks all at once.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from .arrays import EPS, Array, Mask

RATIO = 4.1  # not a power of two, whose rounding errors would repeat from rung to rung
SAFETY = 6.0  # an error bar is this many times the largest residual
OUTPUTS_SEARCHED = 4  # for stairs, on each line through a vector-valued f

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


def windows(h: Array, ahead: Array, centre: Array, behind: Array, reach: Array | float) -> Estimate:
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


def sharpest(each: Estimate, order: int, among: Mask | bool = True) -> Estimate:
    """The window with the narrowest error bar."""
    best = np.argmin(np.where(among, each.derivative(order)[1], np.inf), axis=0)[None]
    return Estimate(*(np.take_along_axis(field, best, 0)[0] for field in each))


def climb(
    line: Line, centre: Array, h: Array, reach: float, order: int
) -> tuple[Estimate, Estimate]:
    """The best estimate on a ladder that goes down to f's rounding noise, and its best rival.

    A rival is a coarse window that finer ones contradict. Nearly always it has stepped over a
    narrow feature of f, but it may be alone in seeing a term that rounding hides at fine steps.
    Where there is none, the estimate is its own rival.
    """
    ahead, behind = line(h), line(-h)
    each = windows(h[:, None], ahead, centre, behind, reach)
    floor = np.zeros_like(centre)
    varying = np.argsort(-np.nansum(abs(ahead - centre), axis=0), kind="stable")
    for i in varying[:OUTPUTS_SEARCHED]:
        output = Estimate(*(field[:, i] for field in each))
        rises = np.stack([ahead[:, i], behind[:, i]], axis=1) - centre[i]
        floor[i] = _stair_height(partial(_rise, line, centre, i), h, rises, output)
    each = each._replace(roughness=np.maximum(each.roughness, floor))
    each = Estimate(*(field[:-2] for field in each))  # the last two only sample the noise
    contradicted = _contradicted(each, order)
    best = sharpest(each, order, ~contradicted)
    rival = sharpest(each, order, contradicted)
    credible = contradicted.any(axis=0) & _credible(rival, best, order)
    return best, Estimate(*np.where(credible, rival, best))


def _credible(rival: Estimate, best: Estimate, order: int) -> Mask:
    """Whether a rival is sharp, and not explained by a ripple or bump that it stepped over.

    Such a feature, of height a and width w, adds about a/w to the slope and a/w² to the curvature.
    """
    value, error = rival.derivative(order)
    gap = abs(value - best.derivative(order)[0])
    bend = abs(rival.curvature - best.curvature)
    ripple = bend * rival.roughness > gap**2 / 10 if order == 1 else False
    return np.logical_and(error < gap / 2, np.logical_not(ripple))


def _contradicted(each: Estimate, order: int) -> Mask:
    """Windows whose error bar has no point in common with all the finer ones."""
    value, error = each.derivative(order)
    low = np.fmax.accumulate((value - error)[::-1])[::-1]
    high = np.fmin.accumulate((value + error)[::-1])[::-1]
    return np.greater(low, high)


def _rise(line: Line, centre: Array, i: int, t: float) -> float:
    return float(line(np.array([t]))[0, i] - centre[i])


def _stair_height(rise: Callable[[float], float], h: Array, rises: Array, each: Estimate) -> float:
    """The height of the stairs that rounding has cut into f, or 0.

    On one stair f looks smooth and has the wrong slope. So find the finest steps at which f stops
    looking as it did, and see whether it bends there or jumps.
    """
    height, roughness = 0.0, each.roughness
    for k in np.flatnonzero(roughness[:-1] > 30 * roughness[1:])[::-1]:
        if roughness[k] <= 30 * height:
            continue
        trend = np.array([each.curvature[k + 1] / 2, each.slope[k + 1], 0.0])
        ends = np.array([h[k], -h[k]])
        departures = rises[k] - np.polyval(trend, ends)
        side = np.argmax(abs(departures))
        jump = _jump(rise, trend, ends[side], departures[side])
        if not jump:
            break
        height = max(height, jump)
    return height


def _jump(rise: Callable[[float], float], trend: Array, end: float, departure: float) -> float:
    """What bisection leaves of a departure from the trend: a jump stays, and a bend shrinks."""
    a, b, at_a, at_b = 0.0, end, 0.0, departure
    for _ in range(30):
        if not abs(departure) / 200 < abs(at_b - at_a) < np.inf:
            return 0.0
        middle = (a + b) / 2
        at_middle = rise(middle) - (trend[0] * middle + trend[1]) * middle
        if abs(at_middle - at_a) > abs(at_b - at_middle):
            b, at_b = middle, at_middle
        else:
            a, at_a = middle, at_middle
    return float(np.nan_to_num(abs(at_b - at_a), posinf=0.0))
