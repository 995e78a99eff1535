"""`cardsim replay`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import cardsim
from cardsim._common.errors import StrategyError, input_error
from cardsim._deck_io.reading.choices import DeckFile
from cardsim._frontends.cli import options


def replay(
    deck: DeckFile,
    source: Annotated[
        Path | None,
        Argument(metavar="DIR|FILE", help="What `run --out` or `run --record` wrote."),
    ] = None,
    game: Annotated[
        int | None,
        Option(
            metavar="N", parser=options.count, help="The game's number, from 0. Default: the first."
        ),
    ] = None,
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
            raise input_error("cli.nothing_to_replay")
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
        from cardsim._deck_io.loading import as_deck
        from cardsim._running.records.record import find_record

        settings = {
            "strategies": strategies,
            "mode": mode,
            "rule": rule,
            "seed": seed,
            "seats": seats,
        }
        for flag, value in settings.items():
            if value is not None:
                raise input_error("cli.has_own_settings", path=source, name=flag)
        if source.is_dir():
            from cardsim._research.saving import load
            from cardsim._research.tournaments.result import Tournament

            if deck.flags:
                raise input_error("cli.has_own_deck", path=source, flag=deck.flags[0])
            stored = load(source)
            if isinstance(stored, Tournament):
                raise input_error("cli.replay_of_tournament", path=source, seed=stored.seed)
            record = stored.replay(game or 0)
        else:
            record = find_record(source, game, as_deck(deck) if deck.flags else None)
    story = str(record)  # Telling a record also checks it against the rules.
    print(record.to_json() if as_json else story)
