"""Time everything that a user waits for, at the usual size and at ten times that.

Each time is also given in units of starting Python and importing NumPy on the same machine.
"""

import linecache
import shutil
import sqlite3
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from playwright.sync_api import Locator, Page, sync_playwright

from autograder import CheckFailed
from benchmarks.answers import EXERCISES
from benchmarks.commands import ROOT, run
from benchmarks.sample_class import ASSIGNMENT, read_notebook, write_class
from benchmarks.server import served

CHAPTER = "chapters/matrix-derivatives"
# No small edit mends it, so every search for a hint runs to its end.
WRONG = "def slip(w, A, c):\n    return np.tanh(A @ w) - c @ A * np.cos(w)\n"
# The verdict of a box whose text has just been filled in.
CHECK = """box => new Promise((done) => {
    const verdict = () => box.querySelector("[data-verdict]")?.dataset.verdict;
    new MutationObserver(() => verdict() && done(verdict()))
        .observe(box, { subtree: true, attributeFilter: ["data-verdict"] });
    [...box.querySelectorAll("button")].find((b) => b.textContent === "Check").click();
})"""


def seconds(action: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


class Clock:
    def __init__(self) -> None:
        self.unit = seconds(partial(run, sys.executable, "-c", "import numpy"), 9)

    def time(self, what: str, action: Callable[[], object], repeats: int = 1) -> None:
        taken = seconds(action, repeats)
        print(f"{what:44} {taken / self.unit:8.1f} units {taken:8.3f} s", flush=True)


def commands(clock: Clock, scratch: Path) -> None:
    def command(what: str, *words: object) -> None:
        clock.time(what, partial(run, "autograder", *words, cwd=scratch))

    clock.time("--help", partial(run, "autograder", "--help"), 9)
    command("release, one assignment, new course", "release", ASSIGNMENT, "--exercises", EXERCISES)
    command("release, every assignment", "release", "--exercises", EXERCISES)
    command("due", "due", ASSIGNMENT, "2030-01-01 UTC")
    command("gradescope", "gradescope", ASSIGNMENT)
    command("solutions", "solutions", ASSIGNMENT)
    for size in (3, 300, 3000):
        course = shutil.copytree(scratch / "course", scratch / f"course-{size}")
        write_class(course, ASSIGNMENT, folder := scratch / f"class-{size}", size, seed=2)
        download = shutil.make_archive(str(folder), "zip", folder)
        command(f"collect, {size} students", "collect", ASSIGNMENT, download, "--course", course)
        command(f"grade, {size} students", "grade", ASSIGNMENT, "--course", course)
        command(f"grade again, {size} students", "grade", ASSIGNMENT, "--course", course)
        command(f"export, {size} students", "export", "--to", "grades.csv", "--course", course)
        with closing(sqlite3.connect(course / "gradebook.db")) as db, db:  # as markers would
            db.execute(
                "UPDATE grade SET manual_score = 1, needs_manual_grade = 0 WHERE auto_score IS NULL"
            )
        command(
            f"return, {size} students", "return", ASSIGNMENT, "--to", "f.zip", "--course", course
        )
    for size in (3, 30, 300):
        command(f"quiz, {size} versions", "quiz", "--versions", size, "--seed", 1, "--to", size)


def self_check(clock: Clock, course: Path) -> None:
    names = {"suppress": suppress, "CheckFailed": CheckFailed}
    for cell in read_notebook(course, "source", ASSIGNMENT).cells:
        if cell.cell_type == "code" and "tags" not in cell.metadata:
            exec(cell.source, names)
    released = {cell.id: cell.source for cell in read_notebook(course, "release", ASSIGNMENT).cells}
    linecache.cache["cell"] = (len(WRONG), None, WRONG.splitlines(True), "cell")  # as Jupyter does
    exec(compile(WRONG, "cell", "exec"), names)
    failing = "check_gradient(shifted, slip, shifted_problem)"
    for what, code in {
        "one visible test": released["shifted_gradient_test"],
        "one that fails": f"with suppress(CheckFailed): {failing}",
        "the last cell": released["progress"],
    }.items():
        clock.time(f"in a notebook, {what}", partial(exec, code, names), 5)
    for d in (6, 60):
        test = f"check_gradient(shifted, shifted_gradient, shifted_problem, sizes=[({d}, {d})] * 5)"
        clock.time(f"in a notebook, five points of {d} entries", partial(exec, test, names), 5)


def book(clock: Clock) -> None:
    shutil.rmtree(ROOT / "_build/.doctrees", ignore_errors=True)
    shutil.rmtree(ROOT / "_build/html", ignore_errors=True)
    clock.time("make book, clean", partial(run, "make", "book", cwd=ROOT))
    (ROOT / f"{CHAPTER}.md").touch()
    clock.time("make book, one chapter changed", partial(run, "make", "book", cwd=ROOT))


def check(box: Locator, text: str, verdict: str = "pass") -> None:
    box.locator("textarea").last.fill(text)
    assert box.evaluate(CHECK) == verdict


def next_problem(page: Page) -> None:
    before = page.evaluate("location.search")
    page.get_by_role("button", name="Next problem").evaluate("button => button.click()")
    page.wait_for_function("before => location.search !== before", arg=before)


def site(clock: Clock) -> None:
    with served(ROOT / "_build/html") as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name in ("chapters/intro", CHAPTER):
            page = browser.new_page()  # with nothing cached
            clock.time(f"page load, {name}", partial(page.goto, f"{address}{name}.html"))
        box = page.locator("#practice-derivatives-linear")
        right = box.locator(".solution pre").text_content() or ""
        clock.time("first check in the page", partial(check, box, right))
        clock.time("later checks, right code", partial(check, box, right), 9)
        wrong = right.replace("return", "return 1 + w[::-1] *")
        clock.time("later checks, wrong code", partial(check, box, wrong, "fail"), 9)
        blank = page.locator(".blank").first
        result, field = blank.get_attribute("data-result") or "", page.locator(".field").first
        clock.time("later checks, a typed formula", partial(check, field, result), 9)

        page.goto(f"{address}chapters/drill.html")
        clock.time("Drill, first problem", page.locator(".parts > *").first.wait_for)
        clock.time("Drill, later problems", partial(next_problem, page), 9)


if __name__ == "__main__":
    clock = Clock()
    with tempfile.TemporaryDirectory() as folder:
        commands(clock, Path(folder))
        self_check(clock, Path(folder, "course"))
    book(clock)
    site(clock)
