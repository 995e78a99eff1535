"""`cardsim replay`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import cardsim
from cardsim._common.errors import StrategyError, input_error
from cardsim._deck_io.reading.choices import DeckFile
from cardsim._frontends.cli import options
from cardsim._frontends.cli.stored_games import stored_game


def replay(
    deck: DeckFile,
    source: Annotated[
        Path | None,
        Argument(metavar="DIR|FILE", help="What `run --out` or `run --record` wrote."),
    ] = None,
    game: options.GameNumber = None,
    strategies: options.Strategies = None,
    mode: options.Mode = None,
    rule: options.Switches = None,
    seed: options.Seed = None,
    seats: options.Seats = None,
    as_json: options.AsJson = False,
) -> None:
    """Tell one game as text, from a stored run, a record, or the settings of its run.

    \b
    Examples:
      cardsim replay --strategies greedy,random --game 7
      cardsim replay results --game 7
      cardsim replay games.jsonl --game 7
    """
    if source is None:
        if strategies is None:
            raise input_error(
                "cli.nothing_to_replay",
                "Give a stored run, a record file, or settings such as --strategies greedy,random.",
            )
        request = options.given({"game": game, "seed": seed, "seats": seats})
        try:
            with options.strategy_prints_to_stderr():
                rules = options.overrides(mode, rule)
                record = cardsim.replay(strategies, deck=deck, rules=rules, **request)
        except StrategyError as failure:
            if not as_json and (story := failure.message.values.get("story")):
                print(story, end="\n\n", flush=True)
            raise
    else:
        settings = {
            "strategies": strategies,
            "mode": mode,
            "rule": rule,
            "seed": seed,
            "seats": seats,
        }
        for flag, value in settings.items():
            if value is not None:
                raise input_error(
                    "cli.has_own_settings",
                    "{path} holds its own settings. Leave out --{name}.",
                    path=source,
                    name=flag,
                )
        record = stored_game(source, game, deck)
    story = str(record)  # Telling a record also checks it against the rules.
    print(record.to_json() if as_json else story)
