"""Setting up positions, playing on from them, and valuing their moves."""

import dataclasses
import functools
import itertools
import pickle
import random
import re
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from matplotlib.figure import Figure

import cardsim
from cardsim._engine.scalar.stepping import WatchedGame
from cardsim._research.candidates import mean_difference
from cardsim._research.positions.reviewed import Decision, Doubt
from tests import reference
from tests.strategies.positions import decisions
from tests.strategies.test_views import as_seen, is_hidden, rearranged
from tests.support import BatchGreedy, PlainGreedy, same_games

SAMPLE = cardsim.sample_deck()
SMALL = cardsim.Deck(SAMPLE.cards[::2], SAMPLE.attributes)
FIRE, WATER, EARTH = ([c.name for c in SAMPLE.cards if c.element == e] for e in SAMPLE.elements[:3])
FULL = cardsim.Rules(mode="full", max_rounds=16, at_cap="count")


def tiny(size):
    values = [(5, 1), (2, 4), (3, 3), (4, 2), (1, 5), (3, 1), (2, 2)]
    cards = [cardsim.Card(f"c{n}", "abaabba"[n], each) for n, each in enumerate(values[:size])]
    return cardsim.Deck(cards, ["x", "y"])


def exact_solver(deck, rules, players):
    """By the reference rules. Positions share much of the tree, so it remembers what it solved."""

    @functools.cache
    def after(history):
        return reference.Scripted(deck, rules, players, history)

    @functools.cache
    def share(history, seat):
        game = after(history)
        if not game.legal_events:
            return Fraction(seat in game.winners, len(game.winners))
        is_move = game.legal_events[0][0] in reference.MOVES
        options = [reference.greedy_move(game)] if is_move else game.legal_events
        return sum(share((*history, event), seat) for event in options) / len(options)

    return after, share


def with_draws_sorted(history):
    """The order in which a seat draws its cards changes nothing, so it is solved only once."""
    runs = itertools.groupby(history, key=lambda event: event[:2])
    return tuple(
        event for (kind, _), run in runs for event in (sorted(run) if kind == "draw" else run)
    )


def exact_shares(solver, events, seat):
    """Each move's win share over every deal that looks the same."""
    after, share = solver
    histories = [()]
    for seen in as_seen(events, seat):
        histories = [
            (*history, event)
            for history in histories
            for event in after(history).legal_events
            if as_seen([list(event)], seat) == [seen]
        ]
    histories = [with_draws_sorted(history) for history in histories]
    moves = after(histories[0]).legal_events
    return {
        move: sum(share((*history, move), seat) for history in histories) / len(histories)
        for move in moves
    }


@pytest.mark.parametrize(
    ("size", "players", "hand_size"),
    [(6, 2, 2), *(pytest.param(*n, marks=pytest.mark.integration) for n in [(7, 3, 2), (7, 2, 3)])],
)
def test_values_agree_with_exact_enumeration(size, players, hand_size):
    deck, rules, compared, after_a_fold = tiny(size), cardsim.Rules(hand_size=hand_size), 0, 0
    solver = exact_solver(deck, rules, players)
    for game in range(12):
        record = cardsim.replay(["random"] * players, game, deck=deck, rules=rules)
        watched = WatchedGame(deck, rules, players)
        for decision, _ in enumerate(watched.follow(record.events)):
            if watched.round > 1:
                break
            exact = exact_shares(solver, watched.events, watched.mover)
            found = cardsim.evaluate(record.position(decision), "greedy", 20_000, seed=game).moves()
            assert len(found) == len(exact)
            for move, share in zip(found["move"], found["win_share"], strict=True):
                assert share == pytest.approx(
                    exact[reference.canonical(watched.event_of(move))], abs=0.014
                )
            compared += 1
            after_a_fold += any(event[0] == "fold" for event in watched.events)
    assert compared > 15
    assert after_a_fold or players == 2


@functools.cache
def twins(rules, players):
    """Pairs of positions that differ only in cards that the mover has not seen."""
    pairs = []
    choose, blank = random.Random(0), cardsim.replay(["random"] * players, deck=SMALL, rules=rules)
    for game, viewer in (
        each for seed in range(3) for each in decisions(SMALL, rules, players, seed, 12)
    ):
        hidden = [index for index, event in enumerate(game.events) if is_hidden(event, viewer)]
        if twin := rearranged(game, viewer, choose, choose.choice(hidden[-6:])):
            move = game.legal_events()[0]
            records = [
                dataclasses.replace(blank, events=[*each.events, move]) for each in (game, twin)
            ]
            pairs.append([list(record._positions())[-1] for record in records])
    return pairs


