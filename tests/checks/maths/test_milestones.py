"""The marks that a derivation earns, and the cases that are left to a person."""

import itertools

import pytest

from autograder.checks.maths.milestones import mark_derivation, scheme_in

SHIFTED = scheme_in(r"""<!-- milestones
A: d x d
w, c: d
f(w) = (w - c)^\top A (w - c)
The sum (1 point, in entries): f(w) = \sum_{i,j} A_{ij} (w_i - c_i) (w_j - c_j)
The partial (1 point, in entries): \partial f / \partial w_k = \sum_j (A_{kj} + A_{jk}) (w_j - c_j)
The gradient (1 point, in matrices): \nabla f(w) = (A + A^\top) (w - c)
-->""")
MATRIX = scheme_in(r"""<!-- milestones
X: n x d
W: d x K
Y: n x K
f(W) = \tfrac12 \|XW - Y\|_F^2
R = XW - Y
The partial (1 point, in entries): \partial f / \partial W_{jc} = \sum_i X_{ij} R_{ic}
The gradient (1 point, in matrices): \nabla f(W) = X^\top R
-->""")
DIFFERENTIAL = scheme_in(r"""<!-- milestones
X, A: d x d
f(X) = tr(A X X)
The differential (1 point): df = tr(A dX X) + tr(A X dX)
The gradient (1 point, in matrices): \nabla f(X) = (XA + AX)^\top
-->""")
FIT = scheme_in(r"""<!-- milestones
X: n x d
y: n
w: d
f(w) = \|Xw - y\|^2 + w^\top w
suppose \nabla f(w) = 0
The gradient (1 point, in matrices): \nabla f(w) = 2 X^\top (Xw - y) + 2w
The minimiser (1 point, without w): w^\star = (X^\top X + I)^{-1} X^\top y
-->""")

U = "Let $u = w - c$. "
SUM = r"$f(w) = \sum_i \sum_j A_{ij} u_i u_j$. "
PARTIAL = r"$\frac{\partial f}{\partial w_k} = \sum_j A_{kj} u_j + \sum_i A_{ik} u_i$. "
GRADIENT = r"$\nabla f(w) = (A + A^T) u$. "
HALF_PARTIAL = r"$\frac{\partial f}{\partial w_k} = 2 \sum_j A_{kj} u_j$. "
HALF_GRADIENT = r"$\nabla f(w) = 2Au$. "


def marks(text, scheme=SHIFTED):
    signs = {"pass": "+", "fail": "-", "inconclusive": "?"}
    return "".join(signs[award.status] for award in mark_derivation(text, scheme))


