"""The workbench in a real browser, against a real server."""

import base64
import contextlib
import os
import subprocess
from pathlib import Path

import openpyxl
import pytest

from tests.frontends.workbench.sheets import CARDS, monsters
from tests.support import started

pytestmark = pytest.mark.integration
PATIENCE = 120_000
DROP = """([name, content]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(atob(content), (n) => n.charCodeAt())], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
SPILLS = """() => [...document.querySelectorAll("html, header, main, .tile, .panel, .card")]
    .filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.className)"""


@pytest.fixture
def serve(folder):
    with contextlib.ExitStack() as stack:

        def served(*words):
            settings = os.environ | {"CARDSIM_DATA_DIR": str(folder / "data")}
            command = ("-m", "cardsim", "workbench", "--no-browser", *words)
            server = started(*command, stdout=subprocess.PIPE, text=True, env=settings)
            stack.enter_context(server)
            stack.callback(server.kill)
            return server, server.stdout.readline().strip()

        yield served


@pytest.fixture
def page(browser, request):
    """It must ask no other address, and complain of nothing but a server that is gone."""
    size, allowed = {"width": 1024, "height": 768}, ["clipboard-read", "clipboard-write"]
    locale = getattr(request, "param", "en-GB")
    with browser.new_context(viewport=size, locale=locale, permissions=allowed) as context:
        context.set_default_timeout(PATIENCE)
        page, asked, complaints = context.new_page(), [], []
        page.on("request", lambda request: asked.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        yield page
    assert [url for url in asked if not url.startswith("http://127.0.0.1:")] == []
    assert [text for text in complaints if "net::ERR_" not in text] == []


def cell(page, row, column):
    return page.locator("#grid tbody tr").nth(row).locator("td").nth(column)


def keys(page, *pressed):
    for key in pressed:
        page.keyboard.press(key)
    page.wait_for_selector("body:not(.sending)")


def go(page, screen):
    page.click(f"nav a[href={screen}]")
    page.wait_for_url(f"**/{screen}")


def test_from_a_dropped_workbook_to_a_downloaded_one(page, serve):
    page.goto(serve()[1])
    content = monsters(Path("потвори.xlsx")).read_bytes()
    page.evaluate(DROP, ["потвори.xlsx", base64.b64encode(content).decode()])
    page.click("text=That is right")
    page.fill("#minutes-0", "1")
    page.fill("#minutes-1", "9")
    go(page, "cards")
    page.wait_for_selector("#goals-now li:has(.met):has-text('1 to 9 minutes')")
    page.wait_for_selector("#grid.settled")
    assert "too strong" in cell(page, 0, -1).inner_text()

    cell(page, 0, 4).click()
    keys(page, "4", "Tab", "3", "Enter", "ArrowUp", "ArrowRight", "1", "Escape")
    page.wait_for_selector("#grid.settled tr:first-child .change:has-text('↓')")
    assert [cell(page, 0, n).inner_text() for n in (4, 5, 6)] == ["4", "3", "9"]
    page.evaluate("navigator.clipboard.writeText('1\\t2\\r\\n3\\t4\\r\\n')")
    cell(page, CARDS - 1, 4).click()
    keys(page, "Control+v")
    assert [cell(page, CARDS, n).inner_text() for n in (4, 5)] == ["3", "4"]
    keys(page, "Control+z")
    assert page.locator("#grid tbody tr").count() == CARDS
    keys(page, "Control+y")

    page.fill("#filter", "вода рідкісна")
    page.click("#grid th:has-text('Сила') button")
    shown = page.locator("#grid tbody td:nth-child(5)").all_inner_texts()
    assert (len(shown), shown) == (3, sorted(shown))

    go(page, "suggestions")
    page.click("#ask button")
    name = page.inner_text("#suggestion-0 th")
    page.click("#suggestion-0 >> text=Accept")
    go(page, "export")
    with page.expect_download() as download:
        page.click("#sheet")
    download.value.save_as("new.xlsx")
    sheet = openpyxl.load_workbook("new.xlsx").active
    assert [cell.value for cell in sheet[34][4:6]] == [3, 4]
    assert sheet["H4"].value == "=SUM(E4:G4)"
    assert name in {row[1].value for row in sheet if any(n.fill.patternType for n in row)}


def test_cells_are_copied_as_text_and_pasted_with_their_line_breaks(page, serve):
    page.goto(serve(monsters(Path("m.xlsx"), B4='"Imp;=1+1;', E4=-2))[1])
    go(page, "cards")
    cell(page, 0, 0).click()
    cell(page, 0, 4).click(modifiers=["Shift"])
    keys(page, "Control+c")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == '"""Imp;\'=1+1;"\tВогонь\tзвичайна\t1\t-2'
    page.evaluate(
        "text => navigator.clipboard.writeText(text)", copied + '\n"Old\n""Eel"""\tВода\n'
    )
    cell(page, 1, 0).click()
    keys(page, "Control+v")
    names = [cell(page, row, 0).inner_text() for row in (1, 2, 3)]
    assert names == ['"Imp;=1+1;', 'Old "Eel"', "Звір 3"]


def test_a_game_is_played_to_its_end_by_keyboard(page, serve):
    page.goto(serve(monsters("m.xlsx"))[1])
    go(page, "play")
    page.click("#deal button")
    page.click("text=Hint")
    page.wait_for_selector(".card.hinted, button:has-text('★ Pass')", timeout=120_000)
    while not page.locator("#outcome").count():
        page.locator("#moves button").first.focus()
        keys(page, "Enter")
    assert "Scores after" in page.inner_text("main")
    page.click("text=Review the game")
    page.wait_for_selector("#review img", timeout=120_000)
    assert "Luck" in page.inner_text("#review")


def test_work_survives_a_reload_and_a_killed_server(page, serve):
    server, address = serve(monsters("m.xlsx"))
    page.goto(address)
    cell(page, 0, 4).click()
    keys(page, "7", "Enter")
    page.reload()
    cell(page, 1, 4).click()
    keys(page, "8", "Enter")
    server.kill()
    page.wait_for_selector("#offline[open]")
    page.goto(serve()[1])
    page.click("text=m.xlsx")
    assert [cell(page, row, 4).inner_text() for row in (0, 1)] == ["7", "8"]


def test_typing_that_another_tab_overtakes_is_refused_aloud(page, serve):
    page.goto(serve(monsters("m.xlsx"))[1])
    other = page.context.new_page()
    other.goto(page.url)
    cell(page, 0, 4).click()
    keys(page, "1")
    cell(other, 0, 4).click()
    keys(other, "2", "Enter")
    page.wait_for_selector("#toast:has-text('another tab')")
    keys(page, "Enter")
    assert "was not made" in page.inner_text("#toast")
    assert cell(page, 0, 4).inner_text() == "2"


@pytest.mark.parametrize("page", ["en-GB", "uk-UA"], indirect=True)
def test_every_screen_fits_1024_pixels_and_names_stay_text(page, serve):
    page.goto(serve(monsters("a rather long name of a file.xlsx", B5="<img src=x>"))[1])
    assert cell(page, 1, 0).inner_text() == "<img src=x>"
    for screen in [link.get_attribute("href") for link in page.locator("nav a").all()]:
        go(page, screen)
        if page.locator("#figures").count():
            page.wait_for_selector("#figures.settled")
        assert (screen, page.evaluate(SPILLS), page.locator("img").count()) == (screen, [], 0)
