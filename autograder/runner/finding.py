"""Find the notebook among whatever a student handed in."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec import Struct

from .assignment import Assignment, Role
from .limits import MB
from .mending import Mended, mend
from .reading import MAX_FILE_MB, Unreadable, read
from .values import printable

MAX_FILES = 1000
MAX_EXTRAS_MB = 16
RECEIPTS = ("timestamp.txt", "submission_secret.txt")  # nbgrader's own
CLUTTER = re.compile(r"(^|/)(\.[^/]+|__MACOSX|__pycache__|venv|Thumbs\.db|desktop\.ini)(/|$)")
BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError)


class WrongAssignment(Unreadable):
    pass


class Submission(Struct, frozen=True):
    mended: Mended
    extras: dict[str, bytes] = {}  # files that its code may import or read
    notes: tuple[str, ...] = ()
    file: str = ""
    rank: tuple[Any, ...] = ()  # among other versions, starting with how many answers it has
    others: tuple[str, ...] = ()  # files that are no version of the notebook, such as a photograph

    @property
    def answered(self) -> int:
        return int(self.rank[0])


def files_in(folder: Path) -> dict[str, bytes]:
    """Links are passed over, because one could point at the solutions."""
    paths = list(islice(_walk(folder), MAX_FILES + 1))
    _check_size("the submission", [path.stat().st_size for path in paths])
    return {printable(path.relative_to(folder).as_posix()): path.read_bytes() for path in paths}


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not CLUTTER.search(name))
        for path in (Path(parent, name) for name in sorted(names) if not CLUTTER.search(name)):
            if path.is_file() and not path.is_symlink():
                yield path


def _check_size(what: str, sizes: list[int]) -> None:
    if len(sizes) > MAX_FILES or sum(sizes) > MAX_FILE_MB * MB:
        raise Unreadable(f"{what} holds over {MAX_FILES} files or {MAX_FILE_MB} MB")


def find(
    files: Mapping[str, bytes], assignment: Assignment, siblings: Collection[str] = ()
) -> Submission:
    """The file with the most answers. `siblings` name the assignment's other notebooks."""
    expected = f"{assignment.name}.ipynb"
    ignored = {*RECEIPTS, *assignment.data, *(f"{name}.ipynb" for name in siblings)} - {expected}
    files, problems = _unzipped({name: files[name] for name in files if name not in ignored})
    found, ranks = {}, {}
    for name in sorted(files, key=lambda name: (name != expected, ".ipynb" not in name.lower())):
        try:
            document = read(name, files[name])
            mended = mend(document, assignment)
            answers = len(assignment.having(Role.ANSWER))
            if document.assignment not in ("", assignment.name):
                raise WrongAssignment(f"{name} is the assignment {document.assignment[:80]}")
            if answers and len(mended.missing) == answers:
                raise WrongAssignment(f"{name} holds none of this assignment's questions")
        except Unreadable as problem:
            problems.append(problem)
            continue
        attempts = answers - len(mended.missing) - len(mended.blank)
        copy_number = [int(digits[:9]) for digits in re.findall(r"[0-9]+", name)]
        found[name] = mended
        ranks[name] = attempts, not document.is_script, name == expected, copy_number, name
    if not found:
        raise problems[0] if problems else Unreadable(f"{expected} was not handed in")

    chosen = max(found, key=ranks.__getitem__)
    notes = [f"The file {chosen} was graded as {expected}."] if chosen != expected else []
    if versions := sorted(found.keys() - {chosen}):
        notes.append(f"Versions with no more answers were passed over: {', '.join(versions)}.")
    if others := sorted(files.keys() - found.keys()):
        notes.append(f"Also handed in: {', '.join(others[:10])}.")
    return Submission(
        found[chosen], _extras(files, chosen), tuple(notes), chosen, ranks[chosen], tuple(others)
    )


def _unzipped(files: Mapping[str, bytes]) -> tuple[dict[str, bytes], list[Unreadable]]:
    """Archives are opened in memory, one level deep."""
    opened, problems = {}, []
    sizes = [len(content) for content in files.values()]
    for name, content in files.items():
        if not name.lower().endswith((".zip", ".ipynb")) or not content.startswith(b"PK"):
            opened[name] = content
            continue
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                members = [m for m in archive.infolist() if not m.is_dir()]
                members = [m for m in members if not CLUTTER.search(m.filename)]
                _check_size(name, sizes := sizes + [member.file_size for member in members])
                opened |= {f"{name}/{member.filename}": archive.read(member) for member in members}
        except BROKEN_ZIP as error:
            problems.append(Unreadable(f"{name} is a zip that cannot be opened ({error})"))
        except Unreadable as problem:
            problems.append(problem)
    return opened, problems


def _extras(files: Mapping[str, bytes], chosen: str) -> dict[str, bytes]:
    """The small files beside the notebook."""
    extras, room = {}, MAX_EXTRAS_MB * MB
    for name in sorted(files, key=lambda name: len(files[name]))[:100]:
        path = PurePosixPath(name)
        is_beside = path.parent == PurePosixPath(chosen).parent and name != chosen
        is_plain = re.fullmatch(r"\w[\w .()-]{0,60}", path.name) and path.suffix != ".ipynb"
        if is_beside and is_plain and (room := room - len(files[name])) >= 0:
            extras[path.name] = files[name]
    return extras
