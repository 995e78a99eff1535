"""The workbench in a real browser, against a real server."""

import base64
import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest

import cardsim
from tests.frontends.workbench.sheets import CARDS, monsters, monsters_csv
from tests.frontends.workbench.test_keeping import NAMES, imps
from tests.support import started

pytestmark = pytest.mark.integration
PATIENCE = 60_000
WITH_THE_SAME_DEALS = """import random, runpy, secrets
secrets.randbelow = random.Random(0).randrange
runpy.run_module("cardsim", run_name="__main__")"""
DROP = """([name, content]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(atob(content), (n) => n.charCodeAt())], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
IN_UKRAINIAN = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale"><value>uk-UA</value></prop></item></oor:items>"""
SPILLS = """() => [...document.querySelectorAll("html, header, main, .tile, .panel, .card")]
    .filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.className)"""


@pytest.fixture
def serve(folder):
    with contextlib.ExitStack() as stack:

        def served(*words):
            settings = os.environ | {"CARDSIM_DATA_DIR": str(folder / "data")}
            command = ("-c", WITH_THE_SAME_DEALS, "workbench", "--no-browser", *words)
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

    cell(page, 0, 3).click()
    keys(page, "4", "Tab", "3", "Enter", "ArrowUp", "ArrowRight", "1", "Escape")
    page.wait_for_selector("#grid.settled tr:first-child .change:has-text('↓')")
    assert [cell(page, 0, n).inner_text() for n in (3, 4, 5)] == ["4", "3", "9"]
    page.evaluate("navigator.clipboard.writeText('1\\t2\\r\\n3\\t4\\r\\n')")
    cell(page, CARDS - 1, 3).click()
    keys(page, "Control+v")
    assert [cell(page, CARDS, n).inner_text() for n in (3, 4)] == ["3", "4"]
    keys(page, "Control+z")
    assert page.locator("#grid tbody tr").count() == CARDS
    keys(page, "Control+y")

    page.fill("#filter", "вода рідкісна")
    page.click("#grid th:has-text('Сила') button")
    shown = page.locator("#grid tbody td:nth-child(4)").all_inner_texts()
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
    cell(page, 0, 3).click(modifiers=["Shift"])
    keys(page, "Control+c")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == '"""Imp;\'=1+1;"\tВогонь\tзвичайна\t-2'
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
    cell(page, 0, 3).click()
    keys(page, "7", "Enter")
    page.reload()
    cell(page, 1, 3).click()
    keys(page, "8", "Enter")
    server.kill()
    page.wait_for_selector("#offline[open]")
    page.goto(serve()[1])
    page.click("text=m.xlsx")
    assert [cell(page, row, 3).inner_text() for row in (0, 1)] == ["7", "8"]


def test_typing_that_another_tab_overtakes_is_refused_aloud(page, serve):
    page.goto(serve(monsters("m.xlsx"))[1])
    other = page.context.new_page()
    other.goto(page.url)
    cell(page, 0, 3).click()
    keys(page, "1")
    cell(other, 0, 3).click()
    keys(other, "2", "Enter")
    page.wait_for_selector("#toast:has-text('another tab')")
    keys(page, "Enter")
    assert "was not made" in page.inner_text("#refusals")
    assert cell(page, 0, 3).inner_text() == "2"


@pytest.mark.parametrize("page", ["en-GB", "uk-UA"], indirect=True)
def test_every_screen_fits_a_narrow_window_and_a_low_one_and_names_stay_text(page, serve):
    page.goto(serve(monsters("a rather long name of a file.xlsx", B5="<img src=x>"))[1])
    assert cell(page, 1, 0).inner_text() == "<img src=x>"
    for screen in [link.get_attribute("href") for link in page.locator("nav a").all()]:
        go(page, screen)
        if page.locator("#figures").count():
            page.wait_for_selector("#figures.settled")
        if screen == "play":
            for rival in page.locator("[name=rival]").all()[:4]:
                rival.select_option("greedy")
            page.click("#deal button")
            page.wait_for_selector("#moves")
        for width, height in ((683, 700), (1024, 768), (1366, 650)):
            page.set_viewport_size({"width": width, "height": height})
            assert (screen, width, page.evaluate(SPILLS)) == (screen, width, [])
            for control in (
                ("#moves", "#hint button, [data-action=hint]") if screen == "play" else ()
            ):
                box = page.locator(control).first.bounding_box()
                assert box["y"] + box["height"] <= height
        assert not page.locator("img[src=x]").count()


def drop(page, file):
    page.evaluate(DROP, [file[0], base64.b64encode(file[1]).decode()])


