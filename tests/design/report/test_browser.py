"""The page in a real browser."""

import shutil

import pytest

import cardsim
from tests.design.report.decks import HOSTILE_NAMES, hostile_deck

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """The page, every address that it asked for, and everything that the browser complained of."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "These tests need chromium on the PATH."
    path = tmp_path_factory.mktemp("page") / "report.html"
    cardsim.report(hostile_deck(), games=3000, out=path)
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.goto(path.as_uri(), wait_until="networkidle")
        yield page, requests, complaints


def column(page, position):
    cells = page.locator(f"#cards .sortable tbody tr > :nth-child({position})")
    return [text.strip() for text in cells.all_text_contents()]


def heading(page, name):
    return page.locator("#cards").get_by_role("button", name=name, exact=True)


def test_a_click_sorts_numbers_by_size_and_another_reverses_them(opened):
    page, _, _ = opened
    sizes = {card.name: int(card.values[1]) for card in hostile_deck().cards}
    for descending in (True, False):
        heading(page, "size").click()
        shown = [sizes[name] for name in column(page, 1)]
        assert shown == sorted(sizes.values(), reverse=descending)


def test_the_keyboard_sorts_effects_and_names(opened):
    page, _, _ = opened
    for key in ("Enter", "Space"):
        heading(page, "Effect, 2 players").press(key)
    effects = [float(text.split()[0].replace("−", "-")) for text in column(page, 2)]
    assert effects == sorted(effects)
    assert page.locator("#cards [aria-sort]").get_attribute("aria-sort") == "ascending"
    heading(page, "Card").press("Enter")
    plain = [name for name in column(page, 1) if name not in HOSTILE_NAMES]
    assert plain == [f"C{number}" for number in range(6, 21)]


def test_names_stay_text(opened):
    page, _, _ = opened
    assert set(HOSTILE_NAMES) <= set(column(page, 1))
    assert page.title() == "Report on </title><script>"
    assert page.locator("script").count() == 1
    assert page.locator("img, i").count() == 0


def test_nothing_is_fetched_or_blocked(opened):
    page, requests, complaints = opened
    assert requests == [page.url]
    assert complaints == []
    policy = page.locator("meta[http-equiv=Content-Security-Policy]").get_attribute("content")
    assert policy.startswith("default-src 'none';")


@pytest.mark.parametrize(("media", "width"), [("print", 700), ("screen", 360), ("screen", 1280)])
def test_the_page_fits_its_width(opened, media, width):
    page, _, _ = opened
    page.emulate_media(media=media)
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
