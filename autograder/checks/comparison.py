"""Set a claimed derivative beside the numerical one."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from . import display
from .answers import Answer, precision
from .arrays import EPS, Array, Mask, largest
from .differences import careful, ladder
from .objective import Objective
from .verdict import Row, Status


class Derivative(NamedTuple):
    name: str
    order: int


GRADIENT, JACOBIAN = Derivative("gradient", 1), Derivative("Jacobian", 1)
HESSIAN = Derivative("Hessian", 2)


@dataclass
class Comparison:
    claim: Array
    value: Array
    wrong: Mask
    status: Status

    def table(self) -> tuple[Row, ...]:
        return display.table(self.claim, self.value, self.wrong, "numerical")


def compare(derivative: Derivative, f: Objective, answer: Answer) -> Comparison:
    order, x = derivative.order, f.x.ravel()
    shape = f.shape + f.x.shape * order

    def along(v: Array) -> Array:
        h = ladder(16 * max(largest(x * v), 1), 22)
        line = careful(lambda t: f.along(v, t), f.centre, h, largest(x * v), order)
        return np.array(line.derivative(order))

    def measure() -> Array:
        axes = np.eye(x.size)
        if order == 1:
            return np.stack([along(v) for v in axes], axis=-1).reshape(2, *shape)
        sign = np.array([[-1], [1]])
        pairs = [(along(u + v) + sign * along(u - v + 0 * u)) / 4 for u in axes for v in axes]
        return np.stack(pairs, axis=-1).reshape(2, *shape)

    value, error = f.remember(order, measure)
    claim = answer.read(answer(f.args), shape)
    slack = (1e-6 if precision(claim) == EPS else 1e-4) * largest(value) + 1e-12
    wrong = abs(claim - value) > error + slack
    resolved = (error <= 1e-4 * largest(value) + 1e-10).all()
    status = Status.FAIL if wrong.any() else Status.PASS if resolved else Status.INCONCLUSIVE
    return Comparison(claim, value, wrong, status)
