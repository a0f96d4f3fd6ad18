"""Decide whether a marker needs to look at an answer that no test judges."""

from .assignment import Assignment, Cell, Role
from .finding import Submission
from .result import UNANSWERED, Entry, Outcome


def by_hand(cell: Cell, submission: Submission, assignment: Assignment) -> Outcome:
    mended = submission.mended
    if cell.id in mended.missing:
        return Outcome(None, "missing", "This answer is missing from the file that was handed in.")
    is_elsewhere = submission.others or _has_additions(cell, mended.entries, assignment)
    return UNANSWERED if cell.id in mended.blank and not is_elsewhere else Outcome(None, "by_hand")


def _has_additions(cell: Cell, entries: tuple[Entry, ...], assignment: Assignment) -> bool:
    """Whether a cell of the student's own may hold the answer: one near it, or one below it."""
    roles = {graded.id: graded.role for graded in assignment.graded}
    last_graded, is_below, is_near = "", False, False
    for entry in entries:
        if entry.id == cell.id:
            if is_near:
                return True
            is_below = True
        if entry.id in roles:
            last_graded, is_near = entry.id, False
        elif entry.is_added:
            is_near = True
            if is_below and roles[last_graded] is not Role.TASK:  # a task claims what follows it
                return True
    return False
