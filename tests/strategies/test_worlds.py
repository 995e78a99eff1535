import itertools
from collections import Counter

import pytest
from hypothesis import given, settings, strategies as st

import cardsim
from tests.generators import quick_and_thorough, repeatable, setups
from tests.strategies.positions import batch_facts, decisions
from tests.strategies.worlds import Sampler, best_total
from tests.support import DECK_60, EXAMPLES, same_games


def assert_world_fits(game, seat, seed):
    deck, facts, world = game.setup.deck, batch_facts(game), Sampler(game).layout(seed)
    everything = [world["table"], world["stock"], *world["hands"], *world["piles"]]
    assert sorted(itertools.chain(*everything)) == list(range(len(deck)))
    assert world["hands"][seat] == game.hands[seat]
    assert len(world["stock"]) == len(game.stock)
    assert all(
        seen in (-1, card) for seen, card in zip(facts["played"], world["table"], strict=False)
    )
    assert all(facts["maybe_in_stock"][card] for card in world["stock"])
    for other, (hand, pile) in enumerate(zip(world["hands"], world["piles"], strict=True)):
        assert (len(hand), len(pile)) == (len(game.hands[other]), len(game.piles[other]))
        assert all(facts["maybe_in_hand"][other][card] for card in hand)
        assert all(facts["maybe_in_pile"][other][card] for card in pile)
        for face, target, kept in facts["forced_folds"][other]:
            assert not kept or any(
                best_total(deck, old_cards, face) * deck.scale < target
                for old_cards in itertools.combinations(hand, kept)
            )


@quick_and_thorough("examples", 25, 100)
def test_sampled_worlds_fit_the_view(examples):
    @settings(repeatable, max_examples=examples)
    @given(setups(), st.integers(0, 2**32))
    def check(setup, seed):
        for game, seat in decisions(*setup, seed, limit=30):
            assert_world_fits(game, seat, seed)

    check()


@pytest.mark.parametrize("players", [2, 3, 6])
def test_sampled_worlds_fit_the_view_deep_into_the_full_game(players):
    rules = cardsim.Rules(mode="full")
    for game, seat in decisions(cardsim.sample_deck(), rules, players, seed=players, limit=200):
        assert_world_fits(game, seat, game.rounds)


def test_with_nothing_known_every_unseen_card_is_equally_likely():
    game, seat = next(
        (game, seat)
        for seed in itertools.count()
        for game, seat in decisions(cardsim.sample_deck(), cardsim.Rules(), 2, seed, limit=1)
        if not game.table and game.rounds == 1
    )
    sampler, samples = Sampler(game), 5500
    held = Counter(card for n in range(samples) for card in sampler.layout(n)["hands"][1 - seat])
    assert len(held) == 55
    expected = samples * 5 / 55
    assert sum((count - expected) ** 2 / expected for count in held.values()) < 90


def test_the_example_search_beats_the_policy_it_searches_with():
    results = cardsim.simulate([f"{EXAMPLES}/rollout.py", "greedy"], games=600)
    assert results.win_rates()["low"].iloc[0] > 0.55


class Careless(cardsim.CompiledStrategy):
    mistake: int = 0

    def prepare(self, deck, rules, players):
        self.world = cardsim.World()

    def choose(self, view):
        if self.mistake == 0:
            return self.world.score(0)
        view.sample(self.world)
        if self.mistake == 1:
            self.world.play(1000)
        if self.mistake == 2:
            return int(self.world.mover_view.is_located(0))
        while True:
            self.world.play(self.world.mover_view.move(0))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [(0, "world is empty"), (1, "not legal in this world"), (2, "cannot count"), (3, "is over")],
)
def test_misusing_a_world_is_an_error(mistake, message):
    with pytest.raises(cardsim.StrategyError, match=message):
        cardsim.simulate([Careless(mistake=mistake), "random"], games=2)


class ReadsAWorldsHistory(cardsim.CompiledStrategy):
    needs_history = True

    def prepare(self, deck, rules, players):
        self.world = cardsim.World()

    def choose(self, view):
        view.sample(self.world)
        if self.world.mover_view.event_count != view.event_count:
            raise ValueError("the world has another history")
        return view.move(0)


def test_a_strategy_that_needs_the_history_has_it_in_its_worlds():
    assert len(cardsim.simulate([ReadsAWorldsHistory, "random"], games=2).games) == 2


class AsksInAWorld(cardsim.CompiledStrategy):
    """Has `master` make this very move in a world, where it must see what it really sees."""

    def prepare(self, deck, rules, players):
        self.master = cardsim.make_strategy("master")
        self.guess, self.trial = cardsim.World(), cardsim.World()

    def choose(self, view):
        view.sample(self.guess)
        self.trial.copy_from(self.guess)
        while not self.trial.over:  # This must leave no trace in its notes.
            self.trial.play(self.master.choose(self.trial.mover_view))
        return self.master.choose(self.guess.mover_view)


@pytest.mark.integration
def test_master_plays_in_a_world_as_it_would_in_the_game():
    assert same_games(
        *(cardsim.simulate([each, "greedy"], 40) for each in (AsksInAWorld, "master"))
    )


@pytest.mark.integration
@pytest.mark.parametrize(("rival", "at_least"), [("greedy", 0.74), ("tactician", 0.6)])
def test_a_response_beats_the_rival_that_it_knows(rival, at_least):
    results = cardsim.simulate([f"response:to={rival},search=200", rival], 1500, deck=DECK_60)
    assert results.win_rates()["win_share"].iloc[0] > at_least


@pytest.mark.parametrize("rival", ["counter", str(EXAMPLES / "patient.py")])
def test_a_response_refuses_a_rival_that_cannot_play_in_a_world(rival):
    with pytest.raises(cardsim.InputError, match="must be a compiled strategy"):
        cardsim.simulate([cardsim.make_strategy("response", to=rival), rival], 2)
