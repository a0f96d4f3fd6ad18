"""Check a claimed gradient, Jacobian or Hessian against the function itself."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import display
from .answers import Answer
from .arrays import Args, Function, Shape, is_float_array, real
from .comparison import Comparison, compare
from .diagnosis import diagnose
from .mistakes import Mistakes
from .objective import Objective
from .trials import (
    SIZES,
    Problem,
    Sizes,
    as_args,
    blaming_the_question,
    guarded,
    run_trials,
    showing,
    verdict_of,
)
from .verdict import (
    CheckFailed,
    Inconclusive,
    Kind,
    Status,
    Verdict,
    VerdictError,
    failed,
    undecided,
)


class Derivative(NamedTuple):
    name: str
    order: int

    def shape(self, f: Objective) -> Shape:
        return (f.shape if self is JACOBIAN else ()) + f.x.shape * self.order


GRADIENT = Derivative("gradient", 1)
JACOBIAN = Derivative("Jacobian", 1)
HESSIAN = Derivative("Hessian", 2)


def compare_gradient(
    f: Function, grad: Function, x: ArrayLike, *, mistakes: Mistakes = None
) -> Verdict:
    """Is `grad(x)` the gradient of the scalar `f` at x, a number, a vector or a matrix?

    One point can hide a mistake, so a test cell should use `check_gradient`.
    """
    return _compare(GRADIENT, f, grad, x, mistakes)


def compare_jacobian(
    f: Function, jac: Function, x: ArrayLike, *, mistakes: Mistakes = None
) -> Verdict:
    """Is `jac(x)`, of shape `f(x).shape + x.shape`, the Jacobian of `f` at x?"""
    return _compare(JACOBIAN, f, jac, x, mistakes)


def compare_hessian(
    f: Function, hess: Function, x: ArrayLike, *, mistakes: Mistakes = None
) -> Verdict:
    """Is `hess(x)`, of shape `x.shape + x.shape`, the Hessian of the scalar `f` at x?"""
    return _compare(HESSIAN, f, hess, x, mistakes)


def check_gradient(
    f: Function,
    grad: Function,
    problem: Problem | ArrayLike,
    *,
    seed: int = 0,
    sizes: Sizes = SIZES,
    mistakes: Mistakes = None,
) -> None:
    """Raise `CheckFailed` or `Inconclusive` unless `grad` is the gradient of `f` on every problem.

    `problem(rng, n, d)` returns `(x, *data)` for each (n, d) in `sizes`, and the calls are then
    `f(x, *data)` and `grad(x, *data)`. Or `problem` is a point, which is tried with others near it.
    `mistakes` is a list of `Mistake(kind, hint, wrong)`, or a dict `{hint: wrong}`.

        def problem(rng, n, d):
            return rng.normal(size=d), rng.normal(size=(n, d)), rng.normal(size=n)

        check_gradient(lambda w, X, y: np.sum((X @ w - y) ** 2), grad, problem, seed=7)
    """
    _check(GRADIENT, f, grad, problem, seed, sizes, mistakes)


def check_jacobian(
    f: Function,
    jac: Function,
    problem: Problem | ArrayLike,
    *,
    seed: int = 0,
    sizes: Sizes = SIZES,
    mistakes: Mistakes = None,
) -> None:
    """As `check_gradient`, for a Jacobian of shape `f(x).shape + x.shape`."""
    _check(JACOBIAN, f, jac, problem, seed, sizes, mistakes)


def check_hessian(
    f: Function,
    hess: Function,
    problem: Problem | ArrayLike,
    *,
    seed: int = 0,
    sizes: Sizes = SIZES,
    mistakes: Mistakes = None,
) -> None:
    """As `check_gradient`, for a Hessian. `f` is the scalar objective, not its gradient."""
    _check(HESSIAN, f, hess, problem, seed, sizes, mistakes)


def _compare(
    derivative: Derivative, f: Function, claimed: Function, x: ArrayLike, mistakes: Mistakes
) -> Verdict:
    answer = Answer(claimed, "derivative")
    return verdict_of(
        lambda args: _judge(derivative, Objective(f, args), answer, mistakes).table(),
        answer,
        (x,),
        f,
    )


def _check(
    derivative: Derivative,
    f: Function,
    claimed: Function,
    problem: Problem | ArrayLike,
    seed: int,
    sizes: Sizes,
    mistakes: Mistakes,
) -> None:
    def judge(args: Args) -> None:
        _judge(derivative, Objective(f, args), answer, mistakes)

    answer = Answer(claimed, "derivative")
    draw = problem if callable(problem) else _around(f, problem)
    try:
        run_trials(judge, answer, draw, seed, sizes, f)
    except CheckFailed as error:
        if error.verdict.kind is Kind.MISMATCH and callable(problem):
            raise CheckFailed(_made_small(error.verdict, derivative, f, answer, problem)) from None
        raise


def _made_small(
    verdict: Verdict, derivative: Derivative, f: Function, answer: Answer, problem: Problem
) -> Verdict:
    """A failure with no diagnosis, shown on an example fit for pen and paper if that fails too."""
    with suppress(VerdictError), guarded():
        args = tuple(
            np.round(arg, 1) + 0 if is_float_array(arg) or isinstance(arg, float) else arg
            for arg in as_args(problem(np.random.default_rng(0), 2, 2))
        )
        small = Objective(f, args)
        comparison = compare(small, derivative.order, answer, derivative.shape(small))
        if comparison.status is Status.FAIL:
            names = display.parameter_names(len(args), f, answer.function)
            return replace(verdict, inputs=display.inputs(names, args), table=comparison.table())
    return verdict


def _judge(
    derivative: Derivative, objective: Objective, answer: Answer, mistakes: Mistakes
) -> Comparison:
    comparison = _unrefuted(derivative, objective, answer, mistakes)
    if comparison.status is Status.PASS:
        return comparison
    if comparison.wrong().any():
        # The answer differs, but rounding in a saturated formula might too. Nearer 0 it cannot.
        milder = (objective.x[()] / 32, *objective.data)
        shown = showing(milder, objective.f, answer.function)
        with suppress(Inconclusive), blaming_the_question(), shown:
            _unrefuted(derivative, Objective(objective.f, milder), answer, mistakes)
    raise undecided(
        Kind.UNRESOLVED,
        f"The {derivative.name} cannot be measured finely enough here: the function may have "
        "a kink, end at this point, or lose its digits to rounding. Try another point.",
    )


def _unrefuted(
    derivative: Derivative, f: Objective, answer: Answer, mistakes: Mistakes
) -> Comparison:
    """The comparison, unless it is a failure, which is raised with its diagnosis."""
    if derivative is not JACOBIAN and f.centre.size != 1:
        raise ValueError(f"f must return one number, not an array of shape {f.shape}")
    comparison = compare(f, derivative.order, answer, derivative.shape(f))
    if comparison.status is Status.FAIL:
        kind, hint = diagnose(comparison, answer, mistakes)
        raise failed(kind, hint, comparison.table())
    return comparison


def _around(f: Function, point: ArrayLike) -> Problem:
    """A problem that gives the point itself, and from then on others near it in f's domain."""
    first = True

    def problem(rng: np.random.Generator, n: int, d: int) -> Args:
        nonlocal first
        x = real(point)
        if first:
            first = False
            return (x[()],)
        objective, u = Objective(f, (x,), shared=False), rng.uniform(-0.5, 0.5, x.shape)
        # Try a bold move first, since a tiny x can hide a term. Then one that keeps each sign.
        moves = [u * np.maximum(abs(x), 1), *(u * abs(x) / 8.0**k for k in range(16))]
        return (objective.nearby(moves)[()],)

    return problem
