"""Work out which of the cells handed in is which, and mend the notebook around them."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile

from .assignment import Assignment, Cell, Role
from .code import analyse
from .reading import Document, Handed
from .result import Entry

RETURN = re.compile(r"^\s+return\b", re.MULTILINE)


@dataclass(frozen=True)
class Mended:
    """Every cell of the assignment once, among the student's own, in the student's order."""

    entries: tuple[Entry, ...]
    edited: dict[str, str]  # the student's version of the instructor's code cells
    missing: frozenset[str]  # answers that were not found
    blank: frozenset[str]  # answers that were left as they were given
    notes: tuple[str, ...]
    unseen: frozenset[str] = frozenset()  # answers that the student's release did not ask for

    @cached_property
    def has_own_code(self) -> bool:
        return any(entry.is_code and not entry.id for entry in self.entries)


def mend(document: Document, assignment: Assignment) -> Mended:
    handed = document.cells
    copies = _copies(handed, assignment)
    places = {
        cell.id: place
        for cell in assignment.cells
        if (place := _place(cell, copies, handed, assignment)) is not None
    }
    standing_at = defaultdict(list)
    for cell in assignment.cells:
        if cell.id in places:
            standing_at[places[cell.id]].append(cell)

    entries, edited, blank = [], {}, set()
    origin = {index: cell for cell in assignment.cells for index in copies[cell.id]}
    for index, theirs in enumerate(handed):
        own = Entry("", theirs.is_code, theirs.source, theirs.attachments)
        if index not in standing_at and not _is_untouched(theirs, origin.get(index)):
            entries.append(own)
        for cell in standing_at.get(index, ()):
            untouched = _is_untouched(theirs, cell)
            if cell.role is Role.ANSWER:
                entries.append(Entry(cell.id, cell.is_code, theirs.source, theirs.attachments))
                blank |= {cell.id} if untouched else set()
                continue
            versions = [Entry(cell.id, cell.is_code)]
            if not untouched and cell.role is Role.TEST:
                edited[cell.id] = theirs.source
            elif not untouched:  # both run, and the last word goes to whoever owns the cell
                versions.insert(0 if cell.is_locked else 1, own)
            entries += versions

    missing = frozenset(cell.id for cell in assignment.having(Role.ANSWER) if cell.id not in places)
    notes = _notes(document, assignment, copies, places)
    unseen = missing.difference(document.answers) if document.answers else frozenset()
    return Mended(_completed(entries, assignment), edited, missing, frozenset(blank), notes, unseen)


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _is_untouched(theirs: Handed, cell: Cell | None) -> bool:
    if theirs.attachments and not (cell and cell.released.get("attachments")):
        return False
    given = cell.given if cell else ""
    return theirs.source == given or _squeezed(theirs.source) in ("", _squeezed(given))


def _copies(handed: tuple[Handed, ...], assignment: Assignment) -> dict[str, list[int]]:
    """For each of the instructor's cells, the places of those that carry its id or its text."""
    by_id = {cell.id: cell for cell in assignment.cells}
    by_cell_id = {cell.released.get("id"): cell for cell in assignment.cells}
    texts = defaultdict(list)
    for cell in assignment.cells:
        texts[cell.given.strip()].append(cell)
    copies: dict[str, list[int]] = {cell.id: [] for cell in assignment.cells}
    for index, theirs in enumerate(handed):
        same_text = texts.get(theirs.source.strip(), ())
        found = by_id.get(theirs.grade_id) or by_cell_id.get(theirs.cell_id)
        if len(same_text) == 1 and not (found and found.role is Role.ANSWER):
            found = same_text[0]  # the text outranks the id, which another release may have moved
        if found:
            copies[found.id].append(index)
    return copies


def _place(
    cell: Cell, copies: dict[str, list[int]], handed: tuple[Handed, ...], assignment: Assignment
) -> int | None:
    own = copies[cell.id]
    if cell.role is not Role.ANSWER:
        return max(own, key=lambda i: (_is_untouched(handed[i], cell), -i), default=None)
    if not cell.is_code:
        candidates = own or _gap(cell, copies, handed, assignment)
        return max(candidates, key=lambda i: (not _is_untouched(handed[i], cell), i), default=None)
    return _code_place(cell, copies, handed, assignment)


