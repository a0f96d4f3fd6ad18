"""Verdicts on derivations as people type them, and what a cross says."""

import re
import tomllib
from pathlib import Path

import numpy as np
import pytest

from autograder import CheckFailed, Inconclusive, Kind, check_derivation, compare_derivation

HERE = Path(__file__).parent
CASES = tomllib.loads((HERE / "derivations.toml").read_text(encoding="utf-8"))["case"]
SPELLINGS = tomllib.loads((HERE / "spellings.toml").read_text(encoding="utf-8"))
GIVEN = SPELLINGS["given"]
LEAST_SQUARES = "X: n x d\ny: n\nw: d\nf(w) = \\|Xw - y\\|^2\nsuppose \\nabla f(w) = 0"
# Three derivatives deep, so that rounding keeps its residual from ever being small.
NEWTON = r"""w, v: d
f(w) = \sum_j (20 e^{w_j} + w_j^2) + \log(1 + w^\top w)
H = \nabla^2 f(w)
suppose \nabla_v (\nabla f(w)^\top v + \tfrac12 v^\top H v) = 0"""
EIGENVECTOR = "S: d x d, symmetric\nv: d\nmu: number\nsuppose Sv = \\mu v"


def marks(text, given=GIVEN):
    signs = {"pass": "+", "fail": "-", "inconclusive": "?"}
    return "".join(signs[status] for status in compare_derivation(text, given).steps)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_derivation_gets_its_labels(case):
    assert marks(case["text"], case["given"]) == case["steps"]


@pytest.mark.parametrize("line", SPELLINGS["lines"].splitlines())
def test_a_spelling_is_read(line):
    expected, text = line.split(" ", 1)
    assert marks(text) == expected


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        (r"\nabla f(w) = 2Aw", Kind.SYMMETRY, "holds only if A is symmetric"),
        (r"\nabla L(w) = -X^T r", Kind.SIGN, "wrong sign"),
        (r"\nabla L(w) = X^T X w + X^T y", Kind.SIGN, "Xᵀy"),
        (r"\nabla L(w) = 2 X^T r", Kind.FACTOR, "2"),
        (r"\nabla L(w) = \frac1n X^T r", Kind.MEAN_VS_SUM, "n times too small"),
        (r"\nabla_A tr(AB) = B", Kind.TRANSPOSE, "transpose"),
        (r"(AB)^T = A^T B^T", Kind.ORDER, "wrong order"),
        (r"\nabla f(w) = Aw", Kind.PRODUCT_RULE, "w stands in more than one place"),
        (r"\nabla (w^T w + b^T w) = 2w", Kind.MISSING_TERM, "b"),
        (r"[Aw]_k = \sum_j A_{kj} w_k", Kind.INDEX, "index k"),
        (r"\nabla L(w) = X r", Kind.TRANSPOSE, "an n×d matrix is multiplied by an n×1 column"),
        (r"\nabla f(w) = Aw + y", Kind.SHAPE, "an n×1 column is added to a d×1 column"),
    ],
)
def test_a_cross_names_the_mistake(text, kind, words):
    verdict = compare_derivation(text, GIVEN)
    assert (verdict.status, verdict.kind) == ("fail", kind)
    assert words in verdict.hint


def test_the_example_of_a_cross_is_small_and_shows_the_difference():
    verdict = compare_derivation("AB = BA", "A, B: d x d")
    numbers = np.array([float(n) for n in re.findall(r"-?\d+\.?\d*", verdict.inputs)])
    A, B = numbers.reshape(2, 2, 2)
    assert set(numbers) <= {-1, 0, 1, 2}
    assert (A @ B != B @ A).any()


@pytest.mark.parametrize(
    ("given", "text", "expected"),
    [
        (LEAST_SQUARES, r"X^TXw = X^Ty \implies w = (X^TX)^{-1}X^Ty", "++"),
        (LEAST_SQUARES, "Xw = y", "-"),
        (LEAST_SQUARES, "Setting the gradient to zero gives $w = -(X^TX)^{-1}X^Ty$", "-"),
        (EIGENVECTOR, r"\frac{v^TSv}{v^Tv} = \mu", "+"),
        (NEWTON, r"Hv = -\nabla f(w) = \nabla f(w)", "+-"),
        (EIGENVECTOR + "\nsuppose v^Tv = 1", r"v^TSv = \mu = 2\mu", "+-"),
    ],
)
def test_a_step_is_judged_at_the_solutions_of_the_conditions(given, text, expected):
    assert marks(text, given) == expected


def test_a_step_that_needs_the_condition_says_so():
    always, supposed = compare_derivation("Xw = Xw, X^TXw = X^Ty", LEAST_SQUARES).details
    assert (always.hint, supposed.hint) == ("", "The second = holds where ∇ f(w) = 0.")


def test_what_is_not_understood_is_named_and_leaves_the_other_steps_judged():
    verdict = compare_derivation(r"w^Tv = v^Tw = \foo{w} \\ AB = BA", GIVEN)
    assert verdict.steps == ("pass", "inconclusive", "fail")
    assert r"`\foo`" in verdict.details[1].hint


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("B: d x d, symetric", "`symetric` is not one of"),
        ("B: n x d, symmetric", "only a square matrix"),
        ("A: d", "declared twice"),
        ("B: 500 x 2", "a size must be from 1 to 20"),
        ("r = Aq", "`q` is not declared"),
        ("r = A + w", "added to"),
        ("r = 2r", "defined by itself"),
        ("what is this", "write a shape"),
    ],
)
def test_a_bad_given_names_its_line_and_costs_no_student_a_mark(line, cause):
    given = f"A: d x d\nw: d\n{line}"
    with pytest.raises(ValueError, match="line 3 of `given`") as raised:
        compare_derivation("w = w", given)
    assert cause in str(raised.value)
    with pytest.raises(Inconclusive):
        check_derivation("w = w", given)


def test_the_form_for_test_cells_raises_unless_every_step_holds():
    assert check_derivation(r"\nabla w^T w = 2w", "w: d") is None
    with pytest.raises(CheckFailed, match="The second ="):
        check_derivation(r"\nabla w^T w = 2w = w", "w: d")
    for text in ("", "YOUR ANSWER HERE", None):
        with pytest.raises(Inconclusive):
            check_derivation(text, "w: d")


def test_a_notebook_shows_the_reading_and_never_the_text_as_markup():
    shown = compare_derivation(r"tr AB = tr BA = \text{<b>} <img src=x> ", GIVEN)._repr_markdown_()
    assert shown.startswith(
        r"✓ &ensp; $\displaystyle \operatorname{tr}(A B) = \operatorname{tr}(B A)$"
    )
    assert "<img" not in shown


def test_a_definition_gets_no_tick():
    verdict = compare_derivation("g = 2Aw", "A: d x d\nw: d")
    assert "nothing was compared" in verdict._repr_markdown_()
    assert all(t.startswith(":=") for t in (repr(verdict), verdict._repr_markdown_()))


def test_a_notebook_shows_each_example_under_its_cross():
    shown = compare_derivation(r"AB = BA \\ w = w", GIVEN)._repr_markdown_()
    assert shown.index("✗") < shown.index("```\nA = ") < shown.index("✓")
