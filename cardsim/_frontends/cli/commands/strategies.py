"""`cardsim strategies` and `cardsim strategies check`."""

import textwrap
from pathlib import Path
from typing import Annotated, Any

import typer

from cardsim._common.text import printable
from cardsim._deck_io.reading.choices import DeckFile
from cardsim._frontends.cli import options
from cardsim._frontends.cli.shared_flags import with_shared_flags
from cardsim._frontends.cli.usage import HelpfulCommand, HelpfulGroup

CHECKS_FAILED = 1

app = typer.Typer(cls=HelpfulGroup, rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def strategies(
    context: typer.Context, as_json: options.AsJson = False, lang: options.Lang = None
) -> None:
    """List the strategies: built in, installed, and in ./strategies/.

    \b
    Examples:
      cardsim strategies
      cardsim strategies check my_strategy.py
    """
    if context.invoked_subcommand:
        return
    from cardsim._strategies.catalogue import catalogue

    with options.strategy_prints_to_stderr():
        entries = catalogue()
    if as_json:
        options.print_json({"strategies": entries})
    else:
        print("\n\n".join("\n".join(map(printable, _entry_lines(entry))) for entry in entries))


def _entry_lines(entry: dict[str, Any]) -> list[str]:
    from cardsim._strategies.api.parameters import as_text

    if "problem" in entry:
        return [f"{entry['name']} (cannot be used; {entry['source']})", f"  {entry['problem']}"]
    lines = [f"{entry['name']} ({entry['kind']}; {entry['source']})"]
    lines += textwrap.wrap(entry["description"], 96, initial_indent="  ", subsequent_indent="  ")
    for each in entry["parameters"]:
        text = f"    {each['name']}={as_text(each['default'])} ({each['allowed']}) {each['help']}"
        lines.append(text.rstrip())
    return lines


@app.command(cls=HelpfulCommand)
@with_shared_flags
def check(
    deck: DeckFile,
    strategy: Annotated[
        str, typer.Argument(metavar="FILE", help="A strategy file, or any strategy's name.")
    ],
    games: Annotated[
        int,
        typer.Option(
            metavar="N",
            parser=options.count,
            help="Games at each kind of table. Default: 24.",
            show_default=False,
        ),
    ] = 24,
    as_json: options.AsJson = False,
) -> None:
    """Run the contract checks on every strategy in a file. Exits with 1 if any fails.

    \b
    Example:
      cardsim strategies check my_strategy.py
    """
    from cardsim._deck_io.loading import open_deck
    from cardsim._research.checks import run_checks
    from cardsim._strategies.drop_ins import classes_in

    loaded = open_deck(deck) if deck.flags else None
    with options.strategy_prints_to_stderr():
        specs = [strategy]
        if strategy.endswith(".py"):
            specs = [f"{strategy}:{each}" for each in classes_in(Path(strategy))]
    results = []
    for spec in specs:
        with options.strategy_prints_to_stderr():
            checks = list(run_checks(spec, loaded, games))
        for name, problem in checks:
            told = {"problem": problem, "problem_code": problem and problem.code}
            results.append({"strategy": spec, "name": name, **told, "passed": not problem})
        if not as_json:
            print(printable(spec))
            for name, problem in checks:
                print(f"  {'FAILED' if problem else 'ok    '}  {name}")
                for line in str(problem or "").splitlines():
                    print(" " * 10 + printable(line))
    passed = all(each["passed"] for each in results)
    if as_json:
        options.print_json({"passed": passed, "checks": results})
    if not passed:
        raise typer.Exit(CHECKS_FAILED)
