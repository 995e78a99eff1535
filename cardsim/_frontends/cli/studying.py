"""The commands for studying strategies."""

import textwrap
from pathlib import Path
from typing import Any

import cardsim
from cardsim._common import (
    Data,
    Message,
    StrategyError,
    free_path,
    input_error,
    printable,
    said,
    shell_command,
    with_language,
    write_files,
    write_new_file,
)
from cardsim._deck_io import DeckFile
from cardsim._game import Overrides
from cardsim._requests import (
    REQUIRED,
    WithDeck,
    WithRules,
    WithSeed,
    argument,
    count,
    flag,
    number,
    path,
    research,
    switch,
)

from .output import (
    print_answer,
    print_next_step,
    run_job,
    strategy_prints_to_stderr,
    tell_written,
    wants_json,
)
from .parsing import command, take

CHECKS_FAILED = 1
_SOURCE_HELP = "What `run --out` or `run --record` wrote."
_GAME = count("The game's number, from 0. Default: the first.")


@command(research.SimulateRequest)
def run(**request: Any) -> None:
    """Play many games, and report who wins, how long games last and how often rounds tie.

    cardsim run --strategies greedy,random --games 100000
    cardsim run --strategies tactician,greedy,random --mode full --games 1000
    """
    results = run_job(cardsim.simulate, request | {"keep_games": False})
    if "out" in request:
        advice = _stored_in(request["out"])
    else:
        games = str(results.summary()["games"])
        folder = str(free_path("results"))
        words = ["cardsim", "run", *results._settings.flags(), "--games", games, "--out", folder]
        advice = said("For plots:") + "\n" + with_language(shell_command(words))
    print_next_step(advice)


def _stored_in(folder: Path) -> str:
    return said("Stored in {folder}. The plots are in its plots folder.", folder=folder)


@command(
    research.TournamentRequest,
    elo0=number("ELO", "Sequential: a lead that is no gain. Default: 0."),
    elo1=number("ELO", "Sequential: a lead not to miss. Default: 10."),
    alpha=number("P", "Sequential: the risk of a false 'better'. Default: 0.05."),
    beta=number("P", "Sequential: the risk of a false 'not better'. Default: 0.05."),
)
def tournament(**request: Any) -> None:
    """Play strategies against each other on the same deals, and rate them.

    The others are also compared, two by two, by how they do against the last one.

    cardsim tournament --strategies greedy,random,tactician --games 10000
    cardsim tournament --strategies tactician,greedy --sequential
    """
    test = take(request, ["elo0", "elo1", "alpha", "beta"])
    if "sequential" in request:
        request["sequential"] = cardsim.SequentialTest(**test)
    elif test:
        raise input_error(
            "cli.needs_sequential",
            "--{name} is about the sequential test. Add --sequential.",
            name=min(test),
        )
    run_job(cardsim.tournament, request)
    if "out" in request:
        print_next_step(_stored_in(request["out"]))


@command(research.TuneRequest)
def tune(**request: Any) -> None:
    """Find the parameters with which a strategy wins most, and confirm them on fresh deals.

    cardsim tune tactician --against greedy,learned
    cardsim tune counter --parameters confidence=0..3
    """
    run_job(cardsim.tune, request)


@command(research.TrainRequest)
def train(**request: Any) -> None:
    """Learn a strategy for a deck and rules by self-play. It takes a few minutes.

    cardsim train --network --deck my-cards.xlsx --out mine.json
    cardsim train --network --against tactician --out exploiter.json
    """
    if "out" not in request:
        raise input_error(
            "cli.train_needs_out",
            "Name a new file for the trained strategy, such as --out mine.json.",
        )
    run_job(cardsim.train, request)
    if not wants_json.get():
        print(printable(f"Saved as {request['out']}. Name that file as you would a strategy."))


@command(
    WithRules,
    WithSeed,
    strategies=flag("A,B,...", "Your 1 to 5 rivals, in order of seats. Default: tactician."),
    seat=count("Your seat. Default: 0, which leads first."),
    hints=flag("NAME", "The strategy that answers `hint`. Default: tactician."),
    record=path("FILE.jsonl", "Write the finished game's record to a new file."),
    review=switch("Review the finished game without asking."),
    has_json=False,
)
def play(**options: Any) -> None:
    """Play one game yourself, against any strategies.

    cardsim play --strategies greedy,random --seat 1 --seed 7
    """
    from .play import play_game

    play_game(**options)


@command(
    research.WithSeats,
    WithRules,
    WithSeed,
    source=argument("DIR|FILE", _SOURCE_HELP),
    game=_GAME,
    variant=flag("FILE.py:CLASS", "With --strategies: the variant that the run had as --game."),
    strategies=flag("A,B,...", research.STRATEGIES_HELP),
)
def replay(
    deck: DeckFile,
    rules: Overrides,
    source: str | None = None,
    game: int | None = None,
    strategies: str | None = None,
    **settings: Any,
) -> None:
    """Tell one game as text, from a stored run, a record, or the settings of its run.

    cardsim replay --strategies greedy,random --game 7
    cardsim replay results --game 7
    cardsim replay games.jsonl --game 7
    """
    if source:
        if strategies or settings or rules != Overrides():
            raise input_error(
                "cli.has_own_settings",
                "{path} holds its own settings. Leave out --seed, --seats, --strategies, --mode "
                "and --rule.",
                path=source,
            )
        record = _stored_game(Path(source), game, deck)
    elif strategies:
        try:
            with strategy_prints_to_stderr():
                record = cardsim.replay(strategies, game or 0, deck=deck, rules=rules, **settings)
        except StrategyError as failure:
            if not wants_json.get() and (story := failure.message.values.get("story")):
                print(story, end="\n\n", flush=True)
            raise
    else:
        raise input_error(
            "cli.nothing_to_replay",
            "Give a stored run, a record file, or settings such as --strategies greedy,random.",
        )
    story = str(record)  # Telling a record also checks it against the rules.
    print(record.to_json() if wants_json.get() else story)


