"""The numerical derivative that an answer is compared with, and how far from it one may lie."""

from typing import NamedTuple

import numpy as np

from .arrays import EPS, Array, Mask, largest
from .differences import CRAMPED, Measurement, axis, careful, hessian, quick, tiny
from .objective import Objective

RTOL, RTOL32 = 1e-6, 2e-5  # of the largest entry, in double and in single precision
ENTRY_RTOL = 1e-4  # of the entry itself, so that a small one cannot hide behind a large one
RESOLUTION = 5e-4  # the widest relative error bar that supports a pass
ROUGH = 1e-2  # the same among kinks, as a fraction of the largest entry
SAMPLED = 5  # columns of a large derivative that are measured for the table and the hint


class Bounds(NamedTuple):
    """A measurement, with the tolerances for passing and for failing an answer."""

    measured: Measurement
    tol: Array  # the error that a right answer's own arithmetic may make
    fail_tol: Array  # wider: between the two, the verdict is inconclusive
    resolved: bool  # whether the error bars are narrow enough for agreement to mean a pass
    rough: bool  # whether they are so only by the standard among kinks

    @property
    def undefined(self) -> bool:
        """Whether f seems to have no derivative here."""
        return not (self.resolved or (abs(self.measured.value) > self.measured.error).all())

    def agrees(self, claim: Array) -> Mask:
        return np.less_equal(abs(claim - self.measured.value), self.measured.error + self.tol)

    def refutes(self, claim: Array) -> Mask:
        m = self.measured
        beyond = abs(claim - m.value) > m.error + self.fail_tol
        return np.logical_and(beyond, abs(claim - m.coarse) > m.coarse_error + self.fail_tol)


