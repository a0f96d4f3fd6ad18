"""The work collected so far. Whatever is replaced moves to COURSE/superseded."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from ..runner.assignment import Assignment
from ..runner.finding import RECEIPTS, files_in, find
from ..runner.reading import Unreadable
from .attempts import Attempt
from .files import write_folder, write_whole
from .folder import Course
from .late import in_utc
from .owners import Upload
from .register import Register

ORDER = ".order"  # lets a later run tell an older download from a resubmission


class Shelf:
    def __init__(
        self, course: Course, name: str, notebooks: list[Assignment], register: Register
    ) -> None:
        self.course, self.name, self.notebooks, self.register = course, name, notebooks, register

    def place(self, student: str, made: Attempt) -> str:
        """Returns "new", "resubmitted", "unchanged", or why earlier work still counts."""
        folder = self.course.path("submitted", self.name, student)
        history = self.course.path("superseded", self.name, student)
        if made.earlier and not (history / _digest(made.earlier)).exists():
            write_folder(history / _digest(made.earlier), made.earlier)
        receipts = self._receipts(made.latest)
        if not folder.exists():
            write_folder(folder, made.files | receipts)
            return "new"
        try:
            present = files_in(folder)
        except Unreadable:
            present = {}
        if all(present.get(name) == made.files[name] for name in made.files.keys() - set(RECEIPTS)):
            for name, content in receipts.items():
                if not (folder / name).exists() or (folder / name).read_bytes() != content:
                    write_whole(folder / name, content)
            return "unchanged"
        if not made.latest and present.keys().isdisjoint(made.files) and not made.has_notebook:
            self.register.reopen(student)  # it may be a proof, sent afterwards
            for name, content in made.files.items():
                write_whole(folder / name, content)
            return "resubmitted"
        if reason := self._why_not(made, folder, present, history):
            if not (history / _digest(made.files)).exists():
                write_folder(history / _digest(made.files), made.files)
            return f"{reason}; this one is kept in {history}"
        self.register.reopen(student)
        old = history / _digest(present)
        write_folder(folder, made.files | receipts, None if old.exists() else old)
        return "resubmitted"

    def _receipts(self, latest: Upload | None) -> dict[str, bytes]:
        receipts = {ORDER: latest.order} if latest and latest.order else {}
        if latest and latest.time and (zone := self.course.settings.timezone):
            receipts["timestamp.txt"] = f"{in_utc(latest.time, zone)} UTC"
        return {name: text.encode() for name, text in receipts.items()}

    def _why_not(
        self, made: Attempt, folder: Path, present: Mapping[str, bytes], history: Path
    ) -> str:
        """The reason, if any, to keep what is there."""
        if not any(_has_answers(present, notebook) for notebook in self.notebooks):
            return ""
        if not made.answered:
            cause = made.problem if made.problem and not made.latest else "it has no answers"
            return f"{cause}, so the earlier work counts"
        order = made.latest.order if made.latest else ""
        before = (folder / ORDER).read_text() if (folder / ORDER).exists() else ""
        if before and before.split()[:1] == order.split()[:1]:
            is_older = order < before
        else:
            is_older = (history / _digest(made.files)).exists()
        return "later work was collected before" if is_older else ""


def _has_answers(files: Mapping[str, bytes], notebook: Assignment) -> bool:
    try:
        return find(files, notebook).answered > 0
    except Unreadable:
        return False


def _digest(files: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name in sorted(files.keys() - set(RECEIPTS)):
        digest.update(name.encode() + hashlib.sha256(files[name]).digest())
    return digest.hexdigest()[:12]
