"""Choose the cells that a worker runs."""

from collections.abc import Iterator
from dataclasses import dataclass

from .assignment import Assignment, Role
from .code import Code, analyse
from .mending import Mended
from .messages import Keep, Run

AS_RUN = " as run"  # after an answer's id, names its second scope


@dataclass(frozen=True)
class Step:
    place: int  # among the notebook's entries
    code: Code
    run: Run
    is_students: bool


def program(mended: Mended, assignment: Assignment) -> list[Step]:
    """Each answer gets a scope in which its own cell's definitions count, or else the last ones.

    If the student added code, it also gets the one that Run All would give it at its test.
    """
    cells = {cell.id: cell for cell in assignment.cells}
    needed = dict(_needed(mended, assignment))
    steps: list[Step] = []
    untested: list[Keep] = []
    settled = frozenset[str]()  # names last bound by a set-up or an answer cell
    for place, entry in enumerate(mended.entries):
        cell = cells.get(entry.id)
        role = cell and cell.role
        if role is Role.TEST and untested and mended.has_own_code:
            steps.append(Step(place, analyse(""), Run((), then=tuple(untested)), False))
            untested = []
        if (code := needed.get(place)) is None:
            continue
        is_settling = role in (Role.SETUP, Role.ANSWER)
        settled = settled | code.binds if is_settling else settled - code.binds
        run = Run(code.statements, role is Role.SETUP)
        if cell and role is Role.ANSWER:
            run = Run(code.statements, then=(Keep(cell.id, cell.names & code.binds, settled),))
            untested.append(Keep(cell.id + AS_RUN, cell.names | code.reads))
        steps.append(Step(place, code, run, role in (None, Role.ANSWER)))
    return steps


def _needed(mended: Mended, assignment: Assignment) -> Iterator[tuple[int, Code]]:
    """Visible tests and illustrations run only to bind a name that nothing else does."""
    cells = {cell.id: cell for cell in assignment.cells}
    wanted = {name for cell in assignment.cells for name in cell.names}
    bound: set[str] = set()
    running, optional = [], []
    for place, entry in enumerate(mended.entries):
        if not entry.is_code:
            continue
        cell = cells.get(entry.id)
        if cell is None or cell.role is Role.ANSWER:
            running.append((place, analyse(entry.source)))
        elif cell.role is Role.SETUP:
            running.append((place, analyse(cell.given)))
        else:
            optional.append((place, analyse(mended.edited.get(cell.id, cell.given))))
    while running:
        yield from running
        for _, code in running:
            bound |= code.binds
            wanted |= code.reads
        lacking = wanted - bound
        running = [(place, code) for place, code in optional if code.binds & lacking]
