"""One problem, with the answer's result and the right one there and on altered inputs."""

from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from ...numerical import nested
from ...numerical.arrays import Args, Array, Mask, generic, is_float_array, largest
from .case import RTOL, Case, Path, is_real, same

# For some arguments, or parts of them: a new value, or a function that makes it from the old.
Inputs = dict[Path, Any]
Results = tuple[Any, Any]  # the answer's and the right one, each an array or None


class Sample:
    """The part at `path` of each result on `args`. `other` is another draw of the same size."""

    def __init__(self, case: Case, path: Path, args: Args, other: Args) -> None:
        self.case, self.path, self.args = case, path, args
        self.parts, self.others = (nested.parts(dict(enumerate(a))) for a in (args, other))
        self.inputs = {p: np.asarray(part) for p, part in self.parts.items() if is_real(part)}
        self.yours, self.right = self._on(args)
        self._redraws: dict[Path, Results] = {}

    @cached_property
    def variables(self) -> dict[str, Array]:
        """The function's own arrays as they last were, the latest first."""
        scopes = filter(None, self.case.run_on(self.args).scopes.values())
        found = {name: value for scope in scopes for name, value in scope.items()}
        own = reversed(self.case.source.function.__code__.co_varnames)
        return {name: found[name] for name in own if is_float_array(found.get(name))}

    def name(self, path: Path) -> str:
        """An input as the student calls it: `V`, after `U, V = inputs`."""
        whole = self.case.source.parameters[path[0]]
        if not path[1:]:
            return f"`{whole}`"
        unpacked = [k for k, v in self.variables.items() if np.array_equal(v, self.parts[path])]
        return f"`{unpacked[-1]}`" if unpacked else nested.name((whole, *path[1:]))

    def altered(self, inputs: Inputs) -> Results:
        if not inputs:
            return self.yours, self.right
        if self.case.budget.left < 0:
            return None, None
        with suppress(ValueError):  # as from making a matrix symmetric that is not square
            return self._on(self._with(inputs))
        return None, None

    def cut(self, lengths: set[int]) -> Inputs:
        """The inputs with each axis of one of these lengths cut to its first entry."""
        return {
            path: value[tuple(slice(1 if size in lengths else None) for size in value.shape)]
            for path, value in self.parts.items()
            if isinstance(value, np.ndarray)
        }

    def is_right(self, inputs: Inputs) -> bool:
        """Zero for zero says nothing."""
        yours, right = self.altered(inputs)
        return same(yours, right) and largest(right) > 1e-6 * largest(self.right)

    def is_wrong(self, inputs: Inputs) -> bool:
        yours, right = self.altered(inputs)
        return _is_comparable(yours, right) and not same(yours, right)

    def is_choice(self) -> bool:
        """Whether the right result jumps with an input, as a count or an argmin does."""
        return not self.case.is_derivative and any(
            self._matters(path) and np.array_equal(self.altered({path: _nudged})[1], self.right)
            for path in self.inputs
        )

    def is_ignored(self, path: Path) -> bool:
        if self.yours is None:  # it raises, so only its text can tell
            read = {getattr(node, "id", "") for node in self.case.source.operands}
            return self.case.source.parameters[path[0]] not in read and self._matters(path)
        moves = (_nudged, np.negative, self.others.get(path))
        results = (self.case.yours(self._with({path: move})) for move in moves)
        return all(r and same(r[self.path], self.yours) for r in results) and self._matters(path)

    def is_needless(self, path: Path) -> bool:
        yours, right = self._redrawn(path)
        changes = _is_comparable(yours, self.yours) and not same(yours, self.yours)
        return changes and same(right, self.right) and same(self.altered({path: _nudged})[1], right)

    def leaves_error(self, path: Path) -> bool:
        """Whether an input changes both results by the same amount."""
        yours, right = self._redrawn(path)
        if not _is_comparable(yours, right, self.yours, self.right):
            return False
        return self._matters(path) and same(yours - right, self.yours - self.right)

    def is_off_along(self, name: str) -> bool:
        v: Any = self.variables.get(name)
        if not (_is_comparable(self.yours, self.right, v) and np.count_nonzero(v) > 2):
            return False
        error = self.yours - self.right
        return same(np.sum(error * v) / np.sum(v * v) * v, error)

    def wrong_links(self, path: Path, k: int) -> set[tuple[int, bool]]:
        """Each entry that moves with `input[k]` in just one result, and whether it should."""
        value = self.inputs[path]
        yours, right = self.altered({path: value * np.where(np.arange(len(value)) == k, 1.1, 1)})
        if not _is_comparable(yours, right, self.yours, self.right):
            return set()
        mine, true = (
            abs(a - b).ravel() / largest(self.right)
            for a, b in [(yours, self.yours), (right, self.right)]
        )
        differs = (np.minimum(mine, true) < 1e-8) & (np.maximum(mine, true) > 1e-4)
        return {(i, bool(true[i] > mine[i])) for i in np.flatnonzero(differs).tolist()}

    def masks(self) -> dict[str, Mask]:
        """Sets of the result's entries that are easy to describe."""
        shape, masks = np.shape(self.right), {}
        if len(shape) == 2 and shape[0] == shape[1]:
            diagonal = np.eye(shape[0], dtype=bool)
            masks = {"on the diagonal": diagonal, "off the diagonal": ~diagonal}
        for name, value in self.variables.items():
            if value.shape == shape:
                masks[f"where `{name}` is negative"] = value < 0
                masks[f"where `{name}` is positive"] = value > 0
        return masks

    def is_wrong_only(self, mask: Mask | bool) -> bool:
        if not _is_comparable(self.yours, self.right):
            return False
        return bool((mask | (abs(self.yours - self.right) <= RTOL * largest(self.right))).all())

    def scaled(self, paths: list[Path], factor: int) -> tuple[Fraction | None, Fraction | None]:
        """What scaling some inputs multiplies the right result by, and the answer's."""
        if not all(_may_scale(self.inputs[path], factor) for path in paths):
            return None, None
        yours, right = self.altered({path: factor * self.inputs[path] for path in paths})
        if yours is None:
            return None, None
        return ratio(right, self.right), ratio(yours, self.yours)

    def _matters(self, path: Path) -> bool:
        right = self._redrawn(path)[1]
        return right is not None and not same(right, self.right)

    def _redrawn(self, path: Path) -> Results:
        """With one input from the other draw, which keeps what the question promises of it."""
        if path not in self._redraws:
            new: Any = self.others.get(path)
            is_new = not np.array_equal(new, self.inputs[path])
            self._redraws[path] = self.altered({path: new if is_new else _nudged})
        return self._redraws[path]

    def _with(self, inputs: Inputs) -> Args:
        def new(path: Path, old: Any) -> Any:
            if (value := inputs.get(path)) is None:
                return old
            return np.asarray(value(np.asarray(old)) if callable(value) else value)[()]

        return tuple(nested.rebuilt(dict(enumerate(self.args)), new).values())

    def _on(self, args: Args) -> Results:
        yours, right = self.case.yours(args), self.case.right(args)
        return yours and yours[self.path], right and right[self.path]


def ratio(a: Any, b: Any) -> Fraction | None:
    """The simple fraction that a is of b, if there is one."""
    if not _is_comparable(a, b) or largest(b) < 1e-6:
        return None
    times = Fraction(float(np.sum(a * b) / np.sum(b * b))).limit_denominator(16)
    return times if largest(a - float(times) * b) <= RTOL * largest(b) else None


def _nudged(value: Array) -> Array:
    return value * (1 + 0.01 * generic(value.size).reshape(value.shape))


def _may_scale(value: Array, factor: int) -> bool:
    """Whether the question still makes sense: not for labels, unit vectors or positive weights."""
    is_unit = value.ndim and np.allclose(np.linalg.norm(value, axis=0), 1)
    return not is_unit and bool((value % 1).any() and (factor > 0 or value.min() < 0))


def _is_comparable(*arrays: Any) -> bool:
    shape = np.shape(arrays[0])
    return all(a is not None and a.shape == shape and np.isfinite(a).all() for a in arrays)
