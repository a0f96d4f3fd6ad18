"""What the tests of the runner, the course and the exercises all need."""

import csv
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import cache
from pathlib import Path

import nbformat

from autograder.course.exercise import read_exercise
from autograder.course.versions import versions
from tests.answers import EXERCISES

ROOT = EXERCISES.parent
BIN = Path(sys.executable).parent
ENVIRONMENT = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}

# A small exercise of the tests' own, so that the real ones can change.
QUIZ = Path(__file__).with_name("quiz") / "quiz.md"


@cache
def made(path):
    return versions(read_exercise(path))


def notebook(path=QUIZ, solved=True, **answers):
    """The released notebook with the solutions, or these answers, typed in."""
    given = json.loads(nbformat.writes(made(path).student))
    solutions = {cell.id: cell.source for cell in made(path).assignment.cells}
    for cell in given["cells"]:
        cell["source"] = "".join(cell["source"])
        if solved and cell["metadata"].get("nbgrader", {}).get("solution"):
            lines = solutions[cell["id"]].split("\n")
            cell["source"] = "\n".join(line for line in lines if " SOLUTION" not in line)
        cell["source"] = answers.get(cell["id"], cell["source"])
    return given


def cell(notebook, name):
    return next(cell for cell in notebook["cells"] if cell.get("id") == name)


def code(source):
    return {
        "cell_type": "code",
        "metadata": {},
        "source": source,
        "outputs": [],
        "execution_count": None,
    }


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(content) if isinstance(content, dict) else content
        (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder


def hand_in(course, student, content, name="quiz"):
    return save(course / "submitted" / student / name, {f"{name}.ipynb": content})


def run(*words, cwd=None, status=0):
    done = subprocess.run(
        [*map(str, words)], cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def scores(course, column="auto_score"):
    """{student: {cell: score}}, read from the gradebook with none of our code."""
    query = f"""
        SELECT s.student_id, c.name, g.{column} FROM grade g
        JOIN base_cell c ON c.id = g.cell_id
        JOIN submitted_notebook n ON n.id = g.notebook_id
        JOIN submitted_assignment s ON s.id = n.assignment_id"""
    found = {}
    with closing(sqlite3.connect(course / "gradebook.db")) as db:
        for student, name, score in db.execute(query):
            found.setdefault(student, {})[name] = score
    return found


def read_csv(path, **options):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **options))
