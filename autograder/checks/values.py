"""Check a result against the one right value."""

from typing import Any

import numpy as np

from . import display
from .answers import Answer, as_numbers, precision
from .arrays import EPS, Args, Array, Function, Mask, copies, largest, real
from .mistakes import Mistakes, recognised
from .trials import SIZES, Problem, Sizes, run_trials, showing, verdict_of
from .verdict import CheckFailed, Kind, Status, Verdict, failed

RTOL, ATOL = 1e-6, 1e-12


def check_value(
    expected: Any,
    answer: Any,
    problem: Problem | Args = (),
    *,
    seed: int = 0,
    sizes: Sizes = SIZES,
    mistakes: Mistakes = None,
    rtol: float = RTOL,
    atol: float = ATOL,
) -> None:
    """Raise unless `answer(*args)` equals `expected(*args)` for each `args = problem(rng, n, d)`.

    A result is a number, an array, a bool, a string, None, or a tuple of them. Numbers may differ
    by `atol` plus `rtol` times the largest expected entry. For one worked example, give the
    arguments as a tuple and the expected value itself. For a variable, give no problem.

        check_value(lambda A: A + A.T, symmetrise, problem, seed=7)
        check_value(11.0, inner, (np.array([1.0, 2.0]), np.array([3.0, 4.0])))
        check_value((3, 2), shape_of_product)
    """

    def judge(args: Args) -> None:
        _judge(expected, student, args, mistakes, rtol, atol)

    student = Answer(answer if callable(answer) or problem else lambda: answer)
    if callable(problem):
        run_trials(judge, student, problem, seed, sizes, expected)
    else:
        run_trials(judge, student, lambda rng, n, d: problem, seed, [(1, 1)], expected)


def compare_value(
    expected: Any,
    answer: Function,
    *args: Any,
    mistakes: Mistakes = None,
    rtol: float = RTOL,
    atol: float = ATOL,
) -> Verdict:
    """The verdict of `check_value` on one example, `answer(*args)`."""

    def verdict() -> Verdict:
        student = Answer(answer)
        with showing(expected, args):
            _judge(expected, student, args, mistakes, rtol, atol)
        return student.passed()

    return verdict_of(verdict)


def _judge(
    expected: Any, answer: Answer, args: Args, mistakes: Mistakes, rtol: float, atol: float
) -> None:
    def same(wrong: Any) -> bool:
        _match(wrong, result, Answer(answer.function), rtol, atol)
        return True

    truth = expected(*copies(args)) if callable(expected) else expected
    result = answer(args)
    try:
        _match(truth, result, answer, rtol, atol)
    except CheckFailed as error:
        if known := recognised(mistakes, args, same):
            table = error.verdict.table
            raise CheckFailed(Verdict(Status.FAIL, known.kind, known.hint, table=table)) from None
        raise


def _match(truth: Any, result: Any, answer: Answer, rtol: float, atol: float) -> None:
    if isinstance(truth, tuple):
        for part, given in zip(truth, _parts(result, len(truth)), strict=True):
            _match(part, given, answer, rtol, atol)
    elif truth is None or isinstance(truth, str | bool | np.bool_):
        _match_exactly(truth, result)
    else:
        _match_numbers(real(truth), result, answer, rtol, atol)


def _parts(result: Any, count: int) -> list[Any]:
    if isinstance(result, tuple | list) or (isinstance(result, np.ndarray) and result.ndim):
        if len(result) == count:
            return list(result)
    elif result is None:
        as_numbers(result)
    raise failed(Kind.SHAPE, f"Your result should be a tuple of {count} values.")


def _match_exactly(truth: Any, result: Any) -> None:
    if isinstance(truth, bool | np.bool_):
        given = as_numbers(result)
        if given.size != 1 or given.item() not in (0, 1):
            raise failed(Kind.NOT_NUMERIC, "Your result should be a single True or False.")
        result, truth = bool(given.item()), bool(truth)
    if not (isinstance(result, type(truth)) and result == truth):
        table = (("yours", "expected"), (display.text(result), display.text(truth)))
        hint = "Your result is not the expected one."
        raise CheckFailed(Verdict(Status.FAIL, Kind.MISMATCH, hint, table=table))


def _match_numbers(truth: Array, result: Any, answer: Answer, rtol: float, atol: float) -> None:
    if not np.isfinite(truth).all():
        raise ValueError("the expected value is not finite")
    claim = answer.read(result, truth.shape)
    if precision(claim) > EPS:
        rtol = max(rtol, 1e-4)
    wrong: Mask = abs(claim - truth) > atol + rtol * largest(truth)
    if wrong.any():
        kind, hint = Kind.MISMATCH, "Your result is not the expected one."
        table = display.table(claim, truth, wrong, "expected")
        raise CheckFailed(Verdict(Status.FAIL, kind, hint, table=table))
