"""Compare the two sides of an equation at random values, or at solutions of the conditions."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..numerical.arrays import Array
from .compiler import Compiler
from .evaluation.draws import DISCRETE, GENERIC, POSITIVE, Draw
from .evaluation.terms import Meter, Misfit, Point, TooLarge
from .given import GivenError, read_given
from .grammar.parser import Reading
from .symbols import Definition, Symbols
from .tree import Node, Unread, name, node

AGREES, DIFFERS = 1e-8, 1e-5  # relative gaps. A sample in between is left out.
ROUNDING = 1e-11  # of terms of ordinary size that cancel
NEWTON_STEPS = 30
SOLVED = 1e-9  # the largest residual of a condition, beyond the error bars of its derivatives

Memo = dict[Any, tuple[Array, float]]


class Sides(NamedTuple):
    """Both values at one draw, with the same axes: free indices, samples, rows, columns."""

    left: Array
    right: Array
    noise: float

    def gaps(self, relative: float, margin: float) -> Any:
        """Which entries differ by more than this, and by more than `margin` times the noise."""
        size = np.fmax.reduce(np.fmax(abs(self.left), abs(self.right)), (-2, -1), keepdims=True)
        return abs(self.left - self.right) > relative * size + margin * self.noise

    @property
    def differing(self) -> Any:
        return self.gaps(DIFFERS, 100) & np.isfinite(self.left + self.right)

    @property
    def agreeing(self) -> int:
        """The number of samples at which both sides are defined and equal."""
        is_equal = ~self.gaps(AGREES, 1) & np.isfinite(self.left + self.right)
        return int(np.moveaxis(is_equal, -3, 0).reshape(is_equal.shape[-3], -1).all(axis=1).sum())


class Equation:
    """Raises Misfit or Unread. For example, `Equation(reading, left, right).holds()`.

    Equations that share a `memo` work out a side that they have in common only once.
    """

    def __init__(self, reading: Reading, left: Node, right: Node, memo: Memo | None = None) -> None:
        self.reading, self.trees, self.memo = reading, (left, right), {} if memo is None else memo
        compiler = Compiler(reading)
        self.left, self.right = a, b = compiler(left), compiler(right)
        if not (a.fits(b) or a.is_literal or b.is_literal):
            raise Misfit(f"its left side is {a}, and its right side is {b}")
        compiler.settle_sizes()
        self.free, self.is_piecewise = dict(sorted(compiler.free.items())), compiler.is_piecewise

    def edited(self, side: int, tree: Node) -> "Equation":
        return Equation(
            self.reading, *((self.trees[0], tree) if side else (tree, self.trees[1])), self.memo
        )

    @property
    def variables(self) -> list[str]:
        return [
            key for key in self.reading.symbols.variables if key in self.left.uses | self.right.uses
        ]

    def at(self, draw: Draw) -> Sides:
        point = Point(draw, self.reading.meter)
        for letter, size in self.free.items():
            values = np.arange(1, size.at(draw.place) + 1)
            point = point.where(
                {("#", letter): point.leading(values)}, 1, point.count * len(values)
            )
        found = []
        for tree, term in zip(self.trees, (self.left, self.right), strict=True):
            ranges = ((letter, size.at(draw.place)) for letter, size in self.free.items())
            key = tree, draw, term.shape_at(point), *ranges
            if key not in self.memo:
                point.meter.noise = 0
                self.memo[key] = point.padded(term(point)), point.meter.noise
            found.append(self.memo[key])
        left, right, _ = np.broadcast_arrays(
            found[0][0], found[1][0], np.empty((draw.samples, 1, 1))
        )
        if draw.nearby:  # At a degenerate solution, such as q = 0 of Aq = μq, a side may be 0/0.
            near = self.at(draw.nearby)
            change = abs(near.left - left) + abs(near.right - right)
            left = np.where(change < DIFFERS * (1 + abs(left)), left, np.nan)
        return Sides(left, right, ROUNDING + draw.noise + found[0][1] + found[1][1])

    def draws(self, supposing: bool) -> Iterator[Draw]:
        symbols = self.reading.symbols
        for place in (*GENERIC, *POSITIVE):
            yield _solved(symbols, place) if supposing else symbols.draw(place)

    def holds(self, supposing: bool = False) -> bool | None:
        """None if it is undefined, or too close to call, at nearly every sample."""
        enough = len(GENERIC) if self.is_piecewise else 2
        agreeing = []
        for draw in self.draws(supposing):
            if (sides := self.at(draw)).differing.any():
                return False
            agreeing += [count] if (count := sides.agreeing) else []
            if len(agreeing) >= enough and sum(agreeing) >= 4:
                return True
        return True if sum(agreeing) >= 3 else None


def conditions(symbols: Symbols, meter: Meter) -> list[Equation]:
    found = []
    for claim in symbols.conditions:
        reading = Reading(symbols, meter)
        found.append(Equation(reading, reading.parse(claim.left), reading.parse(claim.right)))
    return found


def _solved(symbols: Symbols, place: int) -> Draw:
    """The draw, moved to the nearest point at which the conditions hold, by Gauss–Newton.

    Data move as well as unknowns, so that there are solutions, and none of them is special.
    """
    if (place, True) not in symbols.draws:
        start, equations = symbols.draw(place), conditions(symbols.for_one_text(), Meter())
        used = [*dict.fromkeys(key for equation in equations for key in equation.variables)]
        fixed = DISCRETE | {"invertible"}
        keys = [key for key in used if not symbols.variables[key].properties & fixed] or used
        solver = _Solver(start, equations, keys, used)
        raws = (start.raw(key).reshape(start.samples, -1) for key in keys)
        x = np.hstack([np.empty((start.samples, 0)), *raws])
        solution, residual = np.nan * x, 0.0
        with suppress(TooLarge, np.linalg.LinAlgError):
            solution, residual = solver.solve(x)
        symbols.draws[place, True] = draw = solver.draw(solution[None])
        disturbance = np.random.default_rng(0).normal(0, 1e-8, x.shape)
        draw.nearby = solver.draw((solution + disturbance)[None])
        draw.noise = 100 * max(residual, SOLVED)
        for key in symbols.variables.keys() - set(keys):  # a sample with no solution is undefined
            draw.values[key] = draw[key] + 0 * solution.sum(axis=1)[:, None, None]
    return symbols.draws[place, True]


class _Solver(NamedTuple):
    start: Draw
    equations: list[Equation]
    keys: list[str]  # the variables that move
    used: list[str]

    def draw(self, points: Array) -> Draw:
        """A draw whose samples are these: for each of several points, a row for each sample."""
        draw = Draw(self.start.variables, self.start.place)
        draw.samples = points.shape[0] * points.shape[1]
        draw.raws = {key: np.tile(self.start.raw(key), (len(points), 1, 1)) for key in self.used}
        rest = points.reshape(draw.samples, -1)
        for key in self.keys:
            size = draw.raws[key][0].size
            draw.raws[key], rest = rest[:, :size].reshape(draw.raws[key].shape), rest[:, size:]
        return draw

    def residuals(self, points: Array) -> Array:
        draw, found = self.draw(points), []
        for equation in self.equations:
            equation.memo.clear()
            sides = equation.at(draw)
            found.append(
                np.moveaxis(sides.left - sides.right, -3, 0).reshape(*points.shape[:2], -1)
            )
        return np.concatenate(found, axis=-1)

    def solve(self, x: Array) -> tuple[Array, float]:
        """A solution for each sample, or NaN, and the largest residual that is left in any."""
        h = 1e-5
        nudges = np.concatenate([np.zeros((1, x.shape[1])), h * np.eye(x.shape[1])])[:, None]
        for _ in range(NEWTON_STEPS):
            if not (abs(self.residuals(x[None])) > 1e-10).any():
                break
            residuals = np.nan_to_num(self.residuals(x + nudges), posinf=0, neginf=0)
            jacobian = np.moveaxis((residuals[1:] - residuals[0]) / h, 0, -1)
            step = (np.linalg.pinv(jacobian, 1e-4) @ residuals[0][..., None])[..., 0]
            x = x - step / np.maximum(abs(step).max(axis=1, keepdims=True, initial=0), 1)
        left, draw = abs(self.residuals(x[None])[0]), self.draw(x[None])
        noise = max((equation.at(draw).noise for equation in self.equations), default=0)
        is_solved = (left < SOLVED + noise).all(axis=1, keepdims=True)
        return np.where(is_solved, x, np.nan), float(left.max(where=is_solved, initial=0))


def body_of(definition: Definition, reading: Reading) -> Node:
    """Its right side. Raises Misfit if the shapes do not fit, as far as they are known."""
    tree = reading.meaning(definition)
    if all(key in reading.symbols for key in definition.parameters):
        compiler = Compiler(reading)
        compiler.open.append(definition.key)
        compiler(tree)
    return tree


def head_of(definition: Definition) -> Node:
    tree = node("call", definition.key, *map(name, definition.parameters))
    indices = [node("index", letter) for letter in definition.indices]
    return node("member", tree, *indices) if indices else tree


def readings(symbols: Symbols, meter: Meter, most: int) -> Iterator[Reading]:
    """The likeliest first. Each is to be used before the next is asked for, as that offers more."""
    waiting: list[dict[Any, int]] = [{}]
    for picks in waiting:
        yield (reading := Reading(symbols, meter, picks))
        for key, others in reading.offered.items():
            for pick in range(1, len(others) + 1) if key not in picks else ():
                if (longer := picks | {key: pick}) not in waiting and len(waiting) < most:
                    waiting.append(longer)


@lru_cache(maxsize=64)
def prepared(given: str) -> Symbols:
    """The symbols, once every line is known to make sense. Otherwise it raises GivenError."""
    symbols = read_given(given)
    for key, where in symbols.lines.items():
        errors: list[Exception] = []
        for reading in readings(symbols.for_one_text(), Meter(), 16):
            try:
                if isinstance(key, str):
                    body_of(symbols.definitions[key], reading)
                else:
                    conditions(reading.symbols, reading.meter)
                break
            except (Unread, Misfit) as error:
                errors.append(error)
        else:
            raise GivenError(f"In {where}: {str(errors[0]).rstrip('.?')}.")
    return symbols
