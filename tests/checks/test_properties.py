"""Values, minimisers, eigenvectors and witnesses: every valid answer passes, and no near miss."""

import numpy as np
import pytest
from scipy.optimize import linprog

from autograder import (
    Inconclusive,
    check_eigenvector,
    check_minimiser,
    check_property,
    check_value,
    check_witness,
    compare_property,
    compare_value,
)
from tests.checks import ridge
from tests.checks.ridge import failure

M = np.array([[1.3, 2.1], [-0.7, 4.9]])


def test_a_value_is_compared_on_every_problem():
    check_value(ridge.grad, lambda *args: np.float32(ridge.grad(*args)), ridge.problem)
    wrong_at_size_one = lambda w, *data: ridge.f(w, *data) + (len(w) == 1)  # noqa: E731
    assert "w = [" in failure(check_value, ridge.f, wrong_at_size_one, ridge.problem).example


def test_a_worked_example_and_a_variable():
    check_value(11.0, np.dot, (np.array([1.0, 2.0]), np.array([3.0, 4.0])))
    check_value((3, 2), [3, 2])
    assert failure(check_value, (3, 2), (2, 3)).hint.startswith("Look at item 1 of 2.")
    assert failure(check_value, (3, 2), None).kind == "not_answered"


@pytest.mark.parametrize(
    ("expected", "result", "kind"),
    [
        (True, np.True_, "correct"),
        (None, None, "correct"),
        (("saddle", M), ["saddle", M.tolist()], "correct"),
        (0.0, 1e-15, "correct"),
        (True, False, "mismatch"),
        (True, 0.7, "not_numeric"),
        (False, None, "no_result"),
        ("saddle", "minimum", "mismatch"),
        (10**9, 10**9 + 1, "mismatch"),
        (0.37, 0.37001, "mismatch"),
        (0.37, 0.74, "factor"),
        (M, -M, "sign"),
        (M, 1.001 * M, "factor"),
        (M, M.T, "transpose"),
        (M, M + np.diag([0, 1]), "one_entry"),
        (M, M.ravel(), "shape"),
        ((1.0, 2.0), 1.0, "shape"),
        (np.nan, 1.0, "question_error"),
    ],
)
def test_the_kind_of_a_value(expected, result, kind):
    assert compare_value(expected, lambda: result).kind == kind


def test_an_authors_mistake_in_a_value():
    assert (
        compare_value(np.mean, np.max, M, mistakes={"Not the top.": np.max}).hint == "Not the top."
    )
    assert compare_value(np.mean, np.min, M, mistakes={"Not the top.": np.max}).kind == "mismatch"


def collinear(rng, n, d):
    w, X, y, _ = ridge.problem(rng, n, d + 1)
    X[:, -1] = X[:, 0]
    return w, X, y, 0.0


@pytest.mark.parametrize("shift", [0, 50])
def test_any_minimiser_of_many_passes(shift):
    def solve(X, y, lam):
        w = np.linalg.lstsq(X, y, rcond=1e-10)[0]
        w[[0, -1]] += shift, -shift
        return w

    for seed in range(3):
        check_minimiser(ridge.f, solve, collinear, seed=seed)


@pytest.mark.parametrize(
    ("solve", "kind"),
    [
        (lambda X, y, lam: ridge.solve(X, y, 1.01 * lam), "not_minimiser"),
        (lambda *data: 1.0001 * ridge.solve(*data), "factor"),
        (lambda *data: -ridge.solve(*data), "sign"),
        (lambda X, y, lam: y, "shape"),
    ],
)
def test_a_near_miss_of_the_minimum_fails(solve, kind):
    assert failure(check_minimiser, ridge.f, solve, ridge.problem).kind == kind


@pytest.mark.parametrize("scale", [1e-6, 1e-9])
def test_a_minimiser_far_smaller_than_x_is_judged_on_its_own_scale(scale):
    def problem(rng, n, d):
        w, X, y, lam = ridge.problem(rng, n, d)
        return w, X, scale * y, lam

    check_minimiser(ridge.f, ridge.solve, problem)
    failure(check_minimiser, ridge.f, lambda *data: 1.0001 * ridge.solve(*data), problem)


def test_rounding_in_the_answer_or_in_f_does_not_fail_a_minimiser_of_zero():
    def centred(rng, n, d):
        X = rng.normal(size=(n, d))
        return rng.normal(size=d), X - X.mean(axis=0)

    for f in (lambda m, X: np.sum((X - m) ** 2), lambda m, X: np.sum((X - m) ** 2) - np.sum(X**2)):
        for seed in range(20):
            check_minimiser(f, lambda X: X.mean(axis=0) + 1e-15, centred, seed=seed)


