"""Evaluate a term with other values for its names: for a call, a sum or a derivative."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ...numerical.arrays import Array
from ...numerical.differences import richardson, step_sequence
from ..tree import Unread
from .terms import Point, Size, Term, Values

STEPS = step_sequence(0.004, 3)
OFFSETS = np.concatenate([STEPS, [0], -STEPS])


def movable(term: Term, key: Any) -> Term:
    """The term, unless a derivative has put another value in its place."""

    def compute(point: Point) -> Array:
        return point.bound[key] if key in point.bound else term(point)

    return replace(term, compute=compute, uses=term.uses | {key}, source=key)


def remembered(term: Term) -> Term:
    """The term, worked out once for each draw, wherever none of its names has another value."""
    values: dict[Values, tuple[Array, float]] = {}

    def compute(point: Point) -> Array:
        if not term.uses.isdisjoint(point.bound):
            return term.compute(point)
        meter = point.meter
        if point.draw not in values:
            outer, meter.noise = meter.noise, 0
            values[point.draw] = term.compute(Point(point.draw, meter)), meter.noise
            meter.noise = outer
        value, noise = values[point.draw]
        meter.noise = max(meter.noise, noise)
        return value

    return replace(term, compute=compute)


def bound(term: Term, values: dict[str, Term]) -> Term:
    """The term, with these values for its parameters."""

    def compute(point: Point) -> Array:
        return term(point.where({key: value(point) for key, value in values.items()}))

    if not values:
        return term
    uses = (term.uses - values.keys()).union(*(value.uses for value in values.values()))
    return replace(term, compute=compute, uses=frozenset(uses), source=None)


def for_each(term: Term, letter: str, size: Size) -> Callable[[Point], Array]:
    """The term's value for every value of an index, down a new first axis."""

    def compute(point: Point) -> Array:
        n = size.at(point.draw.place)
        inner = point.where(
            {("#", letter): point.leading(np.arange(1, n + 1))}, 1, n * point.extent(term)
        )
        return inner.padded(term(inner), n)

    return compute


def _slopes(values: Array, point: Point) -> Array:
    """From values at OFFSETS down the first axis. NaN at a kink, or where it is too steep."""
    h = STEPS.reshape(-1, *[1] * (values.ndim - 1))
    slopes, errors = richardson(h, values[:3], values[3], values[4:], 1.0).derivative(1)
    is_clear = errors[0] < 1e-6 * (abs(slopes[0]) + 0.1)
    point.meter.noise = max(point.meter.noise, float(errors[0].max(where=is_clear, initial=0)))
    return np.where(is_clear, slopes[0], np.nan)


def along(f: Term, moves: dict[Any, tuple[Term, Term]]) -> Term:
    """The rate at which f changes as each of these variables moves in its direction."""

    def compute(point: Point) -> Array:
        t = point.leading(OFFSETS)
        bound = {key: x(point) + t * direction(point) for key, (x, direction) in moves.items()}
        inner = point.where(bound, 1, len(OFFSETS) * point.extent(f))
        return _slopes(inner.padded(f(inner), len(OFFSETS)), point)

    return Term(f.rows, f.columns, compute, f.uses)


def derivative(f: Term, x: Term, key: Any, by: Term) -> Term:
    """The derivative of f by a part of the variable x, such as an entry, a row or the whole.

    Each entry of f has a gradient shaped like x, and `by` picks its part out of that as out of x.
    A gradient has its variable's shape, and a Jacobian has a row for each output.
    """
    if not (f.is_number or by.is_number or (f.is_vector and by.is_vector)):
        raise Unread(f"the derivative of {f} by {by} is neither a vector nor a matrix")

    def compute(point: Point) -> Array:
        shape = x.shape_at(point)
        n = math.prod(shape)
        moves = np.multiply.outer(OFFSETS, point.leading(np.eye(n).reshape(n, *shape)))
        inner = point.where({key: x(point) + moves}, 2, len(OFFSETS) * n * point.extent(f))
        slopes = _slopes(inner.padded(f(inner), len(OFFSETS), n), point)
        gradients = np.moveaxis(slopes, (0, -2, -1), (-1, 0, 1))
        outer = point.where({key: gradients.reshape(*gradients.shape[:-1], *shape)}, 2)
        parts = outer.padded(by(outer))
        if f.is_number:
            return np.asarray(parts[0, 0])
        if by.is_number:
            return np.moveaxis(parts[..., 0, 0], (0, 1), (-2, -1))
        return np.moveaxis(
            parts.reshape(-1, *parts.shape[2:-2], math.prod(parts.shape[-2:])), 0, -2
        )

    if f.is_number or by.is_number:
        like = by if f.is_number else f
        return Term(like.rows, like.columns, compute, f.uses | by.uses)
    return Term(f.rows.times(f.columns), by.rows.times(by.columns), compute, f.uses | by.uses)
