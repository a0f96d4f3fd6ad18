"""A derivative by plain central differences: cheap enough for a hint, and never for a verdict."""

from functools import partial
from typing import Any

import numpy as np

from ...numerical import nested
from ...numerical.arrays import Array, Function, copies, real

MOST = {1: 128, 2: 12}  # entries of x, by order
STEP = {1: 1e-6, 2: 1e-4}


def estimate(f: Function, order: int, x: Any, *data: Any) -> Any:
    """The first or second derivative of `f(x, *data)`, in the form of x. It may raise."""
    # One copy is moved in place, since rebuilding several parts costs more than f does.
    moving = real(x) if nested.is_array(x) else nested.rebuilt(x, lambda _, part: real(part))
    form = x if nested.has_parts(x) else moving
    parts = {path: nested.part_at(moving, path) for path in nested.parts(form)}
    if sum(part.size for part in parts.values()) > MOST[order]:
        raise ValueError("x is too large")

    def value() -> Array:
        return np.array(f(moving, *copies(data)), dtype=np.float64)

    def derivative(path: nested.Path, _: Any) -> Array:
        function: Function = value
        for _ in range(order):
            function = partial(_slopes, function, parts[path], STEP[order])
        return np.asarray(function())

    return nested.rebuilt(form, derivative)


def _slopes(function: Function, x: Array, step: float) -> Array:
    columns = []
    for i, centre in enumerate(x.ravel().tolist()):
        h = step * max(abs(centre), 1)
        x.flat[i] = centre + h
        above = function()
        x.flat[i] = centre - h
        columns.append((above - function()) / (2 * h))
        x.flat[i] = centre
    return np.stack(columns, axis=-1).reshape(columns[0].shape + x.shape)
