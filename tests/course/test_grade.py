"""`autograder grade`, from submitted folders to the gradebook and the pages."""

import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
import nbgrader
import psutil
import pytest
from filelock import FileLock

from autograder.course.grade import BATCH
from tests.classroom import (
    ENVIRONMENT,
    FULL,
    LOSES_FIRST,
    WRONG,
    code,
    configure,
    contents,
    feedback,
    first_answer,
    hand_in,
    mark,
    notebook,
    read_csv,
    run,
    save,
    scores,
)
from tests.stock import run_nbgrader


def test_a_class(autograder, course):
    hand_in(course, "ann", notebook())
    hand_in(course, "bob", notebook(form_gradient=WRONG))
    hand_in(course, "cat", first_answer("return A @ v"))
    hand_in(course, "dan", b"%PDF-1.7")
    hand_in(course, "eve", first_answer("import jax"))
    copied = notebook()
    copied["cells"].append(copied["cells"][4])
    hand_in(course, "fay", copied)
    submitted = contents(course / "submitted")

    printed = autograder("grade", "quiz")

    assert scores(course) == {
        "ann": FULL,
        "bob": LOSES_FIRST,
        "cat": LOSES_FIRST,
        "dan": dict.fromkeys(FULL),
        "eve": FULL | {"form_gradient_test": None},
        "fay": FULL,
    }
    assert contents(course / "submitted") == submitted
    assert "dan: quiz.ipynb is a PDF" in printed and "eve: form_gradient_test" in printed
    assert "fay: Cells stood twice" in printed and "Cells stood twice" in feedback(course, "fay")
    assert "symmetric" in feedback(course, "bob") and "<math" in feedback(course, "bob")
    assert "line 2: return A @ v" in feedback(course, "cat")
    assert "Not graded" in feedback(course, "dan") and "0 of" not in feedback(course, "dan")
    assert "20% assumed a matrix symmetric" in (course / "reports/quiz.html").read_text()
    for path in course.glob("autograded/*/quiz/quiz.ipynb"):
        nbformat.validate(nbformat.read(path, 4))

    run_nbgrader("export", "--to", "stock.csv", cwd=course)
    assert {row["student_id"]: row["score"] for row in read_csv(course / "stock.csv")}[
        "bob"
    ] == "4.0"
    run_nbgrader("generate_feedback", "quiz", "--force", cwd=course)


def test_a_proof_in_a_cell_of_its_own_shows_under_its_question(autograder, course):
    book = notebook(proof="YOUR ANSWER HERE")
    book["cells"].insert(-2, {"cell_type": "markdown", "metadata": {}, "source": "By symmetry."})
    hand_in(course, "ann", book)
    autograder("grade", "quiz")
    assert "By symmetry." in feedback(course, "ann").rpartition("4. A proof</h2>")[2]
    assert scores(course)["ann"] == FULL


def test_scores_do_not_depend_on_the_way_of_running(autograder, course):
    for number in range(5):
        hand_in(course, f"s{number}", notebook(form_gradient=WRONG) if number % 2 else notebook())
    autograder("grade", "quiz", "--jobs", 1)
    first = scores(course), contents(course / "feedback")
    for options in (["--jobs", 3], ["--unconfined"]):
        autograder("grade", "quiz", "--force", *options)
        assert (scores(course), contents(course / "feedback")) == first


def test_nothing_hidden_comes_out(autograder, course):
    hand_in(course, "ann", first_answer("print('heard' + 'it', w)", "return (A + A.T) @ w"))
    autograder("grade", "quiz")
    for step in ("autograded", "feedback"):
        text = b"".join(contents(course / step).values()).decode()
        assert "heard" in text and "heardit" not in text
        assert "918273645" not in text and "HIDDEN" not in text


def test_a_student_cannot_read_the_course(autograder, course):
    hand_in(course, "ann", notebook())
    secrets = ["gradebook.db", "source/quiz/quiz.ipynb", "submitted/ann/quiz/quiz.ipynb"]
    book = notebook()
    book["cells"] += [
        code(f"open({str(course / secret)!r}, 'rb') and print('op' + 'ened')") for secret in secrets
    ]
    hand_in(course, "bob", book)
    opened = course / "autograded/bob/quiz/quiz.ipynb"
    autograder("grade", "quiz")
    assert "opened" not in opened.read_text()
    autograder("grade", "quiz", "--unconfined")
    assert opened.read_text().count("opened") == 3


def test_it_stops_where_it_cannot_confine(course, tmp_path):
    hand_in(course, "ann", notebook())
    save(tmp_path / "broken", {"pyseccomp.py": "raise RuntimeError('Unable to find libseccomp')"})
    command = [
        "env",
        f"PYTHONPATH={tmp_path / 'broken'}",
        "autograder",
        "grade",
        "quiz",
        "--course",
        course,
    ]
    printed = run(*command, status=1)
    assert "libseccomp" in printed and "--unconfined" in printed and "Traceback" not in printed
    assert scores(course) == {}


def test_limits_can_be_set(autograder, course):
    hand_in(course, "ann", first_answer("while True: pass"))
    configure(course, "c.Autograder.cpu_seconds = 0.2")
    autograder("grade", "quiz")
    assert "over 0.2 s" in feedback(course, "ann")
    configure(course, "c.Autograder.cpu_second = 1")
    assert "unknown field `cpu_second`" in autograder("grade", "quiz", status=1)


