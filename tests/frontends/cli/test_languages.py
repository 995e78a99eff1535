"""A Ukrainian designer meets no English but what they type, and programs meet nothing else."""

import html
import json
import re
import shlex
from pathlib import Path

import pdfplumber
import pytest

import cardsim
from cardsim._game.rules import SWITCHES
from cardsim._strategies.lookup import BUILT_IN
from tests.support import cli
from tests.translations import commands

ELEMENTS, TIERS = ("Вогонь", "Вода", "Земля"), ("звичайна", "рідкісна")
SHEET = "Назва;Стихія;Рідкість;Сила;Розум;Примітки\n" + "".join(
    f"Звір {n};{ELEMENTS[n % 3]};{TIERS[n % 2]};{n * 7 % 10 + n % 2},5;{n * 3 % 8};з лісу\n"
    for n in range(21)
)
TYPED = {
    *("cardsim", "Ctrl", "JSON", "PDF", "csv", "xlsx", "html", "toml", "pdf", "en", "uk", "letter"),
    *("hint", "quit", "pass", "help", "lay", "fold", "look", "moves"),
    *("true", "false", "values", "elements", "copies"),
    *(command.name for _, command in commands()),
    *BUILT_IN,
    *SWITCHES,
    *(str(value) for switch in SWITCHES.values() for value in switch.choices),
}
DECK = "--deck звірі.csv"


@pytest.fixture(autouse=True)
def sheet(folder):
    Path("звірі.csv").write_text(SHEET, "utf-8")
    Path("хибна.csv").write_text(SHEET.replace("8,5", "багато", 1), "utf-8")


def english_in(text):
    text = re.sub(
        r"cardsim [^\n`»]*|--[a-z-]+|\S+\.(html|toml|png|xlsx)|\b[0-9a-f]{12,}\b", "", text
    )
    return set(re.findall(r"[A-Za-z][A-Za-z_-]+", text)) - TYPED


def written():
    for path in Path().glob("*.html"):
        body = re.sub(r"<(style|script)>.*?</\1>", "", path.read_text("utf-8"), flags=re.DOTALL)
        yield html.unescape(re.sub(r"<[^>]*>", "\n", body))
    for path in Path().glob("*.pdf"):
        with pdfplumber.open(path) as pdf:
            yield from (page.extract_text() for page in pdf.pages)


@pytest.mark.parametrize(
    ("command", "code"),
    [
        (f"deck {DECK} --minutes 15..20 --keep 'Звір 1 >= Звір 2' --out опис.toml", 0),
        (f"run {DECK} --strategies greedy,random --games 100", 0),
        (f"cards {DECK} --games 3000", 0),
        (f"compare {DECK} --set 'Звір 1.Сила=1' --set laps=one --games 3000 --page зміна.html", 0),
        (f"sweep {DECK} --vary hand_size=3,4 --games 100", 0),
        (f"balance {DECK} --edits 2 --games 3000 --out нова.csv --page правки.html", 0),
        (f"fit {DECK} --players 2 --minutes 8..12 --games 300", 0),
        (f"report {DECK} --players 2..3 --minutes 8..12 --games 1000 --out звіт.html", 0),
        (f"print {DECK} --mode full --rule 3:laps=one", 0),
        (f"print {DECK} --rule match=players --rule 2:match=3 --rule 3:match=1", 0),
        (f"run {DECK} --strategies greedy,random --games 100 --rule match=3", 0),
        (f"replay {DECK} --strategies greedy,random", 0),
        (f"play {DECK}", 0),
        ("cards --deck хибна.csv", 2),
        ("cards --deck немає.csv", 2),
        (f"cards {DECK} --games багато", 2),
        (f"cards {DECK} --gams 5", 2),
        (f"cards {DECK} --games", 2),
        ("cards звірі.csv", 2),
        ("звіт", 2),
        (f"balance {DECK} --lock Звірр", 2),
        (f"balance {DECK} --out звірі.csv", 2),
        (f"fit {DECK} --minutes довго", 2),
        (f"print {DECK} --rule laps=раз", 2),
    ],
)
def test_a_designer_meets_no_english(command, code):
    ran = cli(*shlex.split(command), "--lang", "uk", typed="hint\nщо\nhelp\nquit\n")
    assert ran.code == code, ran.err
    text = "\n".join([ran.out, ran.err, *written()])
    assert re.search("[а-я]{4}", text)
    assert english_in(text) == set()


@pytest.mark.parametrize(
    "command",
    [
        "deck",
        "run --strategies greedy,random --games 100",
        "cards --games 1000",
        "compare --set 'Звір 1.Сила=1' --games 1000",
        "balance --edits 2 --games 1000",
        "fit --players 2 --minutes 8..12 --games 300",
        "report --players 2..2 --games 1000",
    ],
)
@pytest.mark.integration
def test_json_is_the_same_in_every_language(command):
    def data(lang):
        ran = cli(*shlex.split(f"{command} {DECK} --json --lang {lang}"))
        return json.loads(ran.out) | {"page": None}

    assert data("uk") == data("en")


def test_a_flag_comes_before_the_environment_and_that_before_the_deck(monkeypatch):
    def is_ukrainian(*flags):
        return "картка" in cli("deck", "опис.toml", *flags).out

    Path("опис.toml").write_text('file = "звірі.csv"\nlang = "uk"', "utf-8")
    assert is_ukrainian()
    assert "cards" in cli("deck", "звірі.csv").out
    monkeypatch.setenv("CARDSIM_LANG", "en")
    assert not is_ukrainian()
    assert is_ukrainian("--lang", "uk")


def test_a_result_and_an_error_keep_the_language_that_was_asked_for():
    ukrainian, english = (cardsim.cards(games=100, lang=lang) for lang in ("uk", None))
    assert "60 карток" in str(ukrainian)
    assert "60 cards" in str(english)
    with pytest.raises(cardsim.InputError) as caught:
        cardsim.cards("немає.csv", lang="uk")
    assert english_in(str(caught.value)) == set()
