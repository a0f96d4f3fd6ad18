"""Check a claimed gradient, Jacobian or Hessian against the function itself."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from . import parts, trials
from .answers import RTOL, RTOL32, Answer, as_numbers, item_sizes, no_result
from .context import call_as
from .hints.code.estimate import estimate
from .hints.derivatives import diagnose
from .hints.examples import long_numbers
from .hints.wording import Kind, Mistake, Mistakes, alike, listed, recognised
from .numerical import nested
from .numerical.arrays import (
    EPS,
    EPS32,
    Args,
    Array,
    Function,
    Shape,
    copies,
    is_float_array,
    largest,
    real,
)
from .numerical.comparison import Comparison, by_directions, compare
from .numerical.objective import Objective
from .numerical.reference import RESOLUTION, ROUGH, Reference
from .numerical.symmetry import assumes_symmetry, ignores_a_triangle, is_symmetric, symmetric_part
from .trials import SIZES, Problem, Sizes
from .verdict import (
    CheckFailed,
    Inconclusive,
    Status,
    Table,
    Verdict,
    VerdictError,
    failed,
    format_table,
    undecided,
)

Parameters = Any  # a number or an array, or a dict, list or tuple of them, nested

SYMMETRIC = (
    "The function reads one triangle of a symmetric matrix, so only the symmetric part of your "
    "result was compared."
)
ROUGHLY = (
    "Kinks lie so close that {} could be confirmed only to within {:.0%} of the largest entry."
)


def compare_gradient(
    f: Function, grad: Function, x: Parameters, *, mistakes: Mistakes = None
) -> Verdict:
    """Is `grad(x)` the gradient of the scalar `f` at x, a number, a vector or a matrix?

    x may also be a dict, list or tuple of them, nested, with a gradient of the same form. If `f`
    returns `(loss, gradient)`, so must `grad`, and they may be one function.
    One point can hide a mistake, so a test cell should use `check_gradient`.

    >>> compare_gradient(lambda x: x @ x, lambda x: 2 * x, [1.0, 2.0])
    """
    return Question("gradient", f, grad, mistakes).verdict(x)


def compare_jacobian(
    f: Function, jac: Function, x: Parameters, *, mistakes: Mistakes = None
) -> Verdict:
    """Is `jac(x)`, of shape `f(x).shape + x.shape`, the Jacobian of `f` at x?

    >>> compare_jacobian(np.sin, lambda x: np.diag(np.cos(x)), [1.0, 2.0])
    """
    return Question("Jacobian", f, jac, mistakes).verdict(x)


def compare_hessian(
    f: Function, hess: Function, x: Parameters, *, mistakes: Mistakes = None
) -> Verdict:
    """Is `hess(x)`, of shape `x.shape + x.shape`, the Hessian of the scalar `f` at x?

    >>> compare_hessian(lambda x: x @ x, lambda x: 2 * np.eye(2), [1.0, 2.0])
    """
    return Question("Hessian", f, hess, mistakes).verdict(x)


def check_gradient(
    f: Function,
    grad: Function,
    problem: Problem | Parameters,
    *,
    seed: int = 0,
    sizes: Sizes = SIZES,
    mistakes: Mistakes = None,
) -> None:
    """Raise `CheckFailed` or `Inconclusive` unless `grad` is the gradient of `f` on every problem.

    `problem(rng, n, d)` returns `(x, *data)` for each (n, d) in `sizes`, and the calls are then
    `f(x, *data)` and `grad(x, *data)`. Or `problem` is a point, which is tried with others near it.
    `mistakes` is a list of `Mistake(kind, hint, wrong)`, or a dict `{hint: wrong}`.

    >>> def problem(rng, n, d):
    ...     return rng.normal(size=d), rng.normal(size=(d, d))
    >>> check_gradient(lambda x, A: x @ A @ x, lambda x, A: (A + A.T) @ x, problem, seed=7)
    """
    Question("gradient", f, grad, mistakes).check(problem, seed, sizes)


def check_jacobian(
    f: Function,
    jac: Function,
    problem: Problem | Parameters,
    *,
    seed: int = 0,
    sizes: Sizes = SIZES,
    mistakes: Mistakes = None,
) -> None:
    """As `check_gradient`, for a Jacobian of shape `f(x).shape + x.shape`.

    >>> check_jacobian(lambda x, A: A @ x, lambda x, A: A, problem, seed=7)
    """
    Question("Jacobian", f, jac, mistakes).check(problem, seed, sizes)


def check_hessian(
    f: Function,
    hess: Function,
    problem: Problem | Parameters,
    *,
    seed: int = 0,
    sizes: Sizes = SIZES,
    mistakes: Mistakes = None,
) -> None:
    """As `check_gradient`, for a Hessian. `f` is the scalar objective, not its gradient.

    >>> check_hessian(lambda x, A: x @ A @ x, lambda x, A: A + A.T, problem, seed=7)
    """
    Question("Hessian", f, hess, mistakes).check(problem, seed, sizes)


class Question:
    """The gradient, Jacobian or Hessian of f, as `name` says, and a student's answer to it."""

    def __init__(self, name: str, f: Function, claimed: Function, mistakes: Mistakes) -> None:
        self.name, self.f, self.mistakes = name, f, listed(mistakes)
        self.answer = Answer(claimed, "derivative")
        self.answer.truth = self._estimate
        self.named = f, claimed  # the functions that name the arguments
        self.part = ""  # the name of x, if it is one of several parameters
        self.parameters = 0  # how many numbers they hold in all
        self.explains = True  # whether a failure is worth a diagnosis
        self.tabulates = False  # whether a pass is worth a table
        self.rough: set[str] = set()  # the parts that have passed on few digits
        self.paired: bool | None = None if name == "gradient" else False  # (loss, gradient)?

    def verdict(self, x: Parameters, *data: Any) -> Verdict:
        self.tabulates = True
        return trials.verdict_of(self._verify, self.answer, (x, *data), self.named[0])

    def check(
        self, problem: Problem | Parameters, seed: int, sizes: Sizes, small: bool = True
    ) -> None:
        """`small` says whether the problem can draw an example fit for pen and paper."""
        draw = problem if callable(problem) else self.around(problem)
        try:
            trials.run_trials(self._verify, self.answer, draw, seed, sizes, self.named[0])
        except CheckFailed as error:
            small = small and long_numbers(error.verdict.inputs) > 0
            if error.verdict.kind is Kind.MISMATCH and small and callable(problem):
                raise CheckFailed(self._on_small_example(error.verdict, problem)) from None
            raise

    def _verify(self, args: Args) -> Table:
        question = self._unpaired(args)
        several = nested.has_parts(args[0])
        self.rough.clear()
        table = question._verify_parts(args) if several else question._verify_array(args)
        if self.rough:
            self.answer.remark(ROUGHLY.format(", ".join(sorted(self.rough)), ROUGH))
        if self.paired:
            self._verify_loss((nested.floats(args[0]), *args[1:]))
        return table

    def _estimate(self, x: Parameters, *data: Any) -> Any:
        f = partial(call_as, "objective", self._unpaired((x, *data)).f)
        derivative = estimate(f, 2 if self.name == "Hessian" else 1, x, *data)
        return (f(nested.floats(x), *data), derivative) if self.paired else derivative

    def _unpaired(self, args: Args) -> "Question":
        """If f returns (loss, gradient), the question about its loss and the answer's gradient."""
        if self.paired is None:
            value = call_as("objective", self.f, nested.floats(args[0]), *copies(args[1:]))
            self.paired = isinstance(value, tuple) and len(value) == 2
        if not self.paired:
            return self
        view = self._through(lambda x: x, lambda result: _pair(result)[1])
        view.f = partial(_loss, self.f)
        return view

    def _verify_loss(self, args: Args) -> None:
        truth = real(_loss(self.f, *copies(args))).ravel()
        claim = self.answer.read(_pair(self.answer(args))[0], (1,))
        if abs(claim - truth) > (RTOL if self.answer.eps == EPS else RTOL32) * abs(truth) + 1e-12:
            table = format_table(claim.reshape(()), truth.reshape(()), True, "expected")
            raise failed(Kind.MISMATCH, "Your gradient is right, and your loss is not.", table)

    def _verify_parts(self, args: Args) -> Table:
        """Verify each parameter with the others held still, so that each has its own scale."""
        tree, data = args[0], args[1:]
        whole = (nested.floats(tree), *data)
        sizes = {path: np.size(x) for path, x in nested.parts(tree).items()}
        verdicts: dict[str, Verdict] = {}
        for path, x in reversed(nested.parts(tree).items()):  # the last wrong one is explained
            if sizes[path]:
                view = self._of_part(args, path)
                view.parameters = sum(sizes.values())
                view.explains = all(v.status is not Status.FAIL for v in verdicts.values())
                verdicts = {view.part: _verdict(view._verify_array, (x, *data))} | verdicts
        if not all(verdicts.values()):
            parts.parts_like(tree, self.answer(whole))  # an exception or a wrong form is no part's
            raise parts.summary(verdicts)
        return next(iter(verdicts.values())).table

    def _of_part(self, args: Args, path: nested.Path) -> "Question":
        tree = args[0]

        def take(result: Any) -> Any:
            found = parts.parts_like(tree, result)
            view.answer.negligible = _rounding(found.values())
            return found[path]

        view = self._through(partial(nested.with_part, tree, path), take)
        view.part = nested.name(path, trials.parameter_names(1, *self.named)[0])
        return view

    def _verify_array(self, args: Args) -> Table:
        comparison = self._raise_if_wrong(args)
        if comparison.status == "pass":
            if comparison.rough and comparison.resolution > RESOLUTION:
                self.rough.add(self.part or "your result")
            return _table(comparison) if self.tabulates else ()
        if comparison.wrong().any():
            # The answer differs, but rounding in a saturated formula might too. Nearer 0 it cannot.
            nearer = (real(args[0])[()] / 32, *args[1:])
            shown = trials.reporting_inputs(self.answer.arguments(nearer), *self.named)
            with suppress(Inconclusive), trials.guarded(), shown:
                self._raise_if_wrong(nearer)
        raise undecided(Kind.UNRESOLVED, _why_unresolved(self.name, comparison))

    def _raise_if_wrong(self, args: Args) -> Comparison:
        comparison = self._compare(args)
        question = self
        if comparison.status != "pass" and self._is_on_symmetric_matrices(comparison):
            take = partial(self._symmetrised, comparison.claim.shape, comparison.reference.f.x.ndim)
            question = self._through(symmetric_part, take)
            comparison = question._compare(args)
            self.answer.remark(SYMMETRIC)
        if comparison.status == "fail" and not self.explains:
            raise failed(Kind.MISMATCH, "")
        if comparison.status == "fail":
            attempt = partial(question.answer.attempt, shape=comparison.claim.shape)
            names = trials.parameter_names(len(args), *self.named)
            names[0] = self.part or names[0]
            kind, hint = diagnose(comparison, attempt, names, question.mistakes)
            hint += "" if question is self else f" {SYMMETRIC}"
            raise failed(kind, hint, _table(comparison))
        return comparison

    def _through(self, put: Function, take: Function) -> "Question":
        """This question about f(put(x)), whose derivative is `take` of the answer's result."""
        view = copy(self)
        view.f, view.answer = partial(_composed, self.f, put), self.answer.through(put, take)
        view.mistakes = [
            Mistake(kind, hint, Answer(wrong).through(put, take).on)
            for kind, hint, wrong in self.mistakes
        ]
        return view

    def _is_on_symmetric_matrices(self, comparison: Comparison) -> bool:
        """A function such as X[0, 1] ignores a triangle too, and has a transpose to get wrong."""
        f = comparison.reference.f
        return assumes_symmetry(f) or (is_symmetric(comparison.claim) and ignores_a_triangle(f))

    def _symmetrised(self, shape: Shape, ndim: int, result: Any) -> Any:
        """The derivative along symmetric directions, of an x with `ndim` axes."""
        reader = Answer(self.answer.function, "derivative")
        claim: Array = symmetric_part(reader.read(result, shape))
        if self.name == "Hessian":
            claim = (claim + claim.swapaxes(ndim - 2, ndim - 1)) / 2
        return claim if reader.eps == EPS else claim.astype(np.float32)

    def _compare(self, args: Args) -> Comparison:
        order, scalar = 2 if self.name == "Hessian" else 1, self.name != "Jacobian"
        f = trials.objective(self.f, args, scalar=scalar)
        f.parameters = self.parameters or f.x.size
        shape = (() if scalar else f.shape) + f.x.shape * order
        # Measure before the answer runs, since it may share global variables with f.
        undefined = not by_directions(f, order) and Reference(f, order).first().undefined
        try:
            claim = self.answer.read(self.answer(f.args), shape)
        except CheckFailed as error:
            if error.verdict.kind is Kind.SHAPE and (known := self._known_mistake(f.args)):
                raise failed(known.kind, known.hint) from None
            if error.verdict.kind is not Kind.NOT_FINITE or not undefined:
                raise
            claim = np.full(shape, np.nan)  # as x/‖x‖ rightly is at 0
        try:
            comparison = compare(f, order, claim, self.answer.eps)
            if comparison.status != "pass" and 0 < largest(claim) <= self.answer.negligible:
                # As for a bias before a normalisation, whose gradient is zero but for rounding.
                zero = compare(f, order, 0 * claim, self.answer.eps)
                comparison = zero if zero.status == "pass" else comparison
        except RuntimeError:  # f(x) has changed
            _require_repeatable(f, 0)
            raise
        if comparison.status != "pass":
            # Slight noise is in the error bars: it can prevent a pass, but not cause a failure.
            _require_repeatable(f, 1e-6 if comparison.status == "fail" else 1e-13)
        return comparison

    def _known_mistake(self, args: Args) -> Mistake | None:
        """One that explains a result of the wrong shape, such as a gradient given for a Hessian."""
        return recognised(self.mistakes, args, lambda wrong: alike(self.answer(args), wrong))

    def around(self, point: Parameters) -> Problem:
        """A problem that gives the point itself, and from then on others near it."""
        first = True

        def problem(rng: np.random.Generator, n: int, d: int) -> Args:
            nonlocal first
            several = nested.has_parts(point)
            x = point if several else real(point)[()]
            if first:
                first = False
                return (x,)
            f = self._unpaired((x,)).f
            if not several:
                return (_moved(trials.objective(f, (x,), scalar=False), rng),)
            for path, part in nested.parts(point).items():
                if np.size(part):
                    of_part = partial(_composed, f, partial(nested.with_part, x, path))
                    moved = _moved(trials.objective(of_part, (part,), scalar=False), rng)
                    x = nested.replaced(x, path, moved)
            return (x,)

        return problem

    def _on_small_example(self, verdict: Verdict, problem: Problem) -> Verdict:
        """Show a failure on an example fit for pen and paper, if the answer fails that too."""
        with suppress(CheckFailed, Inconclusive), trials.guarded():
            args = tuple(
                np.round(arg, 1) + 0 if is_float_array(arg) or isinstance(arg, float) else arg
                for arg in trials.as_args(problem(np.random.default_rng(0), 2, 2))
            )
            if self.paired or nested.has_parts(args[0]):
                return verdict  # whose hint is about one part
            comparison = self._compare(args)
            if comparison.status == "fail" and not self._is_on_symmetric_matrices(comparison):
                inputs = trials.format_inputs(args, *self.named)
                return replace(verdict, inputs=inputs, table=_table(comparison))
        return verdict


