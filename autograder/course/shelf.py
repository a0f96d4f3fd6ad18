"""The work collected so far. Whatever is replaced moves to COURSE/superseded."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from ..runner.assignment import Assignment
from ..runner.finding import RECEIPTS, files_in, find
from ..runner.reading import Unreadable
from .attempts import Attempt
from .download import Upload
from .files import write_folder, write_whole
from .folder import Course
from .gradebook import Register
from .late import in_utc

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
        if _digest(present) == _digest(made.files):
            for name, content in receipts.items():
                if not (folder / name).exists() or (folder / name).read_bytes() != content:
                    write_whole(folder / name, content)
            return "unchanged"
        if reason := self._why_not(made, folder, present, history):
            if not (history / _digest(made.files)).exists():
                write_folder(history / _digest(made.files), made.files)
            return f"{reason}; this one is kept in {history}"
        self.register.reopen([student])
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
        if not any(_holds(present, notebook) for notebook in self.notebooks):
            return ""
        if not made.latest:
            return f"{made.problem or 'it holds no notebook'}, so the earlier work counts"
        before = (folder / ORDER).read_text() if (folder / ORDER).exists() else ""
        if before and before.split()[:1] == made.latest.order.split()[:1]:
            is_older = made.latest.order < before
        else:
            is_older = (history / _digest(made.files)).exists()
        return "later work was collected before" if is_older else ""


def _holds(files: Mapping[str, bytes], notebook: Assignment) -> bool:
    try:
        find(files, notebook)
    except Unreadable:
        return False
    return True


def _digest(files: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name in sorted(files.keys() - set(RECEIPTS)):
        digest.update(name.encode() + hashlib.sha256(files[name]).digest())
    return digest.hexdigest()[:12]
