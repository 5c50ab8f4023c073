"""Every file that the explorer saves, against what its screen shows."""

import re
import xml.etree.ElementTree as ET

import pytest
from browsing import PLANE, saved, saved_rows, settled, shown_rows
from hostile import SCRIPT
from playwright.sync_api import expect


def csv_button(part):
    return part.get_by_role("button", name="CSV", exact=True)


def is_shown_as(cell, shown):
    """The screen rounds a number, and may follow it with its unit."""
    number = re.match(r"(<?)(-?[\d,]+\.?(\d*))(%?)", shown)
    if cell == shown or not cell or not number:
        return cell == shown or shown == "no text"
    value, figure = float(cell) * (100 if number[4] else 1), float(number[2].replace(",", ""))
    return value < figure if number[1] else value == pytest.approx(figure, abs=0.51 * 10 ** -len(number[3]))


def assert_same(rows, shown, names=None):
    assert len(rows) == len(shown) > 0
    for row, seen in zip(rows, shown, strict=True):
        assert all(is_shown_as(row[(names or {}).get(name, name)], text) for name, text in seen.items()), (row, seen)


def texts(drawing):
    return ["".join(each.itertext()) for each in ET.fromstring(drawing).iter("{http://www.w3.org/2000/svg}text")]


def test_each_figure_and_its_numbers(visit, served):
    served.name_cluster("plane", 1, "=SUM(1)", k=3)
    page = visit(f"{PLANE}&where=genre=news")
    expect(figures := page.locator("figure")).to_have_count(6)
    for figure in figures.all():
        drawn = texts(saved(page, figure.get_by_role("button", name="SVG")))
        assert figure.locator("h2").text_content() in drawn and "“plane”" in "".join(drawn)
        assert any("served.idx · 1850s, 1990s · genre=news" in text for text in drawn)
        assert "Click" not in "".join(drawn)
        on_screen = figure.locator("svg .role-mark text, svg .role-legend-label text").all_text_contents()
        assert set(on_screen) <= set(drawn)
        if figure.locator("table").count():
            rows = saved_rows(page, csv_button(figure))
            cells = figure.locator("tbody tr").evaluate_all("all => all.map(r => [...r.cells].map(c => c.textContent))")
            assert_same(rows, [dict(zip(rows[0], each, strict=True)) for each in cells])
    assert "1. =SUM(1)" in texts(saved(page, figures.first.get_by_role("button", name="SVG")))
    assert saved(page, figures.first.get_by_role("button", name="PNG")).startswith(b"\x89PNG")


def test_a_ranking_is_saved_as_it_is_filtered_and_sorted(visit, served):
    page = visit("")
    assert_same(saved_rows(page, csv_button(page.locator("figure"))), shown_rows(page.locator("figure table")))
    page.get_by_label("Kind").select_option("meaning")
    settled(page).get_by_role("button", name="Change").click()
    ranking = settled(page).locator(".ranking")
    shown, wanted = shown_rows(ranking.locator("table")), served.rank(kind="meaning", sort="score", descending=True)
    assert [row["Word"] for row in shown] == [row.word for row in wanted[:30]] and len(wanted) < len(served.rank())
    assert_same(saved_rows(page, csv_button(ranking)), shown)
    everything = saved_rows(page, ranking.get_by_role("button", name="CSV of all"))
    assert [row["Word"] for row in everything] == [row.word for row in wanted]
    drawn = texts(saved(page, ranking.get_by_role("button", name="SVG")))
    assert [text for text in drawn if text in {row.word for row in wanted}] == [row["Word"] for row in shown]


def test_gathering_a_whole_ranking_shows_its_progress_and_can_be_stopped(visit, served):
    page, held, files = visit(""), [], []
    page.on("download", lambda file: files.append(file))
    page.route("**/rank?*offset=30", lambda route: held.append(route), times=1)
    page.get_by_role("button", name="CSV of all").click()
    expect(page.get_by_role("status")).to_contain_text(f"Gathered 30 of {len(served.rank())} rows")
    page.get_by_role("button", name="Stop").click()
    with page.expect_request_finished():
        held[0].continue_()
    assert len(saved_rows(page, csv_button(page.locator(".ranking")))) == 30 and len(files) == 1


def test_trends_collocates_and_successors(visit):
    page = visit("trends?trend=rising")
    names = {"Before": "Before, per million", "After": "After, per million"}
    assert_same(saved_rows(page, csv_button(page)), shown_rows(page.locator("table")), names)

    rows = saved_rows(page, csv_button(visit("collocates?word=plane&lists=changes&periods=1850s,1990s")))
    expect(page.locator(".cloud a")).to_have_text([row["Collocate"] + row["Together"] for row in rows])
    assert {row["Period"] for row in rows} == {"lost: 1850s", "gained: 1990s"}
    assert "Collocates of “plane”" in texts(saved(page, page.get_by_role("button", name="SVG")))

    rows = saved_rows(page, csv_button(visit("successors?word=secret")))
    assert page.locator(".cloud a").evaluate_all("all => all.map(a => a.firstChild.data)") == [r["Word"] for r in rows]
    expect(page.locator(".sentence").first).to_have_text(rows[0]["Example"].lstrip("'"))


@pytest.mark.parametrize(
    ("view", "total"),
    [
        ("edits?sentences=plane&order=right&where=genre=news", 61),
        (f"{PLANE}&sentences=plane&order=typical&period=1850s", 60),
        ("search?query=plane&words=other", 25),
    ],
)
def test_sentences_are_saved_in_the_order_shown(visit, view, total):
    page = visit(view)
    listing = page.locator("dialog[open], .results")
    rows = saved_rows(page, listing.get_by_role("link", name="CSV"))
    assert len(rows) == total
    assert listing.locator(".sentence").all_text_contents() == [row["sentence"].lstrip("'") for row in rows[:25]]


def test_a_spreadsheet_gets_text(visit):
    page = visit("edits")
    page.route("**/figures/info?*", lambda route: route.fulfill(body=route.fetch().text().replace("1850s", "=1+1")))
    assert saved_rows(page, csv_button(visit("").locator("figure")))[0]["Period"] == "'=1+1"
    assert SCRIPT in [
        row["Period"] for row in saved_rows(page, csv_button(visit("?periods=by:author").locator("figure")))
    ]