def _why_unresolved(name: str, comparison: Comparison) -> str:
    if comparison.resolution > 0.1:
        return (
            f"The {name} cannot be measured finely enough here: the function may have "
            "a kink, end at this point, or lose its digits to rounding. Try another point."
        )
    within = 10.0 ** np.ceil(np.log10(max(comparison.resolution, 1e-6)))
    return (
        f"Your result agrees with differences, but they give the {name} only to within "
        f"{100 * within:g}% of its largest entry: a longer step meets a kink or a bend, and a "
        "shorter one is lost in the function's rounding. Try another point, such as larger weights."
    )


def _require_repeatable(f: Objective, rtol: float) -> None:
    if f.scatter() > rtol:
        raise undecided(
            Kind.UNRESOLVED,
            "The function gives different values for the same input, so it has no derivative to "
            "measure. If it draws random numbers, as dropout does, draw them once and pass them "
            "in, or seed a generator inside it.",
        )


def _verdict(verify: Callable[[Args], Table], args: Args) -> Verdict:
    try:
        return Verdict(Status.PASS, Kind.CORRECT, table=verify(args))
    except VerdictError as error:
        return error.verdict


def _rounding(results: Iterable[Any]) -> float:
    """The rounding error in the largest of `results`."""
    sizes = [0.0]
    for result in results:
        with suppress(CheckFailed):
            eps = EPS32 if getattr(result, "dtype", None) == np.float32 else EPS
            sizes.append(16 * eps * largest(as_numbers(result)))
    return max(sizes)


def _pair(result: Any) -> Any:
    if result is None:
        raise no_result()
    if not (
        isinstance(result, tuple | list) and len(result) == 2 and item_sizes(result[:1]) == [1]
    ):
        raise failed(Kind.SHAPE, "Your result should be a pair: the loss, and then the gradient.")
    return result


def _loss(f: Function, *args: Any) -> Any:
    return f(*args)[0]


def _composed(f: Function, put: Function, x: Any, *data: Any) -> Any:
    return f(put(x), *data)


def _table(comparison: Comparison) -> Table:
    m = comparison.bounds.measured
    truth = comparison.expand(np.where(abs(m.value) > m.error, m.value, 0 * m.value))
    return format_table(comparison.claim, truth, comparison.wrong(), "numerical")


def _moved(f: Objective, rng: np.random.Generator) -> Any:
    """A point near x in f's domain."""
    x, u = f.x, rng.uniform(-0.5, 0.5, f.x.shape)
    if assumes_symmetry(f) or ignores_a_triangle(f):
        u = symmetric_part(u)
    # Try a large move first, since a tiny x can hide a term. Then one that keeps each sign.
    return f.nearby([u * np.maximum(abs(x), 1), *(u * abs(x) / 8.0**k for k in range(16))])[()]
