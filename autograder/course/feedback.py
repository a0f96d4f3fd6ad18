"""What is kept for each student: the result, the marker's notebook, and a feedback page."""

import math
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from ..runner.assignment import Assignment, Cell, Role
from ..runner.finding import RECEIPTS
from ..runner.result import Entry, Result
from .autograded import autograded
from .files import write_whole
from .folder import Course
from .marks import Sheet
from .pages import render


@dataclass
class Question:
    heading: str
    statement: list[Cell] = field(default_factory=list)
    answers: list[Cell] = field(default_factory=list)
    graded: list[Cell] = field(default_factory=list)
    section: str = ""  # of the book, as PAGE or PAGE#ANCHOR


def questions(assignment: Assignment) -> list[Question]:
    """The cells under each heading that has marks."""
    found: list[Question] = []
    for cell in assignment.cells:
        if not found or found[-1].heading != cell.heading:
            found.append(Question(cell.heading))
        question = found[-1]
        question.section = cell.released["metadata"].get("section", question.section)
        if cell.role is Role.ANSWER:
            question.answers.append(cell)
        elif not cell.is_code and not question.answers:
            question.statement.append(cell)
        if cell.points is not None:
            question.graded.append(cell)
    return [question for question in found if question.graded or question.answers]


class Returns:
    """Writes the files of one notebook of an assignment."""

    def __init__(self, course: Course, name: str, notebook: Assignment) -> None:
        self.course, self.name, self.notebook = course, name, notebook
        self.questions = questions(notebook)

    def keep(self, result: Result, sheet: Sheet, submitted: Path) -> None:
        marked = self.course.path("autograded", self.name, sheet.student)
        write_whole(marked / f"{self.notebook.name}.ipynb", autograded(result, self.notebook))
        write_whole(self._result_file(sheet), msgspec.json.encode(result))
        for name, content in self.notebook.data.items():
            if name.lower().endswith(
                (".png", ".jpg", ".jpeg", ".gif", ".svg")
            ):  # shown in its text
                write_whole(marked / name, content)
        feedback = self._write_page(result, sheet).parent
        for receipt in RECEIPTS:  # nbgrader needs them to return feedback through its exchange
            if (submitted / receipt).is_file() and not (submitted / receipt).is_symlink():
                for folder in (marked, feedback):
                    write_whole(folder / receipt, (submitted / receipt).read_bytes())

    def refresh(self, sheet: Sheet) -> None:
        """Bring a page up to date with the gradebook, without running anything."""
        if (stored := self._result_file(sheet)).exists():
            self._write_page(msgspec.json.decode(stored.read_bytes(), type=Result), sheet)

    def _result_file(self, sheet: Sheet) -> Path:
        folder = self.course.path("autograded", self.name, sheet.student)
        return folder / f".{self.notebook.name}.result.json"

    def _write_page(self, result: Result, sheet: Sheet) -> Path:
        path = self.course.path("feedback", self.name, sheet.student) / f"{self.notebook.name}.html"
        entries: dict[str, Entry] = {entry.id: entry for entry in result.entries}
        page = render(
            "feedback.html",
            title=self.notebook.cells[0].heading,
            questions=self.questions,
            result=result,
            entries=entries,
            others=[e for e in result.entries if not e.id and (e.figures or e.error)],
            sheet=sheet,
            hours_late=math.ceil(sheet.seconds_late / 3600),
            book=self.course.settings.book_url.rstrip("/"),
        )
        write_whole(path, page)
        return path
