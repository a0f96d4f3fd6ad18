"""Put each student's totals in their row of an LMS's file."""

from collections.abc import Iterator
from typing import Any

from .errors import Refusal
from .grades import Grades
from .lms_sheet import LmsSheet, Row


def fill(
    lms: LmsSheet,
    everything: list[Grades],
    students: dict[str, Any],
    column: str | None,
    named: bool,
) -> Iterator[str]:
    """`named` is whether the instructor asked for these assignments by name."""
    rows = _rows(lms, students)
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


def _rows(lms: LmsSheet, students: dict[str, Any]) -> dict[str, Row]:
    # An id from the LMS is matched with the LMS's id alone, since a login may be a number too.
    by_id = {s.lms_user_id: key for key, s in students.items() if s and s.lms_user_id}
    by_login = {key.casefold(): key for key in students.keys() - by_id.values()}
    rows = {}
    for row in lms.rows:
        logins = (by_login.get(login.casefold()) for login in [*row.logins, row.lms_id])
        if key := by_id.get(row.lms_id) or next(filter(None, logins), None):
            rows[key] = row
    return rows
