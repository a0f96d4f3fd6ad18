"""The book as one document, tried on the specimen."""

import os
import re
import subprocess
import sys

import pdf
from playwright.sync_api import expect

LINKS = (
    """[...document.querySelectorAll("main a[href]")].map((link) => link.getAttribute("href"))"""
)


def run(specimen, target, **environment):
    command = [sys.executable, pdf.__file__, specimen, target]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_the_bound_book_has_solutions_and_figures_but_no_machinery(page, specimen):
    pdf.bind(page, specimen)
    expect(page.locator(".contents li")).to_have_count(3)
    text = page.locator("main").inner_text()
    for shown in ("It is six times", "Constants come along", "return ...", "return 2 * w"):
        assert shown in text
    for left_out in ("plt.plot", "check_gradient(", "Reset", "To check an answer", "Download"):
        assert left_out not in text
    expect(page.get_by_alt_text("A parabola")).to_be_visible()
    for link in page.evaluate(LINKS):
        expect(page.locator(link)).to_have_count(1)


def test_the_contents_give_each_chapters_page(page, specimen):
    pdf.bind(page, specimen)
    pdf.number_contents(page)
    document = page.pdf(prefer_css_page_size=True).decode("latin-1")
    sheets = re.findall(r"(\d+) 0 obj\n<</Type /Page\b", document)
    starts = [re.search(rf"/page-{i} \[(\d+) 0 R", document)[1] for i in range(3)]
    expect(page.locator(".folio")).to_have_text([str(sheets.index(s) + 1) for s in starts])


def test_the_file_has_bookmarks(specimen, tmp_path):
    assert run(specimen, tmp_path / "book.pdf").returncode == 0
    assert re.search(rb"/Title \(Contents\)", (tmp_path / "book.pdf").read_bytes())


def test_a_missing_chromium_gets_one_line(specimen, tmp_path):
    nowhere = str(tmp_path)
    done = run(specimen, tmp_path / "book.pdf", PATH=nowhere, PLAYWRIGHT_BROWSERS_PATH=nowhere)
    assert done.returncode and done.stderr == f"{pdf.MISSING}\n"
