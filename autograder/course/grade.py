"""Grade everything that was handed in for an assignment."""

import os
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path

from nbgrader.utils import parse_utc
from tqdm import tqdm

from ..runner.assignment import Assignment
from ..runner.pool import GRADER_FAILED, Job, Pool
from . import released
from .errors import Refusal
from .feedback import Returns
from .files import write_whole
from .folder import Course
from .gradebook import open_gradebook
from .pages import render
from .register import Register
from .report import Report
from .sheets import Sheets

BATCH = 16  # students for each commit
LISTED = 15  # students under each heading of the summary. The report has them all.


def grade(course: Course, name: str, pool: Pool) -> Iterator[str]:
    failures = 0
    with course.locked(), open_gradebook(course) as book:
        notebooks = released.notebooks(course, book, name)
        register = Register(book, name)
        folders = course.submissions(name)
        if not folders:
            raise Refusal(
                f"{course.path('submitted', name, 'STUDENT')} holds no work. "
                f"Run `autograder collect {name} DOWNLOAD` first."
            )
        gradebook = Path(book.engine.url.database or "")
        for notebook in notebooks:
            source = course.path("source", name) / f"{notebook.name}.ipynb"
            secrets = [path for path in (gradebook, source) if path.is_file()]
            job = Job(notebook, [other.name for other in notebooks], secrets)
            report = _grade_notebook(course, name, register, pool, job, folders)
            yield from _summary(report, _write_report(course, name, notebook, register, report))
            failures += sum(why.startswith(GRADER_FAILED) for why in report.not_graded.values())
    yield f"Feedback: {course.path('feedback', name, 'STUDENT')}"
    if failures:
        raise Refusal(
            f"The grader itself failed on {failures} of these. Mark them by hand, or run it again."
        )


def _grade_notebook(
    course: Course, name: str, register: Register, pool: Pool, job: Job, folders: dict[str, Path]
) -> Report:
    notebook = job.assignment
    students = {folder: student for student, folder in folders.items()}
    sheets = Sheets(register, notebook.name, course.config)
    before = sheets.read()
    report, returns = Report(notebook), Returns(course, name, notebook)
    finished = pool.grade(job, list(students))
    with tqdm(
        total=len(students), desc=notebook.name, unit=" students", leave=False, disable=None
    ) as bar:
        while results := {students[folder]: result for folder, result in islice(finished, BATCH)}:
            times = {student: _handed_in(folders[student]) for student in results}
            register.record(notebook.name, results, times)
            for student, sheet in sheets.read(results).items():
                returns.keep(results[student], sheet, folders[student])
                report.add(results[student], sheet, before.get(student))
                if not times[student] and (folders[student] / "timestamp.txt").exists():
                    report.to_review[student] = (
                        "timestamp.txt holds no date, so lateness is unknown."
                    )
            bar.update(len(results))
    return report


def _handed_in(folder: Path) -> datetime | None:
    try:
        moment: datetime = parse_utc((folder / "timestamp.txt").read_text("utf-8-sig").strip())
    except (OSError, ValueError, OverflowError):
        return None
    return moment


def _write_report(
    course: Course, name: str, notebook: Assignment, register: Register, report: Report
) -> Path:
    stem = name if len(register.notebooks) == 1 else f"{name}-{notebook.name}"
    path = course.root / "reports" / f"{stem}.html"
    view = report.view()
    listed = {student for who in view["attention"].values() for student in who}
    pages = {
        student: os.path.relpath(
            course.path("feedback", name, student) / f"{notebook.name}.html", path.parent
        )
        for student in listed
    }
    page = render("report.html", pages=pages, names=report.names, **view)
    write_whole(path, page)
    if report.has_changes:  # the next run will see none, so this report is kept
        write_whole(path := path.with_stem(f"{stem}-{datetime.now():%Y-%m-%d-%H%M%S}"), page)
    return path


def _summary(report: Report, page: Path) -> Iterator[str]:
    yield (
        f"{report.notebook.name}: {len(report.sheets)} graded, "
        f"{len(report.not_graded)} not graded. {report.unmarked} wait for a marker."
    )
    for title, who in report.attention.items():
        yield f"{title} ({len(who)}):"
        for student, why in islice(who.items(), LISTED):
            name = f" ({report.names[student]})" if report.names[student] else ""
            yield f"  {student}{name}: {why[:400]}"
        if len(who) > LISTED:
            yield f"  and {len(who) - LISTED} more, in the report"
    yield f"Class report: {page}"
