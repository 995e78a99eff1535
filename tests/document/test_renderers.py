"""Every block keeps users' text as text, in the terminal, a notebook and a page."""

import html
import math

import pytest

from cardsim._common.formatting import brief
from cardsim._common.messages import Message
from cardsim._document import blocks, pictures
from cardsim._document.blocks import as_text
from cardsim._document.html import as_html, as_page
from cardsim._document.result import plain_data
from cardsim._measure.estimates import Estimate

SHOWN = "\"'><img/src=x>{{7*7}}{name}&amp;[red]"
NAME = SHOWN + "\x1b[2J"
SENTENCE = Message("report.title", "Report on {name}", name=NAME)
FIGURE = brief(Estimate(0.5, 0.4, 0.6), "share")
CHART = pictures.Chart(NAME, [pictures.Mark(NAME, FIGURE, FIGURE)], [0.5], SENTENCE, [NAME, NAME])
TILES = [[pictures.Tile("strong", SENTENCE, NAME)]]
ROW = {NAME: NAME, SENTENCE: blocks.Cell(NAME, 1, under=NAME)}

EVERYWHERE = {
    "text": NAME,
    "message": SENTENCE,
    "lines": [NAME, SENTENCE],
    "command": blocks.Command(NAME),
    "bullets": blocks.Bullets([NAME]),
    "drawing": blocks.Drawing([NAME]),
    "facts": blocks.Facts({NAME: SENTENCE}),
    "table": blocks.Table([ROW], SENTENCE, is_sortable=True, remarks=[SENTENCE]),
    "findings": blocks.Findings(
        NAME, "problem", [blocks.Item(SENTENCE, SENTENCE, SENTENCE, CHART, "top", SENTENCE, NAME)]
    ),
}
ON_A_PAGE = {
    "chart": CHART,
    "map": pictures.CardMap(
        SENTENCE,
        [NAME],
        [pictures.MapRow(NAME, SENTENCE, "strong", TILES)],
        9,
        {"strong": SENTENCE},
    ),
    "checklist": pictures.Checklist(SENTENCE, [pictures.Check(SENTENCE, "met", "top", SENTENCE)]),
    "contents": pictures.Contents({"top": SENTENCE}),
}


def assert_is_text(marked_up):
    assert SHOWN in html.unescape(marked_up)
    assert not any(live in marked_up for live in ("<img", "\"'", "\x1b"))


@pytest.mark.parametrize("kind", EVERYWHERE)
def test_in_the_terminal_and_a_notebook(kind):
    text = as_text([EVERYWHERE[kind]])
    assert SHOWN in text
    assert "\x1b" not in text
    assert_is_text(as_html([EVERYWHERE[kind]]))


@pytest.mark.parametrize("kind", EVERYWHERE | ON_A_PAGE)
def test_on_a_page(kind):
    page = as_page(SENTENCE, [blocks.Section([(EVERYWHERE | ON_A_PAGE)[kind]])])
    head, _, body = page.partition("<main>")
    assert_is_text(head)
    assert_is_text(body)


def test_only_a_page_shows_sections():
    document = ["Everywhere", blocks.Section(["Evidence"]), None, blocks.Table([])]
    assert as_text(document) == "Everywhere"
    assert "Evidence" not in as_html(document)


def test_a_command_is_never_wrapped():
    line = "cardsim report" + " --rule laps=one" * 20
    assert as_text([blocks.Command(line)]) == line


def test_tables_and_axes_have_a_typographic_minus():
    cell = blocks.figure_cell(brief(Estimate(-0.02, -0.031, -0.009), "points", signed=True))
    assert (cell.text, cell.under) == ("−2.0", "−3.1 to −0.9")
    assert list(pictures.axis_over([-0.01, 0.02], "share").ticks.values())[:2] == ["−1%", "0%"]


def test_intervals_are_rounded_outwards():
    assert f"{brief(Estimate(0.1534, 0.1519, 0.1541), 'share'):interval}" == "15.1 to 15.5%"
    assert f"{brief(Estimate(101, 99.96, 102.2), 'count'):interval}" == "99.9 to 103"


@pytest.mark.parametrize("figure", [(math.nan, 0, 1), (0.5, -math.inf, math.inf)])
def test_an_interval_that_is_not_finite_blames_too_few_games(figure):
    assert blocks.figure_cell(brief(Estimate(*figure), "share")).under == "too few games"


def test_json_has_null_for_a_figure_that_no_game_gave():
    assert plain_data({"rows": [{"low": math.nan}]}) == {"rows": [{"low": None}]}
