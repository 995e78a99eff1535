"""`cardsim play`, with a script at the keyboard."""

import io
import re
import sys

import pytest

import cardsim
from cardsim._running.play.seated_strategies import view_of
from cardsim._running.records.replaying import LiveGame
from tests.support import EXAMPLES, ROOT, cli

SUPPORT = ROOT / "tests" / "support.py"


@pytest.fixture(autouse=True)
def quick_hints(monkeypatch):
    """The network is slow to compile, so test_review.py checks the chances that it gives."""

    def even_chances(game):
        return lambda: dict.fromkeys(view_of(game._position).legal_moves, 0.5)

    monkeypatch.setattr(LiveGame, "chances", even_chances)


class HintFollower(io.StringIO):
    """At each decision it types `first`, asks for a hint, and does as that says."""

    def __init__(self, *first):
        super().__init__()
        self.lines = self._lines(first)

    def _lines(self, first):
        while True:
            yield from (*first, "hint")
            yield re.findall(r"would .* Type `(.*)`", sys.stdout.getvalue())[-1]

    def readline(self):
        return next(self.lines) + "\n"


def play(*flags, rivals="greedy", hints="greedy", typed=""):
    named = () if "--strategies" in flags else ("--strategies", rivals)
    return cli("play", *named, "--hints", hints, *flags, typed=typed)


def recorded(folder):
    (record,) = cardsim.read_records(folder / "game.jsonl")
    return record


def test_a_game_is_played_to_the_end_and_recorded(folder):
    ran = play("--record", "game.jsonl", "--seed", 3, typed=HintFollower())
    record = recorded(folder)
    assert ran.code == 0
    assert "{} for you, {} for seat 1.".format(*record.scores) in ran.out
    assert "(Your only move.)" in ran.out
    assert re.search(r"50%  \d +lay ", ran.out)
    assert ran.out.endswith("That was seed 3. For another deal, play with --seed 4.\n")
    assert "Seat 0: person" in cli("replay", "game.jsonl").out


@pytest.mark.parametrize(
    "hints", ["random", f"{SUPPORT}:PlainRandom", f"{SUPPORT}:BatchRandom"], ids=range(3)
)
def test_hints_are_the_strategys_moves_and_change_nothing(folder, hints):
    flags = ("--seat", 1, "--seed", 5, "--record", "game.jsonl")
    play(*flags, rivals="random,greedy", hints=hints, typed=HintFollower("hint", "oops", "moves"))
    alone = cardsim.replay(["random", hints, "greedy"], seed=5, seats="fixed")
    assert recorded(folder).events == alone.events


def test_a_hint_that_fails_does_not_end_the_game(folder):
    (folder / "broken.py").write_text(
        "import cardsim\nclass Broken(cardsim.Strategy):\n    def choose(self, view): 1 / 0\n"
    )
    ran = play(hints="broken.py", typed="hint\n1\n")
    assert ran.code == 0
    assert "No hint. The strategy broken.py failed: it raised ZeroDivisionError" in ran.out
    assert "You lay" in ran.out
    ran = play(rivals="broken.py", typed=HintFollower())
    assert ran.code == 2
    assert "ZeroDivisionError" in ran.err
    assert "replay" not in ran.err


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("hnit", "Did you mean 'hint'?"),
        ("\x1b[2J", "is not a move"),
        ("9", "by its number in your hand: 1, 2, 3, 4, 5"),
        ("1 1", "each card once"),
        ("12345", "cards of one element"),
        ("pass", "nobody may pass"),
        ("fold 1", "never when opening"),
        ("lay", "one or more cards"),
        ("help", "Leave the game"),
    ],
)
def test_a_typo_is_explained_and_asked_again(typed, answer):
    ran = play(typed=f"{typed}\n1\nquit\n")
    assert ran.code == 0
    assert ran.out.index(answer) < ran.out.index("You lay")
    assert "\x1b" not in ran.out


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("rules", [(), ("--mode", "full", "--rule", "max_rounds=20")])
def test_no_card_is_named_before_the_person_has_seen_it(folder, seed, rules):
    rivals = f"greedy,random,{EXAMPLES / 'patient.py'}"
    flags = ("--seat", 2, "--seed", seed, "--record", "game.jsonl", *rules)
    ran = play(*flags, rivals=rivals, typed=HintFollower("moves"))
    record = recorded(folder)
    seen_by_round, seen = [], set()
    for kind, *rest in record.events:
        if kind == "roll":
            seen_by_round.append(seen := set(seen))
        elif kind == "lay":
            seen.update(rest[1])
        elif kind == "tiebreak" or (kind == "draw" and rest[0] == 2):
            seen.add(rest[1])
    told_rounds = re.split(r"^Round \d+\.", ran.out, flags=re.MULTILINE)[1:]
    for text, seen in zip(told_rounds, seen_by_round, strict=True):
        named = {card.name for card in record.deck.cards if card.name in text}
        assert named <= {record.deck.cards[number].name for number in seen}
    assert set(re.findall(r"Seat \d folds (.*) face down", ran.out)) == {"a card"}
    assert "last card," not in ran.out


def test_a_full_game_is_not_told_past_the_persons_last_card():
    flags = ("--mode", "full", "--rule", "max_rounds=300")
    ran = play(*flags, rivals="greedy,greedy,greedy", hints="random", typed=HintFollower())
    assert "The others play on without you.\n\nScores after" in ran.out


def test_card_names_cannot_drive_the_terminal(folder):
    rows = [f"Imp\x1b[2J{number},fire,{number}.5" for number in range(12)]
    (folder / "deck.csv").write_text("\n".join(["name,element,power", *rows]))
    ran = play("--deck", "deck.csv", typed=HintFollower("moves"))
    assert ran.code == 0
    assert "\x1b" not in ran.out


class Interrupting(io.StringIO):
    def readline(self):
        raise KeyboardInterrupt


@pytest.mark.parametrize(("typed", "code"), [("", 0), ("quit\n", 0), (Interrupting(), 130)])
def test_leaving_early_is_clean_and_leaves_no_record(folder, typed, code):
    assert play("--record", "game.jsonl", typed=typed).code == code
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--seat", 2), "from 0 to 1"),
        (("--seat", -1), "from 0 to 1"),
        (("--strategies", ",".join(["greedy"] * 6)), "1 to 5 rivals"),
        (("--strategies", "gredy"), "Did you mean 'greedy'?"),
        (("--hints", "gredy"), "Did you mean 'greedy'?"),
        (("--rule", "laps=two"), "laps"),
        (("--record", "taken"), "already exists"),
    ],
)
def test_bad_input_exits_2_before_the_game(folder, flags, message):
    (folder / "taken").touch()
    ran = play(*flags)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err
