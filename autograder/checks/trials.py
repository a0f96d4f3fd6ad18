"""Verify an answer on one problem for a verdict, or on many for a test cell.

A failure is then explained by further trials, if the answer's text is at hand.
"""

import inspect
import io
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from . import context, verdict
from .answers import Answer
from .hints import errors
from .hints.code.case import Case, Failure
from .hints.code.explain import Probe, explain
from .hints.code.source import Budget, Exhausted, Source
from .hints.examples import WholeNumbers, long_numbers
from .hints.wording import diagnosing
from .numerical.arrays import Args, Function
from .numerical.objective import Objective
from .verdict import CheckFailed, Inconclusive, Kind, Status, Verdict, VerdictError, undecided

Problem = Callable[[np.random.Generator, int, int], Args]
Sizes = Sequence[tuple[int, int]]
# Raises a VerdictError unless the answer is right, and may then return a table for `verdict_of`.
Verify = Callable[[Args], Any]

# (n, d). The first is small enough to print, and large enough for a pattern to mean something.
SIZES: Sizes = ((5, 4), (3, 3), (2, 5), (1, 1), (9, 6))
DRAWS = 4  # of one size, while they are inconclusive
SMALL = (3, 2)  # the (n, d) of an example for pen and paper
FOR_EXAMPLE = 8000  # lines of Python that finding one may run


def verdict_of(verify: Verify, answer: Answer, args: Args, named: object) -> Verdict:
    """Verify one problem, and return the verdict that `run_trials` would raise."""
    try:
        with guarded(), reporting_inputs(args, named, answer.function):
            table = verify(args) or ()
    except CheckFailed as error:
        return Retrial(verify, answer, named).explained(error.verdict, args)
    except Inconclusive as error:
        return error.verdict
    return Verdict(Status.PASS, Kind.CORRECT, " ".join(answer.remarks), table=table)


def run_trials(
    verify: Verify, answer: Answer, problem: Problem, seed: int, sizes: Sizes, named: object
) -> None:
    """Verify one problem of each size. `named` names the arguments, or else the answer does.

    Any failure makes the whole a failure. Otherwise any inconclusive size makes it inconclusive.
    """

    def draw(n: int, d: int) -> Args:
        drawn.append(as_args(problem(rng, n, d)))
        return drawn[-1]

    unresolved, drawn = [], list[Args]()
    with guarded():
        if not sizes:
            raise ValueError("sizes is empty")
        rng = np.random.default_rng(seed)
        for n, d in sizes:
            try:
                _trial(verify, partial(draw, n, d), named, answer.function)
            except CheckFailed as error:
                retrial = Retrial(verify, answer, named, problem, [(n, d), *sizes])
                error.verdict = retrial.explained(error.verdict, drawn[-1])
                error.args = (error.verdict,)
                raise
            except Inconclusive as error:
                unresolved.append(error)
    if unresolved:
        raise unresolved[0]
    if (remarks := context.remarks.get()) is not None:
        remarks.extend(remark for remark in answer.remarks if remark not in remarks)


def _trial(verify: Verify, draw: Callable[[], Args], *named: object) -> None:
    for draws_left in reversed(range(DRAWS)):
        with suppress(Inconclusive) if draws_left else nullcontext(), guarded():
            args = draw()
            with reporting_inputs(args, *named):
                verify(args)
            return


