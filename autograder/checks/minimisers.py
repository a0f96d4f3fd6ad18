"""Check a claimed minimiser of a convex function by looking for a lower point."""

from .answers import Answer
from .arrays import EPS, Args, Function, generic, largest
from .descent import descend
from .objective import Objective
from .trials import SIZES, Problem, Sizes, run_trials
from .verdict import CheckFailed, Kind, Status, Verdict


def check_minimiser(
    f: Function,
    solve: Function,
    problem: Problem,
    *,
    seed: int = 0,
    sizes: Sizes = SIZES,
    rtol: float = 1e-5,
) -> None:
    """Raise unless `solve(*data)` minimises the convex `f(·, *data)` on every problem.

    `problem(rng, n, d)` returns f's arguments `(x, *data)`, just as for `check_gradient`. Here x is
    any point of f's domain: it gives the shape, and `solve` does not see it. Any minimiser passes,
    and so does a point no higher than a relative error of `rtol` in a minimiser would make it.

        check_minimiser(lambda w, X, y: np.sum((X @ w - y) ** 2), fit, problem, seed=7)
    """

    def judge(args: Args) -> None:
        objective = Objective(f, args)
        best = objective.remember("minimiser", lambda: descend(objective, objective.x))
        claim = answer.read(answer(objective.data), objective.x.shape)
        near = best + rtol * largest(best) * generic(4, *best.shape)
        height, low, *others = objective.at([claim.copy(), best.copy(), *near])[:, 0]
        if not height <= max(others) + 64 * EPS * abs(low):
            hint = "Your point is not a minimiser: the objective is lower elsewhere."
            raise CheckFailed(Verdict(Status.FAIL, Kind.NOT_MINIMISER, hint))

    answer = Answer(solve)
    run_trials(judge, answer, problem, seed, sizes, f)
