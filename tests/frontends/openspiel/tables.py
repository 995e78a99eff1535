"""Small games, and random walks through them."""

import random

import cardsim
from cardsim import openspiel

SWITCHES = [
    {},
    {"mode": "full", "max_rounds": 25},
    {"concede": "any-time", "laps": "one", "tie_penalty": "die", "count_hands": True},
    {"last_round": "full-hand", "mode": "full", "max_rounds": 12},
    {"ending": "hands"},
]


def small_game(players=2, **switches):
    deck = cardsim.random_deck(6 + 5 * players, elements=3, attributes=2, low=-1, high=5)
    return openspiel.load_game(deck, cardsim.Rules(**{"hand_size": 3} | switches), players)


def miniature(values=(1, 2, 3, 4, 3)):
    cards = [cardsim.Card(f"C{n}", "AB"[n % 2], [value]) for n, value in enumerate(values)]
    return cardsim.Deck(cards, ["power"], rules=cardsim.Rules(hand_size=2))


def walk(game, seed):
    """Every state of a random game, the first and the last included."""
    generator, state = random.Random(seed), game.new_initial_state()
    yield state
    while not state.is_terminal():
        state = state.child(generator.choice(state.legal_actions()))
        yield state


def after(game, actions):
    state = game.new_initial_state()
    for action in actions:
        state.apply_action(action)
    return state


def retold(record):
    state = openspiel.load_game(record.deck, record.rules, record.players).new_initial_state()
    for event in record.events:
        if event[0] != "win":
            assert state.is_chance_node() == (event[0] not in ("lay", "fold", "pass"))
            state.apply_action(state.position.action_of(event))
    return state


def shown(state, seat):
    """All that the adapter tells one seat."""
    return (
        state.information_state_string(seat),
        state.observation_string(seat),
        state.observation_tensor(seat),
        state.current_player(),
        state.legal_actions(seat) if state.current_player() == seat else None,
    )
