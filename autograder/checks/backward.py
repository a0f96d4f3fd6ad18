"""Check a layer's backward pass, as a vector-Jacobian product.

For an upstream gradient g, the product gᵀJ is the gradient of the scalar ⟨g, f(x)⟩.
"""

from functools import partial
from typing import Any

import numpy as np

from . import trials
from .context import call_as
from .derivatives import Parameters, Question
from .hints.wording import Mistakes
from .numerical import nested
from .numerical.arrays import Args, Function, copies, generic, real
from .trials import SIZES, Problem, Sizes
from .verdict import Inconclusive, Verdict


def compare_vjp(f: Function, vjp: Function, x: Parameters, *, mistakes: Mistakes = None) -> Verdict:
    """Is `vjp(x, g)` the backward pass of `f` at x, for an upstream gradient g shaped like f(x)?

    >>> compare_vjp(np.tanh, lambda x, g: g / np.cosh(x) ** 2, [1.0, 2.0])
    """
    try:
        with trials.guarded():
            g = generic(*_shape(f, (x,))).copy()[()]
    except Inconclusive as error:
        return error.verdict
    return _question(f, vjp, mistakes).verdict(x, g)


def check_vjp(
    f: Function,
    vjp: Function,
    problem: Problem | Parameters,
    *,
    seed: int = 0,
    sizes: Sizes = SIZES,
    mistakes: Mistakes = None,
) -> None:
    """As `check_gradient`, for `vjp(x, *data, g)`, with a random g shaped like `f(x, *data)`.

    >>> check_vjp(lambda x, A: A @ x, lambda x, A, g: A.T @ g, problem, seed=7)
    """
    draw = problem if callable(problem) else Question("Jacobian", f, vjp, None).around(problem)

    def with_upstream(rng: np.random.Generator, n: int, d: int) -> Args:
        args = trials.as_args(draw(rng, n, d))
        return (*args, rng.normal(size=_shape(f, args))[()])

    _question(f, vjp, mistakes).check(with_upstream, seed, sizes, small=callable(problem))


def _question(f: Function, vjp: Function, mistakes: Mistakes) -> Question:
    question = Question("gradient", partial(_weighted, f), vjp, mistakes)
    question.named = vjp, f  # only the answer has a name for g
    return question


def _weighted(f: Function, *args: Any) -> Any:
    return np.sum(args[-1] * real(f(*args[:-1])))


def _shape(f: Function, args: Args) -> tuple[int, ...]:
    return real(call_as("objective", f, nested.floats(args[0]), *copies(args[1:]))).shape
