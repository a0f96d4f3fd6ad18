"""Of everything that one student uploaded, decide what counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from ..runner.assignment import Assignment
from ..runner.finding import Submission, WrongAssignment, find
from ..runner.reading import Unreadable
from .owners import Upload, safe


@dataclass
class Attempt:
    files: dict[str, bytes] = field(default_factory=dict)
    earlier: dict[str, bytes] = field(default_factory=dict)
    answered: int = 0
    latest: Upload | None = None  # of the notebooks that count
    problem: Unreadable | None = None  # why there is none
    remarks: dict[str, str] = field(default_factory=dict)  # by path in the download

    @property
    def has_notebook(self) -> bool:
        return any(".ipynb" in name.lower() for name in self.files)

    @property
    def is_wrong_assignment(self) -> bool:
        return self.latest is None and isinstance(self.problem, WrongAssignment)


def attempt(uploads: Mapping[Upload, bytes], notebooks: Sequence[Assignment]) -> Attempt:
    """The newest usable version of each notebook, properly named, and the files beside it."""
    newest_first = sorted(uploads, key=lambda upload: upload.order, reverse=True)
    made = Attempt()
    chosen: dict[Upload, str] = {}
    superseded: set[Upload] = set()
    for notebook in notebooks:
        versions = _versions(made, uploads, notebook, [other.name for other in notebooks])
        if versions:
            best, found = max(versions.items(), key=_rank)
            is_notebook = found.file == best.filename and not found.file.lower().endswith(".py")
            made.answered += found.answered
            if found.answered < max(other.answered for other in versions.values()):
                made.remarks[best.file.path] = "it counts, but an earlier version has more answers"
            chosen[best] = f"{notebook.name}.ipynb" if is_notebook else _path(best)
            superseded |= versions.keys()
    made.latest = max(chosen, key=lambda upload: upload.order, default=None)

    for upload in [*chosen, *(upload for upload in newest_first if upload not in chosen)]:
        name = chosen.get(upload, _path(upload))
        if upload not in chosen and (upload in superseded or name in made.files):
            made.earlier[f"{len(made.earlier) + 1}/{name}"] = uploads[upload]
            made.remarks.setdefault(upload.file.path, "another version counts; this one is kept")
        else:
            made.files[name] = uploads[upload]
    return made


def _versions(
    made: Attempt, uploads: Mapping[Upload, bytes], notebook: Assignment, siblings: list[str]
) -> dict[Upload, Submission]:
    """The uploads that hold this notebook."""
    versions = {}
    for upload, content in uploads.items():
        try:
            versions[upload] = find({upload.filename: content}, notebook, siblings)
        except Unreadable as problem:
            if ".ipynb" in upload.filename.lower() and len(siblings) == 1:
                made.remarks[upload.file.path] = str(problem)
                made.problem = problem
            made.problem = made.problem or problem
    return versions


def _rank(version: tuple[Upload, Submission]) -> tuple[Any, ...]:
    """The latest, but never a blank one, nor a script that came together with a notebook."""
    upload, found = version
    is_notebook = not found.file.lower().endswith(".py")
    return found.answered > 0, upload.time or datetime.min, is_notebook, upload.serial, found.rank


def _path(upload: Upload) -> str:
    parts = [PurePosixPath(part) for part in PurePosixPath(upload.filename).parts[-8:]]
    return "/".join(
        safe(part.stem) + (part.suffix and f".{safe(part.suffix[1:11])}") for part in parts
    )