class Counter(cardsim.Strategy):
    """Its move depends on all that it knows, and it checks that against its own hand."""

    needs_history = True

    def choose(self, view):
        assert {*view.maybe_in_hand(view.seat)} == {*view.hand}
        places = [
            view.maybe_in_hand(seat) + view.maybe_in_pile(seat) for seat in range(view.players)
        ]
        assert all(len(view.maybe_in_hand(n)) >= size for n, size in enumerate(view.hand_sizes))
        known = sum(card.number for place in places for card in place) + len(str(view.history))
        return view.legal_moves[known % len(view.legal_moves)]


@pytest.mark.parametrize(
    ("rules", "players", "strategy", "games"),
    [
        (cardsim.Rules(), 3, "tactician", 300),
        (cardsim.Rules(), 3, Counter, 2),
        (FULL, 2, "tactician", 300),
        pytest.param(FULL, 2, Counter, 2, marks=pytest.mark.integration),
        pytest.param(cardsim.Rules(), 3, "master", 20, marks=pytest.mark.integration),
        pytest.param(FULL, 2, "master", 20, marks=pytest.mark.integration),
    ],
)
def test_games_that_look_alike_to_the_mover_get_the_same_values(rules, players, strategy, games):
    pairs = twins(rules, players)
    assert len(pairs) > 8
    for pair in pairs:
        one, other = (cardsim.evaluate(each, strategy, games, jobs=1).moves() for each in pair)
        assert one.equals(other)


@pytest.fixture(scope="module")
def position():
    return cardsim.replay(["tactician", "greedy", "random"], game=2).position(9)


def test_a_position_is_what_its_player_saw():
    class Keeper(PlainGreedy):
        needs_history, shared, seen = True, ("seen",), []

        def choose(self, view):
            self.seen.append(
                (view.seat, view.history, view.legal_moves, super().choose(view).number)
            )
            return super().choose(view)

    record = cardsim.replay([Keeper, Keeper])
    positions = map(record.position, range(len(Keeper.seen)))
    assert [
        (p.seat, p.view.history, p.view.legal_moves, p.played) for p in positions
    ] == Keeper.seen
    with pytest.raises(cardsim.InputError, match=f"this game has {len(Keeper.seen)}"):
        record.position(len(Keeper.seen))


def test_any_kind_of_strategy_plays_on_alike_wherever_it_runs(position):
    tables = [
        cardsim.evaluate(position, each, 60, jobs=1).moves()
        for each in ("greedy", PlainGreedy, BatchGreedy)
    ]
    tables.append(
        cardsim.evaluate(pickle.loads(pickle.dumps(position)), "greedy", 60, jobs=2).moves()
    )
    assert all(each.equals(tables[0]) for each in tables)


def test_a_win_share_and_a_loss_are_each_printed_with_their_own_interval(position):
    evaluation = cardsim.evaluate(position, "greedy", 400)
    worst = evaluation.moves().iloc[-1]
    (line,) = (line for line in str(evaluation).splitlines() if line.startswith(worst.description))
    printed = [float(number) / 100 for number in re.findall(r"-?\d+\.\d", line)]
    columns = ["win_share", "low", "high", "loss", "loss_low", "loss_high"]
    assert printed == pytest.approx(list(worst[columns]), abs=0.001)


def test_playing_on_gives_the_value_of_the_move_that_the_strategy_makes(position):
    move = cardsim.make_strategy("tactician").choose(position.view).number
    values = cardsim.evaluate(position, "tactician", 3000, seed=4).moves().set_index("move")
    results = cardsim.simulate("tactician", 3000, start=position, seed=4)
    assert results.win_rates("seat").win_share[position.seat] == values.win_share[move]
    assert (results.decisions().query("decision == 0")["move"] == move).all()
    for refused in (results.ties, lambda: results.replay(0)):
        with pytest.raises(cardsim.InputError, match="not whole games"):
            refused()


@pytest.mark.integration
def test_the_intervals_of_losses_hold_all_at_once(position):
    truth = (
        cardsim.evaluate(position, "tactician", 200_000, seed=999)
        .moves()
        .set_index("move")
        .win_share
    )
    misses = 0
    for seed in range(100):
        found = cardsim.evaluate(position, "tactician", 300, seed=seed).moves().set_index("move")
        losses = truth[found.index[0]] - truth[found.index]
        misses += not ((found.loss_low <= losses) & (losses <= found.loss_high)).all()
    assert misses <= 10
    assert (found.loss_high - found.loss_low).max() < 0.25


