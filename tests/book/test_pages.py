"""What must hold for every page of the built site."""

import re
from functools import cache
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

from playwright.sync_api import expect

from tests.book import accessibility

PHONE, DESKTOP = {"width": 375, "height": 700}, {"width": 1280, "height": 800}
BUDGET = 1_200_000

# Their scripts arrive after the page's load event, and change its weight, width and controls.
NOT_STARTED = "figure.live:not(:has(.stage)), :is(.editor, .progress, .derivation)[hidden]"
NOT_STARTED += ", .answer:not(:has(.field))"
SETTLE = """async () => {
  document.body.offsetHeight;  // lays the page out, which starts loading its fonts
  await document.fonts.ready;
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
}"""
UNFOLD = "document.querySelectorAll('details').forEach((fold) => (fold.open = true))"
LOAD_IMAGES = """Promise.all([...document.images].map((image) => {
  image.loading = "eager";
  return image.decode();  // rejects if it is broken
}))"""
WEIGHT = """performance.getEntries()
  .filter((entry) => entry.decodedBodySize && !entry.name.includes("/_images/"))
  .reduce((sum, entry) => sum + entry.decodedBodySize, 0)"""
# The text of the paragraphs that make the page scroll sideways, if it does.
TOO_WIDE = """() => {
  const root = document.documentElement;
  if (root.scrollWidth <= root.clientWidth) return [];
  const wide = [...document.querySelectorAll("p")].filter((p) => p.scrollWidth > p.clientWidth);
  return [`${root.scrollWidth} px`, ...wide.map((p) => p.innerText)];
}"""
PROSE = """() => {
  const main = document.querySelector("main").cloneNode(true);
  main.querySelectorAll(".katex, pre, code, textarea").forEach((node) => node.remove());
  return main.textContent;
}"""


def assert_each_control_redraws(figure):
    drawing = figure.locator(".stage > svg")
    assert drawing.is_visible() and figure.locator("img").is_hidden()
    for slider in figure.locator("label input").all():
        slider.press("Home")
        before = drawing.inner_html()
        slider.press("End")
        slider.press("ArrowLeft")  # a full turn ends where it began
        assert drawing.inner_html() != before
    for button in figure.locator("button").all():
        before = drawing.inner_html()
        button.click()
        assert drawing.inner_html() != before


def test_page_in_the_browser(page, serve, site, address):
    """One test for everything, since loading a chapter takes longer than most checks of it."""
    page.set_viewport_size(DESKTOP)
    page.goto(serve(site) + address)
    expect(page.locator("h1")).to_have_count(1)
    expect(page.locator(NOT_STARTED)).to_have_count(0)
    page.evaluate(UNFOLD)
    page.evaluate(SETTLE)
    assert 0 < page.evaluate(WEIGHT) <= BUDGET
    page.evaluate(LOAD_IMAGES)
    unrendered = re.findall(
        r".{0,30}(?:\\[a-zA-Z]+|[_^]\{|\$\$|\{[a-z:]+\}).{0,30}", page.evaluate(PROSE)
    )
    assert not unrendered

    for figure in page.locator("figure.live").all():
        assert_each_control_redraws(figure)

    for size in (DESKTOP, PHONE):
        page.set_viewport_size(size)
        page.evaluate(SETTLE)
        assert not page.evaluate(TOO_WIDE)

    # Width and colours are independent, so two of the four combinations cover both.
    accessibility.prepare(page)
    for size, scheme, rules in ((DESKTOP, "light", None), (PHONE, "dark", accessibility.VISUAL)):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        page.evaluate(SETTLE)
        assert not accessibility.serious_faults(page, rules)

    menu = page.locator("#contents")
    expect(menu).to_be_hidden()
    page.locator("button.menu").click()
    expect(menu.locator("a").first).to_be_in_viewport()


def test_a_planted_fault_of_accessibility_is_found(page, serve, site):
    page.goto(serve(site) + "chapters/intro.html")
    planted = '<p style="color: #bbb">Too faint.</p><button></button>'
    page.locator("h1").evaluate("(h1, html) => h1.insertAdjacentHTML('afterend', html)", planted)
    accessibility.prepare(page)
    faults = accessibility.serious_faults(page)
    assert {fault.partition(":")[0] for fault in faults} == {"color-contrast", "button-name"}


@cache
def ids_and_links(path: Path) -> tuple[list[str], list[str]]:
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda _, attributes: tags.append(dict(attributes))
    parser.feed(path.read_text())
    links = [tag[key] or "" for tag in tags for key in ("href", "src", "action") if key in tag]
    return [tag["id"] for tag in tags if "id" in tag], links


def test_links_lead_somewhere(site, address):
    path = site / address
    ids, links = ids_and_links(path)
    assert len(ids) == len(set(ids))
    for link in map(urlsplit, links):
        if link.scheme in ("http", "https", "mailto"):
            continue
        target = (path.parent / unquote(link.path)).resolve() if link.path else path
        assert target.is_file() and target.is_relative_to(site), link
        if link.fragment:
            assert unquote(link.fragment) in ids_and_links(target)[0], link
