"""Check a result against the one right value."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .answers import RTOL, RTOL32, Answer, as_numbers, item_sizes, no_result
from .hints.values import UNEXPECTED, diagnose_value
from .hints.wording import Kind, Mistakes, recognised
from .numerical.arrays import EPS, Args, Array, Function, copies, is_float_array, largest, real
from .numerical.nested import is_array
from .parts import is_sequence, require_keys
from .trials import SIZES, Problem, Sizes, run_trials, verdict_of
from .verdict import CheckFailed, Verdict, failed, format_table, format_value

ATOL = 1e-12


class Tolerance(NamedTuple):
    """What the author set, if anything."""

    rtol: float | None
    atol: float | None

    def tol(self, truth: Array, eps: float, args: Args) -> float:
        """How far an entry may be off. Only the default makes room for single precision."""
        size = largest(truth)
        if eps == EPS or self != (None, None):
            rtol = RTOL if self.rtol is None else self.rtol
            return rtol * size + (ATOL if self.atol is None else self.atol)
        # A small result may be what is left of larger numbers, and carry their rounding.
        inputs = max((largest(arg) for arg in args if is_float_array(arg)), default=0.0)
        inherited = 1e-6 * min(inputs, 1)
        if size > ATOL:  # unless it is zero, its first two digits must still be right
            inherited = min(inherited, size / 100)
        return ATOL + max(RTOL32 * size, inherited)


def check_value(
    expected: Any,
    answer: Any,
    problem: Problem | Args = (),
    *,
    seed: int = 0,
    sizes: Sizes = SIZES,
    mistakes: Mistakes = None,
    rtol: float | None = None,
    atol: float | None = None,
) -> None:
    """Raise unless `answer(*args)` equals `expected(*args)` for each `args = problem(rng, n, d)`.

    A result is a number, an array, a bool, a string, None, or a tuple, list or dict of them.
    Numbers may differ by `atol` (1e-12) plus `rtol` (1e-6) times the largest expected entry. Single
    precision is allowed more, unless you set either. For one worked example, give the arguments as
    a tuple and the expected value itself. For a variable, give no problem.

    >>> check_value(lambda A: A + A.T, symmetrise, problem, seed=7)
    >>> check_value(11.0, inner, (np.array([1.0, 2.0]), np.array([3.0, 4.0])))
    >>> check_value((3, 2), shape_of_product)
    """
    student = Answer(
        answer if callable(answer) or callable(problem) or len(problem) else lambda: _given(answer)
    )
    student.truth = expected if callable(expected) else None
    verify = partial(_verify, expected, student, mistakes, Tolerance(rtol, atol))
    if callable(problem):
        run_trials(verify, student, problem, seed, sizes, expected)
    else:
        run_trials(verify, student, lambda rng, n, d: problem, seed, [(1, 1)], expected)


def compare_value(
    expected: Any,
    answer: Function,
    *args: Any,
    mistakes: Mistakes = None,
    rtol: float | None = None,
    atol: float | None = None,
) -> Verdict:
    """The verdict of `check_value` on one example, `answer(*args)`.

    >>> compare_value(np.transpose, lambda A: A.T, np.ones((2, 3)))
    """
    student = Answer(answer)
    verify = partial(_verify, expected, student, mistakes, Tolerance(rtol, atol))
    return verdict_of(verify, student, args, expected)


def _given(variable: Any) -> Any:
    if variable is None or variable is ...:
        raise NotImplementedError
    return variable


def _verify(
    expected: Any, answer: Answer, mistakes: Mistakes, within: Tolerance, args: Args
) -> None:
    def same(wrong: Any) -> bool:
        _match(wrong, result, Answer(answer.function), args, within)
        return True

    truth = expected(*copies(args)) if callable(expected) else expected
    result = answer(args)
    try:
        _match(truth, result, answer, args, within)
    except CheckFailed as error:
        if known := recognised(mistakes, args, same):
            raise failed(known.kind, known.hint, error.verdict.table) from None
        raise


def _match(truth: Any, result: Any, answer: Answer, args: Args, within: Tolerance) -> None:
    if result is None and truth is not None:
        raise no_result()
    if (items := _items(truth, result)) is not None:
        for place, part, given in items:
            try:
                _match(part, given, answer, args, within)
            except CheckFailed as error:
                verdict = error.verdict
                hint = f"Look at {place}. {verdict.hint}"
                raise failed(verdict.kind, hint, verdict.table) from None
    elif truth is None or isinstance(truth, str | bool | np.bool_):
        _match_exactly(truth, result)
    else:
        _match_numbers(truth, result, answer, args, within)


def _items(truth: Any, result: Any) -> list[tuple[str, Any, Any]] | None:
    """The place, the truth and the result of each item. None if the truth is not a container."""
    if isinstance(truth, Mapping):
        require_keys(truth, result)
        return [(f"the key {key!r}", truth[key], result[key]) for key in truth]
    if isinstance(truth, tuple) or (isinstance(truth, list) and not _is_numeric(truth)):
        pairs = enumerate(zip(truth, _parts(result, truth), strict=True), 1)
        return [(f"item {k} of {len(truth)}", *pair) for k, pair in pairs]
    return None


def _is_numeric(items: list[Any]) -> bool:
    """Whether the list spells an array. NumPy would also make numbers of "1" and None."""
    return is_array(items) and not any(
        item is None or isinstance(item, str) for item in np.array(items, dtype=object).flat
    )


def _parts(result: Any, truth: Sequence[Any]) -> list[Any]:
    listed = is_sequence(result)
    got, wanted = item_sizes(result) if listed else [], item_sizes(truth)
    # A vector may happen to have as many entries as the tuple has items.
    vector = (
        not isinstance(result, tuple)
        and isinstance(truth, tuple)
        and set(got) == {1}
        and max(wanted, default=0) > 1
    )
    if not listed or len(result) != len(truth) or vector:
        whole = "a pair" if len(truth) == 2 else f"a tuple of {len(truth)} values"
        hint = f"Your result should be {whole}. Return each item, with commas between them."
        if isinstance(truth, list):
            hint = f"Your result should be a list of length {len(truth)}."
        raise failed(Kind.SHAPE, hint)
    if wanted != got == wanted[::-1]:
        hint = "The items of your result seem to be swapped. In what order are they asked for?"
        raise failed(Kind.SHAPE, hint)
    return list(result)


def _match_exactly(truth: Any, result: Any) -> None:
    if isinstance(truth, bool | np.bool_):
        given = as_numbers(result)
        if given.size != 1 or given.item() not in (0, 1):
            raise failed(Kind.NOT_NUMERIC, "Your result should be a single True or False.")
        result, truth = bool(given.item()), bool(truth)
    if not (isinstance(result, type(truth)) and result == truth):
        table = (("yours", "expected"), (format_value(result), format_value(truth)))
        raise failed(Kind.MISMATCH, UNEXPECTED, table)


def _match_numbers(value: Any, result: Any, answer: Answer, args: Args, within: Tolerance) -> None:
    truth = real(value)
    if not np.isfinite(truth).all():
        raise ValueError("the expected value is not finite")
    claim = answer.read(result, truth.shape)
    tol = within.tol(truth, answer.eps, args)
    if np.asarray(value).dtype.kind in "biu":  # a count that is off by one is wrong
        tol = min(tol, 0.25)
    if (wrong := abs(claim - truth) > tol).any():
        kind, hint = diagnose_value(claim, truth, tol, args)
        raise failed(kind, hint, format_table(claim, truth, wrong, "expected"))
