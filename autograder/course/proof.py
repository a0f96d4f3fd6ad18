"""Test an exercise's tests before any student meets them."""

import re
from collections.abc import Iterator

from ..runner.assignment import Cell, Role
from ..runner.examination import Examination
from ..runner.judge import Judge
from .proofreading import Slip, oversights

DERIVATIVE = re.compile(r"(^|_)(grad|(sub)?gradient|hessian|jacobian|derivative)$|^grad_")
SPOILERS = {"zero": "0 * value", "sign-flipped": "-value"}

# A derivative that really is zero has no sign to flip, so it is made wrong another way.
SPOILT = """
def _spoilt(function):
    import numpy

    def spoilt(*args, **kwargs):
        value = numpy.asarray(function(*args, **kwargs), dtype=float)
        return {spoiler} if value.any() else value + 1

    return spoilt

{name} = _spoilt({name})"""


def slips(judge: Judge) -> Iterator[Slip]:
    """What is wrong with the tests, the most basic fault first."""
    tests = judge.assignment.having(Role.TEST)
    answers = [cell for cell in judge.assignment.having(Role.ANSWER) if cell.is_code]
    yield from oversights(judge.assignment)

    solved, examination = judge.examine(judge.answering({}))
    blank, _ = judge.examine(judge.answering({cell.id: cell.given for cell in answers}))
    for setup in judge.assignment.having(Role.SETUP):
        if (outcome := examination.outcomes[setup.id]).kind:
            yield setup, f"this set-up cell fails. {outcome.text}"
    for test in tests:
        if (outcome := solved.outcomes[test.id]).kind:
            yield test, f"the solution does not pass this test. {outcome.text}"
        for name, role in examination.records[test.id].calls:
            if role == "objective":
                yield test, f"this test differentiates the student's {name}. Use a set-up function."
        if blank.outcomes[test.id].score:
            yield test, "the blank notebook earns marks here. Test what the answer returns."
    for answer in answers:
        for name in sorted(answer.names):
            yield from _lenient(judge, examination, answer, name)


def _lenient(judge: Judge, solved: Examination, answer: Cell, name: str) -> Iterator[Slip]:
    calls = {test: record.calls for test, record in solved.records.items()}
    tests = [t for t in solved.assignment.having(Role.TEST) if name in dict(calls[t.id].keys())]
    is_checked = any((name, "derivative") in calls[test.id] for test in tests)
    if not tests or not (is_checked or DERIVATIVE.search(name)):
        return
    for kind, spoiler in SPOILERS.items():
        source = answer.source + SPOILT.format(name=name, spoiler=spoiler)
        result, _ = judge.examine(judge.answering({answer.id: source}))
        if not any(result.outcomes[test.id].kind for test in tests):
            yield tests[0], f"a {kind} {name} earns full marks. Check it with check_gradient."
