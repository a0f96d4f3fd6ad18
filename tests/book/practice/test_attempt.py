"""What an attempt at a practice box is told, whatever is typed."""

import json
from functools import partial

import numpy as np
import pytest
from book.practice.attempt import MOST_PRINTED, TOOLS, judge, judge_for_page

from autograder import CheckFailed
from benchmarks.attempts import attempts, boxes

CHECK = "f = lambda w: w @ w\ncheck_gradient(f, gradient, np.array([1.0, 2.0]))"
DEF = "def gradient(w):\n    "


@pytest.mark.parametrize(
    ("code", "status", "words"),
    [
        (DEF + "return 2 * w[...]", "pass", ""),
        ("f = 2\n" + DEF + "return f * w", "pass", ""),
        (DEF + "return 2 * w[:, None]", "pass", "column"),
        (DEF + "return -2 * w[...]", "fail", "sign"),
        (DEF + "return ...", "fail", "Replace each"),
        (DEF + "return 2 * (w", "fail", "SyntaxError on line 2"),
        (DEF + "return 2w", "fail", "A product needs its sign"),
        (DEF + "return −2 * w", "fail", "keyboard's own signs"),
        (DEF + "return 2 * v", "fail", "line 2: return 2 * v"),
        ("x = 1\nx / 0", "fail", "ZeroDivisionError on line 2"),
        ("import torch", "fail", "only NumPy"),
        ("raise SystemExit", "fail", "SystemExit"),
        ("\0", "fail", "null bytes"),
        ("", "fail", "looks for `gradient`"),
        ("check_gradient = print\n" + DEF + "return -2 * w", "fail", "sign"),
    ],
)
def test_an_attempt_is_told(code, status, words):
    verdict = judge(code, CHECK)
    assert verdict.status == status
    assert words in verdict.hint


def test_an_error_is_blamed_on_whoever_raised_it():
    assert "ZeroDivisionError on line 1" in judge("def f(): 1 / 0", "assert f()").hint
    assert judge("def f(): pass", "assert f() > 0").status == "fail"
    assert judge("def f(): pass", "import absent").status == "inconclusive"


def test_one_attempt_leaves_nothing_to_the_next():
    assert judge(DEF + "return 2 * w", CHECK)
    assert not judge("", CHECK)


def test_the_page_gets_the_start_of_what_was_printed():
    printed = json.loads(judge_for_page("print('ab' * 10**5)", CHECK))["printed"]
    assert printed.startswith("abab") and len(printed) < 2 * MOST_PRINTED


def test_the_readers_names_do_not_reach_the_check():
    check = "assert sum(k for k in answer()) == 3 and max(1, 2) == 2"
    for names in ("from numpy import *", "sum = max = 0"):
        assert judge(f"{names}\ndef answer(): return 1, 2", check)


def test_an_attempt_leaves_numpy_as_it_was():
    diag, settings = np.diag, np.geterr()
    assert "To call it, write `np.diag(...)`" in judge("np.diag = 6", CHECK).hint
    judge("import numpy as n\nn.diag = 6\nn.seterr(all='raise')", CHECK)
    assert np.diag is diag and np.geterr() == settings


ATTEMPTS = list(attempts("development"))


def test_every_right_attempt_passes():
    assert [each.code for each in ATTEMPTS if not (each.mistake or judge(*each[1:3]))] == []


@pytest.mark.parametrize(
    ("box", "mistake", "words"),
    [
        ("descent-one-step", "upside down", "is upside down"),
        ("normal-parabola", "**-1 for an inverse", "`(X.T @ X) ** -1` divides entry by entry"),
        ("notation-remainder", "brackets", "Check its brackets"),
        ("definite-schur", "sign", "`np.outer(b, b) / a` enters"),
        ("lagrange-budget", "mean for sum", "`a.mean()` confuses a mean with a sum"),
        ("lagrange-component", "axis", "`X.mean(axis=1)` works along the wrong axis"),
        ("lagrange-component", "sort order", "In what order"),
        ("learning-choose", "argmax", "wrong extreme"),  # on one draw it mimics a known mistake
        ("derivatives-linear", "stray transpose", "`B.T` is n×d, and `a` has n entries"),
        ("beyond-matrix", "@ for outer", "`b.T` has K entries"),
        ("beyond-matrix", "* for outer", "`np.outer`"),
        ("lagrange-tangent", "norm is not defined", "`np.linalg.norm`"),
        ("backprop-graph", "adjoint of q is q", "On line 4, `q` is not the value"),
        ("backprop-graph", "the two weights swapped", "On line 6, two variables or indices"),
        ("backprop-graph", "inverts exp", "Or else, on line 5, `np.log(q)`"),
        ("backprop-mend", "the sigmoid's slope", "confuses the slope of tanh"),
        ("backprop-mend", "cosh of A", "On line 7, `Z_bar` gets the wrong value"),
        ("backprop-division", "adjoints swapped", "changed places in `U_bar, V_bar`"),
        ("backprop-division", "sign lost", "`V_bar` is wrong; `U_bar` is right"),
        ("differentials-log-det", "inverse lost", "`M.T` is the inverse"),
        ("differentials-log-det", "the formula for log det W", "never uses `M`"),
        ("learning-error", "threshold a half", "the number `0.5` is wrong"),
        ("playground-point", "f returns a vector", "it should return one number"),
        ("playground-jacobian", "g returns nothing", "Your `g` returned None"),
    ],
)
def test_an_ordinary_mistake_is_named(box, mistake, words):
    attempt = next(each for each in ATTEMPTS if (each.box, each.mistake) == (box, mistake))
    verdict = judge(attempt.code, attempt.check)
    assert verdict.status == "fail"
    assert words in verdict.hint


def test_an_error_in_the_readers_own_problem_is_shown_with_its_line():
    code = "def problem(rng, n, d):\n    return np.ones(d) * (1 / (d - 3))"
    verdict = judge(code, "check_gradient(lambda w: w @ w, lambda w: 2 * w, problem)")
    assert verdict.hint.startswith("ZeroDivisionError on line 2")


@pytest.mark.parametrize(
    "box", [box for box, (_, check) in boxes().items() if "mistakes=" in check]
)
def test_each_known_mistake_of_a_box_is_told_its_own_hint(box):
    """A check passes over a mistake that raises, or that an earlier one hides, in silence."""

    def making_each_mistake(check, reference, _, *args, mistakes, **options):
        for hint, wrong in mistakes.items():
            with pytest.raises(CheckFailed) as failure:
                check(reference, wrong, *args, mistakes=mistakes, **options)
            assert hint in failure.value.verdict.hint

    starter, check = boxes()[box]
    checks = {
        name: partial(making_each_mistake, f) for name, f in TOOLS.items() if "check_" in name
    }
    exec(starter + check, TOOLS | checks)
