"""The tools play a variant's own rules, or refuse it."""

import json
import shutil

import pytest

import cardsim
from tests.support import ROOT, BatchRandom, PlainRandom, cli, same_games

GAMES = 40


class NextLeads(cardsim.Game):
    def next_leader(self, winner):
        return (winner + 1) % self.players


class Doubled(cardsim.Game):
    def value(self, card, seat):
        return super().value(card, seat) * (2 if seat == self.leader else 1)


class AnyTwo(cardsim.Game):
    def go_together(self, cards):
        return len(cards) <= 2


class LastWinsTies(cardsim.Game):
    def break_tie(self, tied):
        return tied[-1]


class ThreeRounds(cardsim.Game):
    def is_over(self):
        return self.rounds == 3


class FewestWins(cardsim.Game):
    def score(self, seat):
        return -len(self.piles[seat])


VARIANTS = [NextLeads, Doubled, AnyTwo, LastWinsTies, ThreeRounds, FewestWins]


@cardsim.compiled
class ByValue(cardsim.Strategy):
    def choose(self, view):
        for move in view.lays:
            if move.total != view.totals[view.seat] + sum(card.value for card in move.cards):
                raise ValueError("the cards do not add up")
        return view.legal_moves[-1]


def stepped(variant, record):
    """The record's game again, by the variant's class alone."""
    game = variant(record.players, record.deck, record.rules, record.seed, record.game // 2)
    while not game.over:
        kind, _, *cards = record.events[len(game.events)]
        wanted = kind, cards[0] if kind == "lay" else cards
        (move,) = (
            move
            for move in game.view.legal_moves
            if (move.kind, sorted(card.number for card in move.cards)) == wanted
        )
        game.play(move)
    return game


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(
    "lineup", ["tactician,greedy", [PlainRandom, BatchRandom], [ByValue, "child"]], ids=str
)
def test_no_overridden_method_is_ignored(variant, lineup):
    results = cardsim.simulate(lineup, GAMES, game=variant)
    assert not same_games(results, cardsim.simulate(lineup, GAMES))
    for row in results.games.to_dict("records")[:6]:
        record = results.replay(row["game"])
        game = stepped(variant, record)
        assert record.events == game.events
        assert [row["score_0"], row["score_1"]] == game.scores == record.scores
        assert [seat for seat in (0, 1) if row[f"win_{seat}"]] == game.winners
        assert (row["turns"], row["decisions"]) == (game.turns, game.decisions)
        assert str(record).count(" wins ") == game.rounds + (len(game.winners) == 1)


def test_each_hook_does_what_it_says():
    def records(variant):
        results = cardsim.simulate("greedy,tactician,random", GAMES, game=variant)
        return results, [results.replay(game) for game in range(GAMES)]

    story = str(records(NextLeads)[1][0]).splitlines()
    winners = [int(line.split()[1]) for line in story if " wins " in line and "Piles" in line]
    leaders = [int(line.split()[3]) for line in story if line.startswith("Round")]
    assert leaders[1:] == [(winner + 1) % 3 for winner in winners[:-1]]

    lays = [e[2] for record in records(AnyTwo)[1] for e in record.events if e[0] == "lay"]
    cards = cardsim.sample_deck().cards
    assert max(map(len, lays)) == 2
    assert any(len({cards[card].element for card in lay}) == 2 for lay in lays)

    results, games = records(LastWinsTies)
    assert results.ties().loc["tied_rounds", "share"] > 0
    assert results.ties().loc["settled_by_turn_order", "share"] == 0
    assert results.ties("attribute").eval("share * rounds").sum() == pytest.approx(
        results.games["tied_rounds"].sum()
    )
    assert not any(event[0] == "tiebreak" for record in games for event in record.events)

    assert set(records(ThreeRounds)[0].games["rounds"]) == {3}


def test_scores_below_zero_give_the_right_margins_and_leads():
    usual, inverted = (
        cardsim.simulate("greedy,random", 200, game=game) for game in (None, FewestWins)
    )
    assert inverted.games["score_0"].equals(-usual.games["score_0"])
    for name in ("margin", "lead_changes"):
        assert inverted.games[name].equals(usual.games[name])
    league = cardsim.tournament("greedy,random", 200, game=FewestWins)
    assert league.win_matrix().loc[("random", "greedy"), "score"] == pytest.approx(
        usual.win_rates().loc["greedy", "win_share"]
    )


@pytest.mark.integration
@pytest.mark.parametrize("name", ["thrifty", "counter", "learned", "master"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_the_other_built_ins_play(name, variant):
    rules = cardsim.Rules(hand_size=7, mode="full", max_rounds=25)
    games = cardsim.simulate([name, "random", name], 12, game=variant, rules=rules).games
    assert len(games) == 12


def test_cards_and_compare_measure_the_variant():
    effects = [
        cardsim.cards(games=1500, game=game).cards()["effect"] for game in (None, FewestWins)
    ]
    assert effects[1].tolist() == pytest.approx((-effects[0]).tolist())
    found = cardsim.compare(games=200, game=ThreeRounds)
    assert found.measures().loc["rounds", "after"] == 3
    assert found.measures().loc["rounds", "before"] > 10
    assert [found.summary()[side]["variant"] for side in "ab"] == [None, "ThreeRounds"]


def test_a_stored_run_is_replayed_without_its_code_and_rerun_with_it(folder):
    shutil.copy(ROOT / "experiments" / "variants.py", "mine.py")
    deck = cardsim.sample_deck()
    rows = deck.to_frame().assign(Ability=["wins ties", ""] * 30)
    rows.to_csv("deck.csv", index=False)
    words = ["--strategies", "greedy,random", "--deck", "deck.csv"]
    variant = "mine.py:WinsTies"
    run = ["run", *words, "--games", 60, "--game", variant, "--out", "run", "--record", "g.jsonl"]
    assert "variant WinsTies" in cli(*run).out
    assert cardsim.load("run").rerun()
    story = cli("replay", *words, "--variant", variant, "--game", 7).out

    (folder / "mine.py").write_text(
        (folder / "mine.py").read_text().replace("favoured or tied", "tied")
    )
    again = cardsim.load("run").rerun()
    assert not again
    assert "WinsTies has changed" in str(again)
    assert "WinsTies has been changed" in cli(*run, "--resume").err

    (folder / "mine.py").unlink()
    assert (
        cli("replay", "run", "--game", 7).out == cli("replay", "g.jsonl", "--game", 7).out == story
    )
    assert "variant WinsTies" in story


@pytest.mark.integration
def test_other_processes_play_the_same_games():
    class FromANotebook(NextLeads):
        pass

    one, two = (cardsim.simulate("greedy,child", 300, game=FromANotebook, jobs=n) for n in (1, 2))
    assert same_games(one, two)


def test_what_needs_the_usual_rules_refuses(folder):
    class Asks(cardsim.Strategy):
        searcher = cardsim.make_strategy("ismcts")

        def choose(self, view):
            return self.searcher.choose(view)

    for searcher in ("ismcts", "master:search=10", "response", Asks):
        with pytest.raises(Exception, match="cannot play the variant NextLeads"):
            cardsim.simulate([searcher, "greedy"], 2, game=NextLeads)
    results = cardsim.simulate("greedy,random", 2, game=NextLeads, out="run")
    for attempt in (
        results.decisions,
        lambda: results.replay(0).position(0),
        lambda: cardsim.review(results.replay(0)),
        lambda: cardsim.simulate("greedy,random", 2, game=NextLeads, start=[0]),
    ):
        with pytest.raises(cardsim.InputError, match="need the usual rules"):
            attempt()
    with pytest.raises(cardsim.InputError, match=r"rerun\(game=NextLeads\)"):
        cardsim.load("run").rerun()
    assert cardsim.load("run").rerun(game=NextLeads)
    assert cli("balance", "--game", "mine.py:NextLeads").code == 2


def test_a_description_loads_no_code(folder):
    cardsim.save_deck(cardsim.sample_deck(), "deck.csv")
    (folder / "mine.py").write_text("open('ran', 'w')")
    (folder / "deck.toml").write_text('file = "deck.csv"\ngame = "mine.py"')
    assert cli("run", "--strategies", "greedy,random", "--deck", "deck.toml").code == 2
    assert not (folder / "ran").exists()


@pytest.mark.parametrize(
    ("method", "body", "complaint"),
    [
        ("next_leader", lambda self, winner: winner + 1, "next_leader returns must be"),
        ("break_tie", lambda self, tied: None, "break_tie returns must be"),
        ("score", lambda self, seat: 0.5, "must be a whole number"),
        ("value", lambda self, card, seat: 0.5, "more decimals"),
        ("go_together", lambda self, cards: False, "no set to lay"),
        ("go_together", lambda self, cards: (True for _ in cards), "go_together returns must be"),
        ("is_over", lambda self: None, "is_over returns must be True or False"),
        ("is_over", lambda self: [False], "is_over returns must be True or False"),
        ("value", lambda self, card, seat: None, "what is returned by value"),
        ("value", lambda self, card, seat: card.columns["Ability"], "nothing under 'Ability'"),
        ("value", lambda self, card, seat: card.values.update(speed=1), "cannot be changed"),
        ("set_up", lambda self: None, r"must call super\(\)\.set_up"),
        ("set_up", lambda self: setattr(self, "target", 10), r"sets self\.target afresh"),
        ("is_over", lambda self: 1 / 0, r"ZeroDivisionError.*test_variants\.py, line"),
        (
            "next_leader",
            lambda self, winner: self.piles[winner].clear() or 0,
            "Cards may move only",
        ),
    ],
)
def test_a_faulty_variant_is_explained(method, body, complaint):
    variant = type("Faulty", (cardsim.Game,), {method: body})
    with pytest.raises(cardsim.StrategyError, match=f"variant Faulty failed in game.*{complaint}"):
        cardsim.simulate("greedy,random", GAMES, game=variant)


@pytest.mark.parametrize(
    "event", [["draw", 0, 9999], ["draw", 7, 1], ["roll", 99], ["lay", 0, "x"]]
)
def test_a_damaged_record_is_refused(folder, event):
    data = json.loads(cardsim.replay("greedy,random", variant=NextLeads).to_json())
    data["events"][3] = event
    (folder / "g.jsonl").write_text(json.dumps(data))
    assert "The record is wrong at event 4" in cli("replay", "g.jsonl").err


@pytest.mark.parametrize(
    ("parent", "name"), [(cardsim.Game, "who_leads"), (cardsim.Game, "scor"), (NextLeads, "scor")]
)
def test_a_method_that_overrides_nothing_is_refused(parent, name):
    variant = type("Misspelt", (parent,), {name: lambda self, seat: 0})
    with pytest.raises(cardsim.InputError, match=f"Misspelt.{name} changes no rule"):
        cardsim.simulate("greedy,random", 2, game=variant)


class Charmed(cardsim.Game):
    def value(self, card, seat):
        return super().value(card, seat) * (3 if card.columns["Ability"] == "charm" else 1)


def sheet_with_twins():
    sheet = cardsim.sample_deck().to_frame().head(16)
    sheet.iloc[1] = sheet.iloc[0]
    return sheet.assign(Ability=["charm"] + [""] * 15)


def test_cards_that_differ_only_in_an_ability_are_measured_apart():
    sheet = sheet_with_twins()
    effects = cardsim.cards(sheet, game=Charmed, games=1500).cards()["effect"]
    twins = effects[effects.index.str.startswith(sheet["name"][0])].sort_index()
    assert len(twins) == 2
    assert twins.iloc[0] > twins.iloc[1]
    assert len(cardsim.cards(sheet, games=1500).cards()) == 15
    sides = cardsim.compare(sheet, game=Charmed, games=100)
    assert "Added" not in str(sides)


@pytest.mark.parametrize("suffix", ["frame", "csv", "json", "xlsx"])
def test_a_deck_that_is_written_keeps_its_abilities(folder, suffix):
    deck = cardsim.load_deck(sheet_with_twins())
    copy = deck.to_frame() if suffix == "frame" else f"copy.{suffix}"
    if suffix != "frame":
        cardsim.save_deck(deck, copy)
    abilities = [card.columns["Ability"] for card in cardsim.load_deck(copy).cards]
    assert abilities == ["charm"] + [""] * 15


def test_compare_says_when_a_variant_changed_no_game(capsys):
    sheet = sheet_with_twins()
    for ability, is_idle in [("charm", False), ("Charm", True)]:
        cardsim.compare(sheet.replace("charm", ability), game=Charmed, games=100)
        assert ("changed no game" in capsys.readouterr().err) == is_idle


def test_a_tie_is_told_with_its_total_whoever_takes_it():
    class FirstSeatTakesTies(cardsim.Game):
        def break_tie(self, tied):
            return 0

    results = cardsim.simulate("greedy,greedy,greedy", GAMES, game=FirstSeatTakesTies)
    stories = "".join(str(results.replay(game)) for game in range(GAMES))
    assert "Seats 1 and 2 tie at" in stories
    assert "tie at 0." not in stories
    assert "leads first" not in str(results)
    assert cardsim.plots.seats(results).get_xlabel() == "Seat"
