"""What the sealed judge relies on: roles, remarks, few calls, and a memo that changes nothing."""

from collections import Counter
from contextlib import contextmanager

import numpy as np
import pytest

from autograder import check_gradient, check_hessian, check_minimiser, compare_gradient
from autograder.checks import context
from autograder.checks.objective import MEMO_POINTS
from tests.checks import ridge
from tests.checks.cases import FAMILIES, cases_of
from tests.checks.ridge import failure


@contextmanager
def setting(variable, value):
    token = variable.set(value)
    try:
        yield value
    finally:
        variable.reset(token)


def watched(function):
    def wrapper(*args):
        wrapper.roles[context.role.get()] += 1
        return function(*args)

    wrapper.roles = Counter()
    return wrapper


def test_every_call_has_its_role_even_during_a_diagnosis():
    f, grad = watched(ridge.f), watched(lambda *args: np.sin(ridge.grad(*args)))
    failure(check_gradient, f, grad, ridge.problem)
    assert set(f.roles) == {"objective"}
    assert set(grad.roles) == {"derivative"}
    assert grad.roles.total() <= 7
    assert context.role.get() is None


def test_a_right_answer_is_called_once_a_point():
    grad = watched(ridge.grad)
    check_gradient(ridge.f, grad, ridge.problem, sizes=[(3, 2), (4, 4)])
    assert grad.roles.total() == 2


def test_the_judge_hears_each_remark_once():
    with setting(context.remarks, []) as heard:
        check_gradient(ridge.f, ridge.grad, ridge.problem)
        assert heard == []
        for _ in range(2):
            check_gradient(ridge.f, lambda *args: ridge.grad(*args)[:, None], ridge.problem)
    assert len(heard) == 1
    assert "column" in heard[0]


@pytest.mark.parametrize(
    ("check", "answer"),
    [(check_gradient, ridge.grad), (check_hessian, ridge.hess), (check_minimiser, ridge.solve)],
)
def test_a_warm_memo_leaves_a_handful_of_evaluations(check, answer):
    def two_students():
        check(f, answer, ridge.problem)
        failure(check, f, lambda *args: answer(*args[:-1], 0.1), ridge.problem)

    f = watched(ridge.f)
    with setting(context.memo, {}):
        two_students()
        f.roles.clear()
        two_students()
    assert f.roles.total() <= 30


@pytest.mark.parametrize(("hardship", "d"), [("plain", 5), ("cancellation", 5), ("plain", 80)])
def test_verdicts_do_not_depend_on_the_memo_or_on_who_filled_it(hardship, d):
    chosen = [case for family in FAMILIES[:5] for case in cases_of(family, hardship, 1, d)]
    alone = [compare_gradient(case.f, case.grad, case.x) for case in chosen]
    with setting(context.memo, {}):
        shared = [compare_gradient(case.f, case.grad, case.x) for case in reversed(chosen)]
    assert alone == shared[::-1]


def test_the_memo_tells_apart_closures_that_agree_at_x():
    with setting(context.memo, {}):
        for c in np.eye(3):
            assert compare_gradient(lambda x, c=c: c @ x, lambda x, c=c: c, np.zeros(3))


def test_the_memo_is_bounded():
    with setting(context.memo, {}) as memo:
        for x in range(MEMO_POINTS + 5):
            compare_gradient(np.sin, np.cos, x)
    assert len(memo) == MEMO_POINTS