@pytest.mark.parametrize(
    "text",
    [
        U + SUM + PARTIAL + GRADIENT,
        U + SUM + PARTIAL + r"$\nabla f(w) = (A + A^T) u \ne 2Au$",
        SUM + PARTIAL + GRADIENT + "Here $u = w - c$.",
        "f = sum_i sum_j (w_i - c_i) A_ij (w_j - c_j)\n"
        "df/dw_m = sum_j A_mj (w_j - c_j) + sum_i (w_i - c_i) A_im\n"
        "grad f = A(w - c) + A'(w - c)",
        U
        + r"""$$\begin{aligned} \frac{\partial f}{\partial w_k}
        &= \frac{\partial}{\partial w_k} \sum_{i,j} A_{ij} u_i u_j \\
        &= \sum_{i,j} A_{ij} (\delta_{ik} u_j + u_i \delta_{jk}) \\
        &= [Au]_k + [A^T u]_k \end{aligned}$$ Hence $\nabla f = Au + A^T u$.""",
        U + SUM + r"The partial derivative is $$\sum_j A_{kj} u_j + \sum_i A_{ik} u_i,$$"
        r" which is entry $k$ of $(A + A^\top) u$.",
        U + SUM + PARTIAL + GRADIENT + r"And $\int x = \lim y$.",
    ],
)
def test_right_work_earns_everything_in_any_style(text):
    assert marks(text) == "+++"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"$\nabla f(w) = (A + A^T)(w - c)$", "--+"),
        (r"$f(w) = (w-c)^T A (w-c)$, so $\nabla f(w) = (A + A^T)(w - c)$", "--+"),
        (U + SUM + GRADIENT, "+-+"),
        (U + SUM + PARTIAL, "++-"),
        (U + HALF_GRADIENT, "---"),
    ],
)
def test_what_is_left_out_earns_nothing(text, expected):
    assert marks(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (U + SUM + PARTIAL + HALF_GRADIENT, "++-"),
        (U + SUM + PARTIAL + r"$\nabla f = Au + A^T u = 2Au$", "++-"),
        (U + SUM + HALF_PARTIAL + HALF_GRADIENT, "+-+"),
        (U + SUM + HALF_PARTIAL + GRADIENT, "+-+"),
        (U + SUM + HALF_PARTIAL + r"$\nabla f = -Au$", "+--"),
        (U + SUM + PARTIAL[:-3] + r"= 2\sum_j A_{kj} u_j$. " + HALF_GRADIENT, "+-+"),
        (U + SUM + PARTIAL[:-3] + r"= 2[Au]_k$. " + HALF_GRADIENT, "++-"),
        (
            U + r"$f = \frac12 \sum_{i,j} A_{ij} u_i u_j$, "
            r"$\partial f / \partial w_k = \frac12 \sum_j (A_{kj} + A_{jk}) u_j$, "
            r"$\nabla f = \frac12 (A + A^T) u$",
            "-++",
        ),
        (
            U
            + r"$\partial f / \partial w_k = \frac{\partial}{\partial w_k} \sum_{i,j} 2 A_{ij} u_i u_j"
            r" = 2 \sum_j (A_{kj} + A_{jk}) u_j$, $\nabla f = 2 (A + A^T) u$",
            "-++",
        ),
    ],
)
def test_a_slip_costs_its_own_milestone_alone(text, expected):
    assert marks(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Differentiate each factor in turn, and add.",
        U + SUM + r"$\partial f / \partial w_k = \sum_{j \in S} \pm u_j$. " + GRADIENT,
        U + SUM + r"$\partial f / \partial w_k = [(A + A^T) u]_k$. " + GRADIENT,
        U + SUM + PARTIAL + GRADIENT + HALF_GRADIENT,
        U + SUM + PARTIAL + GRADIENT + "$Au = A^T u$",
        U + SUM + PARTIAL + "It is $2Au$, or else $(A + A^T) u$.",
        U + SUM + "Only the terms in one row and one column matter. " * 5 + GRADIENT,
        U + SUM + r"$g_k = 2 \sum_j A_{kj} u_j$. " + HALF_GRADIENT,
        r"$w^T A w = \sum_{i,j} A_{ij} w_i w_j$, $\nabla c^T A w = A^T c$. " + U + GRADIENT,
        r"Let $c = 0$. $f = \sum_{ij} A_{ij} w_i w_j$, $\nabla f = (A + A^T) w$",
        r"$f = \sum_i (A_{ii} + w_i + c_i)$, $\partial f / \partial w_k = \sum_i \delta_{ik}$, "
        r"$\nabla f = \mathbf{1}$",
        "$x = y$ " * 300,
        U + SUM + PARTIAL + GRADIENT.replace("=", r"\ne"),
        U + SUM + PARTIAL + GRADIENT.replace("=", "<"),
        U + SUM + PARTIAL + GRADIENT.replace("=", ">"),
        U + SUM + PARTIAL + GRADIENT.replace(" = ", "$ is not $"),
        U + SUM + PARTIAL + GRADIENT.replace(" = ", "$ doesn't equal $"),
        U + SUM + PARTIAL + r"$Au + A^T u \neq \nabla f(w)$",
    ],
)
def test_a_person_decides_what_is_in_doubt(text):
    assert "?" in marks(text)


