"""Practice boxes in Chromium: all that the site has, and what a reader does with one."""

import re

import pytest
from playwright.sync_api import expect

from autograder import compare_derivation
from tests.book.practice.boxes import check, press, verdict
from tests.browser import open_tab
from tests.checks.maths.test_derivation import CASES

RIGHT = "def gradient(w):\n    return 2 * w"
# With as much patience as a box has.
CALL = "async (call) => (await import('../_static/practice/python.js')).call(...call, 12)"
# The data of these elements of another page, each with the code that solves its box.
DATA = """async ([address, selector]) => {
  const html = await (await fetch(`../${address}`)).text();
  const elements = new DOMParser().parseFromString(html, "text/html").querySelectorAll(selector);
  return [...elements].map((element) => ({
    ...element.dataset,
    solution: element.parentElement.querySelector(".solution pre")?.textContent,
  }));
}"""


def replace_worker(page, script):
    """Each Python that the page starts runs `script()`."""
    page.context.route(
        "**/worker.js", lambda route: route.fulfill(body=script(), content_type="text/javascript")
    )


@pytest.fixture
def chapter(serve, specimen):
    return serve(specimen) + "chapters/boxes.html"


@pytest.fixture(scope="module")
def box(browser, serve, site):
    """One box of the real site, for the tests that can share a Python, which is slow to start."""
    with open_tab(browser) as page:
        page.goto(serve(site) + "chapters/playground.html")
        yield page.locator(".practice").first


def assert_passes(box, function, *args):
    verdict = box.page.evaluate(CALL, [function, args])
    assert verdict["status"] == "pass", (args, verdict)


def test_every_solution_passes(box, practice_address):
    editors = box.page.evaluate(DATA, [practice_address, ".editor"])
    assert editors
    for editor in editors:
        assert_passes(box, "attempt.judge_for_page", editor["solution"], editor["check"])


def test_every_result_passes(box, answer_address):
    blanks = box.page.evaluate(DATA, [answer_address, ".blank"])
    assert blanks
    for blank in blanks:
        args = [blank[name] for name in ("result", "given", "result", "form")]
        assert_passes(box, "working.judge_answer", *args)


def hurried_check(box):
    """What a check says, with the page's clock moved on by hand until it has a verdict."""
    status = box.get_by_role("status")
    press(box, "Check")
    while not status.get_attribute("data-verdict"):
        box.page.clock.run_for(30_000)
        box.page.wait_for_timeout(100)
    return status.inner_text()


def test_each_mishap_gets_its_message_and_the_next_check_works(page, chapter, specimen):
    """The worker's clock runs ten times too fast, so that it finds the machine slow."""
    worker = (specimen / "_static/practice/worker.js").read_text()
    slow = "const now = performance.now.bind(performance); performance.now = () => 10 * now();"
    replace_worker(page, lambda: slow + worker)
    page.clock.install()
    page.goto(chapter)
    box, other = page.locator(".practice").all()
    for code, status, words in [
        (RIGHT.replace("2", "-2"), "fail", "sign"),
        (RIGHT + ")", "fail", "SyntaxError on line 2"),
        ("def gradient(w):\n    return gradient(w)", "fail", "RecursionError"),
        ("print('<img src=x>')", "fail", "<img src=x>"),
        ("input()", "fail", "EOFError"),
    ]:
        assert check(box, code) == status
        expect(box.get_by_role("status")).to_contain_text(words)
        assert check(box, RIGHT) == "pass"

    box.locator("textarea").fill("while True: pass")
    stopped = re.search(r"after (\d+) seconds. Is there a loop that never ends", hurried_check(box))
    assert int(stopped[1]) > 5  # which is all that a quick machine gets
    assert verdict(box) == "fail"
    assert check(box, RIGHT) == "pass"

    press(other, "Check")
    expect(other.get_by_role("status")).to_contain_text("</textarea><b>&amp; is not italic.")


@pytest.mark.parametrize("case", CASES[::12], ids=lambda case: case["name"])
def test_a_derivation_gets_the_verdict_that_it_gets_here(box, case):
    here = compare_derivation(case["text"], case["given"])
    test = f"""there = compare_derivation({case["text"]!r}, {case["given"]!r})
assert (there.steps, there.hint) == {(tuple(map(str, here.steps)), here.hint)!r}, there
assert there.inputs == {here.inputs!r}, there"""
    assert_passes(box, "attempt.judge_for_page", "", test)


