"""One assignment's rows in the gradebook, written many students at a time.

nbgrader's own methods commit every row, which takes longer than grading does.
"""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any

from nbgrader import api
from sqlalchemy import Connection, bindparam, case, insert, select, update

from ..runner.assignment import Assignment
from ..runner.result import Result
from .gradebook import find_assignment

STUDENTS = api.Student.__table__
SUBMISSIONS = api.SubmittedAssignment.__table__
NOTEBOOKS = api.SubmittedNotebook.__table__
GRADES = api.Grade.__table__
COMMENTS = api.Comment.__table__

STORE_SCORE = (
    update(GRADES)
    .where(GRADES.c.cell_id == bindparam("cell"), GRADES.c.notebook_id == bindparam("row"))
    .values(
        auto_score=bindparam("score"),
        needs_manual_grade=case(
            (GRADES.c.manual_score.is_(None), bindparam("waits")), else_=GRADES.c.needs_manual_grade
        ),
    )
)


class Stored:
    """A notebook as the gradebook knows it. Its cells are listed by the ids of their rows."""

    def __init__(self, notebook: Any) -> None:
        graded = notebook.grade_cells + notebook.task_cells
        self.id: str = notebook.id
        self.graded: dict[str, str] = {cell.id: cell.name for cell in graded}
        self.points: dict[str, float] = {cell.name: cell.max_score for cell in graded}
        self.commented: dict[str, str] = {
            cell.id: cell.name for cell in notebook.solution_cells + notebook.task_cells
        }


class Register:
    def __init__(self, book: Any, name: str) -> None:
        assignment = find_assignment(book, name)
        self.engine, self.id, self.due = book.engine, assignment.id, assignment.duedate
        self.notebooks = {notebook.name: Stored(notebook) for notebook in assignment.notebooks}
        book.db.rollback()  # ends the session's read, so that it blocks no write

    def record(
        self, notebook: str, results: Mapping[str, Result], times: Mapping[str, datetime | None]
    ) -> None:
        """Store automatic scores, all or none. What a marker typed is never touched."""
        with self.engine.begin() as db:
            self._enrol(db, results)
            rows = self.rows(db, notebook, results)
            moved = [row for row in rows if row.timestamp != times[row.student]]
            if again := [row.id for row in moved if row.timestamp]:
                _reopen(db, GRADES.c.notebook_id.in_(again))
            set_column(db, SUBMISSIONS.c.timestamp, {r.submission: times[r.student] for r in moved})
            scores = []
            for row in rows:
                for cell, name in self.notebooks[notebook].graded.items():
                    score = results[row.student].outcomes[name].score
                    scores.append(
                        {"cell": cell, "row": row.id, "score": score, "waits": score is None}
                    )
            if scores:
                db.execute(STORE_SCORE, scores)

    def reopen(self, student: str) -> None:
        """The student has handed in again, so no mark of theirs is final any more."""
        with self.engine.begin() as db:
            rows = [row.id for name in self.notebooks for row in self.rows(db, name, [student])]
            _reopen(db, GRADES.c.notebook_id.in_(rows))

    def reprice(self, notebook: Assignment) -> None:
        """A mark means nothing once its cell is out of other points."""
        stored = self.notebooks[notebook.name]
        repriced = {cell.id for cell in notebook.graded if cell.points != stored.points[cell.id]}
        cells = [cell for cell, name in stored.graded.items() if name in repriced]
        with self.engine.begin() as db:
            _reopen(db, GRADES.c.cell_id.in_(cells))

    def rows(self, db: Connection, notebook: str, students: Collection[str] | None) -> list[Any]:
        """The submitted copies of a notebook, each with its student and its time."""
        query = (
            select(NOTEBOOKS, SUBMISSIONS.c.timestamp, SUBMISSIONS.c.extension)
            .add_columns(SUBMISSIONS.c.id.label("submission"), STUDENTS.c.id.label("student"))
            .add_columns(STUDENTS.c.first_name, STUDENTS.c.last_name)
            .select_from(SUBMISSIONS.join(NOTEBOOKS).join(STUDENTS))
            .where(SUBMISSIONS.c.assignment_id == self.id)
            .where(NOTEBOOKS.c.notebook_id == self.notebooks[notebook].id)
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
            for notebook in self.notebooks.values():
                row = add(NOTEBOOKS, assignment_id=submission, notebook_id=notebook.id)
                for cell in notebook.graded:
                    add(GRADES, notebook_id=row, cell_id=cell)
                for cell in notebook.commented:
                    add(COMMENTS, notebook_id=row, cell_id=cell)
        for table, rows in new.items():
            if rows:
                db.execute(insert(table), rows)


def set_column(db: Connection, column: Any, values: Mapping[str, Any]) -> None:
    """`values` are by the ids of their rows."""
    if changes := [{"row": row, column.name: value} for row, value in values.items()]:
        db.execute(update(column.table).where(column.table.c.id == bindparam("row")), changes)


def _reopen(db: Connection, grades: Any) -> None:
    """Manual marks are kept, but their notebooks are flagged and they wait to be confirmed."""
    db.execute(update(GRADES).where(grades).values(auto_score=None, needs_manual_grade=True))
    marked = select(GRADES.c.notebook_id).where(grades, GRADES.c.manual_score.is_not(None))
    db.execute(update(NOTEBOOKS).where(NOTEBOOKS.c.id.in_(marked)).values(flagged=True))
