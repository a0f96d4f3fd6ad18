"""Set a claimed derivative beside the numerical one, and decide."""

from dataclasses import dataclass, replace

import numpy as np

from . import display
from .answers import Answer
from .arrays import Array, Mask, Shape
from .objective import Objective
from .reference import Reference, sample
from .screening import Probe, covers, locate, screen
from .tolerance import Target
from .verdict import CheckFailed, Kind, Row, Status

ENTRYWISE = 64  # up to this many entries of x, each is measured
AFFORDABLE = 1000  # below this many, each is measured if a few directions do not decide


@dataclass(frozen=True)
class Comparison:
    status: Status
    claim: Array  # in the shape that the student returned
    reference: Reference
    target: Target
    rest_agrees: bool = True  # whether all is well outside the reference's columns

    def spread(self, columns: Array) -> Array:
        """An array over the reference's columns, in the claim's shape and NaN elsewhere."""
        return self.reference.spread(columns).reshape(self.claim.shape)

    def wrong(self) -> Mask:
        m = self.target.measured
        gap = abs(self.claim - self.spread(m.value))
        return np.greater(gap, self.spread(m.error + self.target.slack))

    def table(self) -> tuple[Row, ...]:
        m = self.target.measured
        truth = self.spread(np.where(abs(m.value) > m.error, m.value, 0 * m.value))
        return display.table(self.claim, truth, self.wrong(), "numerical")


def compare(f: Objective, order: int, answer: Answer, shape: Shape) -> Comparison:
    if order == 1 and f.x.size > ENTRYWISE:
        return _screened(f, answer.read(answer(f.args), shape), answer.eps)
    reference = Reference(f, order)
    target = reference.first()  # before the answer runs, which may share global variables with f
    try:
        claim = answer.read(answer(f.args), shape)
    except CheckFailed as error:
        if error.verdict.kind is not Kind.NOT_FINITE or not target.undefined:
            raise
        claim = np.full(shape, np.nan)  # as x/‖x‖ rightly is at 0
    return _entrywise(reference, claim, answer.eps)


def _entrywise(reference: Reference, claim: Array, eps: float) -> Comparison:
    columns = claim.reshape(-1, reference.f.x.size)[:, reference.columns]
    target = reference.first(eps)
    if not (agrees := target.agrees(columns).all()):
        if reference.f.unchanged():
            target = reference.confirmed(target, columns, eps)
        if target.refutes(columns).any():
            return Comparison(Status.FAIL, claim, reference, target)
        agrees = target.agrees(columns).all()
    status = Status.PASS if agrees and target.resolved else Status.INCONCLUSIVE
    return Comparison(status, claim, reference, target)


def _screened(f: Objective, claim: Array, eps: float) -> Comparison:
    """Directions can pass a large answer, but only a column measured by itself can fail it."""
    if not f.unchanged():
        raise RuntimeError("f(x) changed while the answer ran")
    matrix = claim.reshape(-1, f.x.size)
    probes = screen(f, matrix, eps)
    alarm = probes[-1].disputes(matrix, eps)
    result = _entrywise(Reference(f, 1, sample(f.x.size) if alarm else [0]), claim, eps)
    if alarm and result.status is not Status.FAIL:
        suspect = locate(f, probes[-1], matrix, eps)
        columns = sorted({0, suspect, int(abs(matrix).max(axis=0).argmax())})
        result = _entrywise(Reference(f, 1, columns, suspect), claim, eps)
    if result.status is Status.FAIL:
        return replace(result, rest_agrees=_rest_agrees(result, probes, eps))
    if not alarm and covers(probes, matrix):
        return replace(result, status=Status.PASS)
    if f.x.size < AFFORDABLE:
        return _entrywise(Reference(f, 1), claim, eps)
    return replace(result, status=Status.INCONCLUSIVE)


def _rest_agrees(result: Comparison, probes: list[Probe], eps: float) -> bool:
    """Whether the probes accept the claim once the entries known to be wrong are put right."""
    m, wrong, d = result.target.measured, result.wrong(), result.reference.f.x.size
    mended = np.where(wrong, result.spread(m.value), result.claim).reshape(-1, d)
    error = np.where(wrong, result.spread(m.error), 0).reshape(-1, d)
    return not any(probe.disputes(mended, eps, error @ abs(probe.v)) for probe in probes)
