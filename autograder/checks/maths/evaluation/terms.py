"""Expressions that have a shape in the question's letters, and a value at any draw.

A value is always an array of matrices: a number is 1×1. Its leading axes run over the samples, the
values of each index, and the points at which a derivative is measured, so one pass does them all.
"""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, Protocol

import numpy as np

from ...numerical.arrays import Array
from ..tree import Unread

DRAWS = 14
MAX_ENTRIES = 3 * 10**6  # in one array
MAX_WORK = 2 * 10**8  # for a whole text, in entries. It is counted, so every machine agrees.
CALL = 2000  # the work of one NumPy call, beside its entries


class Misfit(Exception):
    """The shapes do not fit. The message says how, in the question's letters."""


class TooLarge(Unread):
    pass


class Size:
    """A number of rows or columns. That of I or of an index is unknown until it meets another."""

    def __init__(self, own: tuple[int, ...] | None = None, name: str = "") -> None:
        self.own, self.own_name = own, name
        self.parts: tuple[Callable[[int, int], int], Size, Size] | None = None
        self.same: Size | None = None

    @classmethod
    def fixed(cls, count: int) -> "Size":
        return ONE if count == 1 else cls((count,) * DRAWS, str(count))

    @property
    def values(self) -> tuple[int, ...] | None:
        """One for each draw, so two sizes are equal only if they are so in letters."""
        if self.parts:
            combine, a, b = self.parts
            return tuple(map(combine, a.values, b.values)) if a.values and b.values else None
        return self.same.values if self.same else self.own

    @property
    def name(self) -> str:
        return self.same.name if self.same else self.own_name

    def at(self, place: int) -> int:
        return (self.values or ONE.values or ())[place]

    def plus(self, other: "Size") -> "Size":
        if self.name.isdecimal() and other.name.isdecimal():
            return Size.fixed(int(self.name) + int(other.name))
        return self._combined(operator.add, other, f"({self.name}+{other.name})")

    def times(self, other: "Size") -> "Size":
        if ONE in (self, other):
            return other if self is ONE else self
        return self._combined(operator.mul, other, self.name + other.name)

    def fits(self, other: "Size") -> bool:
        """Whether they can be equal. If so and one is unknown, from now on they are."""
        a, b = self.root(), other.root()
        if a is b or ONE in (a, b) or (a.values and b.values):
            return a is b or a.values == b.values
        unknown, known = (b, a) if a.values or a.parts else (a, b)
        if unknown.parts or (known.parts and not known.values):
            raise Unread("the size of an I, a 0 or a 1 in it cannot be told")
        unknown.same = known
        return True

    def root(self) -> "Size":
        return self.same.root() if self.same else self

    def _combined(self, combine: Callable[[int, int], int], other: "Size", name: str) -> "Size":
        size = Size(name=name)
        size.parts = combine, self, other
        return size


ONE = Size((1,) * DRAWS, "1")


@dataclass
class Meter:
    work: int = 0
    noise: float = 0  # the widest error bar of a derivative, since it was last reset

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > MAX_WORK:
            raise TooLarge("the whole text takes too much work")


class Values(Protocol):
    place: int
    samples: int

    def __getitem__(self, key: str) -> Array: ...


@dataclass
class Point:
    """Where a term is evaluated: a draw, and the values that indices and parameters have now."""

    draw: Values
    meter: Meter
    bound: dict[Any, Array] = field(default_factory=dict)
    axes: int = 1  # leading axes in use. A new one goes in front of them.
    count: int = 1  # a bound on how many matrices they hold, for each sample

    def where(self, bound: dict[Any, Array], axes: int = 0, count: int = 0) -> "Point":
        return Point(
            self.draw, self.meter, self.bound | bound, self.axes + axes, count or self.count
        )

    def extent(self, term: "Term") -> int:
        """How many matrices, for each sample, the term's value holds here."""
        shapes = (self.bound[key].shape[:-3] for key in term.uses if key in self.bound)
        return math.prod(np.broadcast_shapes(*shapes))

    def leading(self, values: Any) -> Array:
        """A list of numbers or of matrices, laid along a new axis."""
        array = np.asarray(values, dtype=float)
        return array.reshape(len(array), *[1] * self.axes, *(array.shape[1:] or (1, 1)))

    def padded(self, value: Array, *front: int) -> Array:
        """A value with an axis for each that is in use, and with these sizes for the first."""
        value = value.reshape((1,) * (self.axes + 2 - value.ndim) + value.shape)
        return np.broadcast_to(value, front + value.shape[len(front) :]) if front else value


@dataclass(slots=True)  # never changed, but a frozen one is slow to make
class Term:
    rows: Size
    columns: Size
    compute: Callable[[Point], Array]
    uses: frozenset[Any] = frozenset()  # the names and indices that it depends on
    source: Any = None  # the name whose entries it only picks out, if any
    is_literal: bool = False
    is_entrywise: bool = False  # such as σ(z), which people also multiply entry by entry

    def __call__(self, point: Point) -> Array:
        rows, columns = self.shape_at(point)
        entries = point.draw.samples * rows * columns
        if point.count * entries > MAX_ENTRIES and point.extent(self) * entries > MAX_ENTRIES:
            raise TooLarge("it has too many nested sums, indices and derivatives")
        value = self.compute(point)
        point.meter.spend(value.size + CALL)
        return value

    def shape_at(self, point: Point) -> tuple[int, int]:
        return self.rows.at(point.draw.place), self.columns.at(point.draw.place)

    @property
    def is_number(self) -> bool:
        return self.rows is ONE and self.columns is ONE

    @property
    def is_vector(self) -> bool:
        return (self.rows is ONE) != (self.columns is ONE)

    @property
    def is_square(self) -> bool:
        return self.rows is not ONE and self.rows.fits(self.columns)

    def fits(self, other: "Term") -> bool:
        pairs = (self.rows, other.rows), (self.columns, other.columns)
        is_alike = all((a is ONE) == (b is ONE) for a, b in pairs)
        return is_alike and self.rows.fits(other.rows) and self.columns.fits(other.columns)

    def __str__(self) -> str:
        if self.is_number:
            return "a number"
        kind = "column" if self.columns is ONE else "row" if self.rows is ONE else "matrix"
        if not (self.rows.name and self.columns.name):
            return f"a {kind}"
        article = "an" if self.rows.name[0].lower() in "aefhilmnorsx8" else "a"
        return f"{article} {self.rows.name}×{self.columns.name} {kind}"


