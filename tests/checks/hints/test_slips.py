"""Hints from the student's own text: what they say, and what trying edits must never do."""

import linecache
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder import check_gradient, check_minimiser, check_value, compare_gradient, compare_value
from autograder.checks import context
from autograder.checks.hints.code.estimate import estimate
from autograder.checks.hints.code.source import Source
from autograder.checks.hints.examples import WholeNumbers
from tests.checks.ridge import failure


def cell(body, header="def answer(X, y, lam):", **names):
    """A function as a notebook defines it, with its text in `linecache`."""
    text = "\n    ".join([header, *body.split("\n")]) + "\n"
    linecache.cache["<cell>"] = (len(text), None, text.splitlines(True), "<cell>")
    exec(compile(text, "<cell>", "exec"), names := {"np": np, "__name__": "__main__", **names})
    return names["answer"]


def problem(rng, n, d):
    return rng.normal(size=(n, d)), rng.normal(size=n), rng.uniform(0.2, 0.9)


def ridge(X, y, lam):
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)


def told(body, **names):
    return failure(check_value, ridge, cell(body, **names), problem)


EYE = "I = np.eye(X.shape[1])\n"
SIGN = EYE + "return np.linalg.solve(X.T @ X - lam * I, X.T @ y)"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (SIGN, "On line 3, `lam * I` enters `X.T @ X - lam * I` with the wrong sign."),
        (
            EYE + "λ = lam  # é\nreturn np.linalg.solve(λ * I + X.T @ X, λ * X.T @ y)",
            "`λ` does not",
        ),
        (EYE + "return np.linalg.inv(\n  X.T.dot(X)  # Gram\n  + I / lam\n) @ X.T @ y", "line 5"),
        ("return np.linalg.solve(X.T @ X + lam, X.T @ y)", "every entry of the matrix"),
        (EYE + "return np.linalg.solve(X.T @ X + lam * I, X @ y)", "`X` is n×d, and `y` has n"),
        (EYE + "return np.linalg.solve(X.T @ X - lam * I, X.T @ y / 2)", "factor is wrong too"),
        (EYE + "return np.linalg.solve(X.T @ X - lam * I, X.T @ y**2)", "Two slips."),
        ("return np.linalg.pinv(X) @ y", "depends on `lam`, and yours does not"),
        ("return X @ X.T", "Your result is n×n, and it should have d entries."),
        ("for x in X:\n    return lam * x * y[0]", "inside the loop"),
    ],
)
def test_a_slip_is_placed_and_named(body, words):
    assert words in told(body).hint


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from("+-"), min_size=3, max_size=3), st.integers(0, 2))
def test_a_planted_sign_is_found_in_its_own_term(signs, k):
    terms = ["np.sum(y**3)", "lam * np.sum(X)", "np.cos(lam)"]

    def formula(signs):
        return "return y @ y " + " ".join(map(" ".join, zip(signs, terms, strict=True)))

    right = cell(formula(signs))
    wrong = cell(formula([*signs[:k], "+-"[signs[k] == "+"], *signs[k + 1 :]]))
    assert f"`{terms[k]}` enters" in failure(check_value, right, wrong, problem).hint


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("X.T @ X @ X.T @ X", "(X.T @ X) ** 2", "raises each entry to the power"),
        ("np.sum(y * X[:, 0])", "np.sum(y) * np.sum(X[:, 0])", "a product of sums"),
        ("X.T @ y / np.sqrt(y @ y)", "X.T @ y", "`y` would do only if it had length 1"),
        ("np.eye(len(y)) * lam", "np.eye(n) * lam", "A size or an index needs a value"),
    ],
)
def test_a_slip_in_another_formula_is_named(right, wrong, words):
    assert (
        words in failure(check_value, *(cell(f"return {f}") for f in (right, wrong)), problem).hint
    )


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        (
            "X.T @ np.tanh(y)",
            "np.cos(lam * X.T @ y)",
            "depends on `lam`, and the right one does not",
        ),
        ("np.linalg.pinv(X) @ y", "X.T @ y / np.diag(X.T @ X)", "perpendicular unit columns"),
        ("np.sum(X**4)", "np.linalg.det(X.T @ X[:, ::-1])", "Doubling `X` multiplies the right"),
        ("np.cumsum(y)", "y + np.append(0, y[:-1])", "Entry [2] of your result should depend on"),
        ("X.T @ y * np.exp(lam)", "X.T @ y / (1 - lam)", "right when `lam` is 0"),
        ("np.where(y < 0, np.expm1(y), y)", "np.maximum(y, np.tanh(y))", "where `y` is negative"),
    ],
)
def test_a_formula_that_no_edit_mends_is_told_how_it_behaves(right, wrong, words):
    hint = failure(check_value, *(cell(f"return {f}") for f in (right, wrong)), problem).hint
    assert words in hint


def test_a_wrong_step_that_no_edit_mends_is_placed():
    rest = "\nc = np.exp(lam)\nreturn c * np.outer(X[:, 0], r)"
    right, wrong = cell("r = np.tanh(y)" + rest), cell("r = y / np.hypot(1, y)" + rest)
    assert "On line 2, `r` gets the wrong value" in failure(check_value, right, wrong, problem).hint


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_the_estimate_for_hints_agrees_with_a_formula(seed):
    rng = np.random.default_rng(seed)
    A, w = rng.normal(size=(3, 3)), rng.normal(size=3)
    assert estimate(lambda w, A: w @ A @ w, 2, w, A) == pytest.approx(A + A.T, abs=1e-5)
    found = estimate(lambda x: x["w"] @ x["A"] @ x["w"], 1, {"w": w, "A": A})
    assert found["w"] == pytest.approx((A + A.T) @ w, abs=1e-7)
    assert found["A"] == pytest.approx(np.outer(w, w), abs=1e-7)