@dataclass(frozen=True)
class Retrial:
    """A check that has failed, tried on other problems and on variants of the answer."""

    verify: Verify
    answer: Answer
    named: object
    problem: Problem | None = None
    sizes: Sizes = ()  # the one that failed, and then all

    def explained(self, failure: Verdict, args: Args) -> Verdict:
        """The same failure, with a better hint and a smaller example if there are any."""
        # The grader sets the memo. There, a `def` is the instructor's, around a stand-in.
        grading = context.memo.get() is not None
        if grading or failure.kind is Kind.NOT_ANSWERED:
            return failure
        if not (source := Source.of(self.answer.function)):
            return failure
        found = Failure(failure.kind, failure.hint, failure.expected)
        with guarded(), redirect_stdout(io.StringIO()):
            with suppress(Exception, Exhausted):
                failure = Budget(FOR_EXAMPLE).call(FOR_EXAMPLE, self._on_small_example, failure)
            with suppress(Exception, Exhausted):  # a hint is never worth a verdict
                found = found._replace(hint=failure.hint)
                truth, role = self.answer.truth, self.answer.role
                case = Case(source, self._retry, truth, args, found, self._others(), bool(role))
                failure = replace(failure, hint=explain(case, self._probe()))
        return failure

    def _verdict(self, function: Function, args: Args, diagnosed: bool = False) -> Verdict | None:
        """None for a pass."""
        own, self.answer.function = self.answer.function, function
        token = diagnosing.set(diagnosed)
        try:
            self.verify(args)
        except VerdictError as error:
            return error.verdict
        except Exception:
            return Verdict(Status.INCONCLUSIVE, Kind.QUESTION_ERROR)
        finally:
            self.answer.function = own
            diagnosing.reset(token)
        return None

    def _retry(self, function: Function, args: Args) -> Failure | None:
        found = self._verdict(function, args)
        return None if found is None else Failure(found.kind, found.hint, found.expected)

    def _draw(self, rng: np.random.Generator, n: int, d: int) -> Args:
        return as_args(self.problem(rng, n, d)) if self.problem else ()

    def _others(self) -> list[Args]:
        rng = np.random.default_rng(1)
        drawn = [self._draw(rng, n, d) for n, d in self.sizes]
        return drawn if len(set(map(format_inputs, drawn))) > 1 else []  # or it is one example

    def _probe(self) -> Probe | None:
        def draw(n: int, d: int) -> Args:
            return self._draw(np.random.default_rng(1), n, d)

        with suppress(Exception):  # a problem need not work at sizes that its author did not list
            if letters := errors.letters(draw, parameter_names(3, self.problem)[1:]):
                return draw(*errors.PROBE), letters
        return None

    def _on_small_example(self, failure: Verdict) -> Verdict:
        """The same kind of failure in whole numbers, unless they are a tie or singular."""
        if not self.sizes or not long_numbers(failure.inputs):
            return failure
        failing, *listed = self.sizes
        least = SMALL if listed == list(SIZES) else min(listed, key=lambda s: (1 in s, s[0] * s[1]))
        # A derivative's diagnosis is dear, and one without numbers holds for any example.
        has_numbers = bool(re.search(r"\d", re.sub("`.*?`", "", failure.hint)))
        diagnosed = has_numbers or not (self.answer.role and failure.table)
        for seed, size in enumerate([least] * 3 + [failing] * 2):
            args = self._draw(WholeNumbers(seed), *size)
            small = self._verdict(self.answer.function, args, diagnosed)
            if not diagnosed and small is not None and failure.hint.startswith(small.hint):
                small = replace(small, kind=failure.kind, hint=failure.hint)
            # In whole numbers, a factor that depends on the data may look like a lost 2.
            if small is None or _words(small) != _words(failure):
                continue
            inputs = small.inputs or format_inputs(args, self.named, self.answer.function)
            if 2 * long_numbers(inputs) >= long_numbers(failure.inputs):
                continue
            # A derivative has no verdict at a tie, so only a value needs a second look.
            near = self._draw(WholeNumbers(seed, 1e-8), *size)
            if self.answer.role or _agree(small, self._verdict(self.answer.function, near)):
                return replace(small, inputs=inputs)
        return failure


def _words(found: Verdict) -> list[str]:
    return [found.kind, *re.findall(r"[a-z]+", found.hint)]


def _agree(a: Verdict, b: Verdict | None) -> bool:
    if b is None or a.status != b.status or a.expected.keys() != b.expected.keys():
        return False
    return np.allclose([*a.expected.values()], [*b.expected.values()], rtol=1e-4, atol=1e-4)


def objective(f: Function, args: Args, *, scalar: bool = True) -> Objective:
    """The question's f at one point, called in its role and with its work shared by the class."""
    in_role = partial(context.call_as, "objective", f)
    try:
        result = Objective(in_role, args, context.SharedWork(f, args))
    except FloatingPointError:
        hint = "The objective is not finite at this point, so nothing can be checked there."
        raise undecided(Kind.QUESTION_ERROR, hint) from None
    if scalar and result.centre.size != 1:
        hint = f"The objective must return one number, not an array of shape {result.shape}."
        raise undecided(Kind.QUESTION_ERROR, f"{hint} Is a sum missing?")
    return result


def as_args(drawn: object) -> Args:
    """A problem with one argument may return it bare."""
    return drawn if isinstance(drawn, tuple) else (drawn,)


@contextmanager
def reporting_inputs(args: Args, *named: object, skip: int = 0) -> Iterator[None]:
    """Add the inputs, but for the first `skip`, to a failure that does not name its own."""
    try:
        yield
    except CheckFailed as error:
        if not error.verdict.inputs and error.verdict.kind is not Kind.NOT_ANSWERED:
            error.verdict = replace(error.verdict, inputs=format_inputs(args, *named, skip=skip))
            error.args = (error.verdict,)
        raise


@contextmanager
def guarded() -> Iterator[None]:
    """Hide warnings, for which nbgrader gives 0, and make the question's errors inconclusive.

    The answer's exceptions are failures already, so any other is not the student's.
    """
    try:
        with warnings.catch_warnings(record=True), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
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


def format_inputs(args: Args, *named: object, skip: int = 0) -> str:
    """An assignment for each argument, with a line for each row of a matrix."""
    lines = []
    for name, arg in zip(parameter_names(len(args), *named), args, strict=True):
        new_row = "],\n" + " " * (len(name) + 4) + "["
        lines.append(f"{name} = " + verdict.format_value(arg).replace("], [", new_row))
    return "\n".join(lines[skip:])


def parameter_names(count: int, *functions: object) -> list[str]:
    """Names for `count` arguments, each from the first of `functions` that has one for it."""
    names: list[str] = []
    for function in functions:
        if len(names) < count:
            names += _positional(function)[len(names) :]
    return (names + [f"argument {i + 1}" for i in range(len(names), count)])[:count]


def _positional(function: Any) -> list[str]:
    if inspect.isfunction(function):
        return list(function.__code__.co_varnames[: function.__code__.co_argcount])
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # a plain value, or a built-in that does not say
        return []
    return [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
