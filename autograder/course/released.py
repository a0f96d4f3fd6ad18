"""Read an assignment back from an nbgrader course, whoever released it."""

import json
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.utils import find_all_files

from ..runner.assignment import Assignment, Role, from_release, grade_id, role_of
from .errors import Refusal
from .folder import Course
from .gradebook import find_assignment


def notebooks(course: Course, book: Any, name: str) -> list[Assignment]:
    """Tests come from the gradebook, as they do for nbgrader, and solutions from the source."""
    source, release = course.path("source", name), course.path("release", name)
    paths = map(Path, find_all_files(str(source), [*course.layout.ignore, "*.ipynb"]))
    data = {path.relative_to(source).as_posix(): path.read_bytes() for path in paths}
    assignments = []
    for notebook in find_assignment(book, name).notebooks:
        file = f"{notebook.name}.ipynb"
        secrets = {cell.name: cell.source for cell in notebook.source_cells}
        for cell in _read(source / file)["cells"]:
            if role_of(cell) is Role.ANSWER:
                secrets[grade_id(cell)] = cell["source"]
        assignment = from_release(notebook.name, _read(release / file), secrets, data)
        if {c.id: c.points for c in assignment.graded} != {
            c.name: c.max_score for c in notebook.grade_cells + notebook.task_cells
        }:
            raise Refusal(
                f"{release / file} and the gradebook list different questions. Release it again."
            )
        assignments.append(assignment)
    return assignments


def _read(path: Path) -> dict[str, Any]:
    try:
        return plain(nbformat.read(path, as_version=4))
    except (OSError, ValueError, nbformat.ValidationError) as error:
        raise Refusal(
            f"{path} cannot be read ({error}). "
            "Run `autograder release` or `nbgrader generate_assignment` again."
        ) from error


def plain(notebook: Any) -> dict[str, Any]:
    """Built-in dicts, which a judge can receive without importing nbformat."""
    result: dict[str, Any] = json.loads(json.dumps(notebook))
    return result
