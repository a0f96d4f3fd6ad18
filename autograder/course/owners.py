"""Work out from their names whose the files in a download are."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import PurePosixPath

from dateutil import parser

from .download import File

# Tried in this order, each against the end of a file's path.
FORMATS = {
    "Moodle": r"(?P<name>[^/]*)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)",
    "Blackboard": r"(?P<id>[^/]+_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})_?(?P<file>.+)",
    "Brightspace": r"(?P<id>\d+)-\d+ - (?P<name>[^/]+?) - (?:[^/]+? - )??"
    r"(?P<time>[^/]*?\d{4}[^/]*?\d ?(?:[AaPp]\.?[Mm]\.?)?)(?: - |/)(?P<file>.+)",
    "Canvas": r"(?P<name>[^/]*?)_(?:LATE_)?(?P<id>\d+|(?<=anon_)[^_/]+)"
    r"_(?P<serial>[1-9]\d*)_(?P<file>[^/]+)",
}
PLAIN = "a plain folder"
ONE_EACH = "Give the folder that has one folder for each student"
WORK = re.compile(r".*\.(ipynb.*|zip)", re.IGNORECASE)

Parts = tuple[str, ...]


class Ambiguous(Exception):
    pass


@dataclass(frozen=True)
class Upload:
    file: File
    student: str
    name: str  # the student's
    filename: str  # as the student named it
    time: datetime | None = None  # on the LMS's clock
    serial: int = 0  # grows with time, where the LMS gives no time

    @property
    def order(self) -> str:
        """Sorts one student's uploads from first to last. Empty if the download does not tell."""
        if self.time:
            return f"time {self.time.isoformat()}"
        return f"serial {self.serial:020}" if self.serial else ""


def uploads(
    files: list[File], titles: Sequence[str], known: Collection[str]
) -> tuple[str, list[Upload]]:
    """The kind of download, and the files in it that belong to a student.

    `titles` name the assignment and its notebooks, and `known` are the ids in use so far.
    """
    notebooks = [file for file in files if ".ipynb" in file.path.lower()] or files
    for kind, pattern in FORMATS.items():
        matches = {file: re.fullmatch(f"(?:[^/]*/)*?{pattern}", file.path) for file in files}
        found = [_upload(file, match.groupdict()) for file, match in matches.items() if match]
        fits = 2 * sum(bool(matches[file]) for file in notebooks) > len(notebooks)
        if fits and (kind != "Canvas" or _is_canvas(found)):
            title = _title(found, known) if kind == "Blackboard" else ""
            return kind, [replace(u, student=safe(u.student.removeprefix(title))) for u in found]
    return PLAIN, _plain(files, titles, known)


def _upload(file: File, fields: Mapping[str, str]) -> Upload:
    time = _time(fields["time"]) if "time" in fields else None
    name = fields.get("name", "").removesuffix("_LATE")
    return Upload(file, fields["id"], name, fields["file"], time, int(fields.get("serial", 0)))


def _time(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    # Brightspace leaves the colon out of the time, or puts another sign in its place.
    clock = re.sub(r"(?<= )(\d?\d)[._]?(\d\d)( ?[AaPp]\.?[Mm]\.?)?$", r"\1:\2\3", text)
    with suppress(ValueError, OverflowError):
        if (moment := parser.parse(clock)) == parser.parse(clock, dayfirst=not clock[:4].isdigit()):
            return moment
    return None


def _title(found: list[Upload], known: Collection[str]) -> str:
    """Blackboard puts the assignment's title before each username, and either may hold a `_`."""
    names = {upload.student for upload in found}
    first = min(names)
    titles = [first[: place + 1] for place in range(len(first)) if first[place] == "_"]
    shared = [title for title in titles if all(name.startswith(title) for name in names)]
    return max(shared, key=lambda t: (sum(n[len(t) :] in known for n in names), len(t)), default="")


def _is_canvas(found: list[Upload]) -> bool:
    """Names like ann_2027_10_hw.ipynb look like Canvas's, but there each person has an id."""
    people = {(upload.student, upload.name.removeprefix("LATE_")): upload for upload in found}
    by_id = {upload.student: upload for upload in people.values()}
    folders = {PurePosixPath(upload.file.path).parent for upload in found}
    if 2 * len(by_id) <= len(people) or len(folders) >= max(len(by_id), 2):
        return False
    if 10 * len(by_id) >= 9 * len(people):  # in a whole class, someone's name may change
        return True
    for upload in people.values():
        if (other := by_id[upload.student]) is not upload:
            raise Ambiguous(
                f"{upload.file.path} and {other.file.path} give one Canvas id two names. "
                "If they are one student's, rename one to start as the other does"
            )
    return True


def _plain(files: list[File], titles: Sequence[str], known: Collection[str]) -> list[Upload]:
    """STUDENT/..., or STUDENT.ipynb, perhaps inside folders that wrap them all."""
    paths = {file: PurePosixPath(file.path).parts for file in files}
    works = [parts for parts in paths.values() if WORK.fullmatch(parts[-1])] or [*paths.values()]
    wrapper = _wrapper(works, titles, known) if works else ()
    found = []
    for file, parts in paths.items():
        if parts[: len(wrapper)] != wrapper:
            continue
        first, *rest = parts[len(wrapper) :]
        if rest:
            rest = rest[1:] if rest[0] in titles and rest[1:] else rest
            found.append(Upload(file, safe(first), first, "/".join(rest)))
        elif student := _named_in(first, titles):
            found.append(Upload(file, safe(student), student, first))
    return found


def _named_in(filename: str, titles: Sequence[str]) -> str:
    """What is left of a file's name without the assignment's, and the marks of a copy."""
    named = re.fullmatch(
        r"(?:copy of )?(.+?)(?: ?\(\d+\))?\.(?:ipynb|py|zip|pdf|html)", filename, re.I
    )
    title = "|".join(map(re.escape, sorted(titles, key=len, reverse=True)))
    return re.sub(title, "", named[1], flags=re.I).strip(" _-") if named else ""


def _wrapper(works: list[Parts], titles: Sequence[str], known: Collection[str]) -> Parts:
    """The folders above the students. Where the names could be read two ways, it refuses."""
    shared = PurePosixPath(posixpath.commonpath([posixpath.join("", *w[:-1]) for w in works])).parts
    if place := next((i + 1 for i, folder in enumerate(shared) if folder in known), 0):
        return shared[: place - 1]
    below = [parts[len(shared) :] for parts in works]
    names = {parts[0] if parts[1:] else _named_in(parts[0], titles) for parts in below}
    if (len(names) > 1 and ("" not in names or any(parts[1:] for parts in below))) or not shared:
        groups: defaultdict[str, set[str]] = defaultdict(set)
        for top, *rest in below:
            groups[top] |= {folder for folder in rest[:-1][:1] if folder not in titles}
        if 2 * sum(len(folders) > 1 for folders in groups.values()) >= max(len(groups), 2):
            raise Ambiguous(f"folders such as {min(groups)} hold several students. {ONE_EACH}")
        return shared
    folders = [folder for folder in shared if folder not in titles]
    if len(folders) > 1:
        raise Ambiguous(f"the student could be {' or '.join(folders)}. {ONE_EACH}")
    return shared[: shared.index(folders[0])] if folders else shared


def safe(name: str) -> str:
    """A name that is harmless as a folder, in a page and in a pattern."""
    return re.sub(r"""[\x00-\x1f<>:"'`&/\\|?*\[\]]|^[. ]|[. ]$""", "_", name[:60])
