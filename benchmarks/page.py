"""How long a word's page takes in headless Chromium, until every answer is shown and every figure drawn.

    python benchmarks/page.py INDEX WORD... [--repeats 5]

The service and the browser are warmed on another word first. It exits with 1 if a look-up's median reaches a second.
"""

import argparse
import shutil
import statistics
import sys
from pathlib import Path
from urllib.parse import quote

from load import served
from playwright.sync_api import Page, sync_playwright

MOST_MILLISECONDS = 1000
WARMING_WORD = "government"
# Resolves after the frame that shows the whole page, with the time since `start` on the page's own clock.
COMPLETE = """(start) => new Promise(function check(done) {
  const isComplete = document.querySelector(".cluster") && !document.querySelector("[aria-busy], .canvas:empty");
  requestAnimationFrame(() => (isComplete ? done(performance.now() - start) : check(done)));
})"""


def look_up(page: Page, word: str) -> float:
    page.evaluate("location.hash = '#/edits'")
    page.wait_for_function("() => document.title.startsWith('Edits') && !document.querySelector('[aria-busy]')")
    start = page.evaluate("(view) => ((location.hash = view), performance.now())", f"#/word?word={quote(word)}")
    return page.evaluate(COMPLETE, start)


def reload(page: Page) -> float:
    page.reload(wait_until="commit")
    return page.evaluate(COMPLETE, 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("index", type=Path, help="of English text")
    parser.add_argument("words", nargs="+")
    parser.add_argument("--repeats", type=int, default=5, choices=range(1, 51), metavar="N")
    asked, medians = parser.parse_args(), []
    with served(asked.index) as port, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--no-proxy-server"])
        page = browser.new_page(viewport={"width": 1200, "height": 1000})
        page.goto(f"http://127.0.0.1:{port}/#/edits")
        for _ in range(3):
            look_up(page, WARMING_WORD)
        for word in asked.words:
            first, *again = (look_up(page, word) for _ in range(1 + asked.repeats))
            medians.append(statistics.median(again))
            loaded = statistics.median(reload(page) for _ in range(asked.repeats))
            print(f"{word}: first look-up {first:.0f} ms, later ones {medians[-1]:.0f} ms, a reload {loaded:.0f} ms")
    sys.exit(max(medians) >= MOST_MILLISECONDS)


if __name__ == "__main__":
    main()
