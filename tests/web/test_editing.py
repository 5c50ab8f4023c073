"""Correcting clusters in the explorer, in headless Chromium."""

from browsing import PLANE, settled
from hostile import SCRIPT
from playwright.sync_api import expect


def card(page, number):
    return page.get_by_role("article", name=f"Cluster {number}")


def name(page, number, text):
    card(page, number).get_by_role("button", name="Name…").click()
    page.keyboard.insert_text(text)
    page.keyboard.press("Enter")


def test_naming_merging_splitting_and_the_way_back(visit, served):
    page = visit(PLANE)
    card(page, 1).get_by_role("button", name="Merge…").click()
    card(page, 1).get_by_role("button", name="Merge", exact=True).click()
    expect(page.get_by_role("article")).to_have_count(2)
    name(visit("word?word=plane"), 1, f"{SCRIPT}\N{NO-BREAK SPACE}!")
    expect(card(page, 1).locator("h3")).to_contain_text(SCRIPT)
    card(page, 1).get_by_role("button", name="Split").click()
    expect(page.get_by_role("article")).to_have_count(3)

    page.get_by_role("button", name="Undo edit 2").click()
    expect(card(page, 1).locator("h3")).not_to_contain_text(SCRIPT)
    assert [each.name for each in served.clusters("plane").clusters] == [None] * 3
    page.get_by_role("link", name="Edits").click()
    expect(page.locator(".history li")).to_have_count(4)
    page.get_by_role("button", name="Reset").click()
    expect(page.locator("main")).to_contain_text("No word's clusters are edited")


def test_picked_sentences_move_and_define_a_sense(visit, served):
    page = visit(f"{PLANE}&sentences=plane&cluster=1")
    first, second, third = (usage.id for usage in served.examples("plane", cluster=1, k=3, limit=3))
    drawer = page.get_by_role("dialog")
    drawer.get_by_label("Pick").first.check()
    page.get_by_label("Move to").select_option("2")
    drawer.get_by_label("Pick").nth(1).click(click_count=2)  # picked and unpicked, which leaves the target as it is
    page.get_by_role("button", name="Move").click()
    expect(page.locator("#tray")).to_contain_text("Moved 1 usage to 2.")
    assert first in [usage.id for usage in served.examples("plane", cluster=2, limit=None)]

    settled(page)
    for usage in (second, third):
        drawer.locator(f'[data-usage="{usage}"]').check()
    page.get_by_label("Sense").fill("picked")
    page.keyboard.press("Enter")
    expect(page.locator("#tray")).to_contain_text("Defined “picked” by 2 usages")
    (defined,) = (each for each in served.clusters("plane").clusters if each.name == "picked")
    assert {second, third} <= {usage.id for usage in served.examples("plane", cluster=defined.cluster, limit=None)}

    page.keyboard.press("Escape")
    settled(page).get_by_role("button", name="write a sentence of your own").click()
    page.keyboard.type("written")
    page.get_by_label("Example").press_sequentially("The pilot landed the [plane].\n")
    expect(page.locator(".cluster h3", has_text="written")).to_have_count(1)


def test_an_exclusion_changes_the_counts_at_once(visit, served):
    page = visit("word?word=the plane&sentences=the plane")
    page.get_by_role("dialog").get_by_role("button", name="Exclude").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("120 usages")
    expect(page.locator(".ways a").first).to_have_text("120 usages")
    assert [usage.form for usage in served.excluded()] == ["the plane"]
    page.get_by_role("button", name="Undo", exact=True).click()
    expect(page.locator(".ways a").first).to_have_text("121 usages")

    served.exclude(served.usages("river")[0].id)
    visit("edits").get_by_role("button", name="Restore").click()
    expect(page.locator("main")).to_contain_text("No usage is excluded")


def test_two_users_edit_one_word(new_user, served):
    ann, ben = new_user()(PLANE), new_user()(PLANE)
    name(ann, 2, "Ann's")
    expect(card(ann, 2).locator("h3")).to_contain_text("Ann's")
    name(ben, 2, "Ben's")
    expect(ben.get_by_role("alert")).to_contain_text("have changed since they were shown")
    assert served.clusters("plane").clusters[1].name == "Ann's"

    ben.get_by_role("button", name="Reload").click()
    expect(card(ben, 2).locator("h3")).to_contain_text("Ann's")
    name(ben, 3, "Ben's")
    expect(card(ben, 3).locator("h3")).to_contain_text("Ben's")
    ann.get_by_role("button", name="Undo", exact=True).click()  # her own edit, and not the last
    expect(card(ann, 3).locator("h3")).to_contain_text("Ben's")
    settled(ben).get_by_role("button", name="Reset").click()
    expect(ben.get_by_role("alert")).to_contain_text("have changed since they were shown")
    assert [each.name for each in served.clusters("plane").clusters] == [None, None, "Ben's"]


def test_every_click_is_one_edit_however_slow_the_service(visit, served):
    page, held = visit("edits?sentences=river"), []
    first, second = (usage.id for usage in served.usages("river", limit=2))
    buttons = page.get_by_role("dialog").get_by_role("button", name="Exclude")
    page.route("**/api/exclude", lambda route: held.append(route), times=1)
    for place in (0, 0, 1):
        buttons.nth(place).click()
    held[0].continue_()
    expect(page.get_by_role("dialog")).to_contain_text("78 usages")
    buttons.first.dispatch_event("click", {"detail": 2})  # the end of a double click, on the redrawn list
    expect(settled(page).locator(".history li")).to_have_count(2)
    assert {usage.id for usage in served.excluded()} == {first, second}
