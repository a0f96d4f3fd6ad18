"""Numerical Jacobians and Hessians, assembled from estimates along lines through x."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from .arrays import Array, Mask, largest
from .differences import RATIO, Estimate, climb, ladder, sharpest, windows
from .objective import Objective

QUICK_STEP = 0.02  # of the size of x
FINEST_STEP = 1e-13  # of the size of x: a few hundred rounding units
MOST_RUNGS = 64


class Measurement(NamedTuple):
    """Derivatives of f: a row for each output, and a column for each line."""

    value: Array
    error: Array
    rival: Array  # what coarser steps say, where they disagree
    rival_error: Array
    curvature: Array  # in magnitude, and 0 where it cannot be told from 0
    step: Array

    def with_column(self, j: int, column: "Measurement") -> "Measurement":
        fields = np.array(self)
        fields[:, :, j] = np.array(column)[:, :, 0]
        return Measurement(*fields)


def axis(f: Objective, j: int) -> Array:
    v = np.zeros(f.x.size)
    v[j] = 1.0
    return v


def tiny(size: Array) -> Mask:
    """Whether x is so small that f's own scale might be x's, or might as well be 1."""
    return np.logical_and(size > 0, size < 1e-3)


def quick(f: Objective, directions: Array) -> Measurement:
    """Slopes from eight values each, at steps that suit an ordinary function."""
    sizes = np.array([reach(f, v) for v in directions])
    h = ladder(QUICK_STEP, 4)[:, None] * np.where(tiny(sizes), sizes, np.maximum(sizes, 1))
    values = np.stack([f.along(v, np.r_[t, -t]) for v, t in zip(directions, h.T, strict=True)], -1)
    best = sharpest(windows(h[:, None], values[:4], f.centre[:, None], values[4:], sizes), 1)
    return _measurement(best, best, 1)


def careful(f: Objective, v: Array, order: int = 1, finest: float = FINEST_STEP) -> Measurement:
    """One derivative along v, from every step between the size of x and its last digits."""
    size = reach(f, v)
    top = RATIO**2 * max(size, 1)  # so that the top window's finest step is the size of x
    span = np.log(top / finest) - np.log(size or 1)
    h = ladder(top, min(int(span / np.log(RATIO)), MOST_RUNGS))
    best, rival = climb(lambda t: f.along(v, t), f.centre, h, size, order)
    return Measurement(*(field[:, None] for field in _measurement(best, rival, order)))


def hessian(f: Objective) -> Measurement:
    """Curvatures along the axes, then between them, since uᵀHu = a²Hᵢᵢ + 2abHᵢⱼ + b²Hⱼⱼ."""
    d = f.x.size
    axes = np.array([careful(f, axis(f, j), 2) for j in range(d)])[:, :, 0, 0]
    fields = np.zeros((len(Measurement._fields), d, d))
    fields[:, range(d), range(d)] = axes.T
    diagonal = Measurement(*axes.T)
    for i, j in combinations(range(d), 2):
        fields[:4, i, j] = fields[:4, j, i] = _mixed(f, diagonal, i, j)
    fields[4] = np.sqrt(np.outer(diagonal.curvature, diagonal.curvature))
    return Measurement(*fields)


def _mixed(f: Objective, diagonal: Measurement, i: int, j: int) -> Array:
    """Hᵢⱼ, its error, its rival and the rival's error. Each axis moves by its own best step."""
    a, b = diagonal.step[[i, j]]
    u = a * axis(f, i) + b * axis(f, j)
    h = ladder(RATIO**3, 13)
    best, rival = climb(lambda t: f.along(u, t), f.centre, h, reach(f, u), 2)
    along = np.array(_measurement(best, rival, 2))[:4, 0]
    on_axes = np.array(diagonal)[:4, [i, j]] @ np.array([a * a, b * b])
    mixed: Array = (along + np.array([-1, 1, -1, 1]) * on_axes) / (2 * a * b)
    return mixed


def reach(f: Objective, v: Array) -> float:
    """The size of x as a multiple of v. Rounding x + t v errs by about this many units in t."""
    unit = v / largest(v)
    return float(abs(f.x.ravel()) @ abs(unit) / (unit @ unit)) / largest(v)


def _measurement(best: Estimate, rival: Estimate, order: int) -> Measurement:
    curvature, error = best.derivative(2)
    significant = np.where(abs(curvature) > error, abs(curvature), 0.0)
    return Measurement(*best.derivative(order), *rival.derivative(order), significant, best.step)
