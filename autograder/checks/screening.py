"""Test a large Jacobian along a few directions, and trace a disagreement to its column."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .arrays import EPS, Array, generic, largest
from .differences import RATIO, ladder, windows
from .measurement import Measurement, careful, quick, reach
from .objective import Objective
from .tolerance import RESOLUTION, RTOL


class Probe(NamedTuple):
    """f's slopes along the direction v."""

    v: Array
    measured: Measurement

    def excess(self, claim: Array, eps: float, allowed: Array | float = 0.0) -> Array:
        """How far each output of `claim` is off, where 1 is as far as a right answer may be."""
        m = self.measured
        rounding = (64 if eps == EPS else 8) * eps * m.curvature[:, 0]
        slack = max(RTOL, 16 * eps) * np.linalg.norm(claim * self.v, axis=1) + rounding
        gap = abs(claim @ self.v - m.value[:, 0])
        return np.asarray(np.nan_to_num(gap / (m.error[:, 0] + slack + allowed + 1e-300)))

    def disputes(self, claim: Array, eps: float, allowed: Array | float = 0.0) -> bool:
        return bool(self.excess(claim, eps, allowed).max() > 1)


def screen(f: Objective, claim: Array, eps: float) -> list[Probe]:
    """The probes up to the first that disputes `claim`, or all of them."""
    probes = []
    for probe in _probes(f, claim):
        probes.append(probe)
        if probe.disputes(claim, eps):
            break
    return probes


def covers(probes: list[Probe], claim: Array) -> bool:
    """Whether any one wrong entry would have stood out along one of the directions."""
    if all(_stationary(probe.measured) for probe in probes):
        return True
    error = np.min([probe.measured.error / abs(probe.v) for probe in probes], axis=0)
    size = abs(claim)
    typical = np.median(size[size > 0]) if size.any() else 0.0
    negligible = 1e-9 * min(largest(claim), 1)
    return bool((error <= RESOLUTION * np.maximum(size, typical / 10) + negligible).all())


def _stationary(m: Measurement) -> bool:
    return bool((m.error + abs(m.value) <= 1e-9 * np.maximum(m.curvature, 1e-3)).all())


def _probes(f: Objective, claim: Array) -> Iterator[Probe]:
    """Every entry moves: all alike, then in proportion to x, then most where the slope is least."""
    size, signs = abs(f.x.ravel()), generic(4, f.x.size)
    yield f.remember("alike", lambda: _probe(f, signs[0] * np.maximum(size, 1)))
    size = np.where(size > 0, size, 1e-3 * (largest(size) or 1))
    yield f.remember("in proportion", lambda: _probe(f, signs[1] * size))
    slope = abs(claim).max(axis=0)
    if slope.any():
        slope = np.where(slope > 0, slope, slope[slope > 0].min()) / slope.max()
        yield _probe(f, _as_large_as_x(f, signs[2] / np.maximum(slope, 1e-4)))
        if slope.min() < 1e-5:
            yield _probe(f, _as_large_as_x(f, signs[3] / np.maximum(slope, 1e-12)))


def _as_large_as_x(f: Objective, direction: Array) -> Array:
    v = direction / largest(direction)
    return v * max(reach(f, v), 1)


def _probe(f: Objective, v: Array) -> Probe:
    m = quick(f, v[None])
    # The slope along v is a sum of d terms, and one term must show in it.
    narrow = (m.error < 10 * RTOL * largest(m.value) / np.sqrt(v.size)).all()
    if not (narrow or (_stationary(m) and m.curvature.all())):
        m = careful(f, v, finest=1e-11)
    return Probe(v, m)


def locate(f: Objective, probe: Probe, claim: Array, eps: float) -> int:
    """Bisect the columns, keeping the half that holds more of the probe's disagreement."""
    i = probe.excess(claim, eps).argmax()
    h = ladder(probe.measured.step[i, 0] * RATIO**2, 3)
    low, high = 0, probe.v.size
    gap = claim[i] @ probe.v - probe.measured.value[i, 0]
    while high - low > 1:
        middle = (low + high) // 2
        v = np.zeros_like(probe.v)
        v[low:middle] = probe.v[low:middle]
        slope = windows(h[:, None], f.along(v, h), f.centre, f.along(v, -h), 0.0).slope[0, i]
        left = claim[i] @ v - slope
        if abs(left) > abs(gap - left):
            high, gap = middle, left
        else:
            low, gap = middle, gap - left
    return low
