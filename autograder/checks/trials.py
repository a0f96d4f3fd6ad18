"""Run a judgement once for a verdict, or on many problems for a test cell."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from . import context, display
from .answers import Answer
from .arrays import Args, Function
from .verdict import CheckFailed, Inconclusive, Kind, Row, Status, Verdict, VerdictError, undecided

Problem = Callable[[np.random.Generator, int, int], Args]
Sizes = Sequence[tuple[int, int]]
# Raises a VerdictError unless the answer is right, when it may return a table to show for it.
Judge = Callable[[Args], tuple[Row, ...] | None]

# (n, d). The first is small enough to print, and large enough for a pattern to mean something.
SIZES: Sizes = ((5, 4), (3, 3), (2, 5), (1, 1), (9, 6))
DRAWS = 4  # of one size, while they are inconclusive


def verdict_of(judge: Judge, answer: Answer, args: Args, named: Function | None) -> Verdict:
    """Judge one problem, and return the verdict that `run_trials` would raise."""
    try:
        with guarded(), showing(args, named, answer.function):
            table = judge(args) or ()
    except VerdictError as error:
        return error.verdict
    return Verdict(Status.PASS, Kind.CORRECT, " ".join(answer.remarks), table=table)


def run_trials(
    judge: Judge, answer: Answer, problem: Problem, seed: int, sizes: Sizes, named: Function | None
) -> None:
    """Judge one problem of each size. `named` names the arguments, or else the answer does.

    A failure at any size outranks doubt at another, and doubt outranks a pass.
    """
    doubts = []
    with guarded():
        if not sizes:
            raise ValueError("sizes is empty")
        rng = np.random.default_rng(seed)
        for n, d in sizes:
            try:
                _trial(judge, partial(problem, rng, n, d), named, answer.function)
            except Inconclusive as doubt:
                doubts.append(doubt)
    if doubts:
        raise doubts[0]
    if (heard := context.remarks.get()) is not None:
        heard.extend(remark for remark in answer.remarks if remark not in heard)


def _trial(judge: Judge, draw: Callable[[], Args], *named: object) -> None:
    for draws_left in reversed(range(DRAWS)):
        try:
            with blaming_the_question():
                args = as_args(draw())
                with showing(args, *named):
                    judge(args)
            return
        except Inconclusive:
            if not draws_left:
                raise


def as_args(drawn: object) -> Args:
    """A problem with one argument may return it bare."""
    return drawn if isinstance(drawn, tuple) else (drawn,)


@contextmanager
def showing(args: Args, *named: object, skip: int = 0) -> Iterator[None]:
    """Add the inputs, but for the first `skip`, to a failure that does not name its own."""
    try:
        yield
    except CheckFailed as error:
        if not error.verdict.inputs and error.verdict.kind is not Kind.NOT_ANSWERED:
            text = display.inputs(display.parameter_names(len(args), *named)[skip:], args[skip:])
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
            "That says nothing about your answer. In a notebook, run the set-up cells again: "
            "a cell of your own may have reused one of their names."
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
