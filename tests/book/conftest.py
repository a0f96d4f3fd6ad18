"""The built site, and tiny books that are built with the real configuration."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock

ROOT = Path(__file__).parents[2]
HEADER = "---\nfile_format: mystnb\nkernelspec: {name: python3}\n---\n"


@dataclass
class Build:
    passed: bool
    log: str

    def warnings(self, page: str) -> list[str]:
        return re.findall(rf"chapters/{page}\.\w+:(?:\d*:)? (?:WARNING|ERROR): (.*)", self.log)


@dataclass
class Book:
    root: Path

    @property
    def site(self) -> Path:
        return self.root / "_build/html"

    def write(self, name: str, text: str) -> None:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def page(self, name: str, body: str) -> None:
        header = HEADER if "{code-cell}" in body else ""
        self.write(f"chapters/{name}.md", f"{header}# {name}\n\n{body}\n")

    def toc(self, *names: str) -> None:
        files = [{"file": f"chapters/{name}"} for name in names]
        parts = [{"caption": "Chapters", "numbered": 2, "chapters": files}]
        self.write("_toc.yml", str({"format": "jb-book", "root": "chapters/intro", "parts": parts}))

    def make(self, *arguments: str) -> Build:
        """Run the real Makefile, taking its set-up as done."""
        done = subprocess.run(
            ["make", "--old-file=setup", *arguments],
            cwd=self.root,
            env={**os.environ, "MAKEFLAGS": ""},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        return Build(done.returncode == 0, re.sub(r"\x1b\[[\d;]*m", "", done.stdout))


@pytest.fixture(scope="session")
def new_book(tmp_path_factory: pytest.TempPathFactory) -> Callable[..., Book]:
    """`new_book(name=body, ...)` lays out an introduction and these chapters, not yet built."""

    def create(**pages: str) -> Book:
        book = Book(tmp_path_factory.mktemp("book"))
        shutil.copytree(ROOT / "chapters/companion", book.root / "chapters/companion")
        for name in (".venv", "Makefile", "_config.yml", "chapters/_ext"):
            (book.root / name).symlink_to(ROOT / name)
        for name, body in {"intro": "", **pages}.items():
            book.page(name, body)
        book.toc(*pages)
        return book

    return create


@pytest.fixture(scope="session")
def specimen(new_book: Callable[..., Book], tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The site of a book whose chapters are the pages in specimen/. xdist's workers share one."""
    own = tmp_path_factory.getbasetemp()
    link = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "specimen"
    with FileLock(link.with_suffix(".lock")):
        if not link.exists():
            book = new_book(specimen="", boxes="")
            pages = ROOT / "tests/book/specimen"
            shutil.copytree(pages, book.root / "chapters", dirs_exist_ok=True)
            build = book.make("book")
            assert build.passed, build.log
            link.symlink_to(book.site)
    return link.resolve()


@pytest.fixture(scope="session")
def site() -> Path:
    """The site that `make book` built or, given BOOK_PAGE, the one that `make page` did."""
    return built_site()


def built_site() -> Path:
    alone = os.environ.get("BOOK_PAGE")
    return ROOT / (f"_build/pages/{alone}/_build/html" if alone else "_build/html")


def pages_with(markup: str) -> list[str]:
    site = built_site()
    paths = [path for path in site.glob("*/**/*.html") if markup in path.read_text()]
    return sorted(path.relative_to(site).as_posix() for path in paths)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """A test that takes `address` runs for each page. An unbuilt site fails, on its search page.

    One that takes `practice_address` or `answer_address` runs for each page with such a box.
    """
    if "address" in metafunc.fixturenames:
        metafunc.parametrize("address", [*pages_with(""), "search.html"])
    marks = {"practice_address": 'class="editor"', "answer_address": 'class="blank"'}
    for name, markup in marks.items():
        if name in metafunc.fixturenames:
            metafunc.parametrize(name, pages_with(markup))
