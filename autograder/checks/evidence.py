"""A wrong derivative and the true one at a few points, for a diagnosis to find a pattern in."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from . import display
from .answers import Answer
from .arrays import EPS, Args, Array, Mask, generic, largest
from .comparison import Comparison
from .objective import Objective
from .reference import Reference, sample

# The points after the first: two others, one with entries from each, and their midpoint.
P, Q, SPLICED, MIDDLE = 1, 2, 3, 4


@dataclass(frozen=True)
class Evidence:
    """Each array has the points down its first axis. An unmeasured entry has an infinite bound."""

    f: Objective
    order: int
    answer: Answer
    points: Array
    claim: Array
    truth: Array
    bound: Array  # on the difference that rounding explains
    rest_agrees: bool  # whether all is well in the unmeasured entries
    columns: list[int] | None  # those measured away from the first point, or None for all

    @property
    def names(self) -> list[str]:
        return display.parameter_names(self.f.f, len(self.f.args))

    @property
    def residual(self) -> Array:
        return self.claim - self.truth

    @property
    def wrong(self) -> Mask:
        return np.greater(abs(self.residual), self.bound)

    @property
    def several(self) -> bool:
        """Whether the points after the first are there."""
        return len(self.points) > 1

    @property
    def everywhere(self) -> bool:
        """Whether the answer is wrong at several points and right at none."""
        return self.several and all(wrong.any() for wrong in self.wrong)

    def vanishes(self, array: Array) -> bool:
        """Whether `array`, a combination of a few points' entries, is zero but for rounding."""
        return bool((abs(array) <= 4 * self.bound.max(axis=0)).all())

    def stands_out(self, array: Array) -> bool:
        return bool((abs(array) > 100 * self.bound.max(axis=0)).any())

    def fit(self, y: Array, *terms: Array, at: int | slice = slice(None)) -> Array | None:
        """The weights that make y a sum of `terms`, if there are any and they are no accident."""
        bound = self.bound[at]
        A = np.array([(term / bound).ravel() for term in terms]).T
        b, norms = (y / bound).ravel(), np.sqrt((A * A).sum(axis=0))
        telling = np.count_nonzero(abs(self.residual[at]) > 3 * bound)
        if telling < len(terms) + 2 or not (np.isfinite(norms) & (norms > 10)).all():
            return None
        weights, _, rank, _ = np.linalg.lstsq(A / norms, b, rcond=1e-7)
        if rank < len(terms) or largest(A / norms @ weights - b) > 3:
            return None
        return np.asarray(weights / norms)

    def truth_with(self, key: Hashable, points: Array, data: Args) -> Array | None:
        """The true derivative on other inputs, which `key` must name, if it can be measured."""
        shape = self.claim.shape[1:]
        found = _measured(self.f, self.order, self.columns, key, points, data)
        return None if found is None else np.nan_to_num(found[0]).reshape(len(points), *shape)


def gather(comparison: Comparison, answer: Answer) -> Evidence:
    reference, target = comparison.reference, comparison.target
    f, columns = reference.f, None if reference.complete else sample(reference.f.x.size)
    fields = (target.measured.value, target.measured.error, target.slack)
    points = f.x[None]
    stacked = np.array([comparison.claim, *map(comparison.spread, fields)])[:, None]
    # A large answer that is wrong in just the columns found is not worth more evaluations.
    if (reference.complete or not comparison.rest_agrees) and f.unchanged():
        others = f.remember("other points", lambda: _other_points(f))
        key = ("elsewhere", answer.eps)
        found = _measured(f, reference.order, columns, key, others, f.data, answer.eps)
        claims = [answer.attempt((p[()], *f.data), comparison.claim.shape) for p in others]
        if found is not None and all(claim is not None for claim in claims):
            more = np.array([claims, *found.reshape(3, len(others), *comparison.claim.shape)])
            points, stacked = np.concatenate([points, others]), np.concatenate([stacked, more], 1)
    claim, truth, error, slack = stacked
    bound = _bound(claim, truth, error, slack, answer.eps)
    truth, rest_agrees = np.nan_to_num(truth), comparison.rest_agrees
    return Evidence(f, reference.order, answer, points, claim, truth, bound, rest_agrees, columns)


def _bound(claim: Array, truth: Array, error: Array, slack: Array, eps: float) -> Array:
    """A pattern must fit far better than the answer does, however slight the answer's error is."""
    tightening = np.clip(largest((claim - truth) / (slack + error)) / 3000, 1e-3, 1)
    bound: Array = error + tightening * slack + 8 * eps * abs(claim) + 1e-150
    return np.where(np.isnan(bound + truth), np.inf, bound)


def _other_points(f: Objective) -> Array:
    size = np.where(f.x == 0, largest(f.x) or 1, abs(f.x))
    p, q = (f.nearby(0.7 * u * size / 4.0**k for k in range(16)) for u in _moves(f.x))
    return np.array([p, q, np.where(_from_p(f.x), p, q), (p + q) / 2])


def _moves(x: Array) -> Array:
    """Two moves in which every entry differs, and which are not parallel."""
    u, w = generic(2, *x.shape)
    return np.array([u, -np.sign(u) * w * w])


def _from_p(x: Array) -> Mask:
    """The entries that the spliced point takes from P."""
    return np.equal(np.arange(x.size).reshape(x.shape) % 2, 0)


def _measured(
    f: Objective,
    order: int,
    columns: list[int] | None,
    key: Hashable,
    points: Array,
    data: Args,
    eps: float = EPS,
) -> Array | None:
    """Values, errors and slacks down the first axis, and `points` down the second."""

    def at(point: Array) -> list[Array]:
        reference = Reference(Objective(f.f, (point, *data), shared=False), order, columns)
        target = reference.first(eps)
        fields = (target.measured.value, target.measured.error, target.slack)
        if not np.isfinite(fields).all():
            raise FloatingPointError
        return [reference.spread(field) for field in fields]

    def work() -> Array | None:
        try:
            return np.array([at(point) for point in points]).swapaxes(0, 1)
        except Exception:  # f owes us nothing away from the author's inputs
            return None

    return f.remember((key, order, columns is None), work)


def mixing(values: Array) -> Array:
    """Zero if each entry of `values` depends on its own entry of x alone."""
    return np.asarray(values[SPLICED] - np.where(_from_p(values[0]), values[P], values[Q]))


def bending(values: Array) -> Array:
    """Zero if `values` is an affine function of x."""
    return np.asarray(values[P] + values[Q] - 2 * values[MIDDLE])
