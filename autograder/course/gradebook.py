"""nbgrader's gradebook, read and written many students at a time.

Its own methods commit every row, which takes longer than grading does.
"""

import os
import re
import sysconfig
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from nbgrader import api
from sqlalchemy import Connection, bindparam, case, insert, select, update
from sqlalchemy.exc import DatabaseError, SAWarning

from ..runner.assignment import Assignment
from ..runner.result import Result
from .errors import Refusal
from .folder import Course
from .late import late_policy
from .marks import Mark, Sheet

STUDENTS = api.Student.__table__
SUBMISSIONS = api.SubmittedAssignment.__table__
NOTEBOOKS = api.SubmittedNotebook.__table__
GRADES = api.Grade.__table__
COMMENTS = api.Comment.__table__


@contextmanager
def open_gradebook(course: Course) -> Iterator[Any]:
    # To make a new one, nbgrader runs alembic, which is on the PATH only if the venv is active.
    os.environ["PATH"] = os.pathsep.join(
        [sysconfig.get_path("scripts"), os.environ.get("PATH", "")]
    )
    warnings.filterwarnings("ignore", category=SAWarning)  # about nbgrader's own code
    try:
        with api.Gradebook(
            course.layout.db_url, course.layout.course_id or "default_course"
        ) as book:
            yield book
    except DatabaseError as error:
        raise Refusal(
            f"{course.layout.db_url}: {error.orig}. The grades stored before are kept. "
            "Remove the cause and run this again."
        ) from error


def find_assignment(book: Any, name: str) -> Any:
    try:
        return book.find_assignment(name)
    except api.MissingEntry:
        known = ", ".join(sorted(assignment.name for assignment in book.assignments)) or "none"
        raise Refusal(
            f"The gradebook has no assignment {name} (it has: {known}). "
            "Check the name, or run `autograder release`."
        ) from None


def name_students(book: Any, names: Mapping[str, str]) -> None:
    """Enter students under their ids in the LMS. A name that is there already stays."""
    known = {student.id: student for student in book.students}
    for key, name in names.items():
        student = known.get(key) or api.Student(id=key)
        student.lms_user_id = student.lms_user_id or key
        if not (student.first_name or student.last_name):
            last, _, first = re.sub("[<>]", "", name).partition(",")
            student.last_name, student.first_name = last or None, first.strip() or None
        book.db.add(student)
    book.db.commit()


