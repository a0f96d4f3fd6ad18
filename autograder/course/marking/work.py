"""What a student handed in, and the part of it that answers one question."""

import hashlib
import re
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

import msgspec

from ...checks.maths.derivation import Step, compare_derivation
from ...checks.verdict import Status
from ...runner.assignment import Role
from ...runner.judge import digests
from ...runner.result import Entry, Result
from ...runner.submission.files import RECEIPTS, files_in, find, unzipped
from ...runner.submission.notebook import EMBEDDED, Unreadable
from ..folder import Course
from ..gradebook.marksheet import Answer

# What a browser shows without running it, by a file's first bytes. SVG can hold script.
VIEWABLE = {
    rb"\x89PNG": "image/png",
    rb"\xff\xd8\xff": "image/jpeg",
    rb"GIF8": "image/gif",
    rb"RIFF....WEBP": "image/webp",
    rb"%PDF-": "application/pdf",
}
NOT_GRADED = "This work has not been graded yet."
REPLACED = "The student has handed in again since this was graded."


class File(NamedTuple):
    name: str
    content: bytes

    @property
    def kind(self) -> str:
        kinds = (kind for start, kind in VIEWABLE.items() if re.match(start, self.content, re.S))
        return next(kinds, "application/octet-stream")


class Likeness(NamedTuple):
    """Answers sort by this, which brings like ones together in an order that tells no names."""

    group: str
    text: str


class Work:
    """One answer as `grade` last stored it: `Work(course, "quiz", answer, [], "").places`."""

    def __init__(
        self, course: Course, name: str, answer: Answer, siblings: Collection[str], given: str
    ) -> None:
        self.cell, self.notebook = answer.question.cell, answer.question.notebook
        self.siblings, self.given, student = siblings, given, answer.student
        self.folder = course.path("submitted", name, student)
        stored = course.path("autograded", name, student) / f".{self.notebook.name}.result.json"
        self.result = Result((), {})
        with suppress(FileNotFoundError, msgspec.DecodeError):  # which `obstacle` then reports
            self.result = msgspec.json.decode(stored.read_bytes(), type=Result)
        self.outcome = self.result.outcomes.get(self.cell.id)

    @property
    def version(self) -> str:
        return _digest(self.result.files, [entry.source for entry in self.result.entries])

    @property
    def obstacle(self) -> str:
        """Why this cannot be marked now, if it cannot.

        The files tell, since the gradebook and the result change one after the other.
        """
        if not self.outcome:
            return NOT_GRADED
        current, _ = self._handed_in
        is_known = current and self.result.files is not None
        return REPLACED if is_known and current != self.result.files else ""

    @property
    def files(self) -> list[File]:
        """Those beside the notebook, such as a photograph of a proof."""
        return self._handed_in[1]

    @cached_property
    def places(self) -> list[int]:
        """Of the entries that hold the answer: its own cells, and those added under its heading."""
        cell, entries = self.cell, self.result.entries
        own = {cell.id} | {answer for answer, _ in self.notebook.tested.get(cell.id, ())}
        own |= {other.id for other in self.notebook.cells if other.checks == cell.id}
        headings, heading = {c.id: c.heading for c in self.notebook.cells}, ""
        found = []
        for place, entry in enumerate(entries):
            heading = headings.get(entry.id, heading)
            # With nothing in its own cell, the answer may be anywhere.
            is_near = heading == cell.heading or (self.is_blank and entry.is_code == cell.is_code)
            if entry.source.strip() and (entry.id in own or (entry.is_added and is_near)):
                found.append(place)
        return found

    @cached_property
    def is_blank(self) -> bool:
        sources = (
            entry.source.strip() for entry in self.result.entries if entry.id == self.cell.id
        )
        return self.cell.role is not Role.TEST and next(sources, "") in (
            "",
            self.cell.given.strip(),
        )

    @property
    def entries(self) -> list[Entry]:
        return [self.result.entries[place] for place in self.places]

    @property
    def strays(self) -> list[Entry]:
        """Text that the student added elsewhere, which may be more of the answer."""
        others = (e for place, e in enumerate(self.result.entries) if place not in self.places)
        return [e for e in others if e.is_added and not e.is_code and e.source.strip()]

    @property
    def steps(self) -> tuple[Step, ...]:
        """The verdict on each =, if the question declares its symbols."""
        text = "\n\n".join(entry.source for entry in self.entries if not entry.is_code)
        return _judged(EMBEDDED.sub("", text), self.given) if self.given else ()

    @property
    def likeness(self) -> Likeness:
        words = [_without_spacing(entry) for entry in self.entries]
        pictures = [entry.attachments for entry in self.entries if entry.attachments]
        files = self.result.files or {}
        # An answer that may go on out of sight is like no other.
        beside = files if len(files) > 1 or self.result.problem or self.strays else {}
        text = _digest(self.cell.id, words, pictures, beside, self.outcome and self.outcome.kind)
        verdicts = [(step.sign, step.kind) for step in self.steps]
        is_judged = any(s.status != Status.INCONCLUSIVE and not s.is_definition for s in self.steps)
        is_typed = not (pictures or beside)
        return Likeness(_digest(self.cell.id, verdicts) if is_judged and is_typed else text, text)

    @cached_property
    def _handed_in(self) -> tuple[dict[str, str], list[File]]:
        """The digests of the files as they are now, and those that are not the notebook."""
        files: dict[str, bytes] = {}
        try:
            found = find(files := files_in(self.folder), self.notebook, self.siblings)
        except Unreadable:
            found = None
        opened, _ = unzipped(files)
        others = found.others if found else sorted(opened.keys() - set(RECEIPTS))
        extras = found.extras if found else {}
        return digests(files | extras), [
            File(name, opened[name]) for name in others if name in opened
        ]


@lru_cache(maxsize=20_000)
def _judged(text: str, given: str) -> tuple[Step, ...]:
    try:
        return compare_derivation(text, given).details
    except Exception as error:  # one answer must not stop a class, and a marker can do without
        return (Step(Status.INCONCLUSIVE, hint=f"The steps could not be judged: {error}"),)


def _without_spacing(entry: Entry) -> list[str]:
    """Code keeps its lines and their indentation, which have meaning."""
    if not entry.is_code:
        return ["".join(entry.source.split())]
    lines = filter(str.strip, entry.source.splitlines())
    return [re.sub(r"(?<=\S)\s+", "", line) for line in lines]


def _digest(*values: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(values)).hexdigest()[:16]
