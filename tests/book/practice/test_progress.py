"""Saved work in Chromium: across tabs, editions of the book and devices. No Python is started."""

import json
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.book.practice.boxes import check, press

RIGHT = "def gradient(w):\n    return 2 * w"
STARTER = "def gradient(w):\n    return ..."
# Stands in for the worker: only RIGHT passes.
PYTHON = """postMessage({ ready: true, startup: 1 });
const [right, wrong] = [{ status: "pass", hint: "" }, { status: "fail", hint: "Look again." }];
onmessage = ({ data }) => postMessage({ answer: data.args[0].includes("2 * w") ? right : wrong });"""


@pytest.fixture
def chapter(page, serve, specimen):
    page.context.route(
        "**/worker.js", lambda route: route.fulfill(body=PYTHON, content_type="text/javascript")
    )
    page.goto(address := serve(specimen) + "chapters/boxes.html")
    return address


def store(page, records):
    """Replace the storage, with the keys that the first edition of the book wrote."""
    prefix = urlsplit(page.url).path.replace("chapters/boxes.html", "_static/practice/")
    items = {prefix + name: json.dumps(record) for name, record in records.items()}
    page.evaluate("(items) => (localStorage.clear(), Object.assign(localStorage, items))", items)
    page.reload()


def saved_file(page):
    with page.expect_download() as download:
        press(page, "Save to a file")
    return Path(download.value.path()).read_bytes()


def load(page, content, name):
    with page.expect_file_chooser() as chooser:
        press(page, "Load a file")
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})
    expect(page.locator(".progress .note")).to_contain_text(name)
    return page.locator(".progress .note").inner_text()


def test_code_and_ticks_outlast_a_reload_until_a_reset(page, chapter):
    box, other = page.locator(".practice").all()
    other.locator("textarea").fill("unchecked")
    assert check(box, RIGHT) == "pass"
    with page.expect_worker():  # Python starts unasked for a reader who has practised
        page.reload()
    expect(box.locator("textarea")).to_have_value(RIGHT)
    expect(other.locator("textarea")).to_have_value("unchecked")
    expect(page.locator(".solved")).to_have_id("practice-norm")

    press(box, "Reset")
    for _ in ("now", "after a reload"):
        expect(other.locator("textarea")).to_have_value("unchecked")
        expect(box.locator("textarea")).to_have_value(STARTER)
        expect(page.locator(".solved")).to_have_count(0)
        page.reload()


def test_an_edit_withdraws_correct_and_leaves_a_hint(page, chapter):
    box = page.locator(".practice").first
    assert check(box, RIGHT) == "pass"
    box.locator("textarea").press("0")
    expect(box.get_by_role("status")).to_be_empty()
    expect(page.locator(".solved")).to_have_count(0)
    assert check(box, STARTER) == "fail"
    box.locator("textarea").press("Backspace")
    expect(box.get_by_role("status")).to_contain_text("Before your edit: Look again.")


def test_old_work_opens_and_a_reset_can_be_undone_after_a_reload(page, chapter):
    store(page, {"practice-norm": {"code": RIGHT, "passed": True}})
    box, count = page.locator("#practice-norm"), page.locator("#contents .count")
    expect(box.locator("textarea")).to_have_value(RIGHT)
    expect(count).to_have_text("1/4")
    press(box, "Reset")
    expect(count).to_have_text("0/4")
    page.reload()
    press(box, "Undo")
    expect(box.locator("textarea")).to_have_value(RIGHT)
    expect(count).to_have_text("1/4")


def test_a_second_tab_does_not_overwrite_a_solved_box(page, chapter):
    second = page.context.new_page()
    second.goto(chapter)
    box, twin = page.locator("#practice-norm"), second.locator("#practice-norm")
    expect(twin.locator("textarea")).to_have_value(STARTER)
    box.locator("textarea").fill(RIGHT)
    press(box, "Check")
    expect(second.locator(".solved")).to_have_id("practice-norm")
    press(twin, "Check")
    expect(twin.get_by_role("status")).to_have_text("Correct.")
    page.reload()
    expect(box.locator("textarea")).to_have_value(RIGHT)


def test_a_file_merges_two_devices_and_loses_nothing(page, chapter):
    laptop = {
        "practice-norm": {"code": RIGHT, "passed": True},
        "answer-form/1": {"code": "2Aw", "passed": False, "at": 1},
        "drill": {"attempts": [1, 2], "at": 1},
    }
    store(page, laptop)
    file = saved_file(page)
    phone = {
        "practice-norm": {"code": "later, and wrong", "passed": False, "at": 2},
        "answer-form/2": {"code": "A + A'", "passed": True, "at": 2},
        "drill": {"attempts": [2, 3], "at": 2},
    }
    store(page, phone)
    assert load(page, b"\xef\xbb\xbf" + file, "laptop.json").startswith("Loaded")
    merged = json.loads(saved_file(page))["records"]
    assert sorted(merged["drill"]["attempts"]) == [1, 2, 3]

    broken = json.dumps(json.loads(file) | {"records": {"a": {"code": "b"}, "c": {"code": 1}}})
    for k, content in enumerate([b"", b"null", b"{}", b"\x89PNG", file[:-9], broken.encode()]):
        assert "not saved by this book, or it is damaged" in load(page, content, f"bad-{k}.json")
    load(page, file, "again.json")
    after = json.loads(saved_file(page))["records"]
    assert after | {"place": None} == merged | {"place": None}

    box, areas = page.locator("#practice-norm"), page.locator("#answer-form textarea")
    assert [area.input_value() for area in areas.all()] == ["2Aw", "A + A'"]
    expect(page.locator(".progress summary")).to_contain_text("1 of 4")  # one part is not a box
    for code in ("later, and wrong", RIGHT):
        press(box, "Other version")
        expect(box.locator("textarea")).to_have_value(code)
    expect(box).to_contain_class("solved")


def test_the_menu_leads_back_to_where_the_reader_left_off(page, chapter):
    expect(page.locator(".progress")).to_be_visible()
    page.set_viewport_size({"width": 1280, "height": 300})
    page.locator("#problems").evaluate("(section) => section.scrollIntoView()")
    expect(page.locator(".progress .place")).to_contain_text("Problems")
    page.goto(chapter.replace("boxes", "intro"))
    page.locator("#contents").get_by_role("link", name="Continue at").click()
    expect(page).to_have_url(f"{chapter}#problems")
