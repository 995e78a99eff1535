"""A deck that we wrote reloads unchanged, and no bytes at all give a traceback."""

import json
import random
import unicodedata
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given, settings, strategies as st

import cardsim
from cardsim._common.context import Caller, called_by
from cardsim._deck_io.loading import read_content
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.vocabulary import key
from tests.deck_io.sheets import DECK, text
from tests.deck_io.test_reading import SAME
from tests.support import cli

TRICKY = ["=1+1", "'=x", "-", "@a", "007", "1,5", "None", "NA", "Total", "name", "element", "id"]
TRICKY += [
    "copies",
    "count",
    "Type",
    "a;b",
    'say "hi"',
    "x [face 1]",
    "№",
    "#REF!",
    "Сила",
    "sep=;",
]
LETTERS = st.characters(categories=["L", "N", "P", "S"], include_characters=" ")
NAMES = st.sampled_from(TRICKY) | st.text(LETTERS, min_size=1, max_size=8).map(
    lambda name: " ".join(unicodedata.normalize("NFC", name).split()) or "x"
)
VALUES = st.integers(0, 3) | st.decimals(-(10**9), 10**9, places=6) | st.decimals(-9, 9, places=3)


@st.composite
def decks(draw):
    attributes = draw(st.lists(NAMES, min_size=1, max_size=4, unique=True))
    elements = draw(st.lists(NAMES, min_size=1, max_size=3, unique_by=lambda e: key(e).rstrip(".")))
    values = st.lists(VALUES, min_size=len(attributes), max_size=len(attributes))
    card = st.builds(cardsim.Card, NAMES, st.sampled_from(elements), values, st.none())
    die = draw(st.none() | st.lists(st.sampled_from(attributes), min_size=1, max_size=5))
    return cardsim.Deck(draw(st.lists(card, min_size=1, max_size=6)), attributes, die)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(decks())
@pytest.mark.integration
def test_every_written_format_reads_back(tmp_path_factory, deck):
    folder = tmp_path_factory.mktemp("decks")
    for suffix in ("csv", "tsv", "json", "xlsx"):
        cardsim.save_deck(deck, folder / f"deck.{suffix}")
        assert cardsim.load_deck(folder / f"deck.{suffix}") == deck
    assert cli("deck", folder / "deck.csv", "--out", folder / "deck.toml").code == 0
    assert cardsim.load_deck(folder / "deck.toml") == deck
    assert cardsim.load_deck(deck.to_frame()) == deck


FILES = [whole if isinstance(whole, bytes) else whole.encode() for whole in SAME.values()]
CELLS = [*TRICKY, "", "", "1", "2", "0.5", "1e999", "(3)", "speed [face 9]"]
CHOICES = [
    {},
    {"no_header": True},
    {"no_elements": True, "blank_zero": True},
    {"name": 1, "attributes": "2,3"},
]


def junk(rng):
    """Random bytes, a damaged file or a table of tricky cells. Hypothesis takes longer to draw."""
    kind, size = rng.randrange(3), rng.randrange
    if kind == 0:
        return rng.randbytes(size(rng.choice([10, 200])))
    if kind == 1:
        whole = rng.choice(FILES)
        start = size(len(whole) + 1)
        signs = "".join(rng.choices(',;"\n\t 019.-e#[]{}', k=size(7))).encode()
        damage = rng.choice([signs, rng.randbytes(size(5))])
        return whole[:start] + damage + whole[start + size(10) :]
    return text([rng.choices(CELLS, k=size(6)) for _ in range(size(6))]).encode()


def test_any_bytes_give_a_deck_or_a_clear_error():
    for content in (b"[" * 5000, b'[{"a": ' + b"1" * 5000 + b"}]", b"[{}]"):
        check_deck_or_clear_error(content, "deck.json", {})
    rng = random.Random(0)
    for _ in range(1500):
        name = rng.choice(["deck.csv", "deck.json"])
        check_deck_or_clear_error(junk(rng), name, rng.choice(CHOICES))


def check_deck_or_clear_error(content, name, choices):
    try:
        deck = read_content(content, Choices(**choices), name).deck
    except cardsim.InputError as refusal:
        assert str(refusal).endswith((".", "?", "more")) or "problem" in str(refusal)  # noqa: PT017
    else:
        assert len(deck) >= 1