def paste(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    keys(page, "Control+v")


def row_of(page, row):
    return page.locator("#grid tbody tr").nth(row).locator("td:not(.effect)").all_inner_texts()


def opened(page, address, file):
    page.goto(address)
    drop(page, file)
    page.wait_for_url("**/file")
    go(page, "cards")


def test_edits_outlive_new_saves_and_another_deck_is_asked_about(page, serve):
    opened(page, address := serve()[1], imps())
    cell(page, 0, 2).click()
    keys(page, "7", "Enter")
    page.click("text=Add a card")
    drop(page, imps("Power,Speed,Size,Luck", ["Goblin", *NAMES[1:]]))
    page.wait_for_selector("#grid th:has-text('Luck')")
    assert (row_of(page, 0)[:3], row_of(page, 12)[0]) == (["Goblin", "ice", "7"], "New card 13")

    go(page, "file")
    page.locator("[name=role]").nth(2).select_option("no_copies")
    page.click("text=Read the columns this way")
    assert "Goblin, Power: 7" in page.inner_text("#unplaced")
    page.locator("[name=role]").nth(2).select_option("attributes")
    page.click("text=Read the columns this way")
    page.wait_for_selector("#unplaced", state="detached")

    drop(page, monsters_csv())
    page.click("#question >> text=Cancel")
    page.goto(address)
    drop(page, ("notes.txt", b"Buy milk."))
    page.wait_for_url("**/file")
    page.goto(address)
    assert "notes.txt" not in page.inner_text("main")
    drop(page, imps("Power,Speed,Size,Luck", ["Goblin", *NAMES[1:]], Elf0="9q"))
    page.click("#question >> text=Go on with my edits")
    page.fill(".fault input", "9")
    page.keyboard.press("Enter")
    assert page.inner_text("#elements") == "2 elements: ice ×6, fire ×6"
    go(page, "cards")
    assert [row_of(page, row)[2] for row in (0, 1)] == ["7", "9"]
    assert page.inner_text("#size").startswith("Cards: 13")


def test_a_refused_cell_stays_marked_and_a_row_of_the_sheet_lands_in_its_columns(page, serve):
    page.goto(serve(monsters("m.xlsx"))[1])
    cell(page, 1, 3).click()
    keys(page, "9", "Tab", "1", "q", "Tab", "8", "Enter")
    assert page.locator("#grid .fault").all_inner_texts() == [row_of(page, 1)[4]]
    assert "not '1q'" in page.inner_text("#refusals")
    cell(page, 1, 0).click()
    paste(page, "31\tМавка\tЗемля\tрідкісна\t1\t2\t3\t6\t4\tз лісу\r\n")
    assert row_of(page, 1) == ["Мавка", "Земля", "рідкісна", "1", "2", "3", "4"]
    assert not page.locator("#grid .fault, #refusals:visible").count()
    cell(page, 1, 6).click()
    paste(page, "5\tnote\t7\t8")
    assert ("past the last column" in page.inner_text("#toast"), row_of(page, 1)[6]) == (True, "4")
    page.wait_for_selector("#preview img:visible")


def test_a_double_click_acts_once_and_undo_keeps_to_its_tab(page, serve):
    page.goto(serve(monsters("m.xlsx"))[1])
    cell(page, 1, 0).click()
    page.dblclick("#editor >> text=Remove", delay=150)
    keys(page)
    assert page.locator("#grid tbody tr").count() == CARDS - 1
    other = page.context.new_page()
    other.goto(page.url)
    keys(other, "Control+z")
    assert "another tab" in other.inner_text("#toast")
    go(page, "goals")
    go(page, "cards")
    keys(page, "Control+z")
    assert (page.inner_text("#toast div"), row_of(page, 1)[0]) == (
        "Undone. Card: Звір 1 → —",
        "Звір 1",
    )
    other.wait_for_selector("#toast.bad", state="hidden")

    go(page, "goals")
    for number in "12":
        page.select_option("#keep [name=part]", ".Сила")
        page.fill("#keep [name=number]", number)
        page.click("#keep button")
        keys(page)
    page.locator("[data-action=unkeep] button").first.dblclick(delay=150)
    page.fill("#child_wins-1", "45")
    keys(page, "Enter")
    assert page.locator("[data-action=unkeep]").count() == 1
    assert [page.input_value(f"#child_wins-{box}") for box in (0, 1)] == ["0", "45"]

    go(page, "play")
    page.click("#deal button")
    page.locator("#moves button").first.dblclick(delay=150)
    page.click("text=Another game")
    page.click("#deal button")
    page.click("#question >> text=Cancel")
    page.click("text=Take back my move")
    page.wait_for_selector("[data-action=take_back] button:disabled")


def test_no_result_outlives_its_draft(page, serve):
    page.goto(serve(monsters("m.xlsx"))[1])
    go(page, "play")
    page.click("#deal button")
    go(page, "versions")
    page.click("#compare button")
    page.wait_for_selector("iframe")
    go(page, "cards")
    page.wait_for_selector("#grid.settled")
    page.wait_for_selector("#check-even_cards")
    even = page.locator("#grid tr:has(.effect.fine) td.name").first.inner_text()
    page.check("#only-faulty")
    assert even not in page.locator("#grid td.name").all_inner_texts()
    other = page.context.new_page()
    other.goto(page.url)
    cell(other, int(even.split()[1]), 3).click()
    paste(other, "12\t12\t12")
    page.wait_for_selector(f"#grid td.name:text-is('{even}')")
    go(page, "play")
    page.wait_for_selector("#old-deck")
    go(page, "versions")
    assert not page.locator("iframe").count()

    go(page, "suggestions")
    page.click("#ask button")
    name = page.inner_text("#suggestion-0 th")
    attribute, old, _, _ = page.inner_text("#suggestion-0 td").split()[:4]
    go(page, "goals")
    page.select_option("#keep [name=card]", f"name={name}")
    page.select_option("#keep [name=part]", "." + attribute.rstrip(":"))
    page.select_option("#keep [name=sign]", "=")
    page.fill("#keep [name=number]", old)
    page.click("#keep button")
    go(page, "suggestions")
    assert "would break" in page.inner_text("#suggestion-0")
    page.click("text=Accept all")
    page.wait_for_selector("#toast:has-text('1 edit was not made')")
    go(page, "goals")
    assert page.locator("main .list .met").count() == 1


def test_names_stay_in_view_in_a_wide_deck(page, serve):
    cardsim.save_deck(cardsim.random_deck(20, attributes=24), "wide.csv")
    page.goto(serve("wide.csv")[1])
    cell(page, 0, 24).click()
    assert page.evaluate("document.querySelector('#editor .scroller').scrollLeft") > 0
    assert cell(page, 0, 0).bounding_box()["x"] > 0


def test_names_typed_into_an_empty_deck_are_all_kept(page, serve):
    page.goto(serve()[1])
    page.click("form:has([name=attributes]) button")
    cell(page, 0, 0).click()
    page.keyboard.type("Dragon\nGoblin\nTroll\n")
    page.wait_for_selector("#grid td:text('Troll')")
    assert page.locator("#grid td.name").all_inner_texts() == ["Dragon", "Goblin", "Troll"]


def test_the_main_journey_in_firefox(serve, folder):
    from marionette_driver import By, Keys, Wait
    from marionette_driver.errors import MarionetteException
    from marionette_driver.marionette import Marionette

    program = shutil.which("firefox-esr") or shutil.which("firefox")
    firefox = Marionette(bin=program, headless=True, port=0, gecko_log=str(folder / "firefox.log"))

    def on(selector, action=lambda element: element.click()):
        def done(_):
            element = firefox.find_element(By.CSS_SELECTOR, selector)
            # The driver does not wait for a page that a script opens, and an early click is lost.
            is_loaded = firefox.execute_script("return document.readyState") == "complete"
            return is_loaded and (action(element) or True)

        return Wait(firefox, PATIENCE / 1000, ignored_exceptions=MarionetteException).until(done)

    try:
        firefox.start_session()
        firefox.navigate(serve()[1])
        on("#picker input", lambda box: box.send_keys(str(monsters(folder / "m.xlsx"))))
        on("a.primary[href=goals]")
        on("#minutes-1", lambda box: box.send_keys("9", Keys.ENTER))
        on("nav [href=cards]")
        on("#grid.settled tbody td:nth-child(4)", lambda box: (box.click(), box.send_keys("9")))
        on("#grid input", lambda box: box.send_keys(Keys.ENTER))
        assert on("#grid .edited", lambda box: box.text) == "9"
        for control in (
            *("nav [href=rules]", "#fit button", "#use-fitted1 button", "nav [href=suggestions]"),
            *("#ask button", "#suggested thead button", "nav [href=play]", "#deal button"),
            *("#moves button", "nav [href=export]", "#print button"),
        ):
            on(control)
        assert on("#pdf", lambda link: link.text).endswith("-cards.pdf")
    finally:
        firefox.quit(in_app=False)
        firefox.cleanup()


@pytest.mark.parametrize("name", ["m.xlsx", "m.csv"])
def test_a_download_opens_in_libreoffice_set_to_ukrainian(no_games, tab, folder, name):
    tab.headers = {"Accept-Language": "uk"}
    tab.drop(monsters(name) if name == "m.xlsx" else (name, monsters_csv()[1].replace(b",", b";")))
    tab.cells("edit", [0, "0", "1,5"], [-1, "name", "=Мавка"])
    (profile := folder / "profile/user").mkdir(parents=True)
    (profile / "registrymodifications.xcu").write_text(IN_UKRAINIAN)
    # A CSV file is opened as its owner would open it: with semicolons, and the locale's numbers.
    reading = ["--infilter=CSV:59,34,76,1"] * (name == "m.csv")
    command = [
        "soffice",
        f"-env:UserInstallation={profile.parent.as_uri()}",
        "--headless",
        *reading,
    ]
    subprocess.run(
        [*command, "--convert-to", "xlsx", "--outdir", "out", tab.download("sheet")], check=True
    )
    sheet = openpyxl.load_workbook(next(Path("out").iterdir()), data_only=True).active
    rows = [[value for value in row if value is not None] for row in sheet.values]
    dog = next(row for row in rows if "Пес" in row)
    assert dog[dog.index("звичайна") + 1 :] == [1.5, 10, 9, *[20.5] * (name == "m.xlsx"), 1]
    assert any(str(value).endswith("=Мавка") for row in rows for value in row)