def test_a_line_that_only_unpacks_is_not_blamed():
    answer = cell("U, V = x\nreturn 1 / V, -U / V**2", "def answer(x, G):")
    hint = failure(
        check_gradient,
        lambda x, G: np.sum(G * x[0] / x[1]),
        answer,
        lambda rng, n, d: (tuple(rng.uniform(1, 2, (2, 2, 2))), rng.normal(size=(2, 2))),
    ).hint
    assert hint == "On line 3, `1 / V` lacks a factor. That is one of several mistakes."


def test_a_known_mistake_may_have_the_wrong_shape():
    def told(answer):
        mistakes = {"That is the value.": lambda w: w @ w}
        return compare_gradient(lambda w: w @ w, answer, [1.0, 2.0], mistakes=mistakes)

    assert told(lambda w: np.sum(w**2)).hint == "That is the value."
    assert told(np.sum).kind == "shape"


def test_a_minimiser_is_edited_too():
    def f(w, X, y, lam):
        return np.sum((X @ w - y) ** 2) + lam * w @ w

    def with_x(rng, n, d):
        return rng.normal(size=d), *problem(rng, n, d)

    assert "wrong sign" in failure(check_minimiser, f, cell(SIGN), with_x, sizes=[(3, 2)]).hint


def test_only_the_students_own_text_is_quoted():
    body = EYE + "return np.linalg.solve(X.T @ X + I, X.T @ y)"
    hint = told(body).hint
    assert "lacks a factor" in hint and "lam" not in hint
    assert all(quoted in body for quoted in hint.split("`")[1::2])


def test_a_bare_argument_is_not_led_to_the_answer():
    stub = cell("return A", "def answer(A):")
    hint = failure(check_value, np.linalg.inv, stub, lambda rng, n, d: rng.normal(size=(d, d))).hint
    assert hint == "Your result is not the expected one."


def test_a_broad_edit_that_fits_one_example_by_chance_is_not_told():
    answer = cell("return a + b", "def answer(a, b):")  # and 2² + 2 is 6 too
    assert "line" not in compare_value(lambda a, b: a * b + 2, answer, 2.0, 2.0).hint


def test_the_grader_tries_no_edit_and_no_further_problem():
    def calls(answer):
        seen.clear()
        return failure(check_value, ridge, answer, problem), len(seen)

    seen = []
    answer = cell("note()\n" + SIGN, note=lambda: seen.append(1))
    grading = context.memo.set({})
    try:
        verdict, count = calls(answer)
    finally:
        context.memo.reset(grading)
    assert (verdict.hint, count) == ("Your result is not the expected one.", 1)


def test_edits_that_loop_for_ever_are_stopped_and_the_tracer_is_put_back():
    body = "t = 0.0\nwhile t < 3 * lam:\n    t = t + lam / 4\nreturn np.tan(t) * X.T @ y"
    tracer = sys.gettrace()
    assert told(body).kind == "mismatch"
    assert sys.gettrace() is tracer


def test_edits_print_nothing_and_leave_the_notebooks_variables(capsys):
    log = []
    told("print('hello')\nlog.append(lam)\n" + SIGN, log=log)
    assert capsys.readouterr().out == "hello\n"
    assert len(log) < 20  # the answer itself is called again, and its hundreds of variants are not


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("np.save('X', X)", {}),
        ("import os", {}),
        ("out.write('')", {"out": sys.stdout}),
        ("rng.normal()", {"rng": np.random.default_rng(0)}),
        ("try: 1\nexcept: 2", {}),
    ],
)
def test_a_function_that_may_touch_the_world_is_not_edited(line, names):
    assert Source.of(cell(SIGN))
    assert Source.of(cell(f"{line}\n{SIGN}", **names)) is None


def test_an_example_is_in_whole_numbers_and_true_of_them():
    verdict = told(SIGN)
    exec(verdict.inputs, shown := {})
    X, y, lam = np.array(shown["X"]), np.array(shown["y"]), shown["lam"]
    assert X.shape == (3, 2) and X.dtype == y.dtype == int
    assert list(verdict.expected.values()) == pytest.approx(ridge(X, y, lam), rel=1e-5)


def test_a_point_that_the_student_chose_stays():
    grad = cell("return 2 + w", "def answer(w):")
    assert failure(check_gradient, lambda w: w @ w, grad, [1.0, 5.0]).inputs == "w = [1, 5]"
    assert "a sum with a product" in failure(check_gradient, lambda w: w @ w, grad, [1.0, 5.0]).hint
    assert not compare_gradient(lambda w: w @ w, grad, [1.0, 5.0])


@given(st.floats(-5, 5), st.floats(0.01, 5), st.integers(1, 9))
@settings(max_examples=40, derandomize=True)
def test_round_numbers_stay_inside_their_range(low, width, size):
    drawn = WholeNumbers(0).uniform(low, low + width, size)
    assert drawn.shape == (size,) and (low <= drawn).all() and (drawn <= low + width).all()


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        (lambda v: 1 / v, "upside down"),
        (lambda v: v**2, "Is a root lost"),
        (lambda v: v[::-1], "reverse order"),
        (lambda v: v * np.linalg.norm(v), "may depend on the data"),
    ],
)
def test_results_alone_name_some_slips(slip, words):
    hint = compare_value(lambda v: v, slip, np.array([0.3, 1.7, 2.2, 4.1])).hint
    assert words in hint and "constant" not in hint