@pytest.mark.parametrize(
    ("scheme", "text", "expected"),
    [
        (MATRIX, r"$\partial f/\partial W_{ab} = \sum_i R_{ib} X_{ia}$, $\nabla f = X^T R$", "++"),
        (MATRIX, r"$\partial f/\partial W_{ba} = \sum_i R_{ia} X_{ib}$, $\nabla f = R^T X$", "+-"),
        (MATRIX, r"$\partial f/\partial W_{jc} = 2\sum_i X_{ij} R_{ic}$, $\nabla f = 2X^TR$", "-+"),
        (DIFFERENTIAL, r"$df = tr((XA + AX) dX)$, $\nabla f = A^T X^T + X^T A^T$", "++"),
        (DIFFERENTIAL, r"$df = 2 tr((XA + AX) dX)$, $\nabla f = 2 (XA + AX)^T$", "-+"),
        (DIFFERENTIAL, r"$df = tr((XA + AX) dX)$, $\nabla f = XA + AX$", "+-"),
        (FIT, r"$\nabla f = 2X^TXw - 2X^Ty + 2w = 0$, $w = (I + X^TX)^{-1} X^T y$", "++"),
        (FIT, r"$\nabla f = 2X^T(Xw - y) + 2w$, $w^* = (X^TX - I)^{-1} X^T y$", "+-"),
        (FIT, r"$\nabla f = 2X^T(Xw - y) + w$, $w^* = (X^TX + I/2)^{-1} X^T y$", "-?"),
        (FIT, r"$\nabla f = 0$, $w^* = (X^TX + I)^{-1} X^T y$", "-+"),
    ],
)
def test_other_kinds_of_question(scheme, text, expected):
    assert marks(text, scheme) == expected


def test_adding_a_right_step_never_lowers_the_marks():
    steps = [SUM, PARTIAL, GRADIENT]
    for chosen in itertools.product([False, True], repeat=3):
        if any(chosen):
            text = U + "".join(itertools.compress(steps, chosen))
            assert marks(text) == "".join("-+"[is_there] for is_there in chosen)


def test_a_slip_is_named_and_the_model_is_not_quoted():
    _, partial, gradient = mark_derivation(U + SUM + HALF_PARTIAL + HALF_GRADIENT, SHIFTED)
    assert "symmetric" in partial.note
    assert "earlier slip" in gradient.note


RING = scheme_in(r"""<!-- milestones
w, v: d
f(w) = (\|w\|^2 - 1)^2
H = \nabla^2 f(w)
suppose v^\top w = 0
\beta = v^\top H v / (v^\top v)
The Hessian (1 point, in matrices): H = 4 (w^\top w - 1) I + 8 w w^\top
The eigenvalue (1 point, without v): \beta = 4 w^\top w - 4
-->""")
ELLIPSOID = scheme_in(r"""<!-- milestones
B: d x d, positive definite
a, w: d
nu: number, positive
suppose w^\top B w = 1
suppose a = 2 \nu B w
The point (1 point, without nu): w = B^{-1} a / \sqrt{a^\top B^{-1} a}
The value (1 point, without w, without nu): a^\top w = \sqrt{a^\top B^{-1} a}
-->""")
NORMALISING = scheme_in(r"""<!-- milestones
u, g: d
\rho = \sqrt{u^\top u / d}
f = g^\top u / \rho
\bar \rho = \nabla_\rho f
\bar u = \nabla_u f
The adjoint of ρ (1 point): \bar\rho = -g^\top u / \rho^2
The adjoint of u (1 point, in matrices): \bar u = g / \rho + \bar\rho u / (\rho d)
-->""")
COLLECTED = scheme_in(r"""<!-- milestones
X, A: d x d
f(X) = tr(A X X)
The differential (1 point, collected): df = tr((XA + AX) dX)
-->""")

HESSIAN = r"$H = 4(\|w\|^2 - 1) I + 8ww^T$. "
POINT = r"$w = B^{-1} a / \sqrt{a^T B^{-1} a}$. "
TWICE_NU = r"$2\nu = \sqrt{a^T B^{-1} a}$. "
RHO_BAR = r"$\bar\rho = -g^T u / \rho^2$. "
TRACE = "$df = tr((XA + AX) dX)$. "


