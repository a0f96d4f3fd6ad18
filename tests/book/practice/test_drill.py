"""The Drill page on a phone. The tests share one tab and its Python."""

import json
import re
from collections import Counter
from dataclasses import astuple

import pytest
from playwright.sync_api import expect

from autograder.problems import CHAPTERS, LEVELS, SKILLS, make_problem
from tests.browser import open_tab


@pytest.fixture(scope="module")
def phone(browser, serve, site):
    with open_tab(browser, viewport={"width": 375, "height": 700}, has_touch=True) as page:
        page.goto(serve(site) + "chapters/drill.html?topic=hessian&problem=quadratic-gradient.2.7")
        expect(page.locator(".parts textarea").first).to_be_visible()
        yield page


def on_show(page):
    skill, level, seed = re.search(
        r"problem=(.+)\.(\d)\.(\d+)", page.evaluate("location.search")
    ).groups()
    return make_problem(skill, int(level), int(seed))


def go_on(page, action):
    before = page.evaluate("location.search")
    action()
    page.wait_for_function("before => location.search !== before", arg=before)
    return on_show(page)


def answer(page, place, text):
    part = page.locator(".parts > *").nth(place)
    part.get_by_role("textbox").fill(text)
    part.get_by_role("textbox").press("Enter")
    return part.locator("[data-verdict]")


def with_record(page, script, argument=None):
    module = "const record = await import('../_static/drill/record.js');"
    return page.evaluate(f"async (argument) => {{ {module} {script} }}", argument)


def test_a_link_gives_its_problem_and_a_slip_is_named(phone):
    problem = on_show(phone)
    assert (problem.skill, problem.level, problem.seed) == ("quadratic-gradient", 2, 7)
    formula = problem.statement.split("$$")[1]
    assert formula in phone.locator(".statement annotation").all_text_contents()
    assert "</span>," not in phone.locator(".statement").inner_html()  # a comma that could wrap
    slip = problem.parts[0].slips[0]
    expect(answer(phone, 0, slip.answer)).to_contain_text(slip.hint)
    phone.get_by_text("Solution", exact=True).click()
    link = phone.get_by_role("link", name="Read the section")
    expect(link).to_have_attribute("href", problem.section.replace("#", ".html#"))
    assert with_record(phone, "return record.strength('quadratic-gradient')") < 0.5


def test_enter_alone_leads_on_and_right_answers_raise_the_level(phone):
    problem = go_on(phone, phone.get_by_role("button", name="Next problem").click)
    for _ in range(2):
        assert (problem.skill, problem.level) == ("hessian", 1)
        for place, part in enumerate(problem.parts):
            expect(answer(phone, place, part.answer)).to_have_attribute("data-verdict", "pass")
        problem = go_on(phone, lambda: phone.keyboard.press("Enter"))
    assert problem.level == 2
    assert phone.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_choice_is_a_button(phone):
    problem = go_on(phone, lambda: phone.get_by_label("Practise").select_option("wrong-line"))
    phone.get_by_role("button", name=problem.parts[0].answer, exact=True).click()
    expect(phone.locator(".parts .result").first).to_contain_text("Correct.")


def test_weak_skills_come_back(phone):
    script = """
        for (let at = 1; at < 99; at++) {
          record.note({skill: at % 2 ? "weak" : "strong", level: 3, score: 1 - at % 2, at});
        }
        const draw = (k) => record.nextSkill(["weak", "new", "strong", "last"], "last", () => k / 300);
        const draws = Array.from({length: 300}, (_, k) => draw(k));
        return [draws, record.levelFor("weak"), record.attemptsAt("weak").length];"""
    draws, level, kept = with_record(phone, script)
    counts = Counter(draws)
    assert counts["weak"] > 2 * counts["new"] > 4 * counts["strong"] > counts["last"] == 0
    assert (level, kept) == (2, 30)


def test_the_browser_makes_the_same_problems_and_can_typeset_them(phone):
    ids = [[skill, level, 999_999_999] for skill in SKILLS for level in LEVELS]
    script = """async (ids) => {
        const { call } = await import("../_static/practice/python.js");
        const problems = await Promise.all(ids.map((id) => call("posing.pose", id)));
        for (const text of problems.flatMap((one) => [one.statement, one.hint, one.solution])) {
          for (const [, shown, inline] of text.matchAll(/\\$\\$([^$]+)\\$\\$|\\$([^$]+)\\$/g)) {
            katex.renderToString(shown ?? inline, {displayMode: Boolean(shown)});
          }
        }
        return problems.map((one) => [one.statement, one.hint, one.solution]);
    }"""
    here = [astuple(make_problem(*id))[:3] for id in ids]
    assert phone.evaluate(script, ids) == json.loads(json.dumps(here))


def test_a_wide_formula_is_made_to_fit(phone):
    phone.goto(phone.url.partition("?")[0] + "?problem=chain-rule.2.0")
    expect(phone.locator(".parts textarea").first).to_be_visible()
    phone.get_by_text("Solution", exact=True).click()
    phone.wait_for_function("""() => {
        const boxes = [...document.querySelectorAll(".drill .katex-display")];
        const isSmaller = boxes.some((box) => box.style.fontSize);
        return isSmaller && boxes.every((box) => box.scrollWidth <= box.clientWidth);
    }""")


def test_every_chapter_ends_with_a_link_to_its_drill(site):
    listed = (site / "_static/chapters.js").read_text()
    pages = set(re.findall(r'"page":"chapters/([\w-]+)\.html"', listed))
    assert pages >= CHAPTERS.keys()
    for page in CHAPTERS:
        assert f'href="drill.html?topic={page}"' in (site / f"chapters/{page}.html").read_text()
