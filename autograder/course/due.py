"""Store a due date or an extension where nbgrader keeps them."""

from collections.abc import Iterator

from .errors import Refusal
from .folder import Course
from .gradebook import find_assignment, open_gradebook
from .late import parse_due


def set_due(course: Course, name: str, date: str, student: str | None) -> Iterator[str]:
    moment = parse_due(date, course.settings.timezone)
    with course.locked(), open_gradebook(course) as book:
        assignment = find_assignment(book, name)
        if student is None:
            book.update_or_create_assignment(name, duedate=moment)
        elif assignment.duedate is None:
            raise Refusal(f"{name} has no due date to extend. Run this without --student first.")
        elif student not in {known.id for known in book.students} | course.submissions(name).keys():
            raise Refusal(
                f"The gradebook has no student {student}. Give the id that names their folder, "
                f"once their work is collected, or run `nbgrader db student add {student}`."
            )
        else:
            book.update_or_create_student(student)
            book.update_or_create_submission(name, student, extension=moment - assignment.duedate)
    yield f"{name} is due {moment:%Y-%m-%d %H:%M:%S} UTC" + (f" for {student}." if student else ".")
