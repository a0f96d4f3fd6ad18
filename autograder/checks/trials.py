"""Run a judgement once for a verdict, or on many problems for a test cell."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from . import context, display
from .answers import Answer
from .arrays import Args, Function
from .verdict import CheckFailed, Inconclusive, Kind, Verdict, VerdictError, undecided

Problem = Callable[[np.random.Generator, int, int], Args]
Sizes = Sequence[tuple[int, int]]
Judge = Callable[[Args], object]  # returns if the answer is right, else raises a VerdictError

# (n, d). The first is small enough to print, and large enough for a pattern to mean something.
SIZES: Sizes = ((5, 4), (3, 3), (2, 5), (1, 1), (9, 6))
DRAWS = 4  # of one size, while they are inconclusive


def verdict_of(judge: Callable[[], Verdict]) -> Verdict:
    """What `judge` returns or raises."""
    try:
        with guarded():
            return judge()
    except VerdictError as error:
        return error.verdict


def run_trials(
    judge: Judge, answer: Answer, problem: Problem, seed: int, sizes: Sizes, named: Function | None
) -> None:
    """Judge one problem of each size. `named` is the function that names the arguments.

    A failure at any size outranks doubt at another, and doubt outranks a pass.
    """
    doubts = []
    with guarded():
        if not sizes:
            raise ValueError("sizes is empty")
        rng = np.random.default_rng(seed)
        for n, d in sizes:
            try:
                _trial(judge, problem, rng, n, d, named)
            except Inconclusive as doubt:
                doubts.append(doubt)
    if doubts:
        raise doubts[0]
    if (heard := context.remarks.get()) is not None:
        heard.extend(remark for remark in answer.remarks if remark not in heard)


def _trial(
    judge: Judge, problem: Problem, rng: np.random.Generator, n: int, d: int, named: Function | None
) -> None:
    for draws_left in reversed(range(DRAWS)):
        try:
            with blaming_the_question():
                drawn = problem(rng, n, d)
                args = drawn if isinstance(drawn, tuple) else (drawn,)
                with showing(named, args):
                    judge(args)
            return
        except Inconclusive:
            if not draws_left:
                raise


@contextmanager
def showing(named: Function | None, args: Args, skip: int = 0) -> Iterator[None]:
    """Add the inputs, but for the first `skip`, to a failure that does not name its own."""
    try:
        yield
    except CheckFailed as error:
        if not error.verdict.inputs and error.verdict.kind is not Kind.NOT_ANSWERED:
            text = display.inputs(display.parameter_names(named, len(args))[skip:], args[skip:])
            error.verdict = replace(error.verdict, inputs=text)
            error.args = (error.verdict,)
        raise


@contextmanager
def blaming_the_question() -> Iterator[None]:
    """The answer's exceptions are failures already, so any other is not the student's."""
    try:
        yield
    except VerdictError:
        raise
    except Exception as error:
        hint = (
            f"The check itself could not run ({type(error).__name__}: {error}). "
            "That says nothing about your answer."
        )
        raise undecided(Kind.QUESTION_ERROR, hint) from error


@contextmanager
def guarded() -> Iterator[None]:
    """Keep stderr clean, since nbgrader gives 0 for a warning, and let out verdicts alone."""
    with (
        warnings.catch_warnings(record=True, action="ignore"),
        np.errstate(all="ignore"),
        blaming_the_question(),
    ):
        yield
