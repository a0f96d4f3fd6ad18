"""Each common mistake gets its own kind, on any draw."""

import numpy as np
import pytest

from autograder import Kind, Mistake, check_gradient, check_hessian, check_jacobian
from tests.checks import ridge
from tests.checks.ridge import failure, grad, hess


def square(rng, n, d):
    return rng.normal(size=d), rng.normal(size=(d, d))


def form(x, A):
    return x @ A @ x


def softmax(z):
    return np.exp(z) / np.exp(z).sum()


RIDGE = check_gradient, ridge.f, ridge.problem
RIDGE_HESSIAN = check_hessian, ridge.f, ridge.problem
FORM = check_gradient, form, square
MISTAKES = [
    (RIDGE, lambda *a: -grad(*a), "sign", "wrong sign"),
    (RIDGE, lambda *a: grad(*a) / 2, "factor", "2 times too small"),
    (RIDGE, lambda *a: grad(*a) * 1.001, "factor", "1.001 times too large"),
    (RIDGE, lambda w, X, y, lam: grad(w, X, y, lam) / len(y), "mean_vs_sum", "mean or a sum"),
    (RIDGE, lambda w, X, y, lam: grad(w, X, y, 0), "missing_term", "involves lam"),
    (RIDGE, lambda w, X, y, lam: grad(w, X, 0 * y, lam), "missing_term", "involves y"),
    (RIDGE, lambda w, X, y, lam: grad(w, X, y, 2 * lam), "term_factor", "2 times too large"),
    (RIDGE, lambda w, X, y, lam: grad(w, X, -y, lam), "sign", "involves y"),
    (RIDGE, lambda w, X, y, lam: grad(w, X, y, 0) + 2 * lam, "broadcast", "same number"),
    (RIDGE, lambda *a: np.r_[grad(*a)[:-1], 0], "one_entry", "[3]"),
    (RIDGE, lambda w, *data: 0 * w, "zero", "zeros"),
    (RIDGE, lambda *a: np.sin(grad(*a)), "mismatch", "by hand"),
    (FORM, lambda x, A: 2 * A @ x, "symmetric_assumed", "symmetric"),
    (FORM, lambda x, A: 2 * np.diag(A) * x, "elementwise_vs_matmul", "`@`"),
    (
        (check_gradient, lambda x, A: np.sum((A @ x) ** 2), square),
        lambda x, A: 2 * A @ A @ x,
        "symmetric_assumed",
        "A is symmetric",
    ),
    ((check_gradient, np.linalg.norm, np.arange(1, 5)), lambda x: 2 * x, "chain_rule", "outer"),
    (RIDGE_HESSIAN, lambda w, X, y, lam: hess(w, X, y, 0), "missing_term", "involves lam"),
    (RIDGE_HESSIAN, lambda w, X, y, lam: hess(w, X, y, 0) + 2 * lam, "broadcast", "identity"),
    ((check_hessian, form, square), lambda x, A: 2 * A, "symmetric_assumed", "symmetric"),
    ((check_jacobian, lambda x, A: A @ x, square), lambda x, A: A.T, "transpose", "transpose"),
    ((check_jacobian, lambda x, A: np.sin(A @ x), square), lambda x, A: A, "chain_rule", "row"),
    (
        (check_jacobian, softmax, np.arange(4)),
        lambda z: np.diag(softmax(z) * (1 - softmax(z))),
        "missing_term",
        "cross terms",
    ),
]


@pytest.mark.parametrize(("question", "answer", "kind", "words"), MISTAKES)
def test_the_mistake_is_named(question, answer, kind, words):
    check, f, problem = question
    for seed in range(4):
        verdict = failure(check, f, answer, problem, seed=seed)
        assert verdict.kind == kind
        assert words in verdict.hint


def test_the_example_gives_the_input_and_both_values():
    verdict = failure(check_gradient, lambda w: w @ w, lambda w: w**3, [1.5, 3.0])
    assert verdict.example.splitlines() == [
        "w = [1.5, 3]",
        "entry  yours  numerical    check",
        "  [0]  3.375          3  differs",
        "  [1]     27          6  differs",
    ]


def test_an_authors_mistake_comes_first_and_only_when_it_matches():
    def forgot(w, X, y, lam):
        return grad(w, X, y, 0)

    def broken(w, X, y, lam):
        return X @ y

    def verdict(answer, mistakes):
        return failure(check_gradient, ridge.f, answer, ridge.problem, mistakes=mistakes)

    known = [Mistake("other", "No.", broken), Mistake("forgot the penalty", "And λ?", forgot)]
    assert verdict(forgot, known).label == "forgot the penalty"
    assert verdict(forgot, {"And λ?": forgot}).hint == "And λ?"
    assert verdict(lambda *a: -grad(*a), known).kind == "sign"


def test_an_authors_mistake_that_happens_to_be_right_fails_nobody():
    check_gradient(ridge.f, grad, ridge.problem, mistakes={"Never shown.": grad})


def test_every_kind_has_its_own_label():
    assert len({kind.label for kind in Kind} - {""}) == len(Kind)