def test_names_stay_text_in_a_written_sheet(folder):
    deck = cardsim.Deck([cardsim.Card("=1+1", "@fire", [-1])], ["+size"])
    cardsim.save_deck(deck, "deck.csv")
    assert (folder / "deck.csv").read_text() == "name,element,'+size\n'=1+1,'@fire,-1\n"
    cardsim.save_deck(deck, "deck.xlsx")
    cell = openpyxl.load_workbook("deck.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    assert "<script>" not in DECK.with_cards(cardsim.Card("<script>", "fire", [1, 2]))._repr_html_()


def test_nothing_is_overwritten_or_written_wrong(folder):
    (folder / "mine.csv").write_text("mine")
    assert "already exists" in cli("deck", "--out", "mine.csv").err
    with pytest.raises(cardsim.InputError, match="would not read back"):
        cardsim.save_deck(DECK.with_cards(cardsim.Card("Imp", "Fire", [1, 2])), "new.csv")
    assert [path.read_text() for path in folder.iterdir()] == ["mine"]


def test_saving_a_deck_with_house_rules_gives_a_note(folder):
    notes = []
    with called_by(Caller(notes.append)):
        cardsim.save_deck(DECK, "plain.csv")
        cardsim.save_deck(DECK.with_rules(cardsim.Rules(hand_size=4)), "deck.csv")
    assert [(note.code, note.values) for note in notes] == [
        ("deck.rules_not_saved", {"file": "deck.csv", "switches": ["hand_size=4"]})
    ]


def test_a_description_holds_the_flags_the_die_and_the_house_rules(folder):
    (folder / "sheets").mkdir()
    rows = "".join(f"c{number};{'ab'[number % 2]};x;{number or ''};1,234\n" for number in range(12))
    (folder / "sheets" / "deck.csv").write_text("name;Type1;Type2;a;b, kg\n" + rows)
    flags = ["--element", "Type1", "--blank-zero", "--decimal", "comma", "--die", "a,b, kg,a"]
    rules = ["--rule", "hand_size=3", "--rule", "laps=one"]
    assert cli("deck", "sheets/deck.csv", *flags, *rules, "--out", "deck.toml").code == 0

    deck = cardsim.load_deck("deck.toml")
    assert (deck.die, deck.cards[0].values) == (("a", "b, kg", "a"), (0, Decimal("1.234")))
    assert cardsim.simulate("greedy,random", 2, deck="deck.toml").rules.hand_size == 3
    run = ["run", "--strategies", "greedy,random", "--games", 50]
    described = cli(*run, "--deck", "deck.toml", "--json")
    assert described.out == cli(*run, "--deck", "sheets/deck.csv", *flags, *rules, "--json").out
    assert "Not attributes: Type2" in described.err
    overridden = cli(*run, "--deck", "deck.toml", "--rule", "laps=many", "--no-elements").out
    assert "short game, hand_size=3\n" in overridden
    assert "--no-elements --rule laps=many" in overridden


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('format = 4\nfile = "deck.csv"', "Upgrade cardsim"),
        ('file = "deck.csv"\nelemnt = "x"', "Did you mean 'element'?"),
        ('file = "deck.csv"\nhand_size = 4', "under [rules]"),
        ('file = "deck.csv"\nblank_zero = "yes"', "cannot be 'yes'"),
        ('file = "deck.csv"\ndie = ["sped"]', "Did you mean 'speed'?"),
        ('file = "deck.csv"\n[rules]\nlaps = 2', "laps must be"),
        ('file = "absent.csv"', "no deck file absent.csv"),
        ('file = "deck.toml"', "must point at the sheet"),
        ("file = ", "not valid TOML"),
    ],
)
def test_a_bad_description_is_explained(folder, content, message):
    (folder / "deck.csv").write_text(text(), encoding="utf-8")
    (folder / "deck.toml").write_text(content)
    ran = cli("deck", "deck.toml")
    assert ran.code == 2
    assert message in ran.err


def test_the_deck_command_shows_and_makes_decks(folder):
    assert cli("deck", "--out", "starter.xlsx").code == 0
    assert cardsim.load_deck("starter.xlsx") == cardsim.sample_deck()
    shape = ["--random", 17, "--elements", 3, "--faces", 2, "--low", -2, "--high", 2, "--seed", 5]
    assert "Enough for up to 3 players" in cli("deck", *shape, "--out", "random.json").out
    data = json.loads(cli("deck", "random.json", "--json").out)
    assert (data["attributes"], data["ignored_columns"]) == (["A1", "A2"], [])
    assert data["elements"] == {"E1": 6, "E2": 6, "E3": 5}
    assert data["cards"][0].items() >= {"name": "C1", "element": "E1", "values": [1, 1]}.items()
    assert {value for card in data["cards"] for value in card["values"]} == {-2, -1, 0, 1, 2}


def test_edited_copies_leave_the_deck_as_it_was():
    twice = DECK.with_cards(DECK.cards[0])
    edited = twice.with_values({"Imp": {"speed": 0.1}}).without("Newt").with_die(["speed"])
    assert [card.values[1] for card in edited.cards if card.name == "Imp"] == [Decimal("0.1")] * 2
    assert (len(edited), edited.die, twice.cards[0].values[1]) == (4, ("speed",), 7.5)
    for edits, hint in (({"Ipm": {"speed": 1}}, "'Imp'"), ({"Imp": {"sped": 1}}, "'speed'")):
        with pytest.raises(cardsim.InputError, match=f"Did you mean {hint}"):
            DECK.with_values(edits)
