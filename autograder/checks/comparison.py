"""Set a claimed derivative beside the numerical one, and decide."""

from dataclasses import dataclass, replace

import numpy as np

from . import display
from .answers import Answer
from .arrays import Array, Shape
from .objective import Objective
from .reference import Reference
from .screening import Screening, covers, screen
from .tolerance import Target
from .verdict import Row, Status

ENTRYWISE = 64  # up to this many entries of x, each is measured
AFFORDABLE = 1000  # below this many, each is measured if a few directions do not decide
SAMPLED = 5  # columns of a large derivative that are measured for the table and the hint


@dataclass(frozen=True)
class Comparison:
    status: Status
    claim: Array  # in the shape that the student returned
    reference: Reference
    target: Target
    rest_agrees: bool = True  # whether all is well outside the reference's columns

    def spread(self, columns: Array, fill: float = np.nan) -> Array:
        """An array over the reference's columns, in the claim's shape."""
        full = np.full((len(columns), self.reference.f.x.size), fill)
        full[:, self.reference.columns] = columns
        return full.reshape(self.claim.shape)

    def table(self) -> tuple[Row, ...]:
        m = self.target.measured
        truth = self.spread(np.where(abs(m.value) > m.error, m.value, 0 * m.value))
        wrong = abs(self.claim - self.spread(m.value)) > self.spread(m.error + self.target.slack)
        return display.table(self.claim, truth, wrong, "numerical")


def compare(f: Objective, order: int, answer: Answer, shape: Shape) -> Comparison:
    if order == 1 and f.x.size > ENTRYWISE:
        return _screened(f, answer.read(answer(f.args), shape), answer.eps)
    reference = Reference(f, order)
    reference.first()  # before the answer runs, which may share global variables with f
    return _entrywise(reference, answer.read(answer(f.args), shape), answer.eps)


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
    screening = screen(f, matrix, eps)
    steepest = int(abs(matrix).max(axis=0).argmax())
    columns = {steepest}
    if screening.suspect is not None:
        columns |= {screening.suspect, *np.linspace(0, f.x.size - 1, SAMPLED).astype(int).tolist()}
    sample = _entrywise(Reference(f, 1, sorted(columns)), claim, eps)
    if sample.status is Status.FAIL:
        return replace(sample, rest_agrees=_explains(sample, screening, eps))
    if screening.suspect is None and covers(screening.probes, matrix):
        return replace(sample, status=Status.PASS)
    if f.x.size < AFFORDABLE:
        return _entrywise(Reference(f, 1), claim, eps)
    return replace(sample, status=Status.INCONCLUSIVE)


def _explains(sample: Comparison, screening: Screening, eps: float) -> bool:
    """Whether the probes agree with the claim once the sampled columns are put right."""
    truth = sample.spread(sample.target.measured.value)
    mended = np.where(np.isnan(truth), sample.claim, truth).reshape(-1, sample.reference.f.x.size)
    return all(probe.excess(mended, eps).max() <= 1 for probe in screening.probes)
