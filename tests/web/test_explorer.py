"""The page in headless Chromium."""

import re
import shutil

import pytest
from hostile import DOCUMENT, SCRIPT
from playwright.sync_api import expect, sync_playwright

PLANE = "word?word=plane&k=3"


@pytest.fixture(scope="module")
def context():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("no browser is installed; install Chromium to test the explorer")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program).new_context()


@pytest.fixture
def visit(context, address, api):
    """Opens a view. Whatever the test does, no script may fail, run from the corpus, or reach another site."""
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda sent: sent.url.startswith((address, "data:", "blob:")) or faults.append(sent.url))

    def go(view):
        page.goto(f"{address}#/{view}")
        expect(page.locator("h1")).to_be_visible()
        return settled(page)

    yield go
    assert page.evaluate("window.hacked") is None and not page.locator("main script, main img, dialog img").count()
    page.close()
    assert not faults


def settled(page):
    expect(page.locator("[aria-busy], .canvas:empty")).to_have_count(0)
    return page


def test_the_start_ranks_sorts_and_leads_to_sentences(visit, served):
    page = visit("")
    words, ranked = page.locator(".ranking .headword"), [row.word for row in served.rank()]
    expect(page.locator("figure .mark-rect path")).to_have_count(2)
    expect(words).to_have_text(ranked[:30])

    page.get_by_role("button", name="Word", exact=True).click()
    page.reload()
    expect(words).to_have_text(sorted(ranked)[:30])
    page.get_by_role("button", name="Show more").click()
    expect(words).to_have_count(len(ranked))

    page.get_by_role("row", name="plane").get_by_role("link", name="60 in 1850s").click()
    expect(page.get_by_role("dialog")).to_contain_text("60 usages")
    page.get_by_role("dialog").get_by_role("button", name="Show more").click()
    expect(page.locator("dialog .usage")).to_have_count(50)
    page.go_back()
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.get_by_label("Rank by").select_option("concreteness")
    expect(page.get_by_role("row", name="plane")).to_contain_text("more concrete")


