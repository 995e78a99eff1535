"""All that decides a job's result, as plain data, so that a resumed job is known to be the same."""

import json
from collections.abc import Iterable
from typing import Any

from cardsim._common.version import GAMES_VERSION
from cardsim._game.deck import deck_to_data
from cardsim._game.rules import Rules
from cardsim._running.plan import Settings
from cardsim._running.resume.fingerprints import fingerprint, telling_switches
from cardsim._strategies.api.base import BaseStrategy, name_of

# The keys are part of the stored format, so they never change, and are not translated.
Identity = dict[str, Any]
_CODE = "code or data for "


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
        **{f"rule {name}": value for name, value in telling_switches(settings.rules).items()},
        "list of attributes": deck["attributes"],
        "die": deck["die"],
        "cards": deck["cards"],
        **{_CODE + name: fingerprint(each) for name, each in by_name.items()},
    }
    plain: Identity = json.loads(json.dumps(identity, default=str))
    return plain


def differences(then: Identity, now: Identity) -> list[str]:
    def shown(value: Any) -> str:
        if isinstance(value, list):
            return ",".join(map(shown, value))
        return (
            "not given" if value is None else value if isinstance(value, str) else json.dumps(value)
        )

    found, defaults = [], {f"rule {name}": value for name, value in vars(Rules()).items()}
    for key in then | now:
        old, new = (each.get(key, defaults.get(key)) for each in (then, now))
        if old == new:
            continue
        if key.startswith(_CODE):
            if old and new:
                found.append(f"the strategy {key.removeprefix(_CODE)} has been changed")
        elif key == "cards" and len(old or ()) != len(new or ()):
            found.append(f"the deck had {len(old or ())} cards, and now has {len(new or ())}")
        elif key == "cards":
            was, card = next(p for p in zip(old or (), new or (), strict=True) if p[0] != p[1])
            found.append(f"the card {shown(was)} is now {shown(card)}")
        else:
            found.append(f"the {key} was {shown(old)}, and is now {shown(new)}")
        if key == "command":
            break
    return found
