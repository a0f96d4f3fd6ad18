"""Writes that a crash cannot leave half done."""

import os
import shutil
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """Readers see the old file or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_folder(folder: Path, files: dict[str, bytes], old: Path | None = None) -> None:
    """Put `files` in the place of `folder`, which is moved to `old` or else removed."""
    draft, discarded = (folder.with_name(f".{folder.name}.{end}") for end in ("new", "old"))
    for leftover in (draft, discarded):
        shutil.rmtree(leftover, ignore_errors=True)
    draft.mkdir(parents=True)
    for name, content in files.items():
        write_whole(draft / name, content)
    if folder.exists():
        (old or discarded).parent.mkdir(parents=True, exist_ok=True)
        folder.rename(old or discarded)
    draft.rename(folder)
    shutil.rmtree(discarded, ignore_errors=True)
