"""The files in an LMS download or a folder, and whose each one is."""

import re
import stat
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath

from dateutil import parser

from ..runner.values import printable
from .errors import Refusal

MAX_FILES = 100_000
MAX_GB = 8

# Tried in this order, each against the end of a file's path.
FORMATS = {
    "Moodle": r"(?P<name>[^/]*)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)",
    "Blackboard": r"(?P<id>[^/]+_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})_?(?P<file>.+)",
    "Brightspace": r"(?P<id>\d+)-\d+ - (?P<name>[^/]+?) - (?:[^/]+? - )??"
    r"(?P<time>[^/]*?\d{4}[^/]*?\d ?(?:[AaPp]\.?[Mm]\.?)?)(?: - |/)(?P<file>.+)",
    "Canvas": r"(?P<name>[^/]*?)_(?:LATE_)?(?P<id>\d+|(?<=anon_)[^_/]+)"
    r"_(?P<serial>\d+)_(?P<file>[^/]+)",
}
PLAIN = "a plain folder"


@dataclass(frozen=True)
class File:
    path: str
    size: int
    read: Callable[[], bytes]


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


@contextmanager
def opened(path: Path) -> Iterator[list[File]]:
    if path.is_dir():
        found = [file for file in sorted(path.rglob("*")) if file.is_file()]
        yield _checked(
            path,
            [
                File(
                    file.relative_to(path).as_posix(),
                    file.lstat().st_size,
                    _link if file.is_symlink() else file.read_bytes,
                )
                for file in found
            ],
        )
        return
    if not zipfile.is_zipfile(path):
        state = "is not a zip, or was cut short" if path.exists() else "does not exist"
        raise Refusal(f"{path} {state}. Give the download from the LMS, or a folder.")
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, ValueError) as error:
        raise Refusal(f"{path} is damaged ({error}). Download it again.") from error
    with archive:
        files = [
            File(
                _member_name(member),
                member.file_size,
                _link
                if stat.S_ISLNK(member.external_attr >> 16)
                else partial(archive.read, member),
            )
            for member in archive.infolist()
            if not member.is_dir()
        ]
        yield _checked(path, files)


def _link() -> bytes:
    raise OSError("it is a link, not a file")


def _member_name(member: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 names without saying so."""
    name = member.filename.replace("\\", "/")
    with suppress(UnicodeError):
        return name if member.flag_bits & 0x800 else name.encode("cp437").decode()
    return name


def _checked(path: Path, files: list[File]) -> list[File]:
    if len(files) > MAX_FILES or sum(file.size for file in files) > MAX_GB * 2**30:
        raise Refusal(f"{path} holds over {MAX_FILES} files or {MAX_GB} GB. Collect it in parts.")
    for file in files:
        if PureWindowsPath(file.path).anchor or ".." in PurePosixPath(file.path).parts:
            raise Refusal(
                f"{path} has a file that leads out of its folder: {file.path}. Download it again."
            )
    return [File(unicodedata.normalize("NFC", printable(f.path)), f.size, f.read) for f in files]


def uploads(files: list[File], assignment: str) -> tuple[str, list[Upload]]:
    """The kind of download, and the files in it that belong to a student."""
    notebooks = [file for file in files if ".ipynb" in file.path.lower()] or files
    for kind, pattern in FORMATS.items():
        matches = {file: re.fullmatch(f"(?:[^/]*/)*?{pattern}", file.path) for file in files}
        found = [_upload(file, match.groupdict()) for file, match in matches.items() if match]
        fits = 2 * sum(bool(matches[file]) for file in notebooks) > len(notebooks)
        if fits and (kind != "Canvas" or _is_one_to_one(found)):
            title = _title(found) if kind == "Blackboard" else ""
            return kind, [replace(u, student=safe(u.student.removeprefix(title))) for u in found]
    return PLAIN, _plain(files, assignment)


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


def _title(found: list[Upload]) -> str:
    """Blackboard puts the assignment's title before each username, and either may hold a `_`."""
    first, *others = (upload.student for upload in found)
    titles = (first[: place + 1] for place in reversed(range(len(first))) if first[place] == "_")
    return next((t for t in titles if all(other.startswith(t) for other in others)), "")


def _is_one_to_one(found: list[Upload]) -> bool:
    """Names like ann_2027_01_hw.ipynb look like Canvas's, but give everybody one id."""
    names = defaultdict(set)
    for upload in found:
        names[upload.student].add(upload.name.removeprefix("LATE_"))
    return all(len(spellings) == 1 for spellings in names.values())


def _plain(files: list[File], assignment: str) -> list[Upload]:
    """STUDENT/..., or STUDENT.ipynb, perhaps inside one folder that wraps them all."""
    paths = {file: PurePosixPath(file.path).parts for file in files}
    while len({parts[0] for parts in paths.values()}) == 1 and _wraps(
        list(paths.values()), assignment
    ):
        paths = {file: parts[1:] for file, parts in paths.items()}
    found = []
    for file, (first, *rest) in paths.items():
        if rest:
            rest = rest[1:] if rest[0] == assignment and rest[1:] else rest
            found.append(Upload(file, safe(first), first, "/".join(rest)))
        elif named := re.fullmatch(r"(.+?)(?: ?\(\d+\))?\.(?:ipynb|py|zip|pdf|html)", first, re.I):
            student = re.sub(re.escape(assignment), "", named[1], flags=re.I).strip(" _-")
            if student:
                found.append(Upload(file, safe(student), student, first))
    return found


def _wraps(paths: list[tuple[str, ...]], assignment: str) -> bool:
    """Whether one top folder holds several students, and not the work of one."""
    inside = {parts[1] for parts in paths if parts[2:] or (parts[1:] and ".ipynb" in parts[1])}
    others = {name for name in inside if not name.lower().startswith(assignment.lower())}
    return all(parts[1:] for parts in paths) and len(others) > 1


def safe(name: str) -> str:
    """A name that is harmless as a folder, in a page and in a pattern."""
    return re.sub(r"""[\x00-\x1f<>:"'`&/\\|?*\[\]]|^[. ]|[. ]$""", "_", name[:60])
