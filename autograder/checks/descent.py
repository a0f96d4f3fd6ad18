"""Minimise a convex function from its values alone."""

import numpy as np

from .arrays import Array
from .objective import Objective


def descend(f: Objective, x: Array) -> Array:
    axes, h = np.eye(x.size), 1e-3
    p = x.ravel()

    def gradient(p: Array) -> Array:
        return (f.at(p + h * axes) - f.at(p - h * axes))[:, 0] / (2 * h)

    for _ in range(8):
        H = np.array([gradient(p + h * e) - gradient(p - h * e) for e in axes]) / (2 * h)
        tries = p - 0.5 ** np.arange(20)[:, None] * (np.linalg.pinv(H, 1e-8) @ gradient(p))
        p = tries[np.nanargmin(f.at(tries.copy()))]
    return p.reshape(x.shape)
