"""An observation holds what the manual says, checked against a batch view. No extra is needed."""

import re

import numpy as np
import pytest

import cardsim
from cardsim import Card, Deck, Rules, envs
from tests.frontends.envs.playing import FULL, SHORT, scatter
from tests.support import ROOT, same_games

AWKWARD = Deck(
    [Card(f"card {n}", f"element {n % 3}", [0, (n - 30) / 10, 10**9 - n]) for n in range(70)],
    ["nothing", "decimal", "huge"],
    die=["nothing", "decimal", "huge", "decimal"],
)


def documented(view, row):
    deck, seats = view.deck, (view.seat[row] + np.arange(view.players)) % view.players
    columns = [deck.attributes.index(name) for name in deck.die]
    values = np.array([card.values for card in deck.cards], float)[:, columns]
    units = np.where(values.any(axis=0), np.abs(values).max(axis=0), 1)
    face, cards, elements = view.face[row] - 1, view.cards[row], np.arange(len(deck.elements))
    total_unit = units[face] * view.rules.hand_size * view.scale
    by_face = (values / units)[cards] * (cards >= 0)[:, None]
    turns = [turn for turn in view.turns[row].tolist() if turn[0] >= 0]
    last_lay = max((index for index, turn in enumerate(turns) if turn[1]), default=0)
    return {
        "face": np.arange(len(deck.die)) == face,
        "opens": view.opens[row],
        "own_piles": view.own_piles[row],
        "target": view.target[row] / total_unit,
        "stock_size": view.stock_size[row] / len(deck),
        "pot_size": view.pot_size[row] / len(deck),
        "leader": seats == view.leader[row],
        "to_move": seats == view.seat[row],
        "in_round": view.in_round[row, seats],
        "unmoved": view.in_round[row, seats] & ~np.isin(seats, [turn[0] for turn in turns]),
        "passed": np.isin(seats, [turn[0] for turn in turns[last_lay:] if turn[1:] == [0, 0]]),
        "totals": view.totals[row, seats] / total_unit,
        "hand_sizes": view.hand_sizes[row, seats] / view.rules.hand_size,
        "pile_sizes": view.pile_sizes[row, seats] / len(deck),
        "laid_elements": view.laid_elements[row, seats, None] == elements,
        "held": cards >= 0,
        "values": by_face[:, face],
        "values_by_face": by_face,
        "elements": view.elements[row, :, None] == elements,
        "face_up": np.isin(np.arange(len(deck)), view.played[row]),
        "maybe_in_stock": view.maybe_in_stock[row],
        "maybe_in_hand": view.maybe_in_hand[row, seats],
        "maybe_in_pile": view.maybe_in_pile[row, seats],
    }


@pytest.mark.parametrize(
    ("players", "deck", "rules"),
    [(2, None, SHORT), (3, None, FULL), (6, AWKWARD, Rules(hand_size=8, concede="any-time"))],
)
def test_every_part_means_what_the_manual_says(players, deck, rules):
    layout, compared = envs.observation_layout(players, deck=deck, rules=rules), []

    class Comparing(type(envs.policy_strategy(scatter))):
        def choose(self, view):
            self._policy = lambda *arrays: arrays
            observations, masks = super().choose(view)
            assert np.array_equal(masks, view.legal)
            assert np.abs(observations).max() <= 1
            for row, observation in enumerate(observations):
                parts = documented(view, row)
                assert list(parts) == list(layout)
                for name, part in parts.items():
                    assert np.allclose(observation[layout[name]], np.ravel(part)), name
                compared.append(row)
            return scatter(observations, masks)

    cardsim.replay([Comparing(scatter)] * players, deck=deck, rules=rules)
    assert len(compared) > 8


def test_the_manual_lists_the_parts_in_order():
    page = (ROOT / "docs" / "integrations.md").read_text("utf-8")
    section = page.split("## Observations")[1].split("\n## ")[0]
    assert re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE) == list(envs.observation_layout())
    assert f"version {envs.OBSERVATION_VERSION}" in section


def test_version_1_keeps_its_layout():
    deck = cardsim.random_deck(20, elements=3, attributes=4)
    sizes = [part.stop - part.start for part in envs.observation_layout(deck=deck).values()]
    assert envs.OBSERVATION_VERSION == 1
    assert sizes == [4, *[1] * 5, *[2] * 8, 6, 5, 5, 20, 15, 20, 20, 40, 40]


def test_a_policy_keeps_its_name_and_its_games_in_worker_processes():
    lineup = [envs.policy_strategy(scatter, "mine"), "greedy"]
    alone, shared = (cardsim.simulate(lineup, 200, jobs=jobs) for jobs in (1, 2))
    assert alone.win_rates().index[0] == "mine"
    assert same_games(alone, shared)
