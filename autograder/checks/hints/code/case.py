"""An answer that has failed, with the means to try it, or a variant, on other inputs."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ...numerical import nested
from ...numerical.arrays import Args, Array, Function, copies, is_float_array, largest, real
from .source import LARGEST, LONGEST, Budget, Exhausted, Run, Source

# Work is counted in lines of Python. The library's own is priced alike.
ONE_CALL = 5_000  # at most
CALL, DIFFERENCE = 8, 10  # the second for each entry
REFUSAL, CHECK, DERIVATIVE_CHECK = 40, 150, 2000  # a refusal compares no numbers
RTOL = 1e-5  # wide enough for plain central differences

Path = nested.Path
Parts = dict[Path, Array]  # of a result; one array has the path ()


class Failure(NamedTuple):
    kind: str
    hint: str
    expected: dict[str, float]  # a few entries of the right result, by position


Retry = Callable[[Function, Args], Failure | None]  # the check of any function on one problem


@dataclass
class Case:
    """The `failure` of `source` on `args`. `truth` gives the right result, if there is just one."""

    source: Source
    retry: Retry
    truth: Function | None
    args: Args
    failure: Failure
    problems: Sequence[Args]  # others, if there are any; the first is as large as `args`
    is_derivative: bool
    budget: Budget = field(default_factory=lambda: Budget(0))

    def __post_init__(self) -> None:
        # By the id of the arguments, which are kept so that it is not reused.
        self._runs: dict[int, tuple[Args, Run]] = {}
        self._rights: dict[int, tuple[Args, Parts | None]] = {}
        self._may_loop = self.source.may_loop or any(map(callable, self.args))
        # Differences may be far off, as beside a kink, and then only the check itself can judge.
        right = self.right(self.args)
        if right is None or not holds(numbers(right), self.failure.expected.values()):
            self.truth = None
            self._rights.clear()

    @cached_property
    def run(self) -> Run:
        return self.run_on(self.args)

    @cached_property
    def is_small(self) -> bool:
        values = chain(self.run.values.values(), self.args, self.source.reads.values())
        shapes = [value.shape for value in values if isinstance(value, np.ndarray)]
        return all(max(s, default=0) <= LONGEST and math.prod(s) <= LARGEST for s in shapes)

    @cached_property
    def wrong(self) -> list[Path]:
        """The parts of the result that are wrong, if it has the right form."""
        yours, right = self.yours(self.args), self.right(self.args)
        if yours is None or right is None:
            return []
        return [path for path in right if not same(yours[path], right[path])]

    def run_on(self, args: Args) -> Run:
        if id(args) not in self._runs:
            run = self.budget.call(ONE_CALL, self.source.run, self.given(args))
            self._runs[id(args)] = args, run
        return self._runs[id(args)][1]

    def given(self, args: Args) -> Args:
        """What the check calls the answer with: a minimiser is not shown x, for one."""
        if self.is_derivative:
            return (nested.floats(args[0]), *args[1:])
        return args[self._withheld :]

    def result(self, function: Function, given: Args) -> Any:
        """It may raise."""
        self.budget.left -= CALL + len(self.source.operands) // 3
        return self.call(function, *copies(given))

    def call(self, function: Function, *args: Any) -> Any:
        """Run some of the student's code. LAPACK may never return from a NaN, so that raises."""
        with np.errstate(all="raise", under="ignore"):
            if self._may_loop:
                return self.budget.call(ONE_CALL, function, *args)
            return function(*args)

    def right(self, args: Args) -> Parts | None:
        if self.truth and id(args) not in self._rights:
            self._rights[id(args)] = args, None
            with suppress(Exception, Exhausted), np.errstate(all="raise", under="ignore"):
                found = nested.parts(self._true(self.truth, *copies(args)))
                parts = {path: real(part) for path, part in found.items()}
                if np.isfinite(numbers(parts)).all():
                    self._rights[id(args)] = args, parts
        return self._rights.get(id(args), (args, None))[1]

    def yours(self, args: Args, function: Function | None = None) -> Parts | None:
        """The parts of the answer's result, or a variant's, whatever their shapes."""
        with suppress(Exception, SystemExit, Exhausted):
            function = function or self.source.replacing({})  # which leaves the notebook as it is
            return self.parts(self.result(function, self.given(args)))
        return None

    def parts(self, result: Any) -> Parts:
        """It raises unless the result has the parts that the right one has."""
        return {path: real(nested.part_at(result, path)) for path in self.right(self.args) or ()}

    def check(self, function: Function, args: Args) -> Failure | None:
        failure = self.retry(partial(self.budget.call, ONE_CALL, function), args)
        cost = DERIVATIVE_CHECK if self.is_derivative else CHECK
        self.budget.left -= REFUSAL if failure and not failure.expected else cost
        return failure

    def _true(self, truth: Function, *args: Any) -> Any:
        if not self.is_derivative:
            return self.budget.call(ONE_CALL, truth, *args)
        result = truth(*args)
        self.budget.left -= DIFFERENCE * numbers(result).size
        return result

    @cached_property
    def _withheld(self) -> int:
        calls = []
        self.retry(lambda *given: calls.append(given), self.args)
        return len(self.args) - len(calls[0])


def is_real(value: Any) -> bool:
    return is_float_array(value) or isinstance(value, float)


def same(yours: Array | None, right: Array | None) -> bool:
    """Whether both are there and agree, but for axes of length 1."""
    if yours is None or right is None:
        return False
    if yours.shape != right.shape:
        yours, right = yours.squeeze(), right.squeeze()
    if yours.shape != right.shape:
        return False
    return bool((abs(yours - right) <= RTOL * largest(right) + 1e-8).all())


def agree(yours: Parts | None, right: Parts | None) -> bool:
    return bool(yours and right and all(same(yours[path], part) for path, part in right.items()))


def holds(result: Array, entries: Iterable[float]) -> bool:
    """Whether each of `entries`, which a table has rounded, is among the numbers of `result`."""
    wanted = np.array(list(entries))
    return bool((abs(result[:, None] - wanted) <= 1e-4 * largest(wanted) + 1e-9).any(axis=0).all())


def numbers(result: Any) -> Array:
    """All the numbers of a result, in one vector."""
    if isinstance(result, dict | list | tuple):
        items = result.values() if isinstance(result, dict) else result
        return np.concatenate([[], *map(numbers, items)])
    with suppress(TypeError, ValueError):
        return np.asarray(result, dtype=np.float64).ravel()
    return np.zeros(0)
