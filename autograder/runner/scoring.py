"""Turn the way in which a test ended into a score and a sentence."""

from typing import Any

from ..checks.verdict import Kind, Verdict
from .assignment import Cell
from .code import analyse
from .limits import Stopped, Undecided
from .messages import Failure
from .result import UNANSWERED, Outcome
from .values import MAX_ERROR_TEXT, failure_of, printable


def finished(value: Any, points: float) -> Outcome:
    """nbgrader's rule: a last value whose text is a number is the score."""
    try:
        score = float(repr(value))
    except ValueError:
        return Outcome(points)
    if score > points:
        return Outcome(None, "doubt", f"The test gave {score:g} of {points:g} points.")
    if 0 <= score < points:
        return Outcome(score, "wrong", "The test gave less than full marks.")
    return Outcome(points)


def refuted(verdict: Verdict) -> Outcome:
    if verdict.kind == Kind.NOT_ANSWERED:
        return UNANSWERED
    hint, example = printable(verdict.hint), printable(verdict.example)
    return Outcome(0, str(verdict.kind), hint, example, label=verdict.label)


def raised(failure: Failure, line: str) -> Outcome:
    """By the student's code, on this line of it."""
    if failure.base == "NotImplementedError":
        return UNANSWERED
    hint = short(f"Your code raised {failure.name}: {failure.text}".removesuffix(": "))
    if failure.base in ("ModuleNotFoundError", "FileNotFoundError"):
        return Outcome(None, "package", hint, line=line)
    return Outcome(0, "error", hint, line=line)


def stopped(stop: Stopped) -> Outcome:
    if isinstance(stop, Undecided):
        return Outcome(None, "doubt", f"Your code {stop}.")
    return Outcome(0, "stopped", f"Your code {stop}.")


def complaint(test: Cell, error: BaseException) -> Outcome:
    """The author's message, or else the failing line if students could see that line anyway."""
    failure, code = failure_of(error), analyse(test.source)
    if failure.text:
        prefix = "" if isinstance(error, AssertionError) else f"The test met {failure.name}: "
        return Outcome(0, "wrong", prefix + failure.text.strip())
    lines = [code.line(number) for name, number in failure.places if name == code.filename]
    if lines and lines[-1] in map(str.strip, test.given.splitlines()):
        return Outcome(0, "wrong", f"This check failed: {lines[-1]}")
    return Outcome(0, "wrong", "A hidden check failed.")


def short(text: str) -> str:
    return printable(text.strip()[: 2 * MAX_ERROR_TEXT])
