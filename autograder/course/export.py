"""Grades as CSV. A total that is not known is left blank, never written as 0."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..runner.assignment import Assignment
from . import released
from .errors import Refusal
from .feedback import Returns
from .folder import Course
from .gradebook import Register, open_gradebook
from .lms_sheet import LmsSheet, read_sheet
from .marks import Sheet
from .pages import number
from .spreadsheet import Table

COMPLETE, WAITING, NOT_GRADED, ABSENT = "complete", "waiting for a marker", "not graded", "absent"


@dataclass
class Grades:
    """Of one assignment."""

    name: str
    notebooks: list[Assignment]
    sheets: list[dict[str, Sheet]]  # for each notebook, by student
    handed_in: set[str]
    partial: bool

    @property
    def points(self) -> float:
        return sum(cell.points or 0 for notebook in self.notebooks for cell in notebook.graded)

    def of(self, student: str) -> list[Sheet]:
        return [sheets[student] for sheets in self.sheets if student in sheets]

    def status(self, student: str) -> str:
        if not any(sheet.is_graded for sheet in self.of(student)):
            return NOT_GRADED if student in self.handed_in else ABSENT
        return WAITING if any(sheet.waiting for sheet in self.of(student)) else COMPLETE

    def total(self, student: str) -> float | None:
        is_known = self.status(student) in ((COMPLETE, WAITING) if self.partial else (COMPLETE,))
        return sum(sheet.total for sheet in self.of(student)) if is_known else None


def export(
    course: Course,
    names: Sequence[str],
    to: Path,
    into: Path | None,
    column: str | None,
    partial: bool,
) -> Iterator[str]:
    if to.is_dir() or to.suffix in (".db", ".ipynb", ".py"):
        raise Refusal(f"{to} is no place for CSV. Give --to a file name such as grades.csv.")
    lms = read_sheet(into) if into else None
    with course.locked(), open_gradebook(course) as book:
        handed_in = [
            a.name for a in book.assignments if a.submissions or course.submissions(a.name)
        ]
        everything = [_grades(course, book, name, partial) for name in names or sorted(handed_in)]
        if not everything:
            raise Refusal(
                f"{course.root} holds no work yet. Run `autograder collect` and `grade` first."
            )
        students = {student.id: student for student in book.students}
        ids = sorted(
            students.keys() | {student for grades in everything for student in grades.handed_in}
        )
        if lms:
            yield from _fill(
                lms, everything, {key: students.get(key) for key in ids}, column, bool(names)
            )
        (lms.table if lms else _table(everything, ids, students)).write(to)
    for grades in everything:
        counts = Counter(map(grades.status, ids))
        yield (
            f"{grades.name}: "
            + ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
            + "."
        )
        if counts[WAITING] and not partial:
            yield f"  {counts[WAITING]} totals are blank for now. --partial gives the marks so far."
    yield f"Wrote {to}."


def _grades(course: Course, book: Any, name: str, partial: bool) -> Grades:
    notebooks, register = released.notebooks(course, book, name), Register(course, book, name)
    sheets = [register.sheets(notebook.name) for notebook in notebooks]
    for notebook, theirs in zip(notebooks, sheets, strict=True):
        returns = Returns(course, name, notebook)
        for sheet in theirs.values():
            returns.refresh(sheet)
    return Grades(name, notebooks, sheets, set(course.submissions(name)), partial)


def _table(everything: list[Grades], ids: list[str], students: dict[str, Any]) -> Table:
    def text(value: float | None) -> str:
        return "" if value is None else number(value)

    columns = {
        "student": ids,
        "last name": [getattr(students.get(key), "last_name", None) or "" for key in ids],
        "first name": [getattr(students.get(key), "first_name", None) or "" for key in ids],
    }
    for grades in everything:
        for notebook, sheets in zip(grades.notebooks, grades.sheets, strict=True):
            prefix = grades.name if len(grades.notebooks) == 1 else f"{grades.name} {notebook.name}"
            for cell in notebook.graded:
                scores = (
                    sheets[key].marks[cell.id].score if key in sheets else None for key in ids
                )
                columns[f"{prefix} {cell.id}"] = list(map(text, scores))
        penalties = (sum(sheet.penalty for sheet in grades.of(key)) or None for key in ids)
        columns[f"{grades.name} late penalty"] = list(map(text, penalties))
        columns[f"{grades.name} total"] = [text(grades.total(key)) for key in ids]
        columns[f"{grades.name} out of"] = [text(grades.points)] * len(ids)
        columns[f"{grades.name} status"] = list(map(grades.status, ids))
    return Table([list(columns), *map(list, zip(*columns.values(), strict=True))])


def _fill(
    lms: LmsSheet,
    everything: list[Grades],
    students: dict[str, Any],
    column: str | None,
    named: bool,
) -> Iterator[str]:
    # An id from the LMS is matched with the LMS's id alone, since a login may be a number too.
    by_id = {s.lms_user_id: key for key, s in students.items() if s and s.lms_user_id}
    by_login = {key.casefold(): key for key in students.keys() - by_id.values()}
    rows = {}
    for row in lms.rows:
        logins = (by_login.get(login.casefold()) for login in [*row.logins, row.lms_id])
        if key := by_id.get(row.lms_id) or next(filter(None, logins), None):
            rows[key] = row
    present = [grades for grades in everything if grades.handed_in & rows.keys()]
    if not present:
        raise Refusal(
            f"No student in {lms.path} has work here. Check that it is this course's file."
        )
    if (column or lms.is_for_one_assignment) and len(present) > 1:
        names = ", ".join(grades.name for grades in present)
        raise Refusal(
            f"{lms.path} takes one assignment at a time. Name one after `export`: {names}."
        )

    places = {
        grades.name: next(iter(lms.points))
        if lms.is_for_one_assignment
        else lms.column(column or grades.name)
        for grades in present
    }
    for grades in present:
        if (place := places[grades.name]) is None:
            if named or set(places.values()) == {None}:
                raise lms.no_column(column or grades.name)
            yield f"{lms.path} has no column for {grades.name}, so that is left out."
            continue
        for key, row in rows.items():
            if (total := grades.total(key)) is not None:
                lms.fill(row, place, total / (grades.points or 1))
        yield f"Filled in the column {lms.table.rows[0][place]}."
        if lost := sorted(grades.handed_in - rows.keys()):
            yield f"  {lms.path} has no row for: {', '.join(lost)}."
