"""A way to see a failure again, when its game had a deck or a player that a job made itself."""

import dataclasses
import tempfile
from pathlib import Path

from cardsim._common.errors import InputError
from cardsim._common.messages import Message
from cardsim._deck_io.writing import save_deck
from cardsim._game.rules import Rules
from cardsim._running.plan import Plan, make_plan
from cardsim._strategies.api.base import BaseStrategy
from cardsim._strategies.builtin.trained import SUFFIX, Trained
from cardsim._strategies.lookup import make_strategy


def replay_from_copies(plan: Plan, game: int) -> Message | None:
    """Save the plan's deck and trained players in a temporary folder, and say how to use them."""
    try:
        folder = Path(tempfile.mkdtemp(prefix="cardsim-failure-"))
        save_deck(plan.deck, deck := folder / "deck.json")
        lineup = [
            _named(strategy, folder / f"player-{place}{SUFFIX}")
            for place, strategy in enumerate(plan.strategies)
        ]
        copy = make_plan(lineup, plan.deck, plan.rules, plan.seed, plan.seats)
    except (OSError, InputError):
        return None
    if copy.games_per_deal != plan.games_per_deal:
        return None
    copy = dataclasses.replace(
        copy, deck=plan.deck.with_rules(Rules()), deck_flags=("--deck", str(deck))
    )
    if command := copy.replay_command(game):
        return Message(
            "running.replay_copies",
            "That game was one that this job made up, so its deck and players have been saved. To "
            "see it again: {command}",
            command=command,
        )
    return Message(
        "running.replay_copies_in_python",
        "That game was one that this job made up, so its deck has been saved. To see it again, "
        "with these strategies ({names}): cardsim.replay(strategies, game={game}, seed={seed}, "
        "deck={deck!r}, rules=cardsim.{rules}, seats={seats!r})",
        game=game,
        seed=plan.seed,
        deck=str(deck),
        rules=repr(plan.rules),
        seats=plan.seats,
        names=copy.names,
    )


def _named(strategy: BaseStrategy, path: Path) -> BaseStrategy:
    if strategy._found_as or not (isinstance(strategy, Trained) and strategy.by_mode):
        return strategy
    path.write_text(strategy.file_text(), "utf-8")
    return make_strategy(str(path))