def test_a_second_run_waits_its_turn(autograder, course):
    hand_in(course, "ann", notebook())
    with FileLock(course / ".autograder.lock"):
        assert "Another autograder command" in run(
            "autograder", "grade", "quiz", "--course", course, status=1
        )


SIZE = BATCH + 8  # so that a run stores its results in two goes
WAITING = "import os, time\nwhile os.path.exists({hold!r}): time.sleep(0.01)"


@pytest.fixture
def marked_class(autograder, course):
    """One student graded and marked, and more who have handed in since.

    Those after the first batch have a cell that waits for as long as `midway` lasts.
    """
    hand_in(course, "ann", notebook())
    autograder("grade", "quiz")
    mark(course, "ann", 3, "Good.")
    prompt, late = notebook(), notebook()
    late["cells"].append(code(WAITING.format(hold=str(course / "hold"))))
    for number in range(1, SIZE):
        hand_in(course, f"s{number:02}", prompt if number <= BATCH else late)
    return course


def assert_it_finishes(autograder, course):
    assert scores(course)["ann"] == FULL and scores(course, "manual_score")["ann"]["proof"] == 3
    autograder("grade", "quiz")
    assert list(scores(course).values()) == [FULL] * SIZE
    assert "Good." in feedback(course, "ann")


@contextmanager
def midway(course):
    """A run that has begun to store its results, and cannot finish before the block ends."""
    (course / "hold").touch()
    process = psutil.Popen(
        ["autograder", "grade", "quiz", "--course", course, "--jobs", "2"],
        env=ENVIRONMENT,
        stderr=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        # A shell starts a background job, such as these tests, with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        while not any(course.glob("feedback/s*")):
            assert process.poll() is None
            time.sleep(0.01)
        yield process
    finally:
        (course / "hold").unlink()


def is_running(process):
    """A zombie has ended, though in a container nothing may ever reap it."""
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(("blow", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_run_loses_nothing(autograder, marked_class, blow, status):
    with midway(marked_class) as process:
        family = process.children(recursive=True)
        process.send_signal(blow)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == status
    deadline = time.monotonic() + 20
    while running := list(filter(is_running, family)):
        assert time.monotonic() < deadline, running
        time.sleep(0.05)
    assert_it_finishes(autograder, marked_class)


def test_losing_the_scratch_space_stops_the_run_and_changes_no_grade(autograder, marked_class):
    with midway(marked_class) as process:
        for judge in process.children():
            for forkserver in judge.children():
                home = Path(forkserver.cwd())
                home.rename(marked_class.parent / home.name)
    assert "run this again" in process.communicate()[1]
    assert process.returncode == 1
    assert_it_finishes(autograder, marked_class)


def test_a_judge_that_dies_is_replaced(marked_class):
    with midway(marked_class) as process:
        next(child for child in process.children() if child.children()).kill()
    process.communicate()
    assert process.returncode == 0
    assert list(scores(marked_class).values()) == [FULL] * SIZE


@pytest.mark.parametrize("room", [0, 30_000])
def test_a_full_disk_loses_nothing(autograder, marked_class, room):
    """No file may grow past a given size, which is how a full disk looks to a writer."""
    size = room or (marked_class / "gradebook.db").stat().st_size
    command = ["autograder", "grade", "quiz", "--course", marked_class]
    printed = run("prlimit", f"--fsize={size}:unlimited", *command, status=1)
    assert "run this again" in printed and "Traceback" not in printed
    assert_it_finishes(autograder, marked_class)


def test_nbgraders_own_example_course(command, tmp_path):
    guide = Path(nbgrader.__file__).parent / "docs/source/user_guide"
    ours = tmp_path / "ours"
    for folder in ("source", "submitted"):
        shutil.copytree(guide / folder, ours / folder)
    run_nbgrader(
        "generate_assignment",
        "ps1",
        "--IncludeHeaderFooter.header=source/header.ipynb",
        cwd=ours,
    )
    stock = shutil.copytree(ours, tmp_path / "stock")
    run_nbgrader("autograde", "ps1", cwd=stock)
    command("grade", "ps1", "--course", ours)
    deletes_a_function = {"sum_of_squares_uses_squares": None}
    assert scores(ours) == {
        name: theirs | deletes_a_function for name, theirs in scores(stock).items()
    }
    assert len(scores(ours)) == 2


def test_work_from_the_exchange_is_graded_and_returned(autograder, course, tmp_path):
    (exchange := tmp_path / "exchange").mkdir(mode=0o777)
    (home := tmp_path / "student").mkdir()
    options = [
        f"--Exchange.root={exchange}",
        f"--Exchange.cache={tmp_path / 'cache'}",
        "--course=matrix-calculus",
    ]
    run_nbgrader("release_assignment", "quiz", *options, cwd=course)
    save(home / "quiz", {"quiz.ipynb": notebook(form_gradient=WRONG)})
    run_nbgrader("submit", "quiz", *options, cwd=home)
    run_nbgrader("collect", "quiz", *options, cwd=course)
    autograder("grade", "quiz")
    run_nbgrader("release_feedback", "quiz", *options, cwd=course)
    run_nbgrader("fetch_feedback", "quiz", *options, cwd=home)
    assert list(scores(course).values()) == [LOSES_FIRST]
    assert "symmetric" in next(home.glob("quiz/feedback/*/quiz.html")).read_text()