def test_a_minimum_on_kinks_agrees_with_linear_programming():
    def deviations(w, X, y, lam):
        return abs(X @ w - y).sum()

    def solve(X, y, lam):
        (n, d), identity = X.shape, np.eye(len(X))
        rows = np.block([[X, -identity], [-X, -identity]])
        return linprog([0] * d + [1] * n, rows, np.r_[y, -y], bounds=(None, None)).x[:d]

    check_minimiser(deviations, solve, ridge.problem)
    failure(check_minimiser, deviations, lambda *data: solve(*data) + 1e-3, ridge.problem)


def with_spectrum(*spectrum):
    def problem(rng, n, d):
        Q = np.linalg.qr(rng.normal(size=(len(spectrum), len(spectrum))))[0]
        return Q * spectrum @ Q.T, Q

    return problem


def matrix(A, Q):
    return A


@pytest.mark.parametrize(
    ("answer", "options"),
    [
        (lambda A, Q: -Q[:, 3], {}),
        (lambda A, Q: 0.6 * Q[:, 2] + 0.8 * Q[:, 3], {}),
        (lambda A, Q: np.float32(Q[:, 3]), {}),
        (lambda A, Q: Q[:, 0], {"which": "smallest"}),
        (lambda A, Q: 1e200 * Q[:, 1], {"which": "any", "unit": False}),
    ],
)
def test_every_valid_eigenvector_passes(answer, options):
    check_eigenvector(matrix, answer, with_spectrum(-5, 1, 3, 3), **options)


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (lambda A, Q: Q[:, 0], "wrong_eigenvalue"),
        (lambda A, Q: Q[:, 3] + 1e-4 * Q[:, 1], "not_eigenvector"),
        (lambda A, Q: np.linalg.eigh(A)[1][-1], "not_eigenvector"),
        (lambda A, Q: 2 * Q[:, 3], "not_unit"),
        (lambda A, Q: np.zeros(4), "zero"),
    ],
)
def test_an_invalid_eigenvector_fails(answer, kind):
    assert failure(check_eigenvector, matrix, answer, with_spectrum(-5, 1, 3, 3)).kind == kind


@pytest.mark.parametrize(
    ("spectrum", "answer"),
    [
        ((-1, 1), lambda A, Q: 1e-200 * Q[:, 0]),
        ((-1, 1), lambda A, Q: Q[:, 0] + Q[:, 1]),
        ((0, 1, 2), lambda A, Q: np.linalg.eigh(A)[1][:, 0]),
        ((0, 1, 2), lambda A, Q: np.float32(Q[:, 0])),
    ],
)
def test_every_witness_passes(spectrum, answer):
    check_witness(matrix, answer, with_spectrum(*spectrum))


@pytest.mark.parametrize(
    ("answer", "strict", "kind"),
    [
        (lambda A, Q: np.zeros(3), False, "zero"),
        (lambda A, Q: 1e-200 * Q[:, 2], False, "not_witness"),
        (lambda A, Q: Q[:, 1] + 1e-4 * Q[:, 2], False, "not_witness"),
        (lambda A, Q: Q[:, 1], True, "not_witness"),
    ],
)
def test_what_is_no_witness_fails(answer, strict, kind):
    problem = with_spectrum(-1, 0, 1)
    assert failure(check_witness, matrix, answer, problem, strict=strict).kind == kind


def test_a_question_with_no_witness_is_the_authors_error():
    with pytest.raises(Inconclusive):
        check_witness(matrix, lambda A, Q: Q[:, 0], with_spectrum(1, 2))


def test_a_property_holds_or_fails_with_its_sentence():
    def inverts(B, A, Q):
        return np.allclose(A @ B, np.eye(2)) or "That is not the inverse."

    def square(A, Q):
        return A.shape

    problem = with_spectrum(2, 3)
    check_property(inverts, lambda A, Q: np.linalg.inv(A).tolist(), problem, shape=square)
    assert failure(check_property, inverts, matrix, problem).hint == "That is not the inverse."
    assert failure(check_property, inverts, lambda A, Q: 1, problem, shape=square).kind == "shape"
    assert failure(check_property, inverts, lambda A, Q: None, problem).kind == "no_result"


def test_a_property_that_forgets_to_answer_passes_and_fails_nobody():
    assert compare_property(lambda result: None, lambda: 1).status == "inconclusive"
    assert compare_property(lambda result: result > 2, lambda: 1, hint="Low.").hint == "Low."