def sample(d: int) -> list[int]:
    return [k * (d - 1) // (SAMPLED - 1) for k in range(SAMPLED)]


class Reference:
    """f's whole Jacobian or Hessian, or a quick look at some `columns` of a large Jacobian.

    Only the `sample` and the `suspect` are measured carefully before an answer disputes them.
    """

    def __init__(
        self, f: Objective, order: int, columns: list[int] | None = None, suspect: int | None = None
    ) -> None:
        self.f, self.order, self.suspect = f, order, suspect
        self.columns = columns or list(range(f.x.size))
        self.complete = columns is None

    def expand(self, columns: Array) -> Array:
        """Fill in NaN for the columns that were not measured."""
        full = np.full((len(columns), self.f.x.size), np.nan)
        full[:, self.columns] = columns
        return full

    def first(self, eps: float = EPS) -> Bounds:
        """Quick estimates where their error bars are narrow, and careful ones elsewhere."""
        if self.suspect is not None:  # an answer chose the columns, so a class would share nothing
            return self._bounds(self._measure(), eps)

        def measure() -> Bounds:
            return self._bounds(self._measure(), EPS)

        bounds = self.f.remember(("bounds", self.order, *self.columns), measure)
        return bounds if eps == EPS else self._bounds(bounds.measured, eps)

    def confirmed(self, first: Bounds, claim: Array, eps: float) -> Bounds:
        """`first`, with each disputed column measured carefully, until one refutes `claim`."""
        if self.order == 2:
            return first
        current = first
        excess = abs(claim - first.measured.value) / (first.measured.error + first.tol + 1e-300)
        excess = np.nan_to_num(excess).max(axis=0)
        for k in np.argsort(-excess, kind="stable")[: np.count_nonzero(excess > 1)].tolist():
            current = self._bounds(current.measured.with_column(k, self._careful(k)), eps)
            if current.refutes(claim)[:, k].any():
                break
        return current

    def _measure(self) -> Measurement:
        if self.order == 2:
            return hessian(self.f)
        measured = quick(self.f, np.array([axis(self.f, j) for j in self.columns]))
        narrow = np.asarray((measured.error <= self._bounds(measured, EPS).tol).all(axis=0))
        flat = largest(measured.value) == 0  # or has rounding swallowed the steps?
        small = tiny(abs(self.f.x.ravel()[self.columns]))
        is_sample = self.columns == sample(self.f.x.size)
        for k in np.flatnonzero(flat | small | ~narrow).tolist():
            if self.complete or self.columns[k] == self.suspect or is_sample:
                measured = measured.with_column(k, self._careful(k))
            elif not narrow[k]:
                measured.value[:, k] = np.nan
        return measured

    def _careful(self, k: int) -> Measurement:
        j = self.columns[k]
        return self.f.remember(("careful", j), lambda: careful(self.f, axis(self.f, j)))

    def _bounds(self, m: Measurement, eps: float) -> Bounds:
        """`eps` is the answer's rounding unit."""
        f, order, x = self.f, self.order, self.f.x.ravel()[self.columns]
        size = np.nan_to_num(abs(m.value))
        top = largest(np.where(size > m.error, size, 0.0))
        if order == 1:
            # How much an entry changes when its own x doubles, and at most when all of x does.
            local = m.curvature * abs(x)
            coupled = np.sqrt(m.curvature) * (np.sqrt(m.curvature) @ abs(x))[:, None]
        else:
            local = coupled = m.curvature

        rtol, floor, rounding = (RTOL, 4, 64) if eps == EPS else (RTOL32, 8, 8)
        tol = np.minimum(rtol * top, ENTRY_RTOL * size + rtol * local)
        least = np.where(size > m.error, floor * eps, max(floor * eps, 1e-8))
        tol += rounding * eps * coupled + least * top
        # An answer that uses differences or float32 inside errs in proportion to f, not its slope.
        height = abs(f.centre)[:, None] / max(largest(f.x), 1) ** order
        near_miss = np.minimum(ENTRY_RTOL * size, 2e-7 * (local + height))
        fail_tol = np.maximum(tol, near_miss) + f.remember("cancelled", lambda: _cancelled(f)) * eps
        sharp = _resolved(m, top, local, coupled, tol)
        rough = not sharp and order == 1 and _among_kinks(m, x)
        return Bounds(m, tol, fail_tol, sharp or rough, rough)


def _resolved(m: Measurement, top: float, local: Array, coupled: Array, tol: Array) -> bool:
    size = abs(m.value)
    if (size <= m.error + tol).all():  # a stationary point: there is no entry to be relative to
        scale = np.maximum(m.curvature * m.step, coupled / 100)
        return bool((m.error <= np.maximum(1e-6 * scale, 1e-9)).all())
    sharp = m.error <= RESOLUTION * np.maximum(size, np.minimum(top, local))
    absent = (size <= 1e-3 * m.error) & (m.error <= RESOLUTION * top)
    negligible = m.error <= 1e-8 * min(top, 1)
    return bool((sharp | absent | negligible).all())


def widest_among_kinks(derivative: Array) -> float:
    """The widest bar on one entry that supports a pass, where kinks allow only short steps."""
    return min(2 * RESOLUTION * float(np.linalg.norm(derivative)), ROUGH * largest(derivative))


def _among_kinks(m: Measurement, x: Array) -> bool:
    """Whether the bars are narrow beside the largest entry, and only short steps keep them so wide.

    In a deep ReLU network with small weights, kinks lie so close that a step moves few of f's
    digits. Among many entries some are small by chance, and none of those has digits to spare.
    """
    size = abs(m.value)
    cramped = m.step <= CRAMPED * np.maximum(abs(x), 1)
    sharp, absent = m.error <= RESOLUTION * size, size <= 1e-3 * m.error
    widest = widest_among_kinks(np.where(size > m.error, size, 0.0))
    return bool(((m.error <= widest) & (cramped | sharp | absent)).all())


def _cancelled(f: Objective) -> float:
    """The size of the terms that cancel, if f is far smaller at x than at 0.

    A right formula such as σ(z) − 1 then keeps few digits of a slope that f itself resolves.
    """
    at_origin = largest(np.nan_to_num(f.at([0 * f.x]), posinf=0, neginf=0))
    if at_origin <= 1e3 * largest(f.centre):
        return 0.0
    return 4 * at_origin / min(largest(f.x) or 1, 1)
