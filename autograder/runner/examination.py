"""Run the instructor's cells, in the judge, against one student's answers."""

import io
import signal
import warnings
from collections.abc import Collection, Hashable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, Self

from msgspec.structs import replace

from ..checks import context
from ..checks.verdict import CheckFailed, Inconclusive
from . import scoring
from .assignment import Assignment, Cell, Role
from .code import analyse
from .limits import Stopped, Undecided
from .mending import Mended
from .messages import Failure
from .result import UNANSWERED, Outcome
from .session import Session
from .standins import Answers, Record
from .surroundings import Printout, fresh_namespace

Memos = dict[str, dict[Hashable, Any]]

JUDGE_SECONDS = 60  # of the judge's own computing, for each cell
SLOW_IMPORTS = frozenset({"plt"})  # left out where only illustrations use them


class Examination:
    """`reading` is added to each answer's id to name the scope in which it is tested.

    In the test named `shared`, what a function does to its arguments is done to the test's too.
    """

    def __init__(
        self,
        assignment: Assignment,
        mended: Mended,
        session: Session,
        reading: str = "",
        shared: str = "",
    ) -> None:
        self.reading, self.shared = reading, shared
        self.assignment, self.mended, self.session = assignment, mended, session
        self.answers = Answers(session)
        self.namespace = fresh_namespace()
        self.undefined: dict[str, Outcome] = {}  # why a name has no stand-in
        self.records: dict[str, Record] = {}
        self.outcomes: dict[str, Outcome] = {}  # of set-up cells too

    def run(self, memos: Memos, skip: Collection[str] = ()) -> Self:
        """`memos` holds work on the instructor's functions, for reuse."""
        with redirect_stdout(Printout(0)), warnings.catch_warnings(action="ignore"):
            for cell in self.assignment.cells:
                if cell.role is Role.ANSWER and cell.is_code:
                    self._stand_in(cell)
                elif cell.role in (Role.SETUP, Role.TEST) and cell.id not in skip:
                    self.outcomes[cell.id] = self._judge(cell, memos.setdefault(cell.id, {}))
        return self

    def _stand_in(self, cell: Cell) -> None:
        code = analyse(cell.source)
        for place in code.import_statements:
            with suppress(ImportError):
                exec(code.compiled[place], self.namespace)
        for name in sorted(cell.names & self.assignment.reads):
            try:
                self.session.begin()
                self.namespace[name] = self.answers.fetch(cell.id + self.reading, name)
            except (Exception, Stopped) as error:
                self.namespace.pop(name, None)
                self.undefined[name] = self._why_undefined(cell, name, error)

    def _why_undefined(self, cell: Cell, name: str, error: BaseException) -> Outcome:
        if not isinstance(error, NameError):
            return self._failed(cell, error)
        place = next(i for i, entry in enumerate(self.mended.entries) if entry.id == cell.id)
        if stop := self.session.stopped.get(place):
            return scoring.stopped(stop)
        if cell.id in self.mended.unseen:
            return Outcome(None, "missing", "This question is not in the version handed in.")
        if cell.id in self.mended.blank:
            return UNANSWERED
        if failure := self.session.ran[place].error:
            return self._raised(failure)
        return Outcome(0, "unanswered", f"Your notebook does not define {name}.")

    def _judge(self, cell: Cell, memo: dict[Hashable, Any]) -> Outcome:
        self.answers.record = record = self.records[cell.id] = Record(shares=cell.id == self.shared)
        remarks: list[str] = []
        try:
            self.session.begin()
            with _listening(memo, remarks), redirect_stderr(io.StringIO()) as complaints:
                outcome = scoring.finished(self._execute(cell), cell.points or 0)
            if complaints.getvalue():
                outcome = Outcome(0, "wrong", scoring.short(complaints.getvalue()))
        except (Exception, SystemExit, Stopped) as error:
            outcome = self._failed(cell, error)

        if record.stop:
            return scoring.stopped(record.stop)
        if record.shortcut:
            what, place = record.shortcut
            result = "passes" if outcome.score else "does not pass"
            hint = f"The graded call {what}. It {result} the test, which asks for a formula."
            return Outcome(None, "shortcut", hint, line=self.answers.line(place))
        for name in sorted(record.changed_arguments):
            remarks.append(f"{name} changes its arguments, which will surprise its caller.")
        return replace(outcome, remarks=tuple(remarks))

    def _execute(self, cell: Cell) -> Any:
        code, value = analyse(cell.source), None
        if code.error:
            raise Undecided(f"could not be tested, because the test has a {code.error.name}")
        unused = SLOW_IMPORTS - self.assignment.reads
        for place, statement in enumerate(code.compiled):
            if code.import_statements.get(place) != unused:
                value = eval(statement, self.namespace)
        return value

    def _failed(self, cell: Cell, error: BaseException) -> Outcome:
        if isinstance(error, Stopped):
            return scoring.stopped(error)
        cause: BaseException | None = error
        while cause:
            if failure := self.answers.record.raised.get(cause):
                return self._raised(failure)
            if isinstance(cause, NameError) and cause.name in self.undefined:
                return self.undefined[cause.name]
            cause = cause.__cause__
        if isinstance(error, CheckFailed):
            return scoring.refuted(error.verdict)
        if isinstance(error, Inconclusive | MemoryError):
            reason = scoring.short(str(error)) or "The grader ran out of memory."
            return Outcome(None, "doubt", reason)
        return scoring.complaint(cell, error)

    def _raised(self, failure: Failure) -> Outcome:
        return scoring.raised(failure, self.answers.line(*failure.places))


@contextmanager
def _listening(memo: dict[Hashable, Any], remarks: list[str]) -> Iterator[None]:
    memo_token, remarks_token = context.memo.set(memo), context.remarks.set(remarks)
    if timed := hasattr(signal, "setitimer"):
        signal.signal(signal.SIGVTALRM, _out_of_time)
        signal.setitimer(signal.ITIMER_VIRTUAL, JUDGE_SECONDS)
    try:
        yield
    finally:
        if timed:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        context.memo.reset(memo_token)
        context.remarks.reset(remarks_token)


def _out_of_time(*_: object) -> None:
    raise Undecided(f"kept the test itself busy for over {JUDGE_SECONDS} s")