def test_slow_code_is_not_called_endless(page, chapter):
    """A stand-in for Python never answers."""
    silent = "postMessage({ ready: true, startup: 1 }); onmessage = () => {};"
    replace_worker(page, lambda: silent)
    page.clock.install()
    page.goto(chapter)
    box = page.locator(".practice").first
    box.locator("textarea").fill(f"{RIGHT}  # in a while")
    assert hurried_check(box).startswith("Undecided. The check was stopped after 60 seconds.")
    box.locator("textarea").fill(f"while False: pass\n{RIGHT}")
    assert "after 5 seconds" in hurried_check(box)
    assert "after 20 seconds" in hurried_check(box)

    silent = silent.replace("1", "3")  # the next Python finds the machine three times as slow
    box.locator("textarea").press("Enter")
    assert "after 15 seconds" in hurried_check(box)


def test_python_loads_on_first_use_with_progress_and_can_be_tried_again(browser, chapter):
    with open_tab(browser) as page:
        context, asked, held = page.context, [], []
        context.on("request", lambda request: asked.append(request.url))
        context.route("**/*.wasm", lambda route: held.append(route))
        page.goto(chapter)
        box = page.locator(".practice").first
        expect(box.locator("textarea")).to_be_visible()  # focus() does not wait for that
        box.locator("textarea").focus()
        box.locator("summary").click()
        assert not [url for url in asked if "/python/" in url or "worker" in url]

        with context.expect_event("request", lambda request: request.url.endswith(".wasm")):
            box.locator("textarea").click()
        while not held:  # a request is announced before it is routed
            page.wait_for_timeout(20)
        press(box, "Check")
        page.wait_for_function("document.querySelector('progress').value > 0")
        expect(box.get_by_role("status")).to_have_text("Loading Python…")
        held[0].abort()
        assert verdict(box) == "inconclusive"
        context.unroute("**/*.wasm")
        assert check(box, RIGHT) == "pass"


def test_python_starts_from_bytecode_and_the_rest_can_still_be_imported(box):
    code = """import fractions, inspect, numpy.fft, numpy.ma, numpy.polynomial, numpy.testing
assert np.__file__.endswith(".pyc") and inspect.__file__.endswith(".pyc")
np.testing.assert_allclose(np.fft.fft([1, 1]), [2, 0])
"""
    assert_passes(box, "attempt.judge_for_page", "", code)


def test_the_keyboard_indents_and_is_never_trapped(page, chapter):
    page.goto(chapter)
    box = page.locator(".practice").first
    area, button = box.locator("textarea"), box.get_by_role("button", name="Check")
    button.press("Shift+Tab")
    area.press("Tab")
    expect(button).to_be_focused()

    area.fill("")
    area.press_sequentially("if a:\nb\n")
    for key in ("Backspace", "c", "Enter", "Tab", "d"):
        area.press(key)
    expect(area).to_have_value("if a:\n    b\nc\n    d")
    area.press("ControlOrMeta+a")
    area.press("Shift+Tab")
    expect(area).to_have_value("if a:\nb\nc\nd")
    area.press("Escape")
    area.press("Tab")
    expect(button).to_be_focused()

    press(box, "Reset")
    area.press("ControlOrMeta+z")
    expect(area).to_have_value("if a:\nb\nc\nd")
    area.press("Control+Enter")
    expect(box.get_by_role("status")).not_to_be_empty()
    page.set_viewport_size({"width": 375, "height": 700})
    expect(area).to_have_css("font-size", "16px")


@pytest.mark.parametrize("from_disk", [False, True], ids=["no JavaScript", "file://"])
def test_a_box_can_be_read_where_it_cannot_run(browser, chapter, specimen, from_disk):
    with open_tab(browser, java_script_enabled=from_disk) as page:
        page.goto((specimen / "chapters/boxes.html").as_uri() if from_disk else chapter)
        box = page.locator(".practice").first
        expect(box.locator(".starter")).to_be_visible()
        expect(box.get_by_text("To check an answer")).to_be_visible()
        expect(box.get_by_role("button")).to_have_count(0)
        box.locator("summary").click()
        expect(box.get_by_text("return 2 * w")).to_be_visible()


def test_the_playground_judges_a_readers_own_function(box):
    own = "w = [[1, 2], [3, 5]]\nf = lambda W: np.sin(W).sum()\ngradient = np."
    assert check(box, own + "cos") == "pass"
    assert check(box, own + "sin") == "fail"
    assert check(box, "w = 0.0\nf = abs\ngradient = np.sign") == "inconclusive"
    assert check(box, "w = 1.0\nf = lambda w: v\ngradient = abs") == "fail"
    expect(box.get_by_role("status")).to_contain_text("NameError on line 2")
