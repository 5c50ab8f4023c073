import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest
from browsing import settled
from hostile import hostile_speeches
from playwright.sync_api import expect, sync_playwright
from samples import EVERYDAY, FLIGHT, GEOMETRY

# Its date straddles two decades, so it is listed but lies in no period.
STRADDLER = {"id": "undated", "year": "1855-1865", "genre": "letter", "text": "Morning letter on the thing in winter."}


@pytest.fixture(scope="session")
def served(quick_build, tmp_path_factory):
    """The index behind `address`."""
    with quick_build([*hostile_speeches(), STRADDLER], tmp_path_factory.mktemp("served") / "served.idx") as index:
        index.shown.is_kept = False  # what one test was shown says nothing of the next one's edits
        yield index


@pytest.fixture(scope="session")
def norms_file(tmp_path_factory):
    ratings = {**dict.fromkeys(GEOMETRY, 2), **dict.fromkeys(EVERYDAY, 5), **dict.fromkeys(FLIGHT, 6.5)}
    path = tmp_path_factory.mktemp("norms") / "norms.csv"
    path.write_text("word,concreteness\n" + "".join(f"{word},{rating}\n" for word, rating in ratings.items()))
    return path


@pytest.fixture(scope="session")
def serving(served):
    """Runs a real `wordrift serve`, which must log no traceback, and gives the address that it prints."""

    @contextmanager
    def run(*options):
        command = [sys.executable, "-m", "wordrift", "serve", served.path, "--port", "0", *options]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server, ThreadPoolExecutor(1) as reader:
            try:
                announced = server.stderr.readline()
                log = reader.submit(server.stderr.read)
                assert announced.startswith("Serving"), announced + log.result(60)
                yield re.search(r"http://\S+", announced)[0]
            finally:
                server.terminate()
            assert "Traceback" not in log.result(60), log.result()

    return run


@pytest.fixture(scope="session")
def address(serving, norms_file):
    with serving("--norms", norms_file) as printed:
        yield printed


@pytest.fixture
def unedited(served):
    yield
    (served.path / "edits.json").unlink(missing_ok=True)


@pytest.fixture
def api(address, unedited):
    with httpx.Client(base_url=f"{address}api", timeout=120, trust_env=False) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    """For one module, since Playwright holds the thread's event loop."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("no browser is installed; install Chromium to test the explorer")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        # An emulated GPU and the frames of animations only cost time.
        options = ["--no-proxy-server", "--disable-gpu", "--disable-software-rasterizer"]
        yield playwright.chromium.launch(executable_path=program, args=options).new_context(reduced_motion="reduce")


@pytest.fixture(scope="module")
def spare_tabs(browser):
    """Tabs that earlier tests left, since a new one takes a second or more to load and compile the chart library."""
    return []


@pytest.fixture
def new_user(browser, spare_tabs, address, unedited):
    """Opens a tab. Whatever the test does, no script may fail, run from the corpus, or reach another site."""
    pages, faults = [], []
    watchers = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: "Content Security Policy" in message.text and faults.append(message.text),
        "request": lambda sent: sent.url.startswith((address, "data:", "blob:")) or faults.append(sent.url),
    }

    def open_tab():
        pages.append(page := spare_tabs.pop() if spare_tabs else browser.new_page())
        page.set_viewport_size({"width": 1280, "height": 720})
        for event, watcher in watchers.items():
            page.on(event, watcher)

        def go(view):
            page.goto(f"{address}#/{view}", wait_until="domcontentloaded")
            expect(page.locator("h1")).to_be_visible()
            return settled(page)

        return go

    yield open_tab
    for page in pages:
        assert page.evaluate("window.hacked") is None and not page.locator("main script, main img, dialog img").count()
        page.unroute_all()
        page.goto(f"{address}#/between-tests")
        expect(page.locator("h1")).to_have_text("No such page")
        for event, watcher in watchers.items():
            page.remove_listener(event, watcher)
        spare_tabs.append(page)
    assert not faults


@pytest.fixture
def visit(new_user):
    return new_user()
