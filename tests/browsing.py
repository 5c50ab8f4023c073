"""What the tests of the page in headless Chromium share."""

import csv
import io

PLANE = "word?word=plane&k=3"


def settled(page):
    """Once every answer has come and every figure is drawn."""
    page.evaluate("() => new Promise((done) => setTimeout(done))")  # a change of address is heard first
    page.wait_for_function("() => !document.querySelector('[aria-busy], .canvas:empty')", timeout=60_000)
    return page


def saved(page, control):
    page.wait_for_timeout(100)  # Chromium drops any download after the tenth in one second
    with page.expect_download() as download:
        control.click()
    return download.value.path().read_bytes()


def saved_rows(page, control):
    return list(csv.DictReader(io.StringIO(saved(page, control).decode(), newline="")))


def shown_rows(table):
    """Each row's text, by the headings of its columns."""
    head, *rows = table.evaluate("table => [...table.rows].map(row => [...row.cells].map(cell => cell.textContent))")
    return [dict(zip(head, row, strict=True)) for row in rows]
