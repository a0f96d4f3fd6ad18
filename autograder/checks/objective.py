"""The author's function at one point, and the memo of what has been worked out about it."""

import hashlib
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

import numpy as np

from . import context
from .arrays import Args, Array, Function, copies, generic, real
from .verdict import Kind, undecided

T = TypeVar("T")

MEMO_POINTS = 256  # the memo forgets its oldest point beyond this


class Objective:
    """f(·, *data) near x. Its values are flat arrays, NaN outside its domain."""

    def __init__(self, f: Function, args: Args, *, shared: bool = True) -> None:
        self.f, self.x, self.data = f, real(args[0]), args[1:]
        self._locked = [_read_only(datum) for datum in copies(self.data)]
        with context.playing("objective"):
            value = real(f(self.x.copy()[()], *self._locked))
        if not (self.x.size and np.isfinite(self.x).all() and np.isfinite(value).all()):
            hint = "The objective is not finite at this point, so nothing can be checked there."
            raise undecided(Kind.QUESTION_ERROR, hint)
        self.shape, self.centre = value.shape, value.ravel()
        self._known = self._shared() if shared else {}

    @property
    def args(self) -> Args:
        return (self.x[()], *self.data)

    def at(self, points: Iterable[Array]) -> Array:
        """A row of values for each point. f is free to change the points."""
        with context.playing("objective"):
            rows = [self._value(point.reshape(self.x.shape)[()]) for point in points]
        return np.array(rows, dtype=np.float64).reshape(len(rows), self.centre.size)

    def along(self, v: Array, steps: Array) -> Array:
        return self.at(self.x.ravel() + steps[:, None] * v)

    def unchanged(self) -> bool:
        """Whether f(x) is what it was: an answer may share global variables with f."""
        return bool(np.allclose(self.at([self.x.copy()])[0], self.centre, rtol=1e-12, atol=0))

    def nearby(self, moves: Iterable[Array]) -> Array:
        """x plus the first of `moves` that stays in f's domain, or x if none does."""
        inside = (move for move in moves if np.isfinite(self.at([self.x + move])).all())
        return self.x + next(inside, 0.0)

    def remember(self, key: Hashable, work: Callable[[], T]) -> T:
        """The result of `work`, which must depend on nothing but f, its inputs and `key`."""
        if key not in self._known:
            self._known[key] = work()
        result: T = self._known[key]
        return result

    def _value(self, point: Any) -> Any:
        try:
            value = self.f(point, *self._locked)
            if isinstance(value, float) and not self.shape:
                return value
            return real(value).reshape(self.shape)
        except Exception:  # math.log and cholesky raise where np.log gives NaN
            return np.full(self.shape, np.nan)

    def _shared(self) -> dict[Hashable, Any]:
        """This point's page in the class's memo. It holds numbers only, never f itself."""
        memo = context.memo.get()
        if memo is None or not all(map(_plain, self.data)):
            return {}
        # f's closure and globals are not in its code, but they show in its values.
        size = abs(self.x) + 1e-3 * (self.x == 0)
        nearby = self.at([self.x + 0.01 * size * generic(*self.x.shape)])
        if not np.isfinite(nearby).all():
            return {}
        code: Any = getattr(self.f, "__code__", type(self.f))
        key: Hashable = (code, _digest([self.x, self.centre, nearby, *self.data]))
        if key not in memo and len(memo) >= MEMO_POINTS:
            del memo[next(iter(memo))]
        page: dict[Hashable, Any] = memo.setdefault(key, {})
        return page


def _read_only(datum: Any) -> Any:
    if isinstance(datum, np.ndarray):
        datum.flags.writeable = False
    return datum


def _plain(datum: Any) -> bool:
    if isinstance(datum, np.ndarray):
        return not datum.dtype.hasobject
    return isinstance(datum, int | float | str | np.number | None)


def _digest(values: list[Any]) -> bytes:
    digest = hashlib.blake2b(digest_size=16)
    for value in values:
        if isinstance(value, np.ndarray):
            digest.update(f"{value.dtype.str}{value.shape}".encode() + value.tobytes())
        else:
            digest.update(f"{value!r},".encode())
    return digest.digest()
