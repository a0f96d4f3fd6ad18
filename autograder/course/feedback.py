"""What is kept for each student: the result, the marker's notebook, and a feedback page."""

import hashlib
import math
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ..runner.assignment import Assignment, Cell, Role
from ..runner.finding import RECEIPTS
from ..runner.result import Entry, Result
from .autograded import autograded
from .errors import Refusal
from .files import write_whole
from .folder import Course
from .frame import LIBRARY
from .marks import Sheet
from .pages import render

PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg")  # data files that a notebook's text may show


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
        self.questions, self.tests = questions(notebook), _digest(notebook)

    def keep(self, result: Result, sheet: Sheet, submitted: Path) -> None:
        marked = self.course.path("autograded", self.name, sheet.student)
        write_whole(marked / f"{self.notebook.name}.ipynb", autograded(result, self.notebook))
        stamped = replace(result, tests=self.tests)
        write_whole(self._result_file(sheet), msgspec.json.encode(stamped))
        for name, content in self.notebook.data.items():
            if name.lower().endswith(PICTURES):
                write_whole(marked / name, content)
        feedback = self._write_page(result, sheet).parent
        for receipt in RECEIPTS:  # nbgrader needs them to return feedback through its exchange
            if (submitted / receipt).is_file() and not (submitted / receipt).is_symlink():
                for folder in (marked, feedback):
                    write_whole(folder / receipt, (submitted / receipt).read_bytes())

    def refresh(self, sheet: Sheet) -> None:
        """Bring a page up to date with the gradebook, without running anything."""
        if not (stored := self._result_file(sheet)).exists():
            return
        result = msgspec.json.decode(stored.read_bytes(), type=Result)
        can_be_graded = self.course.path("submitted", self.name, sheet.student).is_dir()
        if result.tests not in ("", self.tests) and can_be_graded:
            raise Refusal(
                f"The tests of {self.name} have changed since {sheet.student} was graded. "
                f"Run `autograder grade {self.name}` first."
            )
        self._write_page(result, sheet)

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
            added=self._added(result),
            sheet=sheet,
            hours_late=math.ceil(sheet.seconds_late / 3600),
            book=self.course.settings.book_url.rstrip("/"),
        )
        write_whole(path, page)
        return path

    def _added(self, result: Result) -> dict[str, list[Entry]]:
        """The student's own text, figures and errors, by the heading of their question, if any."""
        asked = {question.heading for question in self.questions}
        headings = {c.id: c.heading if c.heading in asked else "" for c in self.notebook.cells}
        added, heading = defaultdict(list), ""
        for entry in result.entries:
            heading = headings.get(entry.id, heading)
            if entry.is_added and (entry.figures or entry.error or not entry.is_code):
                added[heading].append(entry)
        return added


def _digest(notebook: Assignment) -> str:
    """Of all that decides an automatic score. The judge has its own copy of the library."""
    cells = [c for c in notebook.cells if c.role in (Role.SETUP, Role.TEST) and c.id != LIBRARY]
    deciding = [(cell.source, cell.points) for cell in cells], sorted(notebook.data.items())
    return hashlib.sha256(msgspec.msgpack.encode(deciding)).hexdigest()[:16]