def _code_place(
    cell: Cell, copies: dict[str, list[int]], handed: tuple[Handed, ...], assignment: Assignment
) -> int | None:
    """The last real attempt, preferring the cell that was given for it, then one above its test."""
    own = copies[cell.id]
    asked = (cell.names & analyse(cell.given).binds) or cell.names

    mentions = {i for name in asked for i, theirs in enumerate(handed) if name in theirs.source}

    later = dropwhile(lambda other: other is not cell, assignment.cells)
    tested_at = next((min(copies[c.id], default=0) for c in later if c.role is Role.TEST), 0)

    def defines(index: int) -> bool:
        return index in mentions and not asked.isdisjoint(analyse(handed[index].source).binds)

    def rank(index: int) -> tuple[bool, ...]:
        source = handed[index].source
        touched = not _is_untouched(handed[index], cell)
        is_stub = "raise NotImplementedError" in source and not RETURN.search(source)
        is_attempt = touched and defines(index) and not is_stub
        is_like_the_stub = any(
            f"def {name}" in source for name in asked if f"def {name}" in cell.given
        )
        return (
            is_attempt,
            index in own,
            touched,
            handed[index].is_code,
            index < tested_at,
            is_like_the_stub,
        )

    def is_python(theirs: Handed) -> bool:  # even if it was turned into a text cell
        return theirs.is_code or not analyse(theirs.source).error

    others = [index for index in mentions if defines(index) and is_python(handed[index])]
    candidates = [*own, *others]
    if not candidates and cell.points is not None:  # code that is marked by hand may define nothing
        candidates = _gap(cell, copies, handed, assignment)
    return max(candidates, key=lambda index: (rank(index), index), default=None)


def _gap(
    cell: Cell, copies: dict[str, list[int]], handed: tuple[Handed, ...], assignment: Assignment
) -> list[int]:
    """The first unclaimed cell of the right type after the statement."""
    position = assignment.cells.index(cell)
    before = copies[assignment.cells[position - 1].id] if position else [-1]
    claimed = {index for places in copies.values() for index in places}
    for index in range(before[-1] + 1, len(handed)) if before else ():
        if index in claimed:
            break
        if handed[index].is_code == cell.is_code:
            return [index]
    return []


def _completed(entries: list[Entry], assignment: Assignment) -> tuple[Entry, ...]:
    """Put absent cells back: as early as they can stand or, from a test on, as late."""
    places = {entry.id: place for place, entry in enumerate(entries)}
    before: defaultdict[int, list[Entry]] = defaultdict(list)
    place = 0
    for cell in assignment.cells:
        if cell.id in places:
            place = places[cell.id] + 1
            continue
        while cell.role is Role.TEST and place < len(entries) and not entries[place].id:
            place += 1
        before[place].append(Entry(cell.id, cell.is_code))
    filled = (e for place, entry in enumerate(entries) for e in (*before.get(place, ()), entry))
    return (*filled, *before[len(entries)])


def _notes(
    document: Document, assignment: Assignment, copies: dict[str, list[int]], places: dict[str, int]
) -> tuple[str, ...]:
    if document.is_script:
        return ("A Python script was handed in. Its code was graded; it has no written answers.",)
    damage = defaultdict(list)
    for cell in assignment.cells:
        if cell.role in (Role.TEXT, Role.ILLUSTRATION, Role.TASK):
            continue
        theirs = document.cells[places[cell.id]] if cell.id in places else None
        if len(copies[cell.id]) > 1:
            damage["Cells stood twice, and the last attempt counts"].append(cell.id)
        if cell.role is not Role.ANSWER:
            if cell.is_locked and not (theirs and theirs.source and _is_untouched(theirs, cell)):
                damage["Given cells were missing or changed, and were restored"].append(cell.id)
        elif theirs is None:
            damage["Answer cells were not found"].append(cell.id)
        elif theirs.grade_id != cell.id:
            damage["Answers were found in cells without their marks"].append(cell.id)
    return tuple(f"{what}: {', '.join(ids)}." for what, ids in damage.items())