class Register:
    """The rows of one assignment."""

    def __init__(self, course: Course, book: Any, name: str) -> None:
        assignment = find_assignment(book, name)
        self.engine, self.policy = book.engine, late_policy(course.config)
        self.id, self.due = assignment.id, assignment.duedate
        self.notebooks = {notebook.name: notebook.id for notebook in assignment.notebooks}
        self.graded: dict[str, dict[str, Any]] = {}  # by notebook, then by grade id
        self.commented: dict[str, dict[str, Any]] = {}
        for notebook in assignment.notebooks:
            tasks = notebook.task_cells
            self.graded[notebook.name] = {
                c.name: (c.id, c.max_score) for c in notebook.grade_cells + tasks
            }
            self.commented[notebook.name] = {c.name: c.id for c in notebook.solution_cells + tasks}
        book.db.rollback()  # ends the session's read, so that it blocks no write

    def record(
        self, notebook: str, results: Mapping[str, Result], times: Mapping[str, datetime | None]
    ) -> None:
        """Store automatic scores, all or none. What a marker typed is never touched."""
        with self.engine.begin() as db:
            self._enrol(db, results)
            rows = self._rows(db, notebook, results)
            moved = [row for row in rows if row.timestamp != times[row.student]]
            if again := [row.id for row in moved if row.timestamp]:
                self._reopen(db, GRADES.c.notebook_id.in_(again))
            _update(
                db,
                SUBMISSIONS,
                [{"row": r.submission, "timestamp": times[r.student]} for r in moved],
            )
            scores = [
                {
                    "cell": cell,
                    "notebook": row.id,
                    "score": outcome.score,
                    "waits": outcome.score is None,
                }
                for row in rows
                for name, (cell, _) in self.graded[notebook].items()
                if (outcome := results[row.student].outcomes[name])
            ]
            if scores:
                waits = case(
                    (GRADES.c.manual_score.is_(None), bindparam("waits")),
                    else_=GRADES.c.needs_manual_grade,
                )
                statement = update(GRADES).values(
                    auto_score=bindparam("score"), needs_manual_grade=waits
                )
                place = (
                    GRADES.c.cell_id == bindparam("cell"),
                    GRADES.c.notebook_id == bindparam("notebook"),
                )
                db.execute(statement.where(*place), scores)

    def reopen(self, students: Collection[str]) -> None:
        """These students have handed in again, so no mark of theirs is final any more."""
        with self.engine.begin() as db:
            rows = [
                row for notebook in self.notebooks for row in self._rows(db, notebook, students)
            ]
            self._reopen(db, GRADES.c.notebook_id.in_([row.id for row in rows]))

    def reprice(self, notebook: Assignment) -> None:
        """A mark means nothing once its cell is out of other points."""
        stored = self.graded[notebook.name]
        cells = [stored[c.id][0] for c in notebook.graded if stored[c.id][1] != c.points]
        with self.engine.begin() as db:
            self._reopen(db, GRADES.c.cell_id.in_(cells))

    def sheets(self, notebook: str, students: Collection[str] | None = None) -> dict[str, Sheet]:
        """The marks, with each late penalty brought up to date with them."""
        with self.engine.begin() as db:
            rows = self._rows(db, notebook, students)
            sheets = {row.id: self._sheet(row) for row in rows}
            flagged = {row.id for row in rows if row.flagged}
            graded = {
                cell: (name, points) for name, (cell, points) in self.graded[notebook].items()
            }
            for grade in _of_cells(db, GRADES, graded, sheets):
                name, points = graded[grade.cell_id]
                stale = grade.needs_manual_grade and grade.notebook_id in flagged
                sheets[grade.notebook_id].marks[name] = Mark(
                    points, grade.auto_score, grade.manual_score, grade.extra_credit or 0, stale
                )
            commented = {cell: name for name, cell in self.commented[notebook].items()}
            for comment in _of_cells(
                db, COMMENTS, commented, sheets, COMMENTS.c.manual_comment != ""
            ):
                sheets[comment.notebook_id].comments[commented[comment.cell_id]] = (
                    comment.manual_comment
                )
            for sheet in sheets.values():
                sheet.penalty = self._penalty(sheet)
            _update(
                db,
                NOTEBOOKS,
                [
                    {"row": row.id, "late_submission_penalty": sheets[row.id].penalty or None}
                    for row in rows
                    if sheets[row.id].penalty != (row.late_submission_penalty or 0)
                ],
            )
        return {sheet.student: sheet for sheet in sheets.values()}

    def _sheet(self, row: Any) -> Sheet:
        name = " ".join(filter(None, [row.first_name, row.last_name]))
        if not (self.due and row.timestamp):
            return Sheet(row.student, name)
        due = self.due + row.extension if row.extension else self.due
        return Sheet(row.student, name, max(0, (row.timestamp - due).total_seconds()))

    def _penalty(self, sheet: Sheet) -> float:
        if not sheet.seconds_late:
            return 0
        penalty = self.policy.late_submission_penalty(
            sheet.student, sheet.earned, sheet.seconds_late
        )
        return min(max(penalty or 0, 0), max(sheet.earned, 0))

    def _rows(self, db: Connection, notebook: str, students: Collection[str] | None) -> list[Any]:
        query = (
            select(NOTEBOOKS, SUBMISSIONS.c.timestamp, SUBMISSIONS.c.extension)
            .add_columns(SUBMISSIONS.c.id.label("submission"), STUDENTS.c.id.label("student"))
            .add_columns(STUDENTS.c.first_name, STUDENTS.c.last_name)
            .select_from(SUBMISSIONS.join(NOTEBOOKS).join(STUDENTS))
            .where(SUBMISSIONS.c.assignment_id == self.id)
            .where(NOTEBOOKS.c.notebook_id == self.notebooks[notebook])
        )
        if students is not None:
            query = query.where(SUBMISSIONS.c.student_id.in_(list(students)))
        return list(db.execute(query))

    def _enrol(self, db: Connection, students: Collection[str]) -> None:
        """Add the empty rows that `Gradebook.add_submission` would."""
        known = select(STUDENTS.c.id).where(STUDENTS.c.id.in_(list(students)))
        entered = select(SUBMISSIONS.c.student_id).where(
            SUBMISSIONS.c.assignment_id == self.id, SUBMISSIONS.c.student_id.in_(list(students))
        )
        new: dict[Any, list[dict[str, str]]] = {
            table: [] for table in (STUDENTS, SUBMISSIONS, NOTEBOOKS, GRADES, COMMENTS)
        }

        def add(table: Any, **columns: str) -> str:
            new[table].append(row := {"id": api.new_uuid()} | columns)
            return str(row["id"])

        for student in set(students).difference(db.scalars(known)):
            add(STUDENTS, id=student)
        for student in set(students).difference(db.scalars(entered)):
            submission = add(SUBMISSIONS, assignment_id=self.id, student_id=student)
            for name, notebook in self.notebooks.items():
                row = add(NOTEBOOKS, assignment_id=submission, notebook_id=notebook)
                for cell, _ in self.graded[name].values():
                    add(GRADES, notebook_id=row, cell_id=cell)
                for cell in self.commented[name].values():
                    add(COMMENTS, notebook_id=row, cell_id=cell)
        for table, rows in new.items():
            if rows:
                db.execute(insert(table), rows)

    def _reopen(self, db: Connection, which: Any) -> None:
        """Manual marks are kept, but their notebooks are flagged and they wait to be confirmed."""
        db.execute(update(GRADES).where(which).values(auto_score=None, needs_manual_grade=True))
        marked = select(GRADES.c.notebook_id).where(which, GRADES.c.manual_score.is_not(None))
        db.execute(update(NOTEBOOKS).where(NOTEBOOKS.c.id.in_(marked)).values(flagged=True))


def _of_cells(
    db: Connection, table: Any, cells: Collection[str], notebooks: Collection[str], *more: Any
) -> Any:
    place = table.c.cell_id.in_(list(cells)), table.c.notebook_id.in_(list(notebooks))
    return db.execute(select(table).where(*place, *more))


def _update(db: Connection, table: Any, changes: list[dict[str, Any]]) -> None:
    if changes:
        db.execute(update(table).where(table.c.id == bindparam("row")), changes)
