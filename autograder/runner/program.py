"""Choose the cells that a worker runs."""

from collections.abc import Iterator
from dataclasses import dataclass

from .assignment import Assignment, Role
from .code import Code, analyse
from .matching import Mended
from .messages import Run


@dataclass(frozen=True)
class Step:
    place: int  # among the notebook's entries
    code: Code
    run: Run
    is_students: bool


def program(mended: Mended, assignment: Assignment) -> list[Step]:
    cells = {cell.id: cell for cell in assignment.cells}
    steps, settled = [], frozenset[str]()  # names last bound by a set-up or an answer cell
    for place, code in sorted(_needed(mended, assignment)):
        cell = cells.get(mended.entries[place].id)
        role = cell and cell.role
        settled = (
            settled | code.binds if role in (Role.SETUP, Role.ANSWER) else settled - code.binds
        )
        if cell and role is Role.ANSWER:
            run = Run(code.statements, cell.id, cell.names & code.binds, settled)
        else:
            run = Run(code.statements)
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
