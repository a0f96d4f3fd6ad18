"""Rules of diagnosis that find one term of a derivative missing or wrongly weighted.

f is a black box, so its terms are found by how they behave: one vanishes with a datum, one is a
multiple of x, and one does not depend on x.
"""

import numpy as np

from .arrays import Array, generic, is_float_array, largest
from .evidence import Evidence, P, Q, bending, mixing
from .verdict import Kind
from .wording import Finding, near

SUSPECTS = "Is that term missing, doubled, or of the wrong sign?"


def named(e: Evidence) -> Finding | None:
    """The term that goes away when one datum is zero."""
    # The smallest first: "the term with lam" says more than "the term with X".
    arrays = sorted((datum.size, k) for k, datum in enumerate(e.f.data) if is_float_array(datum))
    for k in [*e.scalars, *(k for _, k in arrays)] if e.several else ():
        _, rest = e.without(k)
        if rest is not None and (fit := e.fit(e.residual, e.truth - rest)) is not None:
            return e.scaled(f"The term that involves {e.names[k + 1]}", 1 + fit[0])
    return None


def beside_scalar(e: Evidence) -> Finding | None:
    """The answer becomes right when one number of the data is zero, and something is left."""
    for k in e.scalars if e.several else ():
        data, truth = e.without(k)
        if truth is None or not e.stands_out(truth[P]):
            continue
        claim = e.answer.attempt((e.points[P][()], *data), e.claim.shape[1:])
        if claim is not None and e.stands_out(e.residual[P]) and e.vanishes(claim - truth[P]):
            name = e.names[k + 1]
            hint = f"Your result agrees when {name} is 0, so check the terms that involve {name}."
            return Kind.WRONG_TERM, hint
    return None


def penalty(e: Evidence) -> Finding | None:
    """The term that λ‖x‖² gives: a multiple of x in a gradient, and of I in a matrix."""
    term, name = _penalty_term(e)
    if term is None:
        return None
    if (fit := e.fit(e.residual, term)) is not None:
        return _misweighted_penalty(e, fit[0], name)
    if (fit := e.fit(e.claim, term)) is not None and e.stands_out(e.claim):
        hint = f"Your result is only a multiple of {name}, so the main term seems to be missing."
        return Kind.MISSING_TERM, hint
    fit = e.fit(e.claim, e.truth, term)
    if fit is not None and not near(fit[0], 1) and e.stands_out(fit[1] * term):
        subject = f"Leaving aside a multiple of {name}, such as a penalty gives, the main term"
        return e.scaled(subject, fit[0], rest="")
    return None


def constant(e: Evidence) -> Finding | None:
    """The term that is left at x = 0, or any error that is the same at every point."""
    if not e.several or not e.stands_out(e.truth[P] - e.truth[Q]):
        return None
    name = e.names[0]
    origin = e.truth_with("origin", 0 * e.points[:1], e.f.data)
    steady = e.vanishes(e.residual - e.residual[0])
    if origin is not None and e.claim[0].size > 1:
        if steady and (fit := e.fit(e.residual[0], origin[0], at=0)) is not None:
            return e.scaled(f"The term that does not depend on {name}", 1 + fit[0])
        if (fit := e.fit(e.residual, e.truth - origin)) is not None:
            return e.scaled(f"The term that depends on {name}", 1 + fit[0])
    if steady and e.stands_out(e.residual):
        hint = f"Your error is the same at every {name}, so it lies in a term without {name}."
        return Kind.WRONG_TERM, f"{hint} Is such a term missing, extra or wrong?"
    return None


