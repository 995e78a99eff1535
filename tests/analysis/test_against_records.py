"""Every summary equals the same figure worked out, plainly, from the games' records."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import cardsim
from tests import reference
from tests.support import PlainGreedy

SAMPLE = cardsim.sample_deck()
# Few values and few cards: ties run deep, and the stock runs out in them.
TIGHT = cardsim.Deck(
    [cardsim.Card(f"c{n}", "ab"[n % 2], [n % 3 // 2, 1, n % 2]) for n in range(17)],
    ["rare", "flat", "unused"],
    die=["rare", "flat", "flat"],
)
RUNS = {
    "short": (["greedy", "random"], SAMPLE, cardsim.Rules(), "rotate"),
    "six": (
        ["greedy", "random", PlainGreedy] * 2,
        SAMPLE,
        cardsim.Rules(count_hands=True),
        "rotate",
    ),
    "ties": (["greedy", "random"], TIGHT, cardsim.Rules(hand_size=2, ending="hands"), "fixed"),
    "full": (
        ["greedy", "random", "random", "greedy"],
        TIGHT,
        cardsim.Rules(mode="full", hand_size=3, max_rounds=12, last_round="full-hand"),
        "rotate",
    ),
}
# Enough for every case to arise, and with a last deal that is cut short.
GAMES = {"short": 101, "six": 61, "ties": 401, "full": 121}


def read(record):
    """Follow a record's events, keeping count by hand."""
    deck, rules, seats = record.deck, record.rules, range(record.players)
    hands, piles, stock = [0] * len(seats), [0] * len(seats), len(deck)
    game = SimpleNamespace(rounds=[], in_front=[], out_after={}, record=record)

    def in_front():
        counts_hands = rules.count_hands or rules.mode == "full"
        scores = [piles[seat] + counts_hands * hands[seat] for seat in seats]
        return scores.index(max(scores)) if scores.count(max(scores)) == 1 else None

    def note_who_is_out():
        for seat in seats:
            if rules.mode == "full" and not stock and hands[seat] + piles[seat] == 0:
                game.out_after.setdefault(seat, len(game.rounds))

    for kind, seat, *detail in record.events:
        if kind == "roll":
            note_who_is_out()
            attribute, pot, totals, elements = deck.die[seat - 1], 0, {}, {}
            is_short = stock > 0 or rules.mode == "short"
            movers, draws, tied = set(), Counter(), None
            value = [card.values[deck.attributes.index(attribute)] for card in deck.cards]
        if kind in ("tiebreak", "win") and tied is None:
            tied = [each for each in totals if totals[each] == max(totals.values())]
            contenders = tied
        if kind in ("draw", "tiebreak", "last-card"):
            stock, piles[seat] = (stock - 1, piles[seat]) if is_short else (0, piles[seat] - 1)
            hands[seat] += kind == "draw"
            piles[seat] += kind == "last-card"
        if kind in ("lay", "fold"):
            played = len(detail[0]) if kind == "lay" else 1
            hands[seat], pot = hands[seat] - played, pot + played
            movers.add(seat)
        if kind == "lay":
            totals[seat] = totals.get(seat, 0) + sum(value[card] for card in detail[0])
            elements[seat] = deck.cards[detail[0][0]].element
        if kind == "win" or (kind == "tiebreak" and draws[seat] == max(draws.values(), default=0)):
            best = max(totals[each] for each in contenders)
            contenders = [each for each in contenders if totals[each] == best]
        if kind == "tiebreak":
            sign = 1 if deck.cards[detail[0]].element == elements[seat] else -1
            totals[seat], pot = totals[seat] + sign * value[detail[0]], pot + 1
            draws[seat] += 1
        if kind == "win":
            piles[seat] += pot
            game.in_front.append(in_front())
            game.rounds.append(
                SimpleNamespace(
                    attribute=attribute,
                    is_short=is_short,
                    is_tied=len(tied) > 1,
                    depth=max(draws.values(), default=0),
                    by_turn_order=len(contenders) > 1,
                    is_alone=len(movers) == 1,
                )
            )
    note_who_is_out()
    leaders = [seat for seat in (*game.in_front, in_front()) if seat is not None]
    short = [each for each in game.rounds if each.is_short]
    truth = reference.replay(deck, rules, record.players, record.events)
    game.wins = [(seat in record.winners) / (len(record.winners) or 1) for seat in seats]
    game.counts = {
        "rounds": len(game.rounds),
        "short_rounds": len(short),
        "full_rounds": len(game.rounds) - len(short),
        "tied_rounds": sum(each.is_tied for each in game.rounds),
        "turns": truth.turns,
        "decisions": truth.decisions,
        "lead_changes": np.count_nonzero(np.diff(leaders)),
        "last_round_alone": short[-1].is_alone,
        "margin": sorted(record.scores)[-1] - sorted(record.scores)[-2],
    }
    return game


