"""Right and plausibly wrong answers to every coded question, one file for each assignment.

The files are read, not imported. Each definition is marked `@right` or `@wrong`, and stands in for
the whole answer cell whose id is its name.
"""

import ast
from collections import defaultdict
from pathlib import Path

EXERCISES = Path(__file__).parents[2] / "exercises"
ASSIGNMENTS = sorted(path.stem for path in EXERCISES.glob("*.md") if path.stem != "README")


def right(function):
    return function


def wrong(function):
    return function


def bank(assignment):
    """{answer id: {"right": [source, ...], "wrong": [source, ...]}}"""
    text = Path(__file__).with_name(assignment.replace("-", "_") + ".py").read_text()
    lines = text.split("\n")
    answers = defaultdict(lambda: {"right": [], "wrong": []})
    for node in ast.parse(text).body:
        if isinstance(node, ast.FunctionDef):
            source = "\n".join(lines[node.lineno - 1 : node.end_lineno])
            answers[node.name][node.decorator_list[0].id].append(source)
    return dict(answers)