def test_a_word_by_keyboard_alone(visit, served):
    page = visit("edits")
    page.keyboard.type("/pla")
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_text(["plane121"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page).to_have_title("plane · wordrift")
    expect(page.locator(".facts b").first).to_have_text(f"{served.drift('plane').score:.2f}")
    expect(settled(page).locator("figure svg")).to_have_count(6)
    expect(page.get_by_role("article").first.locator("dt")).to_contain_text(["Substitutes", "Concreteness"])

    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("121 usages")
    page.keyboard.press("Escape")
    expect(page.get_by_role("link", name="121 usages")).to_be_focused()


def test_a_bar_lists_its_sentences_and_a_point_shows_its_own(visit, served):
    page = visit(PLANE)
    page.locator(".tall .mark-rect path").first.click()
    expect(page).to_have_url(re.compile("cluster=1&period=(.+)"))
    listed = served.examples("plane", cluster=1, period=page.url.split("period=")[1], k=3, limit=25)
    page.reload()
    expect(page.locator("dialog .sentence")).to_have_text([usage.sentence for usage in listed])
    page.get_by_role("button", name="Close").click()

    point = settled(page).locator("figure", has_text="Usages by period").locator(".role-mark path").last
    point.hover()
    expect(page.get_by_role("tooltip").locator("mark")).to_have_text("plane")
    sentence = page.get_by_role("tooltip").locator(".sentence").text_content()
    point.click()
    expect(page.locator("h1")).to_have_text("More like this")
    expect(page.locator(".usage .sentence").first).to_have_text(sentence)


def test_naming_merging_excluding_and_the_way_back(visit, served):
    page = visit(PLANE)
    first = page.get_by_role("article", name="Cluster 1")
    first.get_by_role("button", name="Merge…").click()
    first.get_by_role("button", name="Merge", exact=True).click()
    expect(page.get_by_role("article")).to_have_count(2)
    first.get_by_role("button", name="Name…").click()
    page.keyboard.insert_text(SCRIPT)
    page.keyboard.press("Enter")
    expect(first.locator("h3")).to_contain_text(SCRIPT)

    sentence = first.locator(".sentence").first.text_content()
    first.get_by_role("button", name="Exclude").first.click()
    expect(first.locator(".excluded")).to_have_count(1)
    assert [usage.sentence for usage in served.excluded()] == [sentence]

    page.get_by_role("link", name="Edits").click()
    page.get_by_role("button", name="Restore").click()
    expect(page.locator(".excluded")).to_have_count(0)
    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Reset").click()
    expect(page.locator("main")).to_contain_text("No cluster has been named")
    assert not served.excluded()


def test_search_by_a_marked_sentence_and_more_like_this(visit):
    page = visit("search")
    page.get_by_label("Sentence").fill("pilot landed the plane")
    page.get_by_role("button", name="plane").click()
    expect(page.get_by_label("Sentence")).to_have_value("pilot landed the [plane]")
    expect(page.locator(".traits dt")).to_have_text(["Substitutes", "Concreteness"])
    page.get_by_label("Find").select_option("same")
    expect(page.locator(".usage mark")).to_have_text(["plane"] * 25)

    third = page.locator(".usage").nth(2)
    sentence = third.locator(".sentence").text_content()
    third.get_by_role("link", name="More like this").click()
    expect(page.locator(".usage .sentence").first).to_have_text(sentence)


def test_settings_change_the_view_in_place(visit, served):
    page = visit("word?word=river")
    total = page.locator(".ways a").first
    expect(total).to_have_text("80 usages")
    page.get_by_label("All inflections").check()
    expect(total).to_have_text("120 usages")
    page.get_by_label("Filter").fill("genre=news")
    page.keyboard.press("Enter")
    expect(total).to_have_text("60 usages")
    page.get_by_label("Periods").select_option("own")
    page.keyboard.type("1800-1899,1900-1999\n")
    expect(page.locator(".facts dt").first).to_have_text("Drift, 1800-1899 to 1900-1999")
    page.get_by_role("button", name="Remove the filter").click()
    expect(total).to_have_text("120 usages")
    page.get_by_label("Method").select_option("pairwise")
    score = served.drift("river", lemma=True, periods="1800-1899,1900-1999", method="pairwise").score
    expect(page.locator(".facts b").first).to_have_text(f"{score:.2f}")


def test_corpus_text_stays_text_and_fits_a_narrow_screen(visit):
    page = visit("edits")
    page.set_viewport_size({"width": 360, "height": 700})
    for view in ("", "search?query=plane", "word?word=plane&periods=by:author&min_count=1", "word?word=cost"):
        assert visit(view).evaluate("document.documentElement.scrollWidth <= innerWidth")
    usage = page.locator(".usage").first
    expect(usage.locator(".sentence")).to_contain_text(SCRIPT)
    expect(usage.locator(".source")).to_contain_text(DOCUMENT)
    expect(usage.locator(".sentence")).to_contain_text("plane cost 5%")  # offsets count the emoji as one


def test_empty_waiting_and_failed_states(visit):
    page = visit("word?word=plane&periods=1700-1750")
    expect(page.locator(".empty")).to_contain_text("no usages within these periods")
    expect(visit("word?word=plane&periods=soon").get_by_role("alert")).to_contain_text("not a period")
    expect(visit("nowhere").locator("h1")).to_have_text("No such page")

    held = []
    page.route("**/api/figures/frequency?word=plane", lambda route: held.append(route), times=1)
    with page.expect_request("**/frequency?word=plane"):
        visit("word?word=plaen").get_by_role("alert").get_by_role("link", name="plane").click()
    expect(page.get_by_role("status")).to_have_text("Loading…")
    held[0].abort()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    page.get_by_role("button", name="Try again").click()
    with page.expect_download() as saved:
        settled(page).locator(".tall").get_by_role("button", name="SVG").click()
    assert "Clusters of “plane”" in saved.value.path().read_text()


def test_a_stale_page_cannot_overwrite_a_name(visit, served):
    second = visit(PLANE).get_by_role("article", name="Cluster 2")
    second.get_by_role("button", name="Name…").click()
    served.name_cluster("plane", 2, "theirs", k=3)
    second.get_by_role("button", name="Save").click()
    expect(second.get_by_role("alert")).to_contain_text("Reload")
    assert served.clusters("plane").clusters[1].name == "theirs"
