"""Changing only cards that a player has not been shown changes nothing that the player is given.

A seed fixes which positions of the stock are drawn. So with some cards exchanged before the deal,
the same game is played again with those cards in each other's places.
"""

import dataclasses
import pickle
import random

import numpy as np
import pytest

import cardsim
from cardsim import envs
from tests.frontends.envs.playing import SHORT

pytestmark = pytest.mark.integration

DECK = cardsim.random_deck(41, elements=3, attributes=3, low=1, high=50)
SEEDS = range(8)


def blind(observations, masks):
    """Passes, folds or opens with one card: legal whatever the hand, where anyone may fold."""
    highest = masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)
    return np.where(masks[:, 0], 0, np.where(highest >= 32, highest, masks.argmax(axis=1)))


def turn_based(players, order, seat, **table):
    env = envs.aec_env(players, render_mode="ansi", **table)
    deal(env, order)
    env.reset()
    viewer, given = f"seat_{seat}", []
    for agent in env.agent_iter():
        seen, _, terminated, truncated, _ = env.last()
        given.append((agent, env.observe(viewer), env.infos.get(viewer), env.rewards.get(viewer)))
        if agent == viewer:
            given.append(env.render())
        env.step(None if terminated or truncated else blind(None, seen["action_mask"][None])[0])
    return given


def plain(players, order, seat, **table):
    rivals = [envs.policy_strategy(blind)] * (players - 1)
    env = envs.gym_env(rivals, seats="fixed", render_mode="ansi", **table)
    deal(env, order)
    observation, info = env.reset()
    given, ending = [observation, info, env.render()], []
    while not any(ending):
        observation, reward, *ending, info = env.step(blind(None, info["action_mask"][None])[0])
        given.append((observation, reward, ending, info, env.render()))
    return given


def vector(players, order, seat, **table):
    env = envs.vector_env(1, [envs.policy_strategy(blind)] * (players - 1), seats="fixed", **table)
    deal(env, order)
    given, ending = [env.reset()], []
    while not any(ending):
        given.append(env.step(blind(None, given[-1][-1]["action_mask"])))
        ending = given[-1][2:4]
    return given


def deal(env, order):
    env._games._table.setup._new_stock[:] = order


def shown_cards(record, seat):
    shown = set()
    for kind, *rest in record.events:
        if kind == "lay":
            shown.update(rest[1])
        elif kind == "tiebreak" or (kind in ("draw", "fold") and rest[0] == seat):
            shown.add(rest[1])
    return shown


@pytest.mark.parametrize("play", [turn_based, plain, vector])
@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("mode", ["short", "full"])
def test_hidden_cards_change_nothing_that_a_player_is_given(play, players, mode):
    ending = {2: 18, 4: 8}[players]  # A few rounds into the full game.
    rules = dataclasses.replace(SHORT, mode=mode, concede="any-time", max_rounds=ending + 3)
    changed = set()
    for seed in SEEDS:
        # One card more or fewer decides whether a last card is left.
        deck = DECK.without(*(card.name for card in DECK.cards[: seed % 4]))
        table = {"deck": deck, "rules": rules, "seed": seed}
        seat = seed % players if play is turn_based else 0
        record = cardsim.replay([envs.policy_strategy(blind)] * players, seats="fixed", **table)
        shown, unchanged = shown_cards(record, seat), np.arange(len(deck))
        hidden = [card for card in range(len(deck)) if card not in shown]
        random.Random(seed).shuffle(hidden)
        order = unchanged.copy()
        order[hidden] = np.roll(hidden, 1)
        changed |= {event[0] for event in record.events if event[2:] and event[2] in hidden}

        def given(order, seat=seat, table=table):
            return pickle.dumps(play(players, order, seat, **table))

        original = given(unchanged)
        assert given(order) == original

        # The comparison does notice a card that was shown.
        own = next(event[2] for event in record.events if event[:2] == ["draw", seat])
        order = unchanged.copy()
        order[[own, hidden[0]]] = hidden[0], own
        assert given(order) != original
    assert changed == {"draw", "fold", "last-card"}


def test_the_first_observation_does_not_depend_on_the_stock_or_the_rivals_hands():
    env = envs.aec_env(3, deck=DECK, render_mode="ansi")
    env.reset(seed=1)
    seen, text, rivals = env.observe("seat_0"), env.render(), env.observe("seat_1")
    hands = seen["observation"][envs.observation_layout(3, deck=DECK)["maybe_in_hand"]]
    hidden, order = np.flatnonzero(hands[: len(DECK)] == 0), np.arange(len(DECK))
    order[hidden] = np.roll(hidden, 1)
    deal(env, order)
    env.reset(seed=1)
    assert pickle.dumps((env.observe("seat_0"), env.render())) == pickle.dumps((seen, text))
    assert not np.array_equal(env.observe("seat_1")["observation"], rivals["observation"])
