"""Derivations, choices, pictures, numbers and included questions, from the file to the grade."""

import base64
import json
import re
import shutil

import pytest

from autograder.course.folder import Refusal
from autograder.course.release.exercise import read_exercise
from autograder.course.release.generated import read_questions
from tests.classroom import (
    QUIZ,
    ROOT,
    cell,
    code,
    feedback,
    hand_in,
    notebook,
    public,
    save,
    scores,
)
from tests.stock import run_nbgrader

_, START, DERIVATION, CHOICE, GENERATED, *_ = re.findall(
    r"````markdown\n(.*?)````", (ROOT / "docs/authors.md").read_text(), re.S
)
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
MIXED = f"""{START}
It is worth {{{{points}}}}, and {{{{question jacobian_shape}}}} is easy. ![A dot](dot.png)

<!-- include quiz: squares_gradient, form_gradient -->

{DERIVATION}
{CHOICE}"""
PARTIAL = r"$\partial f / \partial w_k = 4 w_k \sum_j w_j^2$. "
LEAP = r"$\nabla f = 4 w w^T w$"
SLIP = r"$\partial f / \partial w_k = 2 w_k \sum_j w_j^2$, so $\nabla f = 2 w w^T w$"


def exercise(folder, text=MIXED):
    save(folder, {"mixed.md": text, "dot.png": PIXEL, "quiz.md": QUIZ.read_text()})
    return folder / "mixed.md"


def with_draft(handed, text):
    check = cell(handed, "quartic_proof_check")
    check["source"] = check["source"].replace('text=r"""\n', f'text=r"""\n{text}')
    return handed


def with_cell(handed, new):
    handed["cells"].insert(handed["cells"].index(cell(handed, "quartic_proof")) + 1, new)
    return handed


