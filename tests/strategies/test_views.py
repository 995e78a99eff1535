"""A view holds what a player knows, all of it true, and nothing more."""

import random
from collections import Counter

import pytest
from hypothesis import given, settings, strategies as st

import cardsim
from cardsim._engine.scalar.stepping import WatchedGame
from tests.generators import quick_and_thorough, repeatable, setups
from tests.strategies.positions import (
    batch_facts,
    compiled_facts,
    decisions,
    plain_view,
    replayed,
    sights,
)
from tests.strategies.worlds import Sampler, best_total

SEEDS = st.integers(0, 2**32)


def is_hidden(event, viewer):
    return event[0] == "last-card" or (event[0] in ("draw", "fold") and event[1] != viewer)


def as_seen(events, viewer):
    return [
        [*event[:2], None] if is_hidden(event, viewer)
        else [*event[:2], sorted(event[2])] if event[0] == "lay"
        else event
        for event in events
    ]  # fmt: skip


def rearranged(game, viewer, choose, index):
    """The same game to the viewer, but with another card in the hidden event at `index`."""
    events = game.events
    options = replayed(game, events[:index]).legal_events()
    one, other = (
        events[index][2],
        choose.choice([e for e in options if e[0] == events[index][0]])[2],
    )
    swap = {one: other, other: one}
    for event in events[index:]:
        if is_hidden(event, viewer):
            event[2] = swap.get(event[2], event[2])
    try:
        twin = replayed(game, events)
    except cardsim.InputError:
        return None
    return twin if one != other else None


@pytest.mark.parametrize(
    ("players", "rules"),
    [
        (2, cardsim.Rules(mode="full", max_rounds=16)),
        (3, cardsim.Rules(mode="full", max_rounds=14, hand_size=3, concede="any-time")),
        (3, cardsim.Rules(hand_size=7, ending="hands")),
    ],
)
def test_rearranging_hidden_cards_leaves_every_view_identical(players, rules):
    sample = cardsim.sample_deck()
    deck = cardsim.Deck(sample.cards[::2][:29], sample.attributes)
    choose, covered = random.Random(0), Counter()
    for seed in range(14):
        for game, viewer in decisions(deck, rules, players, seed):
            events = game.events
            hidden = [index for index, event in enumerate(events) if is_hidden(event, viewer)]
            rare = [index for index in hidden if events[index][0] != "draw"]
            for index in {choose.choice(hidden[-8:]), *rare[-1:]}:
                twin = rearranged(game, viewer, choose, index)
                if twin is None:
                    continue
                assert sights(twin).rows.tobytes() == sights(game).rows.tobytes()
                assert batch_facts(twin) == batch_facts(game)
                assert compiled_facts(twin) == compiled_facts(game)
                assert Sampler(twin).layout(seed) == Sampler(game).layout(seed)
                covered[events[index][0], game.own_piles] += 1
    for own_piles in {False, rules.mode == "full"}:
        assert covered["draw", own_piles] > 5
        assert covered["fold", own_piles] > 5


@quick_and_thorough("examples", 25, 60)
def test_compiled_and_batch_views_agree(examples):
    @settings(repeatable, max_examples=examples)
    @given(setups(), SEEDS)
    def check(setup, seed):
        for game, _ in decisions(*setup, seed, limit=12):
            batch = batch_facts(game)
            del batch["move_slots"]
            assert compiled_facts(game) == batch

    check()


