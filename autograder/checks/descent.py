"""Minimise a convex function from its values alone.

BFGS with a weak Wolfe line search, which in practice also finds its way along kinks.
"""

import numpy as np

from .arrays import EPS, Array, generic, largest
from .objective import Objective

STEPS = (1e-4, 1e-6, 1e-8)  # of the differences: coarse ones beat noise, and fine ones kinks


def height(f: Objective, x: Array) -> float:
    """f(x), and infinity outside its domain."""
    value = float(f.at([x.copy()])[0, 0])
    return value if np.isfinite(value) else np.inf


def descend(f: Objective, x: Array) -> Array:
    """The lowest point found from x."""
    for step in STEPS:
        h = step * (abs(x) + 0.1 * (largest(x) or 1)) * abs(generic(x.size))
        x = _bfgs(f, x, h)
    return x


def _bfgs(f: Objective, x: Array, h: Array) -> Array:
    level, g = height(f, x), _gradient(f, x, h)
    inverse = np.eye(x.size) * (largest(x) or 1) / largest(g)
    for _ in range(100 + 30 * x.size):
        s, lower, next_g = _wolfe(f, x, level, g, -inverse @ g, h)
        # Steps that gain only rounding would wander off along a flat direction.
        if not lower < level - 4 * EPS * abs(level) or largest(s) <= EPS * largest(x):
            break
        y = next_g - g
        if s @ y > 0:
            V = np.eye(x.size) - np.outer(s, y) / (s @ y)
            inverse = V @ inverse @ V.T + np.outer(s, s) / (s @ y)
        x, level, g = x + s, lower, next_g
    return x


def _wolfe(
    f: Objective, x: Array, level: float, g: Array, p: Array, h: Array
) -> tuple[Array, float, Array]:
    """A step along p that lowers f and flattens its slope, with f and its gradient there."""
    found = 0 * x, level, g
    short, long, t = 0.0, np.inf, 1.0
    for _ in range(50 if g @ p < 0 else 0):
        lower = height(f, x + t * p)
        if lower < level + 1e-4 * t * (g @ p):
            found = t * p, lower, _gradient(f, x + t * p, h)
            if found[2] @ p > 0.5 * (g @ p):
                break
            short = t
        else:
            long = t
        t = 4 * t if long == np.inf else (short + long) / 2
    return found


def _gradient(f: Objective, x: Array, h: Array) -> Array:
    return np.asarray((f.at(x + np.diag(h)) - f.at(x - np.diag(h)))[:, 0] / (2 * h))
