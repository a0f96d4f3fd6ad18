"""`autograder quiz`, as an instructor runs it."""

import re
import shutil
import subprocess
from itertools import islice

import pytest

from autograder.cli import main
from autograder.course.quiz.papers import papers, plan
from autograder.problems import SKILLS


def quiz(folder, *options, seed="otter"):
    return main(["quiz", "--seed", seed, "--to", str(folder), *options])


def files(folder):
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture(scope="module")
def every_skill(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quiz")
    assert quiz(folder, "--minutes", "175", "--level", "3", "--skills", *SKILLS) == 0
    return folder


def test_the_same_seed_gives_the_same_bytes_and_more_versions_keep_the_first(tmp_path):
    assert quiz(tmp_path / "a", "--versions", "2") == quiz(tmp_path / "b", "--versions", "3") == 0
    first, more = files(tmp_path / "a"), files(tmp_path / "b")
    assert quiz(tmp_path / "a", "--versions", "2") == 0 and files(tmp_path / "a") == first
    assert len(first) == 12 and all(
        more[name] == first[name] for name in first if "all" not in name
    )
    assert more["papers/all.html"].count("<article>") == 3
    assert not any("otter" in text for text in more.values())


def test_versions_differ_and_have_the_same_skills_levels_and_marks():
    questions = plan("otter", 20, [], [], None)
    assert 14 <= sum(question.minutes for question in questions) <= 20
    versions = list(islice(papers(questions, "otter"), 8))
    assert len({tuple((p.skill, p.level, p.points) for p in paper) for paper in versions}) == 1
    for problems in zip(*versions, strict=True):
        lengths = [len(problem.solution) for problem in problems]
        assert len({p.statement + p.solution for p in problems}) == 8
        assert max(lengths) <= 1.5 * min(lengths)


def test_each_chosen_chapter_and_skill_is_asked_and_no_other():
    skills = {
        question.skill for question in plan("1", 30, ["2", "gradient-descent"], ["hessian"], 1)
    }
    assert {SKILLS[name].chapter for name in skills - {"hessian"}} == {
        "notation",
        "gradient-descent",
    }
    assert "hessian" in skills


def test_pages_are_typeset_and_self_contained_and_papers_hold_no_answers(every_skill):
    texts = files(every_skill)
    for name in ("papers/all.html", "keys/all.html"):
        assert not re.search(r"<code>|\$|\\[a-z]|\*\*|src=|href=|<script", texts[name])
    for word in (
        "Answer",
        "Assemble",
        "pivot",
        "Lagrange multipliers, under The Rayleigh Quotient",
    ):
        assert word in texts["keys/001.html"] and word in texts["keys/001.tex"]
        assert word not in texts["papers/001.html"] + texts["papers/001.tex"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs a TeX installation")
@pytest.mark.parametrize("kind", ["papers", "keys"])
def test_the_latex_compiles(every_skill, kind, tmp_path):
    command = ["pdflatex", "-halt-on-error", "-draftmode", every_skill / kind / "all.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert r"Overfull \hbox" not in log


def test_nothing_in_the_folder_is_overwritten(tmp_path, capsys):
    (tmp_path / "notes.txt").write_text("mine")
    assert quiz(tmp_path) == 0
    (tmp_path / "papers/001.tex").write_text("edited")
    before = files(tmp_path)
    assert quiz(tmp_path) == quiz(tmp_path, seed="heron") == 1
    assert files(tmp_path) == before and before["notes.txt"] == "mine"
    assert quiz(tmp_path / "notes.txt") == 1
    assert "nothing was written" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--skills", "hesian"], "Did you mean hessian?"),
        (["--chapters", "99"], "There is no chapter 99"),
        (["--minutes", "1"], "Give --minutes"),
        (["--chapters", *"12345678"], "fewer chapters"),
        (["--minutes", "9999"], "at most"),
        (["--seed", ""], "empty"),
    ],
)
def test_bad_options_are_refused(options, said, tmp_path, capsys):
    assert quiz(tmp_path, *options) == 1
    assert said in capsys.readouterr().err and files(tmp_path) == {}
