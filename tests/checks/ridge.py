"""One ordinary question, and a way to catch the verdict of a check that raises."""

import numpy as np
import pytest

from autograder import CheckFailed


def problem(rng, n, d):
    return rng.normal(size=d), rng.normal(size=(n, d)), rng.normal(size=n), rng.uniform(0.2, 1)


def f(w, X, y, lam):
    return np.sum((X @ w - y) ** 2) + lam * w @ w


def grad(w, X, y, lam):
    return 2 * X.T @ (X @ w - y) + 2 * lam * w


def hess(w, X, y, lam):
    return 2 * X.T @ X + 2 * lam * np.eye(len(w))


def solve(X, y, lam):
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)


def failure(check, *args, **kwargs):
    with pytest.raises(CheckFailed) as caught:
        check(*args, **kwargs)
    return caught.value.verdict
