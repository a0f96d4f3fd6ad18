"""A web server and a browser, for any test that looks at a page."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from pdf import launch
from playwright.sync_api import Browser, Page, Route, sync_playwright

PREFIX = "/some/course"


class SubPathHandler(SimpleHTTPRequestHandler):
    """Serves its folder under PREFIX alone, so that a link which assumes the root gets a 404."""

    def do_GET(self) -> None:
        if self.path.startswith(f"{PREFIX}/"):
            super().do_GET()
        else:
            self.send_error(404)

    def translate_path(self, path: str) -> str:
        return super().translate_path(path.removeprefix(PREFIX))

    def log_message(self, format: str, *args: object) -> None:
        pass


@pytest.fixture(scope="module")
def serve() -> Iterator[Callable[[Path], str]]:
    """`serve(folder)` gives the folder's address, which ends in a slash."""
    with ExitStack() as stack:

        def start(folder: Path) -> str:
            handler = partial(SubPathHandler, directory=str(folder))
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
            threading.Thread(target=server.serve_forever, daemon=True).start()
            stack.callback(server.shutdown)
            return f"http://127.0.0.1:{server.server_port}{PREFIX}/"

        yield start


# Not for the whole session: Playwright holds the thread's event loop, which kernels also want.
@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(browser: Browser) -> Iterator[Page]:
    """A tab that fails its test on a console error, a missing file or a request to another host."""
    problems: list[str] = []

    def refuse(route: Route) -> None:
        problems.append(f"request to another host: {route.request.url}")
        route.abort()

    with browser.new_context() as context:
        context.route(lambda url: urlsplit(url).hostname not in ("127.0.0.1", None), refuse)
        context.on("weberror", lambda event: problems.append(str(event.error)))
        context.on(
            "console",
            lambda line: (
                problems.append(f"{line.text} {line.location}") if line.type == "error" else None
            ),
        )
        yield context.new_page()
    assert not problems