def applied(function: Callable[..., Any], rows: Size, columns: Size, *terms: Term) -> Term:
    uses = reduce(frozenset.union, [term.uses for term in terms])
    return Term(rows, columns, lambda point: function(*[term(point) for term in terms]), uses)


def constant(value: float) -> Term:
    array = np.full((1, 1), value)
    return Term(ONE, ONE, lambda _: array, is_literal=True)


def transposed(a: Term) -> Term:
    return replace(applied(transpose, a.columns, a.rows, a), source=a.source)


def entrywise(function: Callable[..., Any], *terms: Term, verb: str = "combined with") -> Term:
    """A number stands for itself in every entry."""
    whole = next((term for term in terms if not term.is_number), terms[0])
    for term in terms:
        if not term.is_number and not term.fits(whole):
            raise Misfit(f"{term} is {verb} {whole}")
    return replace(applied(function, whole.rows, whole.columns, *terms), is_entrywise=True)


def added(terms: Sequence[Term]) -> Term:
    total = entrywise(lambda *values: reduce(np.add, values), *terms, verb="added to")
    numbers = [term for term in terms if term.is_number]
    is_square = total.rows is not ONE and total.rows.values == total.columns.values
    if is_square and not all(term.is_literal for term in numbers):
        raise Misfit(f"a number is added to {total}. Is an identity matrix missing?")
    return replace(total, is_entrywise=bool(numbers) or all(t.is_entrywise for t in terms))


def multiplied(a: Term, b: Term) -> Term | None:
    """The matrix product, in which a number may stand anywhere. None if there is none."""
    if a.is_number or b.is_number:
        other = b if a.is_number else a
        result = applied(np.multiply, other.rows, other.columns, a, b)
        return replace(
            result, is_entrywise=other.is_entrywise, is_literal=a.is_literal and b.is_literal
        )
    if not a.columns.fits(b.rows):
        return None
    return applied(np.multiply if a.columns is ONE else np.matmul, a.rows, b.columns, a, b)


def inner(a: Term, b: Term) -> Term:
    if not a.fits(b):
        raise Misfit(f"an inner product is taken of {a} and {b}")
    return applied(lambda x, y: total(x * y), ONE, ONE, a, b)


def kronecker(a: Term, b: Term) -> Term:
    def kron(x: Array, y: Array) -> Array:
        blocks = x[..., :, None, :, None] * y[..., None, :, None, :]
        return blocks.reshape(*blocks.shape[:-4], x.shape[-2] * y.shape[-2], -1)

    return applied(kron, a.rows.times(b.rows), a.columns.times(b.columns), a, b)


def picked(a: Term, axis: int, index: Term) -> Term:
    """The row (axis -2) or the column (axis -1) at an index that counts from 1."""

    def pick(value: Array, places: Array) -> Array:
        depth = max(value.ndim, places.ndim)
        value, places = (a.reshape((1,) * (depth - a.ndim) + a.shape) for a in (value, places))
        inside = np.clip(places, 1, value.shape[axis]).astype(int)
        found = np.take_along_axis(value, inside - 1, axis)
        return found if (inside == places).all() else np.where(inside == places, found, np.nan)

    rows, columns = (ONE, a.columns) if axis == -2 else (a.rows, ONE)
    return replace(applied(pick, rows, columns, a, index), source=a.source)


def blocks(table: Sequence[Sequence[Term]]) -> Term:
    """A matrix of numbers or of blocks, in which a 0 takes the size of its place."""
    if len({len(row) for row in table}) > 1:
        raise Unread("the rows of a matrix in it differ in length")

    def common(terms: Sequence[Term], side: str) -> Size:
        sizes: list[Size] = [getattr(t, side) for t in terms if not t.is_literal] or [ONE]
        if not all(size.fits(sizes[0]) for size in sizes):
            raise Misfit(f"blocks that stand in line have different numbers of {side}")
        return sizes[0]

    heights = [common(row, "rows") for row in table]
    widths = [common(column, "columns") for column in zip(*table, strict=True)]

    def compute(point: Point) -> Array:
        values = [[term(point) for term in row] for row in table]
        front = np.broadcast_shapes(*(value.shape[:-2] for row in values for value in row))

        def filled(value: Array, *sizes: Size) -> Array:
            return np.broadcast_to(value, (*front, *(size.at(point.draw.place) for size in sizes)))

        rows = zip(values, heights, strict=True)
        return np.block([[*map(filled, row, [h] * len(row), widths)] for row, h in rows])

    uses = frozenset[Any]().union(*(term.uses for row in table for term in row))
    return Term(reduce(Size.plus, heights), reduce(Size.plus, widths), compute, uses)


def total(x: Array) -> Array:
    return np.asarray(x.sum((-2, -1), keepdims=True))


def transpose(x: Array) -> Array:
    return x.swapaxes(-1, -2)
