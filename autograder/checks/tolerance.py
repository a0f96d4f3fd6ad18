"""How far a right answer may lie from a numerical derivative, and when that says enough."""

from typing import NamedTuple

import numpy as np

from .arrays import EPS, Array, Mask, largest
from .measurement import Measurement
from .objective import Objective

RTOL, RTOL32 = 1e-6, 2e-5  # of the largest entry, in double and in single precision
ENTRY_RTOL = 1e-4  # of the entry itself, so that a small one cannot hide behind a large one
RESOLUTION = 5e-4  # the widest relative error bar that supports a pass


class Target(NamedTuple):
    """A measurement, and what it asks of an answer."""

    measured: Measurement
    slack: Array  # the error that a right answer's own arithmetic may make
    doubt: Array  # the error that an unlucky right answer might make, which only stops a failure
    resolved: bool  # whether the error bars are narrow enough for agreement to mean a pass

    @property
    def undefined(self) -> bool:
        """Whether f seems to have no derivative here."""
        return not (self.resolved or (abs(self.measured.value) > self.measured.error).all())

    def agrees(self, claim: Array) -> Mask:
        return np.less_equal(abs(claim - self.measured.value), self.measured.error + self.slack)

    def refutes(self, claim: Array) -> Mask:
        m = self.measured
        beyond = abs(claim - m.value) > m.error + self.doubt
        return np.logical_and(beyond, abs(claim - m.rival) > m.rival_error + self.doubt)


def target(f: Objective, m: Measurement, x: Array, order: int, eps: float) -> Target:
    """`x` holds the entries that the columns belong to, and `eps` is the answer's rounding unit."""
    size = np.nan_to_num(abs(m.value))
    top = largest(np.where(size > m.error, size, 0.0))
    if order == 1:
        # How much an entry changes when its own x doubles, and at most when all of x does.
        local = m.curvature * abs(x)
        coupled = np.sqrt(m.curvature) * (np.sqrt(m.curvature) @ abs(x))[:, None]
    else:
        local = coupled = m.curvature

    rtol, floor, rounding = (RTOL, 4 * EPS, 64 * EPS) if eps == EPS else (RTOL32, 8 * eps, 8 * eps)
    slack = np.minimum(rtol * top, ENTRY_RTOL * size + rtol * local)
    slack += rounding * coupled + np.where(size > m.error, floor, max(floor, 1e-8)) * top
    # Differences, or single precision along the way, err in proportion to f and not to its slope.
    height = abs(f.centre)[:, None] / max(largest(f.x), 1) ** order
    near_miss = np.minimum(ENTRY_RTOL * size, 2e-7 * (local + height))
    doubt = np.maximum(slack, near_miss) + f.remember("saturation", lambda: _saturation(f)) * eps
    return Target(m, slack, doubt, _resolved(m, top, local, coupled, slack))


def _resolved(m: Measurement, top: float, local: Array, coupled: Array, slack: Array) -> bool:
    size = abs(m.value)
    if (size <= m.error + slack).all():  # a stationary point: there is no entry to be relative to
        scale = np.maximum(m.curvature * m.step, coupled / 100)
        return bool((m.error <= np.maximum(1e-6 * scale, 1e-9)).all())
    sharp = m.error <= RESOLUTION * np.maximum(size, np.minimum(top, local))
    absent = (size <= 1e-3 * m.error) & (m.error <= RESOLUTION * top)
    negligible = m.error <= 1e-8 * min(top, 1)
    return bool((sharp | absent | negligible).all())


def _saturation(f: Objective) -> float:
    """The size of what has cancelled, in a function that has all but vanished at x.

    A right formula such as σ(z) − 1 then keeps few digits of a slope that f itself resolves.
    """
    unsaturated = largest(np.nan_to_num(f.at([0 * f.x]), posinf=0, neginf=0))
    if unsaturated <= 1e3 * largest(f.centre):
        return 0.0
    return 4 * unsaturated / min(largest(f.x) or 1, 1)
