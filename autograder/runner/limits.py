"""What a submission may use, and the watch that the judge keeps on it from outside."""

import os
import time
from pathlib import Path

import psutil
from msgspec import Struct

MB = 2**20
GLANCE = 0.05  # seconds between looks at a worker
MAX_FILES = 1000
MAX_THREADS = 64


class Limits(Struct, frozen=True):
    """Times are for each cell, be it the student's or a test."""

    cpu_seconds: float = 10
    idle_seconds: float = 30
    wall_seconds: float = 600
    memory_mb: int = 1024
    disk_mb: int = 64
    reply_mb: int = 8
    output_characters: int = 20_000
    restarts: int = 8


class Stopped(BaseException):
    """The worker had to be ended. Not an Exception, so that a test does not swallow it."""


class Undecided(Stopped):
    """Stopped for a reason that may not be the student's."""


class Watch:
    """Charges a worker for the time that it computes or sleeps, never for waiting its turn."""

    def __init__(self, pid: int, scratch: Path, limits: Limits) -> None:
        self.process = psutil.Process(pid)
        self.scratch = scratch
        self.limits = limits
        self.restart()

    def restart(self) -> None:
        self.began = self.looked = time.monotonic()
        self.idle = 0.0
        self.cpu_before: float | None = None  # most cells end before the first look

    def waited(self) -> None:
        if self.process.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED):
            self.idle += GLANCE
        self.glance()

    def glance(self) -> None:
        now, limits = time.monotonic(), self.limits
        if now - self.looked < GLANCE:
            return
        self.looked = now
        cpu = sum(self.process.cpu_times()[:2])
        if self.cpu_before is None:
            self.cpu_before = cpu
        if cpu - self.cpu_before > limits.cpu_seconds:
            raise Stopped(f"ran for over {limits.cpu_seconds:g} s: look for an endless loop")
        if self.idle > limits.idle_seconds:
            raise Stopped(f"slept or waited for over {limits.idle_seconds:g} s")
        if now - self.began > limits.wall_seconds:
            raise Undecided(f"had not finished after {limits.wall_seconds:g} s by the clock")
        if self.process.memory_info().rss > (limits.memory_mb + 256) * MB:
            raise Stopped(f"used over {limits.memory_mb} MB of memory")
        if self.process.num_threads() > MAX_THREADS:
            raise Stopped(f"started over {MAX_THREADS} threads")
        self.check_disk()

    def check_disk(self) -> None:
        folders, files, size = [str(self.scratch)], 0, 0
        while folders:
            try:
                entries = [(e, e.stat(follow_symlinks=False)) for e in os.scandir(folders.pop())]
            except FileNotFoundError:  # deleted while we looked
                continue
            folders += [entry.path for entry, _ in entries if entry.is_dir(follow_symlinks=False)]
            files += len(entries)
            size += sum(status.st_size for _, status in entries)
            if files > MAX_FILES or size > self.limits.disk_mb * MB:
                raise Stopped(f"wrote over {self.limits.disk_mb} MB or {MAX_FILES} files")
