"""The page in a real browser."""

import io
import re

import pdfplumber
import pytest

import cardsim
from tests.design.decks import tiered
from tests.design.report.decks import HOSTILE_NAMES, hostile_deck

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def opened(browser, tmp_path_factory):
    """The page, every address that it asked for, and everything that the browser complained of."""
    path = tmp_path_factory.mktemp("page") / "report.html"
    cardsim.report(hostile_deck(), games=3000, out=path)
    page, requests, complaints = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error.message))
    page.goto(path.as_uri(), wait_until="networkidle")
    return page, requests, complaints


def column(page, position):
    cells = page.locator(f"#cards .sortable tbody tr:first-child > :nth-child({position})")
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
    effects = [float(text.split()[0].replace("−", "-")) for text in column(page, 3)]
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


# Whatever reaches past the page, or past the cell, figure or paragraph that holds it.
CUT_OFF = """() => {
    document.querySelectorAll("details").forEach(each => each.open = true);
    const width = document.documentElement.clientWidth;
    return [...document.querySelectorAll("body *")].filter(each => {
        const box = each.getBoundingClientRect();
        const spills = each.matches("th, td:not(.plot), figure, p, pre, h1, h2, h3, li")
            && each.scrollWidth > each.clientWidth + 1;
        return box.width && (box.left < 0 || box.right > width + 1 || spills);
    }).map(each => each.outerHTML.slice(0, 150));
}"""


def crowded_deck():
    cards = [
        cardsim.Card(
            f"{'W' * 45} {n}", f"{'Element' * 5} {n % 9}", card.values, tier=f"Tier {n % 7}"
        )
        for n, card in enumerate(cardsim.random_deck(45, attributes=20).cards)
    ]
    return cardsim.Deck(cards, [f"Characteristic {n}" for n in range(20)], name="N" * 90)


@pytest.fixture(scope="module", params=["en", "uk"])
def pages(request, tmp_path_factory):
    folder, common = tmp_path_factory.mktemp("pages"), {"games": 60_000, "lang": request.param}
    deck = tiered(folder / "tiered.csv")
    cardsim.report(deck, players=(2, 3), minutes=(8, 12), out=folder / "report.html", **common)
    cardsim.report(crowded_deck(), players=(2, 2), out=folder / "crowded.html", **common)
    cardsim.balance(deck, 4, page=folder / "balance.html", **common)
    changes = {"Upstart.speed": 1, "laps": "one"}
    cardsim.compare(deck, changes=changes, page=folder / "compare.html", **common)
    return folder


@pytest.mark.parametrize("name", ["report", "crowded", "balance", "compare"])
def test_nothing_is_cut_off(browser, pages, name):
    page = browser.new_page()
    page.goto((pages / f"{name}.html").as_uri())
    for media, width in (("print", 703), *(("screen", n) for n in (360, 390, 768, 1180, 1280))):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(CUT_OFF) == [], width


def test_the_first_screen_has_the_verdict_the_goals_and_the_cards(browser, pages):
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.goto((pages / "report.html").as_uri())
    for part, text in (
        (".verdict", "2"),
        (".missed", "12"),
        (".map", "Relic"),
        (".next", ""),
    ):
        found = page.locator(f"#glance {part}").filter(has_text=text).first.bounding_box()
        assert found["y"] + found["height"] <= 800


def test_a_table_continued_on_paper_repeats_its_header(browser, pages):
    page = browser.new_page()
    page.goto((pages / "report.html").as_uri())
    with pdfplumber.open(io.BytesIO(page.pdf(format="A4"))) as pdf:
        sheets = [sheet.extract_text() for sheet in pdf.pages]
    with_rows = [text for text in sheets if re.search(r"(?m)^Card \d+ Fire (common|rare) ", text)]
    assert len(with_rows) > 1
    assert all("stamina cunning" in text for text in with_rows)
