"""A wrong derivative and the true one at a few points, for a diagnosis to find a pattern in."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np

from ..numerical.arrays import EPS, Args, Array, Mask, generic, largest
from ..numerical.comparison import Comparison
from ..numerical.objective import Objective
from ..numerical.reference import Reference, sample
from .wording import Diagnosis, Kind, near, scaled

Attempt = Callable[[Args], Array | None]  # the answer's result on other inputs, if it gives one

# The points after the first: two others, one with entries from each, and their midpoint.
P, Q, SPLICED, MIDDLE = 1, 2, 3, 4


@dataclass(frozen=True)
class Evidence:
    """Each array has the points down its first axis. An unmeasured entry has an infinite bound."""

    f: Objective
    order: int
    attempt: Attempt
    names: list[str]  # of f's arguments
    points: Array
    claim: Array
    truth: Array
    bound: Array  # on the difference that rounding explains
    rest_agrees: bool  # whether all is well in the unmeasured entries
    columns: list[int] | None  # those measured away from the first point, or None for all

    @cached_property
    def residual(self) -> Array:
        return self.claim - self.truth

    @cached_property
    def wrong(self) -> Mask:
        return np.greater(abs(self.residual), self.bound)

    @property
    def several(self) -> bool:
        """Whether the points after the first are there."""
        return len(self.points) > 1

    @cached_property
    def everywhere(self) -> bool:
        """Whether the answer is wrong at several points and right at none."""
        return self.several and all(wrong.any() for wrong in self.wrong)

    @cached_property
    def noise(self) -> Array:
        """The bound on each entry at its worst point."""
        return np.asarray(self.bound.max(axis=0))

    @property
    def scalars(self) -> list[int]:
        """The places of the single numbers among the data."""
        return [k for k, datum in enumerate(self.f.data) if isinstance(datum, Real)]

    def vanishes(self, array: Array) -> bool:
        """Whether `array`, a combination of a few points' entries, is zero but for rounding."""
        return bool((abs(array) <= 4 * self.noise).all())

    def significant(self, array: Array) -> bool:
        return bool((abs(array) > 100 * self.noise).any())

    def fit(self, y: Array, *terms: Array, at: int | slice = slice(None)) -> Array | None:
        """The weights that make y a sum of `terms`, if enough wrong entries bear them out."""
        bound = self.bound[at]
        A = np.array([(term / bound).ravel() for term in terms]).T
        b, norms = (y / bound).ravel(), np.sqrt((A * A).sum(axis=0))
        informative = np.count_nonzero(abs(self.residual[at]) > 3 * bound)
        if informative < len(terms) + 2 or not (np.isfinite(norms) & (norms > 10)).all():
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

    def without(self, k: int) -> tuple[Args, Array | None]:
        """The data with number k set to zero, and the true derivative then."""
        data = (*self.f.data[:k], 0 * self.f.data[k], *self.f.data[k + 1 :])
        if self.f.remember(("constant without", k), lambda: self._is_constant(data)):
            return data, 0 * self.truth  # which differences would take long to confirm
        return data, self.truth_with(("without", k), self.points, data)

    def _is_constant(self, data: Args) -> bool:
        try:
            values = Objective(self.f.f, (self.f.x, *data)).at(self.points.copy())
        except Exception:  # f need not work away from the author's inputs
            return False
        return bool((values == values[0]).all())

    def scaled(
        self, subject: str, ratio: float, *, whole: bool = False, rest: str = " The rest is right."
    ) -> Diagnosis:
        """`wording.scaled`, with a likely source of the factor."""
        kind, hint = scaled(subject, ratio, self.f.args, whole=whole, rest="" if whole else rest)
        if kind not in (Kind.FACTOR, Kind.TERM_FACTOR):
            return kind, hint
        factors = abs(ratio), 1 / abs(ratio)
        if any(near(factor, 2) for factor in factors):
            return kind, f"{hint} A square gives a 2 when it is differentiated."
        for k in self.scalars:
            if self.f.data[k] not in (0, 1) and any(near(c, abs(self.f.data[k])) for c in factors):
                return kind, f"{hint} Here it matches {self.names[k + 1]}."
        return kind, hint


def gather(comparison: Comparison, attempt: Attempt, names: list[str]) -> Evidence:
    reference, bounds, eps = comparison.reference, comparison.bounds, comparison.eps
    f, columns = reference.f, None if reference.complete else sample(reference.f.x.size)
    fields = (bounds.measured.value, bounds.measured.error, bounds.tol)
    points = f.x[None]
    stacked = np.array([comparison.claim, *map(comparison.expand, fields)])[:, None]
    # A large answer that is wrong in just the columns found is not worth more evaluations.
    if (reference.complete or not comparison.rest_agrees) and f.unchanged():
        others = f.remember("other points", lambda: _other_points(f))
        found = _measured(f, reference.order, columns, "elsewhere", others, f.data, eps)
        claims = [attempt((p[()], *f.data)) for p in others]
        if found is not None and all(claim is not None for claim in claims):
            more = np.array([claims, *found.reshape(3, len(others), *comparison.claim.shape)])
            points, stacked = np.concatenate([points, others]), np.concatenate([stacked, more], 1)
    claim, truth, error, tol = stacked
    bound = _bound(claim, truth, error, tol, eps)
    order, truth, rest_agrees = reference.order, np.nan_to_num(truth), comparison.rest_agrees
    return Evidence(f, order, attempt, names, points, claim, truth, bound, rest_agrees, columns)


def _bound(claim: Array, truth: Array, error: Array, tol: Array, eps: float) -> Array:
    """A pattern must fit far better than the answer does, however slight the answer's error is."""
    tightening = np.clip(largest((claim - truth) / (tol + error)) / 3000, 1e-3, 1)
    bound: Array = error + tightening * tol + 8 * eps * abs(claim) + 1e-150
    return np.where(np.isnan(bound + truth), np.inf, bound)


def _other_points(f: Objective) -> Array:
    """Four more points. Q is across the origin if f allows, so that abs does not look linear."""

    def moved(u: Array) -> Array:
        return f.nearby(0.7 * u * size / 4.0**k for k in range(16))

    def with_q(q: Array) -> Array:
        return np.array([p, q, np.where(_from_p(f.x), p, q), (p + q) / 2])

    size = np.where(f.x == 0, largest(f.x) or 1, abs(f.x))
    u, w = generic(2, *f.x.shape)
    p = moved(u)
    across = with_q(-0.6 * w * w * p)
    return across if np.isfinite(f.at(across.copy())).all() else with_q(moved(-np.sign(u) * w * w))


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
    """Values, errors and tolerances down the first axis, and `points` down the second."""

    def at(point: Array) -> list[Array]:
        reference = Reference(Objective(f.f, (point, *data)), order, columns)
        bounds = reference.first(eps)
        fields = (bounds.measured.value, bounds.measured.error, bounds.tol)
        if not np.isfinite(fields).all():
            raise FloatingPointError
        return [reference.expand(field) for field in fields]

    def work() -> Array | None:
        try:
            return np.array([at(point) for point in points]).swapaxes(0, 1)
        except Exception:  # f need not work away from the author's inputs
            return None

    return f.remember((key, order, eps, columns is None, points.tobytes()), work)


def coupling(values: Array) -> Array:
    """Zero if each entry of `values` depends on its own entry of x alone."""
    return np.asarray(values[SPLICED] - np.where(_from_p(values[0]), values[P], values[Q]))


def nonlinearity(values: Array) -> Array:
    """Zero if `values` is an affine function of x."""
    return np.asarray(values[P] + values[Q] - 2 * values[MIDDLE])
