"""The numerical derivative that an answer is judged against, worked out no further than needed."""

from collections.abc import Sequence

import numpy as np

from .arrays import EPS, Array, largest
from .measurement import Measurement, axis, careful, hessian, quick
from .objective import Objective
from .tolerance import Target, target


class Reference:
    """Some columns of f's Jacobian, by default all, or else its whole Hessian."""

    def __init__(self, f: Objective, order: int, columns: Sequence[int] | None = None) -> None:
        self.f, self.order = f, order
        self.columns = list(range(f.x.size) if columns is None else columns)
        self.complete = columns is None

    def first(self, eps: float = EPS) -> Target:
        """Quick estimates where their error bars are narrow, and careful ones elsewhere."""
        if not self.complete:  # an answer chose the columns, so a class would share nothing
            return self._target(self._measure(), eps)
        measured = self.f.remember(("measured", self.order), self._measure)
        return self.f.remember(("target", self.order, eps), lambda: self._target(measured, eps))

    def confirmed(self, first: Target, claim: Array, eps: float) -> Target:
        """`first`, with the columns that `claim` disputes measured carefully, until one refutes it."""
        if self.order == 2:
            return first
        current = first
        excess = abs(claim - first.measured.value) / (first.measured.error + first.slack + 1e-300)
        excess = np.nan_to_num(excess).max(axis=0)
        for k in np.argsort(-excess, kind="stable")[: np.count_nonzero(excess > 1)]:
            current = self._target(current.measured.with_column(k, self._careful(k)), eps)
            if current.refutes(claim)[:, k].any():
                break
        return current

    def _measure(self) -> Measurement:
        if self.order == 2:
            return hessian(self.f)
        measured = quick(self.f, np.array([axis(self.f, j) for j in self.columns]))
        narrow = measured.error <= self._target(measured, EPS).slack
        # Where f seems flat, it may be that rounding has swallowed the steps.
        for k in np.flatnonzero(~narrow.all(axis=0) | (largest(measured.value) == 0)):
            measured = measured.with_column(k, self._careful(k))
        return measured

    def _careful(self, k: int) -> Measurement:
        j = self.columns[k]
        return self.f.remember(("careful", j), lambda: careful(self.f, axis(self.f, j)))

    def _target(self, measured: Measurement, eps: float) -> Target:
        return target(self.f, measured, self.f.x.ravel()[self.columns], self.order, eps)
