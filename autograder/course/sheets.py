"""Read students' marks from the gradebook, and bring their late penalties up to date."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, select
from traitlets.config import Config

from .late import late_policy
from .marks import Mark, Sheet
from .register import COMMENTS, GRADES, NOTEBOOKS, Register, set_column


class Sheets:
    """Of one notebook."""

    def __init__(self, register: Register, notebook: str, config: Config) -> None:
        self.register, self.notebook, self.policy = register, notebook, late_policy(config)
        self.stored = register.notebooks[notebook]

    def read(self, students: Collection[str] | None = None) -> dict[str, Sheet]:
        with self.register.engine.begin() as db:
            rows = {row.id: row for row in self.register.rows(db, self.notebook, students)}
            sheets = {key: self._blank(row) for key, row in rows.items()}
            for grade in _of(db, GRADES, self.stored.graded, rows):
                name, row = self.stored.graded[grade.cell_id], rows[grade.notebook_id]
                sheets[row.id].marks[name] = Mark(
                    self.stored.points[name],
                    grade.auto_score,
                    grade.manual_score,
                    grade.extra_credit or 0,
                    stale=grade.needs_manual_grade and row.flagged,
                )
            is_written = COMMENTS.c.manual_comment != ""
            for comment in _of(db, COMMENTS, self.stored.commented, rows, is_written):
                name = self.stored.commented[comment.cell_id]
                sheets[comment.notebook_id].comments[name] = comment.manual_comment
            penalties = {}
            for key, sheet in sheets.items():
                sheet.penalty = self._penalty(sheet)
                if sheet.penalty != (rows[key].late_submission_penalty or 0):
                    penalties[key] = sheet.penalty or None
            set_column(db, NOTEBOOKS.c.late_submission_penalty, penalties)
        return {sheet.student: sheet for sheet in sheets.values()}

    def _blank(self, row: Any) -> Sheet:
        name = " ".join(filter(None, [row.first_name, row.last_name]))
        if not (self.register.due and row.timestamp):
            return Sheet(row.student, name)
        due = self.register.due + (row.extension or timedelta())
        return Sheet(row.student, name, max(0, (row.timestamp - due).total_seconds()))

    def _penalty(self, sheet: Sheet) -> float:
        if not sheet.seconds_late:
            return 0
        penalty = self.policy.late_submission_penalty(
            sheet.student, sheet.earned, sheet.seconds_late
        )
        return min(max(penalty or 0, 0), max(sheet.earned, 0))


def _of(
    db: Connection, table: Any, cells: Collection[str], rows: Collection[str], *more: Any
) -> Any:
    """The table's only index starts with the cell, so without `cells` all of it would be read."""
    place = table.c.cell_id.in_(list(cells)), table.c.notebook_id.in_(list(rows))
    return db.execute(select(table).where(*place, *more))
