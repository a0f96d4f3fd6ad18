"""Read an author's Markdown file as an nbgrader source notebook."""

import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jupytext
from nbformat import v4

from .. import bundle
from ..runner.assignment import Role, from_release, role_of
from ..runner.code import analyse
from .errors import Refusal

ATTRIBUTES = {"answer", "test", "points", "section", "illustration", "data"}
REGIONS = {"SOLUTION": "answer", "HIDDEN TESTS": "test"}  # and the cells that may hold each
MARKER = re.compile(r"(BEGIN|END) (SOLUTION|HIDDEN TESTS)")
NEAR_MARKER = re.compile(r"^\s*[#=]+\s*((?i:(begin|end)[\s_]*(sol|hid|test))|BEGIN|END\b)")
STRAY_OPENING = re.compile(r"^\s*(```|<!--).*\b(answer|points) *=")
HIDDEN = re.compile(r"^[^\n]*BEGIN HIDDEN TESTS.*?END HIDDEN TESTS[^\n]*", re.MULTILINE | re.DOTALL)
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}

HAND_IN = """\
## Before you hand in

Choose **Restart Kernel and Run All Cells**, then run the cell below to see where you stand.
It cannot see your written answers, so look over those yourself. Grading repeats the visible tests
and adds hidden ones, which ask the same things of other data.

Save the notebook, and hand in the file `{name}.ipynb`.
On Colab, choose File, Download, Download .ipynb."""


@dataclass
class Exercise:
    path: Path
    cells: list[Any] = field(default_factory=list)
    lines: dict[str, int] = field(default_factory=dict)  # where each cell's text starts, by id
    data: dict[str, bytes] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.path.stem

    def notebook(self) -> Any:
        answers = " ".join(cell.id for cell in self.cells if role_of(cell) is Role.ANSWER)
        metadata = {
            "kernelspec": KERNEL,
            "autograder": {"assignment": self.name, "answers": answers},
        }
        return v4.new_notebook(cells=copy.deepcopy(self.cells), metadata=metadata)

    def slip(self, line: int, text: str) -> Refusal:
        return Refusal(f"{self.path}:{line}: {text}")


def read_exercise(path: Path) -> Exercise:
    exercise = Exercise(path)
    try:
        text = path.read_text(encoding="utf-8-sig")
        written = jupytext.reads(text, {"extension": ".md", "split_at_heading": True}).cells
    except ValueError as error:
        raise Refusal(f"{path} cannot be read ({error}). Save it as Markdown, in UTF-8.") from error
    position, answer = 0, ""
    for cell in written:
        position = max(text.find(cell.source, position), position)
        line = text.count("\n", 0, position) + 1
        position += len(cell.source)
        answer = cell.metadata.get("answer") or answer
        _check(exercise, cell, line)
        _add(exercise, cell, line, answer)
    if not any("points" in cell.metadata.get("nbgrader", {}) for cell in exercise.cells):
        raise exercise.slip(1, "nothing here has points. Add a question, or move the file.")
    _add_frame(exercise)
    return exercise


def _check(exercise: Exercise, cell: Any, line: int) -> None:
    given, is_code = cell.metadata, cell.cell_type == "code"
    known = ATTRIBUTES | {"lines_to_next_cell", "region_name"}
    if unknown := sorted(given.keys() - known):
        raise exercise.slip(
            line - 1, f"{unknown[0]} is unknown. Use {', '.join(sorted(ATTRIBUTES))}."
        )
    points = given.get("points")
    if "test" in given or "points" in given or ("answer" in given and not is_code):
        if type(points) not in (int, float) or points < 0:
            raise exercise.slip(line - 1, "this cell needs its points, written like points=2.")
        if ("test" in given) == ("answer" in given) or ("test" in given and not is_code):
            raise exercise.slip(line - 1, "only a Python test, or an answer, can have points.")
    if "answer" in given and not given["answer"]:
        raise exercise.slip(
            line - 1, 'this answer needs an id, written like answer="ridge_gradient".'
        )
    for offset, text in _marker_slips(cell):
        raise exercise.slip(line + offset, text)
    if "answer" in given and "BEGIN SOLUTION" not in cell.source:
        raise exercise.slip(line - 1, "mark the solution with BEGIN SOLUTION and END SOLUTION.")
    if is_code and (error := analyse(cell.source).error):
        raise exercise.slip(line + max(error.places[0][1] - 1, 0), f"{error.name}: {error.text}.")


