"""Rules of diagnosis that find one term of a derivative missing or wrongly weighted.

f is a black box, so its terms are found by how they behave: one vanishes with a datum, one is a
multiple of x, and one does not depend on x.
"""

import numpy as np

from .arrays import Array, generic, is_float_array, largest
from .evidence import Evidence, P, Q, bending, mixing
from .verdict import Kind
from .wording import Finding, near, scaled

SUSPECTS = "Is that term missing, doubled, or of the wrong sign?"


def named(e: Evidence) -> Finding | None:
    """The term that goes away when one datum is zero."""
    data = e.f.data if e.several else ()
    # Scalars first: "the term with lam" says more than "the term with X".
    for k in sorted(range(len(data)), key=lambda k: np.size(data[k]) if _real(data[k]) else 0):
        if not _real(data[k]):
            continue
        rest = e.truth_with(("without", k), e.points, (*data[:k], 0 * data[k], *data[k + 1 :]))
        if rest is not None and (fit := e.fit(e.residual, e.truth - rest)) is not None:
            return scaled(f"The term that involves {e.names[k + 1]}", 1 + fit[0], e.f.args)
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
        kind, hint = scaled(subject, fit[0], e.f.args)
        return kind, hint.replace(" The rest is right.", "")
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
            return scaled(f"The term that does not depend on {name}", 1 + fit[0], e.f.args)
        if (fit := e.fit(e.residual, e.truth - origin)) is not None:
            return scaled(f"The term that depends on {name}", 1 + fit[0], e.f.args)
    if steady and e.stands_out(e.residual):
        hint = f"Your error is the same at every {name}, so it lies in a term without {name}."
        return Kind.WRONG_TERM, f"{hint} Is such a term missing, extra or wrong?"
    return None


def broadcast(e: Evidence) -> Finding | None:
    """One number added to every entry, perhaps in place of a penalty's term."""
    ones, term = np.ones_like(e.claim), _penalty_term(e)[0]

    def explained(k: int, terms: list[Array]) -> bool:
        fit = e.fit(e.residual[k], *(term[k] for term in terms), at=k)
        return fit is not None and e.stands_out(fit[0] * ones)

    for terms in [[ones]] if term is None or not e.several else [[ones], [ones, term]]:
        if all(explained(k, terms) for k in range(len(ones))):
            return Kind.BROADCAST, (
                "Every entry is off by the same number. Is a constant missing or extra, or did "
                "a scalar broadcast where a vector or an identity matrix belongs?"
            )
    return None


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
            return (
                Kind.WRONG_TERM,
                f"Your error lies in a term that is linear in {name}. {SUSPECTS}",
            )
        if _affine(e, e.claim):
            hint = f"Your result is linear in {name}, and the true one is not."
            return Kind.MISSING_TERM, f"{hint} Is a nonlinear term or factor missing?"
    return None


def has_curl(e: Evidence) -> bool:
    """Whether an affine answer has an unsymmetric Jacobian, which no gradient has."""
    if not (e.several and e.claim.shape == e.points.shape and _affine(e, e.claim)):
        return False
    (u, v), (Ju, Jv) = e.points[[P, Q]] - e.points[0], e.claim[[P, Q]] - e.claim[0]
    noise = np.sum((abs(u) + abs(v)) * e.bound.max(axis=0))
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
    term = f"term that is a multiple of {name}, such as a penalty gives,"
    ratio = 1 + np.divide(excess, e.f.remember("growth", lambda: _growth(e)))
    for simple in (0, -1, 2, 0.5):
        if abs(ratio - simple) < 1e-3:
            return scaled(f"The {term}", simple, e.f.args)
    if excess < 0:
        question = "Is it missing, too light, or of the wrong sign?"
    else:
        question = "Is it doubled or counted many times, or of the wrong sign?"
    return Kind.WRONG_TERM, f"Your whole error lies in a {term.rstrip(',')}. {question}"


def _growth(e: Evidence) -> float:
    """The λ of f ≈ λ‖x‖²/2 far away, where a penalty outgrows a loss that is at most linear."""
    far = 1e12 * max(largest(e.f.x), 1) * generic(*e.f.x.shape)
    return float(2 * e.f.at([np.array(far)])[0, 0] / np.sum(far * far))


def _real(datum: object) -> bool:
    return isinstance(datum, int | float) or is_float_array(datum)