@pytest.fixture(scope="module", params=RUNS)
def run(request, tmp_path_factory):
    lineup, deck, rules, seats = RUNS[request.param]
    path = tmp_path_factory.mktemp("records") / "games.jsonl"
    results = cardsim.simulate(
        lineup, GAMES[request.param], deck=deck, rules=rules, seats=seats, record=path
    )
    games = [read(record) for record in cardsim.read_records(path)]
    seatings = results.games.filter(like="strategy_").to_numpy().tolist()
    for game, seating in zip(games, seatings, strict=True):
        assert [label.partition("#")[0] for label in seating] == game.record.strategies
        game.seating = seating
    counts = pd.DataFrame([game.counts for game in games])
    unfinished = np.array([not game.record.winners for game in games])
    return SimpleNamespace(
        name=request.param, results=results, games=games, counts=counts, unfinished=unfinished
    )


def assert_table(table, expected):
    assert table.iloc[:, 0].to_dict() == pytest.approx(expected, nan_ok=True)
    known = table.dropna()
    assert (known["low"] <= known.iloc[:, 0]).all()
    assert (known.iloc[:, 0] <= known["high"]).all()
    assert (table["low"] < table["high"]).all()


def mean(numbers):
    numbers = list(numbers)
    return sum(numbers) / len(numbers) if numbers else float("nan")


def statistics(label, numbers):
    median, p90 = np.quantile(numbers, [0.5, 0.9])
    return {(label, "mean"): mean(numbers), (label, "median"): median, (label, "p90"): p90}


def test_the_table_of_games(run):
    table = run.results.games
    for name in run.counts.columns.drop(["full_rounds", "margin"]):
        assert table[name].tolist() == run.counts[name].tolist(), name
    assert table["margin"].isna().tolist() == run.unfinished.tolist()
    assert table["margin"].dropna().tolist() == run.counts["margin"][~run.unfinished].tolist()
    for game, row in zip(run.games, table.to_dict("records"), strict=True):
        winners = [game.seating[seat] for seat in game.record.winners]
        assert row["ending"] == ["unfinished", "won", "drawn"][min(len(winners), 2)]
        assert row["winner"] == winners[0] if len(winners) == 1 else pd.isna(row["winner"])
        outs = {
            int(name[-1]): n for name, n in row.items() if "out_after" in name and n is not None
        }
        assert outs == game.out_after


def test_win_rates_and_margins(run):
    results = run.results
    seats = pd.DataFrame(
        {"strategy": label, "seat": seat, "win": game.wins[seat], "margin": game.counts["margin"]}
        for game in run.games
        for seat, label in enumerate(game.seating)
    )
    for by, keys in (("strategy", "strategy"), ("seat", "seat"), ("both", ["strategy", "seat"])):
        table = results.win_rates(by)
        assert_table(table, seats.groupby(keys)["win"].mean().to_dict())
        assert np.average(table["unfinished"], weights=table["games"]) == pytest.approx(
            run.unfinished.mean()
        )
    outright = seats[seats["win"] == 1]
    assert_table(results.margins(), outright.groupby("strategy")["margin"].mean().to_dict())