def _marker_slips(cell: Any) -> Iterator[tuple[int, str]]:
    opened, start = "", 0
    for offset, text in enumerate(cell.source.split("\n")):
        if marker := MARKER.search(text):
            edge, region = marker.groups()
            if REGIONS[region] not in cell.metadata:
                yield offset, f"{marker[0]} belongs in a cell that is marked as {REGIONS[region]}."
            elif edge == "BEGIN" and opened:
                break
            elif edge == "END" and not opened:
                yield offset, f"{marker[0]} has no BEGIN {region} above it."
            opened, start = (region, offset) if edge == "BEGIN" else ("", 0)
        elif STRAY_OPENING.search(text):
            yield (
                offset,
                "this opens no cell. Check its spelling, and that the one above is closed.",
            )
        elif NEAR_MARKER.search(text):
            yield (
                offset,
                "a misspelt marker? Write BEGIN or END, then SOLUTION or HIDDEN TESTS.",
            )
    if opened:
        yield start, f"BEGIN {opened} is never closed. Add END {opened}."


def _add(exercise: Exercise, written: Any, line: int, answer: str) -> None:
    given, is_code = written.metadata, written.cell_type == "code"
    if "answer" in given:
        name = given["answer"]
    elif "test" in given:
        name = given["test"] or f"{answer}_test"
    else:
        kind = "illustration" if "illustration" in given else "setup" if is_code else "text"
        name = f"{kind}-{1 + sum(other.startswith(f'{kind}-') for other in exercise.lines)}"
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name := str(name)):
        raise exercise.slip(line - 1, f"the id {name} may hold only letters, digits, _ and -.")
    if name in exercise.lines:
        first = exercise.lines[name] - 1
        raise exercise.slip(
            line - 1, f"the id {name} stands on line {first} too. Give this one another."
        )
    exercise.lines[name] = line
    exercise.cells.append(_cell(name, written.source, is_code, given))
    files = given.get("data", [])
    for file in [files] if isinstance(files, str) else files:
        try:
            exercise.data[Path(file).name] = (exercise.path.parent / file).read_bytes()
        except OSError as error:
            raise exercise.slip(
                line - 1, f"{file}: {error.strerror}. Give its path from here."
            ) from error


def _cell(name: str, source: str, is_code: bool, given: Any, **metadata: Any) -> Any:
    is_answer = "answer" in given
    if is_code or is_answer:  # text gets no grade id, so that it can change after collection
        metadata["nbgrader"] = {
            "schema_version": 3,
            "grade_id": name,
            "solution": is_answer,
            "grade": "points" in given,
            "locked": not is_answer,
            "task": False,
        } | {key: given[key] for key in ("points",) if key in given}
    else:
        metadata["editable"] = False
    if "illustration" in given:
        metadata["tags"] = ["illustration"]
    if "section" in given:
        metadata["section"] = given["section"]
    new_cell: Any = v4.new_code_cell if is_code else v4.new_markdown_cell
    return new_cell(source, id=name, metadata=metadata)


def _add_frame(exercise: Exercise) -> None:
    """The library goes in ahead of the first code, and the way to hand in goes last."""
    source = bundle.setup_cell(bundle.library_files()) + bundle.data_lines(exercise.data)
    first = next((i for i, cell in enumerate(exercise.cells) if cell.cell_type == "code"), 0)
    exercise.cells.insert(first, _cell("library", source, True, {}, **bundle.COLLAPSED))
    exercise.cells += [
        _cell("hand-in", HAND_IN.format(name=exercise.name), False, {}),
        _cell(
            "progress", _progress_source(exercise), True, {"illustration": True}, **bundle.COLLAPSED
        ),
    ]


def _progress_source(exercise: Exercise) -> str:
    tests = from_release(exercise.name, exercise.notebook(), {}, {}).having(Role.TEST)
    visible = [(test.heading, HIDDEN.sub("", test.source).strip()) for test in tests]
    rows = "".join(f"    {row!r},\n" for row in visible if analyse(row[1]).compiled)
    return (
        "# @title Where do I stand? Run this cell\n"
        f"from autograder.checks.progress import progress\n\nprogress([\n{rows}], globals())"
    )
