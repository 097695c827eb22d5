"""Moving about in the report: the reader's place, and the keyboard."""

import pytest
from playwright.sync_api import expect

from rasa_convsim.conversation import Said, ToolCalled, Turn
from rasa_convsim.results import Finding
from tests.support.browser import browser, page  # noqa: F401
from tests.support.made_up import crashed, exchange, made_up_run, report_of

# ruff: noqa: F811

CURRENT_TURN = ".turn[aria-current=step]"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    call = ToolCalled(name="look_up", result={"found": True})
    turns = (Turn(number=0), *(exchange(n, f"message {n}", call, Said(text=f"reply {n}")) for n in range(1, 11)))
    failures = (Finding(check="replies", turn=8, message="It is wrong."),)
    runs = [
        made_up_run(f"case_{number:02}", index, "failed", transcript=turns, failures=failures)
        for number in range(30)
        for index in (1, 2, 3)
    ]
    return report_of(tmp_path_factory.mktemp("moving"), [*runs, crashed("crash", 1), crashed("crash", 2)])


@pytest.fixture(params=[1280, 390], ids=["desktop", "phone"])
def sized_page(page, request):
    page.set_viewport_size({"width": request.param, "height": 700})
    return page


def test_a_run_opens_with_the_turn_that_went_wrong_in_view(url, sized_page):
    sized_page.goto(url + "#case_00/1")

    expect(sized_page.locator(CURRENT_TURN)).to_have_attribute("data-turn", "8")
    expect(sized_page.locator(CURRENT_TURN)).to_be_in_viewport(ratio=0.99)
    # A trial click fails if anything, such as the state at a phone's foot, lies over it.
    scroll = sized_page.evaluate("scrollY")
    sized_page.locator(f"{CURRENT_TURN} .remark").click(trial=True)
    assert sized_page.evaluate("scrollY") == scroll


def test_reload_and_every_way_back_keep_the_overviews_place_filter_and_open_lists(url, sized_page):
    page = sized_page
    page.goto(url)
    page.get_by_role("region", name="Findings").get_by_text("26 more").click()
    page.get_by_label("Search").fill("reply")
    link = page.locator(".scenario").get_by_role("link", name="case_20")
    link.evaluate("link => link.scrollIntoView({block: 'center'})")
    place = link.bounding_box()

    def leave(*ways_back):
        link.click()
        expect(page.locator("h1")).to_have_text("case_20")
        for way in ways_back:
            way()

    for move in (
        page.reload,
        lambda: leave(page.go_back),
        lambda: leave(page.reload, page.go_back),
        lambda: leave(page.reload, page.get_by_role("link", name="Overview").click),
    ):
        move()
        expect(page.get_by_label("Search")).to_have_value("reply")
        expect(page.locator(".cause").last).to_be_visible()
        assert link.bounding_box() == place


def test_reload_and_back_keep_a_runs_turn_place_and_open_calls(url, sized_page):
    page = sized_page
    page.goto(url + "#case_00/1")
    turn = page.locator("[data-turn='5']")
    turn.get_by_text("look_up").click()
    place = turn.bounding_box()

    def leave():
        page.keyboard.press("Escape")
        expect(page.locator(".headline")).to_be_visible()
        page.go_back()

    for move in (page.reload, leave):
        move()
        expect(turn).to_have_attribute("aria-current", "step")
        expect(turn.get_by_text('{"found": true}')).to_be_visible()
        assert turn.bounding_box() == place


def test_stepping_between_runs_keeps_the_chosen_turn_and_the_side_by_side_view(url, page):
    page.goto(url + "#case_00/1")
    page.keyboard.press("k")

    page.get_by_role("link", name="run 2: failed").click()
    expect(page.locator(".run-header")).to_contain_text("run 2")
    page.keyboard.press("n")

    expect(page.locator(".run-header")).to_contain_text("run 3")
    expect(page.locator(CURRENT_TURN)).to_have_attribute("data-turn", "7")
    expect(page.locator(CURRENT_TURN)).to_be_in_viewport()
    page.get_by_role("link", name="Set beside another run").click()
    expect(page.locator(".heads")).to_contain_text("run 3")
    page.keyboard.press("p")
    expect(page.locator(".heads b")).to_have_text("run 2")


def test_the_focus_stays_in_a_list_of_runs_and_returns_to_it(url, page):
    page.goto(url)
    cell = page.locator(".scenario", has_text="case_20").get_by_role("link", name="run 1")
    cell.press("Enter")

    page.locator(".cell[aria-current]").focus()
    for index in (2, 3):
        page.keyboard.press("ArrowRight")
        page.keyboard.press("Enter")
        expect(page.locator(".run-header")).to_contain_text(f"run {index}")
        expect(page.get_by_role("link", name=f"run {index}: failed")).to_be_focused()
    page.keyboard.press("Escape")

    expect(cell).to_be_focused()


def test_the_keys_work_in_a_traceback(url, page):
    page.goto(url + "#crash/1")

    page.locator(".crash pre").press("k")
    expect(page.locator(CURRENT_TURN)).to_have_attribute("data-turn", "1")
    page.locator(".crash pre").press("n")
    expect(page.locator(".run-header")).to_contain_text("run 2")