@pytest.mark.integration
@pytest.mark.parametrize(("strategy", "games"), [("tactician", 300), ("master", 40)])
def test_values_come_true_in_real_games(strategy, games):
    results, rows = cardsim.simulate([strategy] * 2, 2500, seed=8), []
    for game, count in enumerate(results.games.decisions):
        record = results.replay(game)
        position = record.position(game * 7 % count)
        share = (
            cardsim.simulate(strategy, games, start=position, jobs=1)
            .win_rates("seat")
            .win_share[position.seat]
        )
        rows.append((share, (position.seat in record.winners) / len(record.winners)))
    said, won = np.array(rows).T
    for third in (said < 0.33, (said >= 0.33) & (said < 0.67), said >= 0.67):
        assert won[third].mean() == pytest.approx(said[third].mean(), abs=0.045)


def test_a_position_is_set_up_as_it_is_told():
    position = cardsim.Position(
        [FIRE[0], FIRE[1].upper()],
        attribute="speed",
        table=[EARTH[:2], "fold"],
        scores=[7, 0, 12],
        piles=[WATER[:3], [], WATER[3]],
        leader=2,
    )
    view = position.view
    assert (position.seat, position.played, view.attribute) == (1, None, "speed")
    assert {*FIRE[:2]} < {card.name for card in view.hand}
    assert [(turn.seat, turn.kind) for turn in view.turns] == [(2, "lay"), (0, "fold")]
    assert {card.name for card in view.turns[0].cards} == {*EARTH[:2]}
    assert (view.pile_sizes, view.hand_sizes, view.stock_size) == ([7, 0, 12], [4, 5, 3], 26)
    assert [card.name for card in view.maybe_in_pile(0) if view.is_located(card)] == WATER[:3]
    assert len(view.maybe_in_stock()) == 60 - 5 - 2 - 4
    assert str(pickle.loads(pickle.dumps(position))) == str(position)


def test_what_is_unsaid_follows_the_seed_and_hidden_cards_do_not_matter():
    assert len({str(cardsim.Position(seed=seed)) for seed in (0, 0, 1, 2)}) == 3
    told = {"hand": FIRE[:2] + WATER[:3], "attribute": 2, "table": [EARTH[0]], "scores": [9, 9]}
    one, other = (
        cardsim.evaluate(cardsim.Position(**told, seed=n), Counter, 5).moves() for n in (0, 1)
    )
    assert one.equals(other)


def test_a_game_that_cannot_be_lost_is_valued_so():
    values = cardsim.evaluate(cardsim.Position(FIRE[:5], scores=[31, 10]), "random", 50).moves()
    assert (values.win_share == 1).all()
    assert (values.low < 1).all()


def test_the_full_game_is_set_up_by_scores_that_add_up_to_the_deck():
    position = cardsim.Position(FIRE[:5], scores=[52, 8], rules=FULL)
    assert (position.view.own_piles, position.view.pile_sizes) == (True, [47, 3])
    assert cardsim.evaluate(position, "greedy", 200).moves().win_share.min() > 0.8


@pytest.mark.parametrize(
    ("told", "reason"),
    [
        ({"hand": "Matchstik Imp"}, "Did you mean 'Matchstick Imp'"),
        ({"hand": FIRE[0], "table": [FIRE[0]]}, "named more often"),
        ({"hand": FIRE[:6]}, "come to 6.* only 5"),
        ({"hand": FIRE[:2], "table": [FIRE[2:6], "fold"]}, "seat 0 come to 6"),
        ({"attribute": "luck"}, "not on the die"),
        ({"table": ["fold"]}, "never when opening"),
        ({"table": [FIRE[0], "pass"]}, "first move"),
        ({"table": [[FIRE[0], WATER[0]]]}, "one element"),
        ({"table": [FIRE[:4], WATER[0]], "attribute": "magic"}, "Move 2 .* falls short"),
        (
            {"table": [FIRE[0], "fold"], "attribute": "wisdom"},
            "no set that reaches the target of 1",
        ),
        ({"table": [FIRE[:4], "fold", "pass"]}, "round is over after move 3"),
        ({"scores": [40, 21]}, "add up to 61"),
        ({"scores": [30, 30]}, "game is over"),
        ({"scores": [1, 0], "piles": [FIRE[:2], []]}, "score of seat 0"),
        ({"scores": [1, 2], "players": 3}, "every seat"),
        ({"table": FIRE[0]}, "must be a list"),
        ({"scores": [0, 10]}, "leader=1"),
        ({"scores": [4, 1]}, "at least 2"),
        ({"leader": 2}, "from 0 to 1"),
    ],
)
def test_an_impossible_position_is_refused_with_the_reason(told, reason):
    with pytest.raises(cardsim.InputError, match=reason):
        cardsim.Position(**told)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    cards=st.permutations(range(14)),
    table=st.lists(st.sampled_from([1, 1, 2, "fold", "pass"]), max_size=4),
    held=st.integers(0, 3),
    scores=st.lists(st.integers(0, 7), min_size=2, max_size=3),
    mode=st.sampled_from(["short", "full"]),
)
def test_any_description_is_refused_or_can_be_played_on(cards, table, held, scores, mode):
    deck, cards = cardsim.random_deck(14, elements=2, attributes=2), list(cards)
    table = [
        each if isinstance(each, str) else [cards.pop() for _ in range(each)] for each in table
    ]
    rules = cardsim.Rules(mode=mode, hand_size=3, max_rounds=12)
    try:
        position = cardsim.Position(
            cards[:held], table=table, scores=scores, deck=deck, rules=rules
        )
    except cardsim.InputError:
        return
    assert {*cards[:held]} <= {card.number for card in position.view.hand}
    assert len(position.view.turns) == len(table)
    assert len(cardsim.evaluate(position, Counter, 1).moves()) == len(position.view.legal_moves)


