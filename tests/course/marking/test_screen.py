"""What the screen stores and refuses, beside the formgrader and the other commands."""

import random
import re
import shutil
import sqlite3
import threading
import zipfile
from contextlib import closing

import pytest
from msgspec.structs import replace
from nbgrader.api import Gradebook

from autograder.cli import main
from autograder.course.folder import Refusal
from autograder.course.gradebook.marksheet import Marking
from autograder.course.gradebook.rubrics import Item
from autograder.course.marking import queues
from autograder.course.marking.queues import Queue
from autograder.course.marking.screen import Edit, Save, Search, Seen, Show, Status
from tests.classroom import feedback, mark, notebook, read_csv, scores


def proof_id(screen):
    return screen.status(Status("tab"))["questions"][0]["id"]


def look(screen, student, place=-1):
    """The student's proof, as the page gets it."""
    key = screen.status(Status("tab", student=student))["student"][place]["id"]
    return screen.show(Show("tab", Queue("student", student), answer=key))["answers"][0]


def give(screen, answer, *places, **fields):
    rubric = screen.sheet.rubric(proof_id(screen))
    after = Marking(tuple(rubric[place].id for place in places), marker="Kim", **fields)
    screen.save(Save([Seen(answer["id"], answer["marking"], after, answer["version"])]))


def change(screen, place, **fields):
    item = screen.sheet.rubric(proof_id(screen))[place]
    screen.edit(Edit(proof_id(screen), item, replace(item, **fields) if fields else None))


def typed(course):
    return {s: cells["proof"] for s, cells in scores(course, "manual_score").items()}


def test_items_and_comments_reach_the_export_and_the_feedback(screen, course, autograder, tmp_path):
    give(screen, look(screen, "1"), 0, 2, comment="Mind the indices.")
    change(screen, 0, text="A <b>fine</b> plan", points=1.5)
    autograder("export", "--to", tmp_path / "grades.csv")
    assert read_csv(tmp_path / "grades.csv")[0]["quiz total"] == "8.5"
    page = feedback(course, "1")
    assert all(text in page for text in ("+1.5", "A &lt;b&gt;fine", "right conclusion", "Mind the"))
    assert "Every step justified" not in page and "Kim" not in page
    with Gradebook(f"sqlite:///{course}/gradebook.db") as book:
        assert not book.find_submission("quiz", "1").needs_manual_grade
        assert book.find_comment("proof", "quiz", "quiz", "1").comment == "Mind the indices."


def test_items_reach_the_returned_notebook_and_the_report(screen, course, autograder, tmp_path):
    screen.edit(Edit(proof_id(screen), None, Item("Lost a transpose", -1)))
    give(screen, look(screen, "1"), 0, 3)
    autograder("return", "quiz", "--to", tmp_path / "back.zip")
    with zipfile.ZipFile(tmp_path / "back.zip") as archive:
        returned = archive.read("ann_1_1_quiz.ipynb").decode()
    assert "**+2** A sound method" in returned and "**-1** Lost a transpose" in returned
    assert "Every step justified" not in returned
    assert not re.search(r"\bKim\b", returned)  # as a word, since the set-up cell holds base64
    report = (course / "reports/quiz.html").read_text()
    assert "Lost a transpose" in report and "Kim" in report
    assert re.search(r"did not earn: (<p>)?Every step justified", report)


def test_any_run_of_marks_and_changes_leaves_the_scores_that_a_tally_gives(screen, course):
    rng, points, given = random.Random(1), [2, 1, 1], {}
    for _ in range(40):
        student, place, step = rng.choice("123"), rng.randrange(3), rng.random()
        if step < 0.4:
            given[student] = sorted(rng.sample(range(3), rng.randint(1, 3)))
            give(screen, look(screen, student), *given[student])
        elif step < 0.6:
            given[student] = rng.choice([0.25, 1.25, 3.75])  # which no items add up to
            mark(course, student, given[student])
        else:
            points[place] = rng.choice([-1, 0.5, 1, 3])
            change(screen, place, points=points[place])
        assert {s: score for s, score in typed(course).items() if s in given} == {
            s: g if isinstance(g, float) else min(4, max(0, sum(points[p] for p in g)))
            for s, g in given.items()
        }


def test_what_is_typed_in_the_formgrader_shows_and_stays(screen, course):
    give(screen, look(screen, "1"), 0)
    mark(course, "1", 3, "From the formgrader.")
    change(screen, 0, points=1)
    assert look(screen, "1")["marking"] == Marking(typed=3, comment="From the formgrader.")
    mark(course, "1", 2)  # what the item used to give
    change(screen, 0, points=0.5)
    assert look(screen, "1")["marking"] == Marking(typed=2, comment="From the formgrader.")


def test_a_mark_or_an_item_that_another_has_changed_is_refused(screen, course):
    seen, item = look(screen, "1"), screen.sheet.rubric(proof_id(screen))[0]
    give(screen, seen, 0)
    with pytest.raises(Refusal, match="Someone else changed this mark"):
        give(screen, seen, 1)
    other = look(screen, "2")
    group = [Seen(a["id"], a["marking"], Marking(typed=1), a["version"]) for a in (other, seen)]
    with pytest.raises(Refusal, match="Someone else"):
        screen.save(Save(group))
    change(screen, 0, text="Reworded")
    with pytest.raises(Refusal, match="Someone else changed this item"):
        screen.edit(Edit(proof_id(screen), item, Item("Mine", 1)))
    with pytest.raises(Refusal, match="in use"):
        change(screen, 0)
    assert (typed(course)["1"], typed(course)["2"]) == (2, None)