def test_lengths(run):
    phases = ["short_rounds", "full_rounds"] if run.name == "full" else []
    expected = statistics("minutes", run.counts["turns"] / 20)
    for measure in ("rounds", "turns", *phases):
        expected |= statistics(measure, run.counts[measure])
    expected["unfinished", "share"] = run.unfinished.mean()
    assert_table(run.results.lengths(seconds_per_turn=3), expected)
    assert (0.1 < run.unfinished.mean() < 0.9) == (run.name == "full")


@pytest.mark.parametrize(
    "measure", ["rounds", "short_rounds", "full_rounds", "turns", "margin", "lead_changes"]
)
def test_distributions(run, measure):
    table = run.results.distribution(measure)
    inside = {ends: run.counts[measure].between(*ends) for ends in table.index}
    assert_table(table, {ends: games.mean() for ends, games in inside.items()})
    assert table["share"].sum() == pytest.approx(1)
    unfinished = [(games & run.unfinished).mean() for games in inside.values()]
    assert table["unfinished"].tolist() == pytest.approx(unfinished)


def test_eliminations(run):
    expected = {}
    for order in range(1, 4) if run.name == "full" else ():
        outs = [sorted(game.out_after.values()) for game in run.games]
        rounds = [each[order - 1] for each in outs if len(each) >= order]
        expected |= statistics(order, rounds) | {(order, "share"): len(rounds) / len(outs)}
    assert_table(run.results.eliminations(), expected)


def test_ties(run):
    rounds = [each for game in run.games for each in game.rounds]
    ties = [each for each in rounds if each.is_tied]
    overall = {
        "tied_rounds": len(ties) / len(rounds),
        "settled_by_turn_order": mean(each.by_turn_order for each in ties),
        "drawn_games": mean(len(game.record.winners) > 1 for game in run.games),
        "unfinished": run.unfinished.mean(),
    }
    assert_table(run.results.ties(), overall)
    assert overall["settled_by_turn_order"] > 0
    assert_table(
        run.results.ties("attribute"),
        {
            name: mean(each.is_tied for each in rounds if each.attribute == name)
            for name in run.results.deck.die
        },
    )
    depths = Counter(str(each.depth) if each.depth < 4 else "4+" for each in ties)
    labels = ("0", "1", "2", "3", "4+")
    assert_table(run.results.ties("depth"), {label: depths[label] / len(ties) for label in labels})
    assert run.name != "ties" or len(depths) == 5

    summary = run.results.summary()
    assert [summary[f"{name}_rate"] for name in ("tied_round", "drawn", "unfinished")] == [
        pytest.approx(overall[name]) for name in ("tied_rounds", "drawn_games", "unfinished")
    ]
    assert summary["rounds"] == pytest.approx(
        {name: value for (_, name), value in statistics("", run.counts["rounds"]).items()}
        | {"max": run.counts["rounds"].max()}
    )


def test_how_games_unfold(run):
    expected = {
        "lead_changes": run.counts["lead_changes"].mean(),
        "real_choices": run.counts["decisions"].sum() / run.counts["turns"].sum(),
        "last_round_alone": run.counts["last_round_alone"].mean(),
        "unfinished": run.unfinished.mean(),
    }
    assert_table(run.results.unfolding(), expected)
    chances = {}
    for number in (*range(1, 17), 20, 24, 32):
        going_on = [game for game in run.games if len(game.rounds) > number]
        leaders = [(game, game.in_front[number - 1]) for game in going_on]
        if wins := [game.wins[seat] for game, seat in leaders if seat is not None]:
            chances[number] = mean(wins)
    assert_table(run.results.leader_chances(), chances)


def test_a_run_without_its_games_has_the_same_summary_and_says_what_it_lacks():
    kept, light = (
        cardsim.simulate("greedy,random", 500, keep_games=keep) for keep in (True, False)
    )
    assert light.summary() == kept.summary()
    assert light.win_rates("seat").equals(kept.win_rates("seat"))
    with pytest.raises(cardsim.InputError, match="keep_games=False"):
        light.ties()
