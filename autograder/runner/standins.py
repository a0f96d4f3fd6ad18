"""What tests see in place of the student's definitions."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from inspect import Parameter, Signature
from typing import Any

from ..checks import context
from . import sharing
from .code import Code
from .limits import Stopped, Undecided
from .messages import Call, Failure, Fetch, Place
from .session import Session
from .shortcuts import evidence
from .values import Function, exception_of, pack

TRACED_CALLS = 2  # of each derivative in each test, since tracing slows a call down


@dataclass
class Record:
    """What the student's functions did during one test."""

    shares: bool = False  # whether what they do to their arguments reaches the test
    calls: Counter[tuple[str, context.Role | None]] = field(default_factory=Counter)
    raised: dict[BaseException, Failure] = field(default_factory=dict)
    changed_arguments: set[str] = field(default_factory=set)
    touched_arguments: bool = False  # changed one or gave one back, where the test could tell
    shortcut: tuple[str, Place | None] | None = None
    stop: Stopped | None = None  # kept here in case the test catches everything


class Answers:
    """The student's answers, as seen from the judge."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.record = Record()
        self.cells: dict[str, Code] = {
            step.code.filename: step.code for step in session.steps if step.is_students
        }

    def fetch(self, scope: str, name: str) -> Any:
        reply = self.session.ask(Fetch(scope, name), {})
        if reply.error:
            raise self._exception(reply.error)
        return self.session.value(reply.value, partial(StandIn, self, scope, name))

    def call(self, scope: str, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        record, role = self.record, context.role.get()
        record.calls[name, role] += 1
        handles: dict[str, Function] = {}

        def handle(value: Any) -> list[str]:
            if not callable(value):
                raise ValueError(f"a {type(value).__name__} is not plain data")
            handles[key := str(len(handles))] = value
            return ["function", key]

        traced = role == "derivative" and record.calls[name, role] <= TRACED_CALLS
        try:
            request = Call(scope, name, pack((args, kwargs), handle), traced, record.shares)
        except ValueError as error:
            record.stop = Undecided(f"could not be given the test's arguments ({error})")
            raise record.stop from None
        try:
            reply = self.session.ask(request, handles)
            value, after = map(self.session.value, (reply.value, reply.arguments))
        except Stopped as stop:
            record.stop = record.stop or stop
            raise
        if reply.changed_arguments:
            record.changed_arguments.add(name)
        if role is None and (reply.changed_arguments or reply.alias):
            record.touched_arguments = True
        if record.shares:
            value = sharing.acted_out([*args, *kwargs.values()], after, value, reply.alias)
        if traced and reply.trace:
            record.shortcut = record.shortcut or evidence(reply.trace, self.cells)
        if reply.error:
            raise self._exception(reply.error)
        return value

    def line(self, *places: Place | None) -> str:
        """The last of these places that the student wrote. The text is never the worker's."""
        for filename, number in reversed([place for place in places if place]):
            if filename in self.cells and (text := self.cells[filename].line(number)):
                return f"line {number}: {text[:200]}"
        return ""

    def _exception(self, failure: Failure) -> Exception:
        self.record.raised[error := exception_of(failure)] = failure
        return error


class StandIn:
    # It has no docstring and no source, so that a test which inspects it cannot pass by accident.

    def __init__(self, answers: Answers, scope: str, name: str, parameters: str) -> None:
        self._answers, self._scope = answers, scope
        self.__name__, self._parameters = name, parameters

    @property
    def __signature__(self) -> Signature:
        """The student's names for the arguments, with which a hint labels its example."""
        names = self._parameters[:500].split()
        return Signature([Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in names])

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._answers.call(self._scope, self.__name__, args, kwargs)

    def __repr__(self) -> str:
        return f"<function {self.__name__}>"
