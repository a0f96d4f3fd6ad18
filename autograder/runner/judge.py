"""Grade submissions of one notebook. There is one engine, and this is its door."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import chdir, suppress
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from .assignment import Assignment, Cell, Role
from .examination import Examination, Memos
from .finding import Submission, files_in, find
from .limits import Undecided
from .matching import Mended
from .program import program
from .reading import Unreadable
from .result import Entry, Outcome, Result
from .sandbox import Sandbox
from .session import Session
from .values import printable

PNG = b"\x89PNG\r\n\x1a\n"


class Judge:
    def __init__(self, assignment: Assignment, sandbox: Sandbox) -> None:
        self.assignment, self.sandbox = assignment, sandbox
        self.memos: Memos = {}
        sandbox.provide(assignment.data)

    def grade(self, folder: Path, siblings: Collection[str] = ()) -> Result:
        """The result for everything that one student handed in."""
        try:
            submission = find(files_in(folder), self.assignment, siblings)
        except Unreadable as problem:
            return not_graded(self.assignment, str(problem))
        result, _ = self.examine(submission)
        return replace(result, outcomes=result.outcomes | self.unjudgeable)

    @cached_property
    def unjudgeable(self) -> dict[str, Outcome]:
        """Tests that the instructor's own solution cannot pass from outside prove nothing."""
        result, _ = self.examine(self.answering({}))
        hint = "This test cannot be judged automatically, so it is marked by hand."
        return {
            test.id: Outcome(None, "doubt", hint)
            for test in self.assignment.having(Role.TEST)
            if result.outcomes[test.id].score in (None, 0) and result.outcomes[test.id].kind
        }

    def answering(self, answers: Mapping[str, str]) -> Submission:
        """The instructor's solution, with these answers in place of its own."""
        entries = tuple(
            Entry(cell.id, cell.is_code, answers.get(cell.id, cell.source))
            if cell.role is Role.ANSWER
            else Entry(cell.id, cell.is_code)
            for cell in self.assignment.cells
        )
        return Submission(Mended(entries, {}, frozenset(), frozenset(), ()))

    def examine(self, submission: Submission) -> tuple[Result, Examination]:
        mended = submission.mended
        session = Session(self.sandbox, program(mended, self.assignment), submission.extras)
        try:
            with chdir(self.sandbox.data):
                examination = Examination(self.assignment, mended, session)
                tests = examination.run(self.memos)
                if not session.ran:  # nothing is tested, but the marker still wants the outputs
                    with suppress(Undecided):
                        session.begin()
        finally:
            session.end()
        outcomes = {
            cell.id: tests.get(cell.id) or _by_hand(cell, submission)
            for cell in self.assignment.graded
        }
        entries = tuple(_shown(mended.entries, examination))
        notes = (*submission.notes, *mended.notes, *_run_notes(examination))
        return Result(entries, outcomes, notes), examination


def not_graded(assignment: Assignment, problem: str) -> Result:
    entries = tuple(Entry(cell.id, cell.is_code) for cell in assignment.cells)
    outcomes = {cell.id: Outcome(None, "not_graded") for cell in assignment.graded}
    return Result(entries, outcomes, problem=printable(problem))


def _by_hand(cell: Cell, submission: Submission) -> Outcome:
    mended = submission.mended
    if cell.id in mended.missing:
        return Outcome(None, "missing", "This answer is missing from the file that was handed in.")
    if cell.id in mended.blank and not (submission.others or _has_additions(cell, mended)):
        return Outcome(0, "unanswered", "This is not answered.")
    return Outcome(None, "by_hand")


def _has_additions(cell: Cell, mended: Mended) -> bool:
    """Whether the answer may be in a cell of the student's own: one beside it, or text below it."""
    place = [entry.id for entry in mended.entries].index(cell.id)
    beside = mended.entries[max(place - 2, 0) : place + 2]
    if cell.is_code:
        return any(not entry.id and entry.is_code for entry in beside)
    below = (entry for entry in mended.entries[place:] if not entry.is_code)
    return any(not entry.id for entry in (*beside, *below))


def _shown(entries: tuple[Entry, ...], examination: Examination) -> Iterator[Entry]:
    """The student's cells, with what each one printed, drew and raised."""
    session = examination.session
    theirs = {step.place for step in session.steps if step.is_students}
    room = session.sandbox.limits.output_characters + 100
    for place, entry in enumerate(entries):
        if place in theirs and place in session.stopped:
            yield replace(entry, error=f"This cell {session.stopped[place]}.")
        elif place in theirs and (ran := session.ran.get(place)):
            error = ""
            if failure := ran.error:
                line = examination.answers.line(*failure.places)
                error = f"{failure.name}: {failure.text}\n{line}".strip()[:room]
            figures = tuple(figure for figure in ran.figures if figure.startswith(PNG))
            yield replace(entry, output=ran.output[:room], figures=figures, error=error)
        else:
            yield entry


def _run_notes(examination: Examination) -> Iterator[str]:
    session = examination.session
    steps = [step for step in session.steps if step.is_students]
    if any(step.code.has_magics for step in steps):
        yield "Notebook magics and shell commands were passed over."
    ran = [session.ran[step.place] for step in steps if step.place in session.ran]
    if reasons := sorted({failure.text[:100] for cell in ran for failure in cell.skipped}):
        yield f"Lines that need something unavailable were passed over: {'; '.join(reasons[:5])}."
    for stop in session.stopped.values():
        yield f"A cell {stop}. The notebook was run again without it."