def test_a_save_waits_for_another_writer_and_then_sees_what_it_wrote(screen, course):
    seen = look(screen, "1")
    with closing(sqlite3.connect(course / "gradebook.db", check_same_thread=False)) as db:
        db.execute("UPDATE grade SET manual_score = 1 WHERE id = ?", [seen["id"]])
        threading.Timer(0.3, db.commit).start()
        with pytest.raises(Refusal, match="Someone else"):
            give(screen, seen, 0)
    assert typed(course)["1"] == 1


@pytest.mark.parametrize("score", [-1, 35])
def test_a_score_out_of_range_is_refused(screen, score):
    with pytest.raises(Refusal, match="from 0 to 4"):
        give(screen, look(screen, "1"), typed=score)


def test_a_resubmission_sets_items_aside_and_refuses_a_stale_screen(
    screen, course, collect, autograder
):
    give(screen, look(screen, "1"), 0)
    give(screen, look(screen, "3"), 0)
    stale = look(screen, "2")
    collect(
        {f"x_{n}_9_quiz.ipynb": notebook(proof=f"New proof {n}.") for n in "12"}, "--lms", "canvas"
    )
    assert screen.status(Status("tab"))["questions"][0]["left"] == 3
    rest = Show("tab", Queue("waiting", proof_id(screen)), passed=[look(screen, "5")["id"]])
    assert screen.show(rest)["ungraded"] == 2
    with pytest.raises(Refusal, match="handed in again"):
        give(screen, stale, 0)
    autograder("grade", "quiz")
    with pytest.raises(Refusal, match="replaced this work"):
        give(screen, stale, 0)
    assert "Set aside" in look(screen, "1")["html"] and "New proof 1" in look(screen, "1")["html"]
    mark(course, "1", 2)
    assert look(screen, "1")["marking"] == Marking(typed=2)
    assert "A sound method" in feedback(course, "3")
    give(screen, look(screen, "2"), 0)


def test_a_new_release_stops_the_marking(screen, course):
    seen = look(screen, "1")
    (course / "release/quiz/quiz.ipynb").touch()
    with pytest.raises(Refusal, match="released again"):
        give(screen, seen, 0)


def test_nbgrader_can_remove_a_marked_student(screen, course):
    give(screen, look(screen, "1"), 0, flagged_by="Kim")
    seen = look(screen, "1")
    with Gradebook(f"sqlite:///{course}/gradebook.db") as book:
        book.remove_student("1")
    assert screen.status(Status("tab"))["flagged"] == 0
    assert screen.search(Search("ann"))["students"] == []
    with pytest.raises(Refusal, match="no longer in the gradebook"):
        give(screen, seen, 1)
    change(screen, 0)


def test_no_two_tabs_are_dealt_one_answer_until_one_falls_silent(screen, monkeypatch):
    def dealt(tab):
        view = screen.show(Show(tab, Queue("waiting", proof_id(screen))))
        return [answer["id"] for answer in view["answers"]]

    monkeypatch.setattr(queues, "LEASE", 0)
    assert dealt("a") == dealt("b")
    monkeypatch.undo()
    assert len({key for tab in "abcd" for key in dealt(tab)}) == 4 and dealt("e") == []


def test_only_like_answers_are_grouped_and_names_are_hidden(screen):
    def together(student):
        ask = Show("tab", Queue("waiting", proof_id(screen)), answer=look(screen, student)["id"])
        return screen.show(replace(ask, together=True))["answers"]

    assert [a["id"] for a in together("1")] == [look(screen, s)["id"] for s in "12"]
    (longer,), (hostile,) = together("3"), together("5")
    assert "Then stop." in longer["html"].partition("The rest of the notebook")[0]
    assert "eve" not in hostile["html"].partition("The rest of the notebook")[0]
    assert "eve.jpg" in look(screen, "5")["html"]


def test_answers_whose_steps_got_the_same_verdicts_are_grouped(screen, collect, autograder):
    proofs = {
        "6": r"$\nabla w^\top A w = Aw + A^\top w = 2Aw$",
        "7": r"So $$\nabla (w^T A w) = (A + A^T) w = 2 A w.$$",
        "8": r"$\nabla w^\top A w = Aw + A^\top w = (A + A^\top) w$",
        "9": r"$g = Aw + A^\top w = 2Aw$",
    }
    files = {f"x_{n}_1_quiz.ipynb": notebook(proof=proof) for n, proof in proofs.items()}
    collect(files, "--lms", "canvas")
    autograder("grade", "quiz")
    answers = {student: look(screen, student) for student in proofs}
    signs = {student: re.findall("[✓✗]|:=", answer["html"]) for student, answer in answers.items()}
    assert signs == {"6": ["✓", "✗"], "7": ["✓", "✗"], "8": ["✓", "✓"], "9": [":=", "✗"]}
    assert "symmetric" in answers["6"]["html"]
    ask = Show("tab", Queue("waiting", proof_id(screen)), answer=answers["6"]["id"], together=True)
    view = screen.show(ask)
    assert [a["id"] for a in view["answers"]] == [answers[s]["id"] for s in "67"]
    assert not view["are_same"]


def test_marking_needs_graded_work(released_quiz, tmp_path, capsys):
    course = shutil.copytree(released_quiz, tmp_path / "new")
    assert main(["mark", "quiz", "--course", str(course), "--port", "0"]) == 1
    assert "Run `autograder grade quiz` first" in capsys.readouterr().err