def test_a_drawing_shows_names_as_text_and_no_hidden_card():
    cards = [dataclasses.replace(card, name=f"<b>{n}</b>") for n, card in enumerate(SMALL.cards)]
    position = cardsim.replay(
        ["tactician", "greedy"], deck=cardsim.Deck(cards, SMALL.attributes), seats="fixed"
    ).position(1)
    seen = [*position.view.hand, *position.view.turns[0].cards]
    assert {n for n in range(30) if f"&lt;b&gt;{n}&lt;" in position._repr_html_()} == {
        c.number for c in seen
    }
    assert {n for n in range(30) if f"<b>{n}<" in str(position)} == {
        c.number for c in position.view.hand
    }


def test_an_opening_hand_goes_to_the_first_strategy_and_the_rest_is_dealt_evenly(folder):
    hand = [FIRE[0], WATER[3], EARTH[1]]
    results = cardsim.simulate("greedy,random,random", 900, start=hand)
    first = results.decisions().query("round == 1").groupby(["game", "seat"]).head(1)
    own, others = first[first.strategy == "greedy"], first[first.strategy != "greedy"]
    assert all({*hand} < {*each} for each in own.hand)
    assert (own.seat.nunique(), own.attribute.nunique()) == (3, 6)
    counts = others.hand.explode().value_counts()
    assert len(counts) == 57
    assert counts.max() < 2 * counts.min()
    cardsim.simulate("greedy,random,random", 6, start=hand, record="games.jsonl")
    record = list(cardsim.read_records("games.jsonl"))[5]
    assert str(record) == str(results.replay(5))
    assert not same_games(results, cardsim.simulate("greedy,random,random", 900))
    with pytest.raises(cardsim.InputError, match="cannot be stored"):
        cardsim.save(results, "stored")


def test_a_review_lists_only_sure_losses_and_its_parts_add_up(position):
    """From made-up losses, since measuring them needs `master`, which test_review.py has."""
    record = cardsim.replay(["tactician", "greedy", "random"], game=2)
    decisions = [Decision(number, 1, position.seat, position.played, 0.4) for number in range(2)]
    best = next(move.number for move in position.view.legal_moves if move.number != position.played)
    sure, unsure = (mean_difference(np.resize(wins, 400)) for wins in ([1, 0, 0, 0], [1, -1]))
    doubts = [Doubt(decision, position, best, 0.1) for decision in decisions]
    losses = dict(zip(doubts, [unsure, sure], strict=True))
    review = cardsim.Review(record, [0, 1, 2], decisions, losses, True, True)
    assert review.moves()[["decision", "best", "loss"]].to_numpy().tolist() == [[1, best, 0.25]]
    assert (sure.low, sure.high) == pytest.approx((0.207, 0.293), abs=0.001)
    seats = review.seats()
    assert (seats.lost[position.seat], seats.given.sum()) == (0.25, 0.25)
    assert list(1 / 3 - seats.lost + seats.given + seats.luck) == pytest.approx(list(seats.result))
    assert "decision 1: lost 25.0 points" in str(review)
    assert str(review).count("─?─") == 1
    faultless = cardsim.Review(record, [0], decisions, {}, False, False)
    assert faultless.summary()["seats"][0]["luck"] is None
    for reviewed, is_marked in ((review, True), (faultless, False)):
        ax = cardsim.plots.winning_chances(reviewed, Figure().subplots())
        assert any(len(lines.get_segments()) for lines in ax.collections) == is_marked