@quick_and_thorough("examples", 20, 60)
def test_the_plain_view_tells_the_truth(examples):
    @settings(repeatable, max_examples=examples)
    @given(setups(), SEEDS)
    def check(setup, seed):
        deck, _, players = setup

        def numbers(cards):
            return [card.number for card in cards]

        for game, seat in decisions(*setup, seed, limit=25):
            view, batch, events = plain_view(game), batch_facts(game), game.events
            start = max(index for index, event in enumerate(events) if event[0] == "roll")
            attribute = deck.attributes.index(view.attribute)
            assert (view.seat, view.leader, view.round) == (seat, game.leader, game.rounds)
            assert view.face == events[start][1]
            assert attribute == batch["attribute"]
            assert numbers(view.hand) == game.hands[seat]
            assert [card.value for card in view.hand] == [
                float(deck.cards[card].values[attribute]) for card in game.hands[seat]
            ]
            assert view.totals == list(map(float, game.totals))
            assert view.hand_sizes == list(map(len, game.hands))
            assert view.pile_sizes == list(map(len, game.piles))
            assert (view.stock_size, view.pot_size) == (len(game.stock), len(game.table))
            for name in ("in_round", "opens", "own_piles"):
                assert getattr(view, name) == batch[name]
            assert view.target == batch["target"] / deck.scale
            assert as_seen(view.history, seat) == as_seen(events, seat)
            assert all(event[2] is None for event in view.history if is_hidden(event, seat))

            def as_event(kind, mover, cards):
                detail = {
                    "lay": [sorted(numbers(cards))],
                    "fold": numbers(cards) or [None],
                    "pass": [],
                }
                return [kind, mover, *detail[kind]]

            moves = view.legal_moves
            assert [as_event(move.kind, seat, move.cards) for move in moves] == game.legal_events()
            assert [move.total for move in moves] == [
                batch["total_after"][move.number] / deck.scale for move in moves
            ]
            assert [as_event(turn.kind, turn.seat, turn.cards) for turn in view.turns] == as_seen(
                [event for event in events[start + 1 :] if event[0] != "draw"], seat
            )

            assert set(game.stock) <= set(numbers(view.maybe_in_stock()))
            assert numbers(view.maybe_in_hand(seat)) == sorted(game.hands[seat])
            for other in range(players):
                assert set(game.hands[other]) <= set(numbers(view.maybe_in_hand(other)))
                assert set(game.piles[other]) <= set(numbers(view.maybe_in_pile(other)))
                drawn = [event[2] for event in events if event[:2] == ["draw", other]]
                oldest_first = sorted(game.hands[other], key=lambda card: -drawn[::-1].index(card))
                for fold, (face, target, kept) in zip(
                    view.forced_folds(other), batch["forced_folds"][other], strict=False
                ):
                    assert fold == (face, target / deck.scale, kept)
                    assert best_total(deck, oldest_first[:kept], face) * deck.scale < target

    check()


def test_the_short_game_is_counted_exactly():
    """Every card seen is located; of the rest, nothing is known but the places that hide one."""
    deck = cardsim.sample_deck()
    for seed in range(5):
        for game, seat in decisions(deck, cardsim.Rules(), 3, seed):
            seen = set()
            for kind, _, *detail in as_seen([e for e in game.events if e[0] != "roll"], seat):
                seen.update(detail[0] if kind == "lay" else detail)
            facts, unseen = batch_facts(game), set(range(len(deck))) - seen
            assert all(facts["is_located"][card] for card in seen - {None})
            for other in range(3):
                hides_a_card = bool(unseen & set(game.piles[other]))
                assert all(facts["maybe_in_pile"][other][card] == hides_a_card for card in unseen)


def test_a_forced_fold_is_remembered_and_a_free_one_is_not():
    cards = [cardsim.Card(f"c{value}", f"e{value}", [value]) for value in range(10)]
    deck = cardsim.Deck(cards, ["size"])
    script = [["roll", 1], *(["draw", 0, card] for card in (9, 8, 7))]
    script += [*(["draw", 1, card] for card in (0, 1, 2)), ["lay", 0, [9]], ["fold", 1, 0]]
    script += [["pass", 0], ["roll", 1], ["draw", 0, 6], ["draw", 1, 5]]
    for concede, expected in (("when-unable", [(1, 9, 2)]), ("any-time", [])):
        start = WatchedGame(deck, cardsim.Rules(hand_size=3, concede=concede), 2)
        view = plain_view(replayed(start, script))
        assert view.forced_folds(1) == expected
        # Seat 0 has won the folded card, and still does not know it.
        assert [card.number for card in view.maybe_in_pile(0)] == [0, 1, 2, 3, 4, 5, 9]


class Forgetful(cardsim.Strategy):
    counts_cards = False

    def choose(self, view):
        view.maybe_in_stock()


class Historian(cardsim.Strategy):
    def choose(self, view):
        assert view.history[0][0] == "roll"
        assert sum(event[0] == "roll" for event in view.history) == view.round
        return view.legal_moves[-1]


def test_knowledge_that_is_not_kept_is_an_error_and_never_a_guess():
    with pytest.raises(cardsim.StrategyError, match="counts_cards = False"):
        cardsim.simulate([Forgetful, "random"], 2)
    with pytest.raises(cardsim.StrategyError, match="needs_history = True"):
        cardsim.simulate([Historian, "random"], 2)


def test_history_outgrows_its_first_buffer():
    class Remembering(Historian):
        needs_history = True

    rules = cardsim.Rules(mode="full", max_rounds=150)
    assert cardsim.simulate([Remembering, "random"], 3, rules=rules).games["rounds"].max() == 150
