"""Look again at the tests on which sealed grading could differ from running the notebook."""

from collections.abc import Collection, Iterator

from .assignment import Role
from .code import analyse
from .examination import Examination, Memos
from .program import AS_RUN
from .result import Outcome

SETTLED = ("", "stopped", "unanswered")  # kinds of outcome that no other reading would change
ONLY_ON_COPIES = "Your function changes or returns an argument, and passes only if it gets a copy."


def rechecked(first: Examination, memos: Memos) -> dict[str, Outcome]:
    """The final outcome of every test."""
    outcomes = first.outcomes | _with_shared_arguments(first, memos)
    tests = first.assignment.having(Role.TEST)
    if failed := [test.id for test in tests if first.outcomes[test.id].kind not in SETTLED]:
        outcomes |= _on_other_data(first, failed) | _as_run(first, failed, memos)
    return outcomes


def _with_shared_arguments(first: Examination, memos: Memos) -> dict[str, Outcome]:
    """A pass on copies may not hold on the test's own arguments. Did it mean to ask for that?"""
    outcomes = {}
    for test, record in first.records.items():
        if record.touched_arguments and (score := first.outcomes[test].score):
            again = _again(first, [test], memos, first.reading, shared=test).outcomes[test]
            if (again.score or 0) < score:
                outcomes[test] = Outcome(None, "doubt", ONLY_ON_COPIES)
    return outcomes


def _as_run(first: Examination, failed: list[str], memos: Memos) -> dict[str, Outcome]:
    """A test that failed, but that passes when the notebook is run from the top, counts."""
    if not first.mended.has_own_code:
        return {}
    second = _again(first, failed, memos, AS_RUN)
    outcomes = second.outcomes | _with_shared_arguments(second, memos)
    return {test: outcomes[test] for test in failed if not outcomes[test].kind}


def _on_other_data(first: Examination, failed: list[str]) -> dict[str, Outcome]:
    """An answer that was worked out on the student's own data may be right for those."""
    cells = {cell.id: cell for cell in first.assignment.cells}
    hint = "Your answer uses {0}, but your notebook changes the {0} that was given."
    return {
        test: Outcome(None, "doubt", hint.format(datum))
        for answer, datum in _changed_data(first)
        for test in failed
        if first.outcomes[test].score == 0
        and cells[answer].names & analyse(cells[test].source).reads
    }


def _changed_data(first: Examination) -> Iterator[tuple[str, str]]:
    """Each answer that rests on a set-up value which the student changed, and that value's name."""
    setups = [analyse(cell.source) for cell in first.assignment.having(Role.SETUP)]
    given = {name for code in setups for name in code.binds - code.imports}
    given -= {name for cell in first.assignment.cells for name in cell.names}
    data = {
        name for name in given & first.assignment.reads if not callable(first.namespace.get(name))
    }
    origins: dict[str, str] = {}  # the changed value that each name was made from
    for step in first.session.steps:
        code = step.code
        if not step.is_students:
            origins = {name: origins[name] for name in origins.keys() - code.binds}
            continue
        origins |= {name: name for name in code.alters & data}
        if origins and (used := sorted(origins[name] for name in code.reads & origins.keys())):
            origins |= dict.fromkeys(code.binds, used[0])
            if answer := first.mended.entries[step.place].id:
                yield answer, used[0]


def _again(
    first: Examination, tests: Collection[str], memos: Memos, reading: str, shared: str = ""
) -> Examination:
    """Run these tests afresh, with the set-up and any test whose names they use."""
    codes = {test.id: analyse(test.source) for test in first.assignment.having(Role.TEST)}
    needed = {name for test in tests for name in codes[test].reads - codes[test].binds}
    skip = [test for test in codes if test not in tests and needed.isdisjoint(codes[test].binds)]
    second = Examination(first.assignment, first.mended, first.session, reading, shared)
    return second.run(memos, skip)
