"""Attempts at the book's code boxes, as students might type them, and what each is told."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

from benchmarks.commands import ROOT

BOX = re.compile(r":label: practice-(\S+)\n.*?```python\n(.*?)```.*?```python\n(.*?)```", re.S)


class Attempt(NamedTuple):
    box: str
    code: str
    check: str
    mistake: str  # empty if the attempt is right


def boxes() -> dict[str, tuple[str, str]]:
    """The starter and the check of each box, by its label."""
    texts = (path.read_text(encoding="utf-8") for path in ROOT.glob("chapters/*.md"))
    directives = (part for text in texts for part in text.split("{practice}")[1:])
    return {box[1]: (box[2], box[3]) for box in map(BOX.search, directives) if box}


def attempts(name: str) -> Iterator[Attempt]:
    """Those of one file: `next(attempts("unseen")).code` is source text."""
    known = boxes()
    corpus = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
    for box, typed in corpus.items():
        starter, check = known[box]
        for text, mistake in (dict.fromkeys(typed["right"], "") | typed["wrong"]).items():
            yield Attempt(box, filled_in(starter, text), check, mistake)


def filled_in(starter: str, text: str) -> str:
    if "def " in text or "lambda" in text or "def " not in starter:
        return text
    kept = starter.partition("...")[0].splitlines()[:-1] if "..." in starter else []
    return "\n".join([*(kept or starter.splitlines()[:1]), indent(text, "    ")])