def broadcast(e: Evidence) -> Finding | None:
    """One number added to every entry, perhaps in place of a penalty's term."""
    ones, (term, name) = np.ones_like(e.claim), _penalty_term(e)

    def explained(*terms: Array) -> bool:
        fits = (e.fit(r, *(t[k] for t in terms), at=k) for k, r in enumerate(e.residual))
        return all(fit is not None and e.stands_out(fit[0] * ones) for fit in fits)

    question = "did a scalar broadcast where a vector or an identity matrix belongs?"
    if explained(ones):
        fact = "Every entry is off by the same number."
        return Kind.BROADCAST, f"{fact} Is a constant missing or extra, or {question}"
    if term is None or not e.several or not explained(ones, term):
        return None
    if term is e.points:
        fact = f"Your error has two parts: a multiple of {name}, and one number in every entry."
        return Kind.BROADCAST, f"{fact} Is a factor of {name} missing or extra, or {question}"
    return Kind.BROADCAST, (
        "Away from the diagonal, every entry is off by the same number. "
        "Did a scalar broadcast where an identity matrix belongs?"
    )


def by_form(e: Evidence) -> Finding | None:
    """An error that is of a simpler form than the derivative lies in a term of that form."""
    if not e.everywhere or not e.stands_out(e.residual):
        return None
    name, r = e.names[0], e.residual
    if r.shape == e.points.shape:
        if e.vanishes(mixing(r)) and e.stands_out(mixing(e.truth)):
            where = f"a term that acts on each entry of {name} separately, such as a penalty"
            return Kind.WRONG_TERM, f"Your error lies in {where}. {SUSPECTS}"
        if all(e.fit(r[k], e.points[k], at=k) is not None for k in (0, P, Q)):
            where = f"a term that points along {name}, as one from its norm does"
            return Kind.WRONG_TERM, f"Your error lies in {where}. {SUSPECTS}"
    if e.stands_out(bending(e.truth)):
        if _affine(e, r):
            where = f"a term that is linear in {name}"
            return Kind.WRONG_TERM, f"Your error lies in {where}. {SUSPECTS}"
        if _affine(e, e.claim):
            hint = f"At the points tried, your result is linear in {name} and the true one is not."
            return Kind.MISSING_TERM, f"{hint} Is a nonlinear term or factor missing?"
    return None


def has_curl(e: Evidence) -> bool:
    """Whether an affine answer has an unsymmetric Jacobian, which no gradient has."""
    if not (e.several and e.claim.shape == e.points.shape and _affine(e, e.claim)):
        return False
    (u, v), (Ju, Jv) = e.points[[P, Q]] - e.points[0], e.claim[[P, Q]] - e.claim[0]
    noise = np.sum((abs(u) + abs(v)) * e.noise)
    return bool(abs(np.sum(u * Jv) - np.sum(v * Ju)) > 100 * noise)


def _affine(e: Evidence, values: Array) -> bool:
    return e.vanishes(bending(values)) and e.stands_out(values[P] - values[Q])


def _penalty_term(e: Evidence) -> tuple[Array | None, str]:
    d = e.f.x.size
    if e.claim.shape == e.points.shape:
        return e.points, e.names[0]
    if e.claim.shape[1:] == 2 * e.f.x.shape:
        return np.eye(d).reshape(e.claim.shape[1:]) + 0 * e.claim, "the identity"
    return None, ""


def _misweighted_penalty(e: Evidence, excess: float, name: str) -> Finding:
    term = f"term that is a multiple of {name}, such as a penalty gives"
    ratio = 1 + np.divide(excess, e.f.remember("growth", lambda: _growth(e)))
    for simple in (0, -1, 2, 0.5):
        if abs(ratio - simple) < 1e-3:
            return e.scaled(f"The {term},", simple)
    if excess < 0:
        question = "Is it missing, too light, or of the wrong sign?"
    else:
        question = "Is it too heavy, counted many times, or of the wrong sign?"
    return Kind.WRONG_TERM, f"Your whole error lies in a {term}. {question}"


def _growth(e: Evidence) -> float:
    """The λ of f ≈ λ‖x‖²/2 far away, where a penalty outgrows a loss that is at most linear."""
    far = 1e12 * max(largest(e.f.x), 1) * generic(*e.f.x.shape)
    return float(2 * e.f.at([np.array(far)])[0, 0] / np.sum(far * far))