@pytest.mark.parametrize(
    ("scheme", "text", "expected"),
    [
        (RING, r"Let $c = 4(\|w\|^2 - 1)$. Then $H = cI + 8ww^T$.", "+?"),
        (RING, r"Let $c = 4(\|w\|^2 - 1)$. Then $H = cI + 8ww^T$ and $\beta = c$.", "++"),
        (ELLIPSOID, TWICE_NU + POINT, "+?"),
        (ELLIPSOID, TWICE_NU + POINT + r"$a^T w = 2\nu$", "++"),
        (ELLIPSOID, POINT + r"There the value is $\sqrt{a^T B^{-1} a}$.", "++"),
        (RING, HESSIAN + r"$\beta \ge 4w^Tw - 4$, so $\beta = \infty$", "+?"),
        (DIFFERENTIAL, TRACE + "So $M = (XA + AX)^T$.", "+?"),
        (DIFFERENTIAL, TRACE + r"So $M = \nabla f = (XA + AX)^T$.", "++"),
        (DIFFERENTIAL, TRACE + r"So $M = (XA + AX)^T$, and $\nabla f = M$.", "++"),
        (ELLIPSOID, r"$\hat w = B^{-1} a / \sqrt{a^T B^{-1} a}$", "+-"),
        (COLLECTED, "$df = tr(A (dX X + X dX))$", "?"),
        (COLLECTED, "$df = 2 (tr(XA dX) + tr(dX AX)) / 2$", "+"),
    ],
)
def test_a_value_earns_a_milestone_only_if_it_is_offered_as_that(scheme, text, expected):
    assert marks(text, scheme) == expected


@pytest.mark.parametrize(
    ("scheme", "text", "expected"),
    [
        (RING, HESSIAN + "β is 4‖w‖² − 4", "+?"),
        (ELLIPSOID, POINT + "It comes to sqrt(a^T B^-1 a).", "+?"),
        (DIFFERENTIAL, TRACE + "So we get `(X @ A + A @ X).T`", "+?"),
        (DIFFERENTIAL, TRACE + "The gradient is the transpose of that matrix.", "+?"),
        (
            DIFFERENTIAL,
            "## The gradient\n" + TRACE + "**Sorry**, I ran out of time (2nd try).",
            "+-",
        ),
    ],
)
def test_what_may_stand_in_the_prose_is_not_called_missing(scheme, text, expected):
    assert marks(text, scheme) == expected


@pytest.mark.parametrize(
    ("scheme", "text", "expected"),
    [
        (RING, r"$H = 2(\|w\|^2 - 1) I + 4ww^T$, $\beta = 2\|w\|^2 - 2$", "-+"),
        (RING, r"$H = 2(\|w\|^2 - 1) I + 4ww^T$, $\beta = 3\|w\|^2 - 2$", "-?"),
        (NORMALISING, r"$\bar\rho = g^Tu/\rho^2$, $\bar u = g/\rho + u u^T g / (\rho^3 d)$", "-+"),
        (NORMALISING, RHO_BAR + r"$\bar u = g/\rho + \frac{\bar\rho u}{2 d \rho}$", "+-"),
    ],
)
def test_a_slip_is_followed_into_a_milestone_that_uses_its_name(scheme, text, expected):
    assert marks(text, scheme) == expected


@pytest.mark.parametrize(
    ("scheme", "text"),
    [
        (NORMALISING, "rho_bar = -g^T u / rho^2\nubar = g / rho + rho_bar * u / (d * rho)"),
        (DIFFERENTIAL, TRACE + "Thus **∇f = (XA + AX)ᵀ**."),
        (DIFFERENTIAL, TRACE + r"$\nabla f = (XA + AX)^T$. $\nabla f = 0 \implies XA = -AX$"),
        (DIFFERENTIAL, "$d_1 = XA + AX$, $df = tr(d_1 dX)$, $\\nabla f = d_1^T$"),
        (FIT, "let mu = Xw\ngrad f = 2 X^T (mu - y) + 2w\nw* = (X^T X + I)^-1 X^T y"),
        (
            FIT,
            r"$s = \sum_i y_i X_{i,:}^T = X^T y$, $\nabla f = 2X^TXw - 2s + 2w$, "
            r"$w^* = (X^TX + I)^{-1} s$",
        ),
    ],
)
def test_right_work_is_not_referred_for_its_manner(scheme, text):
    assert marks(text, scheme) == "++"
