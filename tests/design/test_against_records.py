"""Every figure about cards, worked out again from the records of the same games."""

import json
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest

import cardsim
from cardsim._design.tables import table_plan
from cardsim._measure.counting import table_work
from cardsim._running.parallel.dispatch import play_in_chunks
from tests import reference

GAMES = 151


def with_copies():
    deck = cardsim.random_deck(28, seed=3)
    return deck.with_cards(deck.cards[0], deck.cards[0], deck.cards[5]).with_die(
        [*deck.attributes[:3], deck.attributes[0]]
    )


def recount(deck, records):
    held, uses, margins = defaultdict(list), Counter(), defaultdict(list)
    for data in records:
        rounds = 0
        for kind, *rest in data["events"]:
            if kind == "roll":
                attribute, laid, rounds, tied = deck.die[rest[0] - 1], {}, rounds + 1, False
            elif kind == "draw" and rounds == 1:
                won = (rest[0] in data["winners"]) / max(1, len(data["winners"]))
                held[deck.cards[rest[1]].name].append(won)
            elif kind == "lay":
                laid.setdefault(rest[0], []).extend(deck.cards[card] for card in rest[1])
            elif kind == "fold":
                uses[deck.cards[rest[1]].name, "folded"] += 1
            elif kind == "tiebreak":
                tied = True
            elif kind == "win":
                column = deck.attributes.index(attribute)
                totals = sorted(sum(c.values[column] for c in cards) for cards in laid.values())
                if len(totals) > 1:
                    margins[attribute].append(0 if tied else float(totals[-1] - totals[-2]))
                for seat, cards in laid.items():
                    for card in cards:
                        uses[card.name, "laid"] += 1
                        uses[card.name, "won"] += seat == rest[0]
    return held, uses, margins


@pytest.mark.parametrize(
    ("lineup", "rules"),
    [
        (["tactician"] * 2, cardsim.Rules()),
        (["greedy", "random", "random"], cardsim.Rules(hand_size=8, concede="any-time")),
        (["random"] * 4, cardsim.Rules(hand_size=1, laps="one")),
        (["greedy", "random"], cardsim.Rules(tie_penalty="die")),
    ],
)
def test_figures_match_the_records(lineup, rules, folder):
    deck, settings = with_copies(), {"rules": rules, "seed": 5}
    cardsim.simulate(lineup, GAMES, deck=deck, record="games.jsonl", **settings)
    records = [json.loads(line) for line in (folder / "games.jsonl").read_text().splitlines()]
    held, uses, margins = recount(deck, records)
    fair = sum(bool(record["winners"]) for record in records) / GAMES / len(lineup)
    found = cardsim.cards(deck, strategies=lineup, games=GAMES, **settings)

    cards = found.cards()
    assert len(cards) == 28
    for name, card in cards.iterrows():
        assert card["effect"] == pytest.approx(np.mean(held[name]) - fair)
        for use in ("laid", "folded"):
            assert card[use] * card["copies"] * GAMES == pytest.approx(uses[name, use])
        assert card["wins_round"] == pytest.approx(uses[name, "won"] / uses[name, "laid"])
    for element, row in found.elements().iterrows():
        wins = [won for name in cards.index[cards["element"] == element] for won in held[name]]
        assert row["effect"] == pytest.approx(np.mean(wins) - fair)
    assert found.faces()["margin"].to_dict() == pytest.approx(
        {attribute: np.mean(each) for attribute, each in margins.items()}
    )


@pytest.mark.parametrize("lineup", ["tactician", "greedy,random,random"])
def test_sums_do_not_depend_on_chunks(lineup):
    work = table_work(table_plan(lineup, None, with_copies(), None, 1), "cards")
    (whole,) = play_in_chunks(replace(work, chunk_size=2000), range(1000))
    first, *rest = play_in_chunks(replace(work, chunk_size=37), range(1000), 2)
    assert sum(rest, first).to_data() == whole.to_data()


def has_a_player_out_early(record):
    """By the plain reference game: somebody owns no card when a later round begins."""
    game = reference.replay(record.deck, record.rules, record.players, record.events)
    return game.had_a_player_out


def test_the_share_of_games_with_a_player_out_matches_the_records(folder):
    rules = cardsim.Rules(mode="full", max_rounds=8, at_cap="count", hand_size=3)
    settings = {"deck": cardsim.random_deck(24), "rules": rules, "games": 100}
    cardsim.simulate(["greedy"] * 3, record="games.jsonl", **settings)
    share = np.mean([has_a_player_out_early(game) for game in cardsim.read_records("games.jsonl")])
    table = cardsim.sweep({"players": [3]}, strategies="greedy", **settings).table()
    assert 0.1 < share < 0.9
    assert table.set_index("measure").loc["player_out", "value"] == pytest.approx(share)