def _stored_game(source: Path, game: int | None, deck: DeckFile) -> "cardsim.Record":
    """One game of a stored run, or of a record file."""
    from cardsim._deck_io import as_deck
    from cardsim._running import find_record

    if not source.is_dir():
        return find_record(source, game, as_deck(deck) if deck.flags else None)
    if deck.flags:
        raise input_error(
            "cli.has_own_deck",
            "{path} holds its own deck. Leave out {flag}.",
            path=source,
            flag=deck.flags[0],
        )
    stored = cardsim.load(source)
    if isinstance(stored, cardsim.Tournament):
        raise input_error(
            "cli.replay_of_tournament",
            "{path} is a tournament, which keeps no single games. In its place give one table's "
            "--strategies, with the same deck, rules and --seed {seed}.",
            path=source,
            seed=stored.seed,
        )
    return stored.replay(game or 0)


@command(
    research.ReviewRequest,
    WithDeck,
    source=argument("DIR|FILE", _SOURCE_HELP, REQUIRED),
    game=_GAME,
    out=path("FILE.png", "Also draw the graph in a new file."),
)
def review(
    deck: DeckFile,
    source: str,
    game: int | None = None,
    out: Path | None = None,
    **request: Any,
) -> None:
    """List a recorded game's costliest moves, and tell its luck from its skill.

    cardsim review games.jsonl
    cardsim review results --game 7 --seat 1
    """
    if out:
        from cardsim._document import checked_path

        checked_path(out, ".png", ".svg", ".pdf")
    request["record"] = _stored_game(Path(source), game, deck)
    result = run_job(cardsim.review, request)
    if out:
        from cardsim._analysis import draw

        (graph,) = draw(result, out.suffix.lower()[1:]).values()
        write_new_file(out, graph)
        tell_written(out)


@command(
    folder=argument("DIR", "What `run`, `tournament` or `sweep` stored.", REQUIRED, parser=Path),
    file_format=flag("png|svg|pdf", "The kind of file. Default: png."),
    out=path("DIR", "Where to write. Default: the run's own plots folder."),
    seconds_per_turn=number("N", "The pace for the plot of minutes. Default: 5."),
    no_titles=switch("Leave out the titles and notes, as for a paper."),
)
def plot(
    folder: Path,
    file_format: str = "png",
    out: Path | None = None,
    no_titles: bool = False,
    **pace: float,
) -> None:
    """Draw the plots of a stored run, tournament or sweep again.

    cardsim plot results --format svg
    """
    from cardsim._analysis import FOLDER, draw
    from cardsim._design import read_sweep

    stored = read_sweep(folder) or cardsim.load(folder)
    plots = draw(stored, file_format.lower(), titles=not no_titles, **pace)
    target = out or folder / FOLDER
    write_files(target, plots, replace=not out)  # Only the result's own plots are ever replaced.
    files = [str(target / name) for name in plots]
    print_answer({"files": files}, "\n".join(map(printable, files)))


@command()
def strategies() -> None:
    """List the strategies: built in, installed, and in ./strategies/.

    cardsim strategies
    cardsim strategies check my_strategy.py
    """
    from cardsim._strategies import catalogue

    with strategy_prints_to_stderr():
        entries = catalogue()
    print_answer({"strategies": entries}, "\n\n".join(map(_entry_text, entries)))


def _entry_text(entry: Data) -> str:
    from cardsim._strategies import as_text

    if "problem" in entry:
        return "{name} (cannot be used; {source})\n  {problem}".format_map(entry)
    lines = ["{name} ({kind}; {source})".format_map(entry)]
    lines += textwrap.wrap(entry["description"], 96, initial_indent="  ", subsequent_indent="  ")
    for parameter in entry["parameters"]:
        default = as_text(parameter["default"])
        lines.append("    {name}={} ({allowed}) {help}".format(default, **parameter).rstrip())
    return "\n".join(lines)


@command(
    WithDeck,
    strategy=argument("FILE", "A strategy file, or any strategy's name.", REQUIRED),
    games=count("Games at each kind of table. Default: 24."),
)
def check(deck: DeckFile, strategy: str, games: int = 24) -> int:
    """Run the contract checks on every strategy in a file. Exits with 1 if any fails.

    cardsim strategies check my_strategy.py
    """
    from cardsim._deck_io import open_deck
    from cardsim._research.checks import run_checks
    from cardsim._strategies import classes_in

    reading = open_deck(deck) if deck.flags else None
    rows = []
    lines = []
    specs = [strategy]
    with strategy_prints_to_stderr():
        if strategy.endswith(".py"):
            specs = [f"{strategy}:{name}" for name in classes_in(Path(strategy))]
        for spec in specs:
            lines.append(spec)
            for name, problem in run_checks(spec, reading, games):
                rows.append(
                    {
                        "strategy": spec,
                        "name": name,
                        "problem": problem,
                        "problem_code": problem and problem.code,
                        "passed": not problem,
                    }
                )
                lines.append(f"  {'FAILED' if problem else 'ok    '}  {name}")
                if problem:
                    lines.append(textwrap.indent(str(problem), " " * 10))
    passed = all(row["passed"] for row in rows)
    print_answer({"passed": passed, "checks": rows}, "\n".join(lines))
    return 0 if passed else CHECKS_FAILED


strategies.subcommands = {Message("Commands"): [check]}
COMMANDS = [run, tournament, strategies, tune, train, play, replay, review, plot]
