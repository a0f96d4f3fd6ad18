"""Sort a download into COURSE/submitted."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ..runner.finding import BROKEN_ZIP, CLUTTER, RECEIPTS
from ..runner.limits import MB
from ..runner.reading import MAX_FILE_MB
from . import released
from .attempts import Attempt, attempt
from .download import File, opened
from .errors import Refusal
from .folder import CONFIG, Course
from .gradebook import name_students, open_gradebook
from .owners import PLAIN, Ambiguous, Upload, uploads
from .register import Register
from .shelf import Shelf


def collect(course: Course, name: str, path: Path) -> Iterator[str]:
    with course.locked(), open_gradebook(course) as book, opened(path) as files:
        notebooks = released.notebooks(course, book, name)
        listed = {f.path: "a hidden or system file" for f in files if CLUTTER.search(f.path)}
        known = {student.id for student in book.students} | course.submissions(name).keys()
        titles = [name, *(notebook.name for notebook in notebooks)]
        kind, found = _recognised(path, [f for f in files if f.path not in listed], titles, known)
        students = _by_student(found, path, kind)
        claimed = {upload.file for upload in found} | {f for f in files if f.path in listed}
        listed |= {file.path: "its name shows no student" for file in files if file not in claimed}

        def attempts() -> Iterator[tuple[str, Attempt]]:
            for student, theirs in students.items():
                yield student, attempt(_contents(theirs, kind, listed), notebooks)

        if all(made.is_wrong_assignment for _, made in attempts()):
            raise Refusal(
                f"Nothing in {path} is {name}. Check the assignment's name and the download."
            )
        if kind != PLAIN:
            name_students(book, {student: theirs[0].name for student, theirs in students.items()})
        shelf = Shelf(course, name, notebooks, Register(book, name))
        outcomes = defaultdict(list)
        for student, made in attempts():
            listed |= made.remarks
            outcome = shelf.place(student, made)
            outcomes[outcome].append(student)
            if outcome not in ("new", "resubmitted", "unchanged"):
                listed |= {upload.file.path: outcome for upload in students[student]}
            elif made.problem and not made.latest:
                listed |= {
                    upload.file.path: f"kept, but {made.problem}"
                    for upload in students[student][:1]
                }

    counts = ", ".join(
        f"{len(outcomes[word])} {word}" for word in ("new", "resubmitted", "unchanged")
    )
    yield f"Read {path} as {kind}: {counts}."
    if new := outcomes["new"]:
        yield f"New: {', '.join(new[:8])}{' and others' * (len(new) > 8)}."
    for file, reason in sorted(listed.items()):
        yield f"  {file}: {reason}."
    if late := sorted(
        {
            upload.student
            for upload in found
            if re.search(r"(^|[/_])LATE_(anon|\d+_\d+_)", upload.file.path)
        }
    ):
        yield f"Late in Canvas, which gives no time, so no penalty applies: {', '.join(late)}."
    if any(upload.time for upload in found) and not course.settings.timezone:
        yield f"To record the times, set c.Autograder.timezone in {CONFIG} and collect again."
    yield f"Next: autograder grade {name}"


def _recognised(
    path: Path, files: list[File], titles: list[str], known: set[str]
) -> tuple[str, list[Upload]]:
    try:
        kind, found = uploads(files, titles, known)
    except Ambiguous as doubt:
        raise Refusal(f"{path}: {doubt}.") from None
    is_lone_zip = kind == PLAIN and len(files) == 1 and files[0].path.lower().endswith(".zip")
    if (
        is_lone_zip
        and found
        and found[0].filename == files[0].path
        and found[0].student not in known
    ):
        raise Refusal(
            f"{path} holds only {files[0].path}. If that is the download, give it instead. "
            "If it is one student's work, put it in a folder that is named for them."
        )
    return kind, found


def _by_student(found: list[Upload], path: Path, kind: str) -> dict[str, list[Upload]]:
    students: dict[str, list[Upload]] = {}
    for upload in found:
        theirs = students.setdefault(upload.student, [])
        if kind == PLAIN and theirs and theirs[0].name != upload.name:
            raise Refusal(
                f"{path}: {theirs[0].name} and {upload.name} would share a folder. Rename one."
            )
        theirs.append(upload)
    if not students:
        raise Refusal(
            f"{path} holds no file whose name shows a student. Give an LMS download as it came, "
            "or a folder that has a folder or a notebook named for each student."
        )
    return students


def _contents(theirs: list[Upload], kind: str, listed: dict[str, str]) -> dict[Upload, bytes]:
    contents, room = {}, MAX_FILE_MB * MB
    for upload in sorted(theirs, key=lambda upload: upload.file.size):
        if kind == "Blackboard" and upload.filename == ".txt":
            listed[upload.file.path] = "Blackboard's receipt"
        elif kind != PLAIN and upload.filename in RECEIPTS:
            listed[upload.file.path] = "the time is the LMS's to give"
        elif (room := room - upload.file.size) < 0:
            listed[upload.file.path] = f"past the limit of {MAX_FILE_MB} MB for a student"
        else:
            try:
                contents[upload] = upload.file.read()
            except BROKEN_ZIP as error:
                listed[upload.file.path] = f"cannot be read ({error})"
    return contents
