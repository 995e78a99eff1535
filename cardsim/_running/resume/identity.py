"""All that decides a job's result, as plain data, so that a resumed job is known to be the same."""

import json
from collections.abc import Iterable
from typing import Any

from cardsim._common.messages import Message
from cardsim._common.version import GAMES_VERSION
from cardsim._game.deck import deck_to_data
from cardsim._game.rules import Rules
from cardsim._running.plan import Settings
from cardsim._running.resume.fingerprints import fingerprint, telling_switches
from cardsim._strategies.api.base import BaseStrategy, name_of

# The keys are part of the stored format, so they never change, and are not translated.
Identity = dict[str, Any]
_CODE, _RULE = "code or data for ", "rule "
_DIFFERENCES = {
    "command": Message("resume.other_command", "the command was {old}, and is now {new}"),
    "edition of cardsim's games": Message(
        "resume.other_edition", "the edition of cardsim's games was {old}, and is now {new}"
    ),
    "line-up": Message("resume.other_lineup", "the line-up was {old}, and is now {new}"),
    "seed": Message("resume.other_seed", "the seed was {old}, and is now {new}"),
    "seating": Message("resume.other_seats", "the seating was {old}, and is now {new}"),
    "number of games": Message(
        "resume.other_games", "the number of games was {old}, and is now {new}"
    ),
    "number of players": Message(
        "resume.other_players", "the number of players was {old}, and is now {new}"
    ),
    "number of generations": Message(
        "resume.other_generations", "the number of generations was {old}, and is now {new}"
    ),
    "precision": Message("resume.other_precision", "the precision was {old}, and is now {new}"),
    "record file, seen from the folder,": Message(
        "resume.other_record", "the record file, seen from the folder, was {old}, and is now {new}"
    ),
    "grid": Message("resume.other_grid", "the grid was {old}, and is now {new}"),
    "order of settings": Message(
        "resume.other_order", "the order of settings was {old}, and is now {new}"
    ),
    "sequential test": Message(
        "resume.other_test", "the sequential test was {old}, and is now {new}"
    ),
    "rival": Message("resume.other_rival", "the rival was {old}, and is now {new}"),
    "pool": Message("resume.other_pool", "the pool of rivals was {old}, and is now {new}"),
    "network": Message(
        "resume.other_network", "the training of a network was {old}, and is now {new}"
    ),
    "starting policy": Message(
        "resume.other_start", "the starting policy was {old}, and is now {new}"
    ),
    "list of attributes": Message(
        "resume.other_attributes", "the list of attributes was {old}, and is now {new}"
    ),
    "cards": Message("resume.other_card", "the card {old} is now {new}"),
    "die": Message("resume.other_die", "the die was {old}, and is now {new}"),
}


def identity_of(
    command: str, settings: Settings, strategies: Iterable[BaseStrategy], **more: Any
) -> Identity:
    deck, by_name = (
        deck_to_data(settings.deck),
        {name_of(strategy): strategy for strategy in strategies},
    )
    identity = {
        "command": command,
        "edition of cardsim's games": GAMES_VERSION,
        "line-up": settings.names,
        "seed": settings.seed,
        "seating": settings.seats,
        **{name.replace("_", " "): value for name, value in more.items()},
        **{_RULE + name: value for name, value in telling_switches(settings.rules).items()},
        "list of attributes": deck["attributes"],
        "die": deck["die"],
        "cards": deck["cards"],
        **{_CODE + name: fingerprint(strategy) for name, strategy in by_name.items()},
    }
    plain: Identity = json.loads(json.dumps(identity, default=str))
    return plain


def differences(then: Identity, now: Identity) -> list[Message]:
    # A switch that one of them lacks was at its default.
    defaults = {_RULE + name: value for name, value in vars(Rules()).items()}
    clauses = []
    for key in then | now:
        old, new = (defaults | then).get(key), (defaults | now).get(key)
        # A strategy that only one of them has is named in the line-up's difference.
        if old != new and ((old and new) or not key.startswith(_CODE)):
            clauses.append(_difference(key, old, new))
            if key == "command":  # Then the rest differs as a matter of course.
                break
    return clauses


def _difference(key: str, old: Any, new: Any) -> Message:
    if key.startswith(_CODE):
        return Message(
            "resume.other_code",
            "the strategy {name} has been changed",
            name=key.removeprefix(_CODE),
        )
    if key == "cards" and old and new:
        if len(old) != len(new):
            return Message(
                "resume.other_deck_size",
                "the deck had {count} card, and now has {new}",
                "the deck had {count} cards, and now has {new}",
                count=len(old),
                new=len(new),
            )
        old, new = next((was, card) for was, card in zip(old, new, strict=True) if was != card)
    wording = _DIFFERENCES.get(
        key, Message("resume.other_value", "the {name} was {old}, and is now {new}")
    )
    if key.startswith(_RULE):
        wording = Message("resume.other_rule", "the rule {name} was {old}, and is now {new}")
    not_given = Message("resume.not_given", "not given")
    old, new = (not_given if value is None else _text(value) for value in (old, new))
    return wording.with_values(name=key.removeprefix(_RULE), old=old, new=new)


def _text(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(_text, value))
    return value if isinstance(value, str) else json.dumps(value)
