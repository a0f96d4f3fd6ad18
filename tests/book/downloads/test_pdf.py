"""The book as one document."""

import io
import os
import re
import subprocess
import sys
from unicodedata import normalize

import pdf
from playwright.sync_api import expect
from pypdf import PdfReader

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


def test_the_contents_of_the_whole_book_lead_to_each_title(page, site):
    def lines(sheets):
        """Of each of these sheets, without spaces, which a PDF does not keep faithfully."""
        document = page.pdf(prefer_css_page_size=True, page_ranges=",".join(sheets))
        texts = [sheet.extract_text() for sheet in PdfReader(io.BytesIO(document)).pages]
        return [
            ["".join(normalize("NFKC", line).split()) for line in text.splitlines()]
            for text in texts
        ]

    page.set_default_timeout(0)
    pdf.bind(page, site)
    pdf.number_contents(page)
    folios = page.locator(".folio").all_text_contents()
    contents, *openings = lines(["2", *folios])  # only these, since drawing a sheet is slow
    _, heading, *entries = contents  # a sheet's number is drawn first
    assert heading == "Contents" and len(entries) == page.locator("article[id]").count()
    for entry, (number, *text) in zip(entries, openings, strict=True):
        title = entry.removesuffix(number)
        assert entry == title + number and "".join(text).startswith(title)


def test_the_file_has_bookmarks(specimen, tmp_path):
    assert run(specimen, tmp_path / "book.pdf").returncode == 0
    assert re.search(rb"/Title \(Contents\)", (tmp_path / "book.pdf").read_bytes())


def test_a_missing_chromium_gets_one_line(specimen, tmp_path):
    nowhere = str(tmp_path)
    done = run(specimen, tmp_path / "book.pdf", PATH=nowhere, PLAYWRIGHT_BROWSERS_PATH=nowhere)
    assert done.returncode and done.stderr == f"{pdf.MISSING}\n"
