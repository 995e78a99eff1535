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
    "command": "resume.other_command",
    "edition of cardsim's games": "resume.other_edition",
    "line-up": "resume.other_lineup",
    "seed": "resume.other_seed",
    "seating": "resume.other_seats",
    "number of games": "resume.other_games",
    "number of players": "resume.other_players",
    "number of generations": "resume.other_generations",
    "precision": "resume.other_precision",
    "record file, seen from the folder,": "resume.other_record",
    "grid": "resume.other_grid",
    "order of settings": "resume.other_order",
    "sequential test": "resume.other_test",
    "rival": "resume.other_rival",
    "pool": "resume.other_pool",
    "network": "resume.other_network",
    "starting policy": "resume.other_start",
    "list of attributes": "resume.other_attributes",
    "die": "resume.other_die",
}


def identity_of(
    command: str, settings: Settings, strategies: Iterable[BaseStrategy], **more: Any
) -> Identity:
    deck, by_name = deck_to_data(settings.deck), {name_of(each): each for each in strategies}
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
        **{_CODE + name: fingerprint(each) for name, each in by_name.items()},
    }
    plain: Identity = json.loads(json.dumps(identity, default=str))
    return plain


def differences(then: Identity, now: Identity) -> list[Message]:
    def text(value: Any) -> str:
        if isinstance(value, list):
            return ",".join(map(text, value))
        return value if isinstance(value, str) else json.dumps(value)

    found, defaults = [], {_RULE + name: value for name, value in vars(Rules()).items()}
    for key in then | now:
        old, new = (each.get(key, defaults.get(key)) for each in (then, now))
        if old == new:
            continue
        if key.startswith(_CODE):
            if old and new:
                found.append(Message("resume.other_code", name=key.removeprefix(_CODE)))
        elif key == "cards" and len(old or ()) != len(new or ()):
            sizes = {"count": len(old or ()), "new": len(new or ())}
            found.append(Message("resume.other_deck_size", **sizes))
        elif key == "cards":
            was, card = next(p for p in zip(old or (), new or (), strict=True) if p[0] != p[1])
            found.append(Message("resume.other_card", old=text(was), new=text(card)))
        else:
            code = "resume.other_rule" if key.startswith(_RULE) else "resume.other_value"
            old, new = (Message("resume.not_given") if v is None else text(v) for v in (old, new))
            name = key.removeprefix(_RULE)
            found.append(Message(_DIFFERENCES.get(key, code), name=name, old=old, new=new))
        if key == "command":
            break
    return found
