"""A deck, rules and a table size as OpenSpiel's game parameters, and back."""

import base64
import json
import zlib
from typing import Any

from cardsim._common.errors import input_error
from cardsim._deck_io.loading import as_deck, sample_deck
from cardsim._game.deck import Deck, deck_from_data, deck_to_data
from cardsim._game.rules import LARGEST_NUMBER, Rules, with_switches

_PRINTED_RULES = vars(Rules())
DEFAULTS = {"deck": "", "players": 2, **_PRINTED_RULES}
_PACKED = "packed:"


def to_parameters(deck: Deck, rules: Rules, players: int) -> dict[str, Any]:
    """OpenSpiel saves a game as its parameters, so they hold the whole deck and not a path."""
    return vars(rules) | {
        "deck": "" if deck == sample_deck() else _packed(deck),
        "players": players,
        "max_rounds": min(rules.max_rounds, LARGEST_NUMBER),
    }


def from_parameters(given: dict[str, Any]) -> tuple[Deck, Rules, int]:
    """OpenSpiel fills in the defaults, so only a switch that differs can overrule a house rule."""
    switches = DEFAULTS | given
    source, players = switches.pop("deck"), switches.pop("players")
    deck = _unpacked(source) if source.startswith(_PACKED) else as_deck(source or None)
    changed = {name: value for name, value in switches.items() if value != _PRINTED_RULES[name]}
    return deck, with_switches(deck._rules_for(players), changed), players


def _packed(deck: Deck) -> str:
    """Free of the commas, brackets and equals signs that OpenSpiel's game strings are split at."""
    content = zlib.compress(json.dumps(deck_to_data(deck)).encode())
    return _PACKED + base64.urlsafe_b64encode(content).decode().rstrip("=")


def _unpacked(text: str) -> Deck:
    try:
        content = base64.urlsafe_b64decode(text.removeprefix(_PACKED) + "==")
        return deck_from_data(json.loads(zlib.decompress(content)))
    except (ValueError, KeyError, TypeError, zlib.error):
        raise input_error(
            "openspiel.damaged_deck",
            "The packed deck in this game's parameters is damaged. Give the path of a deck file "
            "instead.",
        ) from None
