"""Of everything that one student uploaded, decide what counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ..runner.assignment import Assignment
from ..runner.finding import WrongAssignment, find
from ..runner.reading import Unreadable
from .download import Upload, safe


@dataclass
class Attempt:
    files: dict[str, bytes] = field(default_factory=dict)
    earlier: dict[str, bytes] = field(default_factory=dict)
    latest: Upload | None = None  # of the notebooks that count
    problem: Unreadable | None = None  # why there is none
    remarks: dict[str, str] = field(default_factory=dict)  # by path in the download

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
            best = max(versions, key=versions.__getitem__)
            is_notebook = versions[best][0] and not uploads[best].startswith(b"PK")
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
) -> dict[Upload, tuple[bool, str, tuple[object, ...]]]:
    """The uploads that hold this notebook, ranked. A script has no proofs, so it ranks last."""
    versions = {}
    for upload, content in uploads.items():
        try:
            found = find({upload.filename: content}, notebook, siblings)
            versions[upload] = not found.file.lower().endswith(".py"), upload.order, found.rank
        except Unreadable as problem:
            if ".ipynb" in upload.filename.lower() and len(siblings) == 1:
                made.remarks[upload.file.path] = str(problem)
                made.problem = problem
            made.problem = made.problem or problem
    return versions


def _path(upload: Upload) -> str:
    parts = [PurePosixPath(part) for part in PurePosixPath(upload.filename).parts[-8:]]
    return "/".join(
        safe(part.stem) + (part.suffix and f".{safe(part.suffix[1:11])}") for part in parts
    )