@pytest.fixture(scope="module")
def graded(command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    path, course = exercise(folder / "exercises"), folder / "course"
    command("release", "mixed", "--exercises", path.parent, "--course", course)
    note = {"cell_type": "markdown", "metadata": {}, "source": PARTIAL}
    for student, handed in {
        "solved": notebook(path),
        "blank": notebook(path, solved=False),
        "leap": notebook(path, quartic_proof=LEAP, jacobian_shape='jacobian_shape = "(A)"'),
        "slip": notebook(path, quartic_proof=SLIP, jacobian_shape='jacobian_shape = "a, b"'),
        "checked": with_draft(notebook(path, quartic_proof=LEAP), LEAP),
        "scratch": with_cell(notebook(path, quartic_proof=LEAP), code("print(2 + 2)")),
        "unread": notebook(path, quartic_proof=rf"$\partial f = \int w \pm 1$. {LEAP}"),
        "picture": notebook(path, quartic_proof=f"![work](attachment:work.png) {LEAP}"),
        "overflow": with_cell(notebook(path, quartic_proof=LEAP), note),
        "stale": with_draft(notebook(path, quartic_proof=LEAP), PARTIAL + LEAP),
        "only-draft": with_draft(notebook(path, solved=False), PARTIAL + LEAP),
    }.items():
        hand_in(course, student, handed, "mixed")
    command("grade", "mixed", "--course", course)
    return course


def test_marks_go_to_milestones_and_doubts_to_a_person(graded):
    marks = {student: found["quartic_proof"] for student, found in scores(graded).items()}
    decided = {"solved": 3, "blank": 0, "leap": 1, "slip": 1, "checked": 1, "scratch": 1}
    assert marks == dict.fromkeys(marks) | decided
    assert "earlier slip" in feedback(graded, "slip", "mixed")
    assert "✗ One partial derivative: 0 of 2" in feedback(graded, "leap", "mixed")
    assert "would earn more" in feedback(graded, "stale", "mixed")
    assert "About the file" not in feedback(graded, "checked", "mixed")


def test_a_wrong_choice_gets_its_own_hint_and_a_hedge_gets_nothing(graded):
    marks = {student: found["jacobian_shape_test"] for student, found in scores(graded).items()}
    assert [marks[student] for student in ("solved", "leap", "slip", "blank")] == [1, 0, 0, 0]
    assert "That is its transpose" in feedback(graded, "leap", "mixed")


def test_stock_nbgrader_leaves_a_derivation_to_a_marker_and_leaks_nothing(graded, tmp_path):
    stock = shutil.copytree(graded, tmp_path / "stock")
    run_nbgrader("autograde", "mixed", "--student", "checked", "--force", cwd=stock)
    assert scores(stock)["checked"] == scores(graded)["checked"] | {"quartic_proof": None}
    assert "✓" in (stock / "autograded/checked/mixed/mixed.ipynb").read_text()
    run_nbgrader("generate_assignment", "mixed", "--force", "--no-db", cwd=stock)
    for course in (graded, stock):
        released = (course / "release/mixed/mixed.ipynb").read_text()
        assert not re.search(r"4 w_k|transpose\. A|right=|= \\\"b\\\"", released)


def test_numbers_and_points_are_worked_out_and_a_picture_travels(graded):
    cells = json.loads((graded / "release/mixed/mixed.ipynb").read_text())["cells"]
    text = "\n".join("".join(cell["source"]) for cell in cells)
    assert re.findall(r"(?m)^## (\d+\. \w+ \w+)", text) == [
        *("1. Least squares", "2. A quadratic", "3. A quartic", "4. A shape")
    ]
    assert "worth 9 points, and question 4 is easy" in text
    assert "*1 point.* What" in text
    assert f"![A dot](data:image/png;base64,{base64.b64encode(PIXEL).decode()})" in text
    assert text.count("def squares_problem") == 1


def test_changing_a_milestone_needs_a_regrade(command, graded, tmp_path):
    course = shutil.copytree(graded, tmp_path / "course")
    folder = exercise(tmp_path, MIXED.replace("in matrices):", "without tr):")).parent
    command("release", "mixed", "--exercises", folder, "--course", course)
    export = "export", "--partial", "--to", tmp_path / "x.csv", "--course", course
    assert "have changed" in command(*export, status=1)


def test_the_solutions_page_has_the_working_and_no_hidden_test(command, graded):
    command("solutions", "mixed", "--course", graded)
    page = (graded / "solutions/mixed.html").read_text()
    assert "return X.T @ (X @ w - y)" in page
    assert page.count('class="box solution"') == 4
    assert not re.search("918273645|milestones|SOLUTION|That is its transpose|UEsDB", page)


def test_each_course_keeps_a_question_of_its_own(command, tmp_path):
    path = exercise(tmp_path, f"{START}\n{GENERATED}")
    first, second, book = tmp_path / "first", tmp_path / "second", public(tmp_path / "book")
    for number, course in enumerate((first, second)):  # since random secrets could collide
        save(course, {"questions.json": {"secret": str(number)}})

    def release(course):
        command("release", "mixed", "--exercises", tmp_path, "--course", course)
        return (course / "release/mixed/mixed.ipynb").read_text()

    released = release(first)
    assert len({released, release(second), release(book)}) == 3
    assert release(first) == released
    (stored,) = json.loads((first / "questions.json").read_text())["made"].values()
    right = stored["parts"][0]["answer"]
    assert json.dumps(right)[1:-1] not in released

    name = json.loads(released)["metadata"]["autograder"]["answers"]
    for student, text in {"right": right, "wrong": f"2({right})", "unread": "Q Q"}.items():
        handed = json.loads(released)
        cell(handed, name)["source"] = f'{name} = r"{text}"'
        hand_in(first, student, handed, "mixed")
    hand_in(first, "other", notebook(path), "mixed")
    command("grade", "mixed", "--course", first)
    marks = {student: found[f"{name}_test"] for student, found in scores(first).items()}
    assert marks == {"right": 2, "wrong": 0, "unread": None, "other": None}

    command("solutions", "mixed", "--course", first)
    assert "#:" not in (page := (first / "solutions/mixed.html").read_text())
    assert "YOUR FORMULA" in released and "YOUR FORMULA" not in page
    assert page.count("<math") > released.count("$$")
    (first / "questions.json").write_text('{"secret": "1"}')
    again = "release", "mixed", "--exercises", tmp_path, "--course", first
    assert "cannot be added or removed" in command(*again, status=1)


def test_a_new_course_makes_its_own_secret(tmp_path):
    assert len({read_questions(tmp_path).secret, read_questions(tmp_path).secret, ""}) == 3


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("= 4 w_k \\sum", "= 2 w_k \\sum", "<!-- milestones", "false"),
        ("(2 points,", "(3 points,", "<!-- milestones", "carry 4 points"),
        ("in entries", "in entrees", "<!-- milestones", "in entrees"),
        ("points, in entries):", "marks):", "<!-- milestones", "marks"),
        (", so $\\nabla f(w) = 4 \\lVert w \\rVert^2 w$", "", "<!-- milestones", "does not earn"),
        (
            "2 (\\sum_j w_j^2)",
            "2 (w^\\top w)",
            "<!-- milestones",
            "right value, but .* single entries",
        ),
        (
            "2 (\\sum_j w_j^2) \\cdot 2 w_k$",
            "4 s w_k$ <!-- given s = w^T w -->",
            "<!-- milestones",
            "`s` is not declared",
        ),
        ("- [x]", "- [ ]", "- [ ] $d", "tick a right"),
        ("- [x]", "- (x)", "- (x)", "write each choice"),
        ("  > That is the shape of the output itself.\n", "", "- [ ] $n \\times 1", "needs a hint"),
        ("question jacobian_shape", "question shape", "It is worth", "refers to shape"),
        ("(dot.png)", "(spot.png)", "It is worth", "no picture spot.png"),
        ("(dot.png)", "(quiz.md)", "It is worth", "PNG or a JPEG"),
        ("points=1 choices", 'points=1 generate="hesian"', '<!-- #region answer="jac', "hessian"),
        ("points=1 choices", 'points=1 generate="shapes"', '<!-- #region answer="jac', "drills"),
        ("include quiz", "include quizz", "<!-- include", "no other exercise"),
        ("include quiz", "include mixed", "<!-- include", "no other exercise"),
        (": squares_gradient,", ": square_gradient,", "<!-- include", "choose among"),
        (", form_gradient", ", proof", "<!-- include", "refers to form_gradient"),
    ],
)
def test_an_authors_slip_gets_its_line(tmp_path, old, new, line, words):
    text = MIXED.replace(old, new)
    number = text[: text.index(line)].count("\n") + 1
    with pytest.raises(Refusal, match=rf"mixed\.md:{number}: .*{words}"):
        read_exercise(exercise(tmp_path, text))


def test_a_derivation_takes_about_fifteen_lines():
    assert len([line for line in DERIVATION.splitlines() if line]) <= 15
