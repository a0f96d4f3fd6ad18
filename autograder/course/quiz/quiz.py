"""Write the papers of a quiz, and their keys."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from ...problems import CHAPTERS, SKILLS, Problem
from ..feedback.markdown import markdown
from ..folder import Refusal, write_whole
from . import latex
from .papers import papers, plan

MAX_MINUTES = 240
MAX_VERSIONS = 9999


def quiz(
    folder: Path,
    versions: int,
    seed: str,
    minutes: int = 20,
    chapters: Sequence[str] = (),
    skills: Sequence[str] = (),
    level: int | None = None,
) -> Iterator[str]:
    """Write `papers/` and `keys/` in `folder`, and yield a report. No file there is changed.

    For example, `quiz(Path("week-3"), 30, "otter", chapters=["3"])`.
    """
    if minutes > MAX_MINUTES or versions > MAX_VERSIONS:
        raise Refusal(f"A quiz has at most {MAX_MINUTES} minutes and {MAX_VERSIONS} versions.")
    if not seed.strip():
        raise Refusal("The seed is empty. Give --seed a word or a number that nobody will guess.")
    if folder.exists() and not folder.is_dir():
        raise Refusal(f"{folder} is a file. Give --to a folder.")
    questions = plan(seed, minutes, chapters, skills, level)
    chosen = list(islice(papers(questions, seed), versions))
    files = {folder / name: text.encode() for name, text in _files(chosen, minutes).items()}
    for path in sorted([*folder.glob("papers/*.*"), *folder.glob("keys/*.*")]):
        is_ours = re.fullmatch(r"(\d+|all)\.(html|tex)", path.name)
        if is_ours and (path not in files or path.read_bytes() != files[path]):
            raise Refusal(
                f"{path} is not part of this quiz, so nothing was written. Give --to another"
                " folder, or remove the old papers and keys."
            )
    for path, content in files.items():
        write_whole(path, content)
    for number, problem in enumerate(chosen[0], 1):
        title = SKILLS[problem.skill].title
        yield f"{number}. {title} ({problem.skill}), level {problem.level}, {problem.points} marks"
    yield f"Print {folder / 'papers/all.html'}. The keys are in {folder / 'keys'}."


def _files(chosen: Sequence[Sequence[Problem]], minutes: int) -> dict[str, str]:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["markdown"] = markdown
    page = templates.get_template("page.html")
    rubric = (
        f"You have {minutes} minutes, and there are {sum(p.points for p in chosen[0])} marks."
        " Show your working, and give exact answers. Vectors are columns, and a gradient has the"
        " shape of its variable."
    )
    sources = [_source(problem) for problem in chosen[0]]
    files = {}
    for kind, title in (("paper", "Quiz"), ("key", "Key")):
        sheet, pages, texts = templates.get_template(f"{kind}.html"), [], []
        for version, problems in enumerate(chosen, 1):
            html = sheet.render(version=version, problems=problems, rubric=rubric, sources=sources)
            if kind == "paper":
                text = latex.paper(version, problems, rubric)
            else:
                text = latex.key(version, problems, sources)
            name = f"{kind}s/{version:03}"
            files[f"{name}.html"] = page.render(title=f"{title} {version}", sheets=[html])
            files[f"{name}.tex"] = latex.document([text])
            pages.append(html)
            texts.append(text)
        files[f"{kind}s/all.html"] = page.render(title=f"{title}, every version", sheets=pages)
        files[f"{kind}s/all.tex"] = latex.document(texts)
    return files


def _source(problem: Problem) -> str:
    page, _, anchor = problem.section.partition("#")
    heading = anchor.replace("-", " ").title()  # an anchor has lost the capitals of its names
    return f"See Chapter {[*CHAPTERS].index(page) + 1}, {CHAPTERS[page]}, under {heading}."
