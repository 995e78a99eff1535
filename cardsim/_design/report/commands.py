"""Commands that a designer can copy, to repeat a report or to act on it."""

from pathlib import Path

from cardsim._design.effects.result import TOLERANCE
from cardsim._design.measuring.lineups import JUDGE
from cardsim._game.rules import MIN_PLAYERS, changed_switches
from cardsim._running.plan import Plan, shell_command

_EDITS = 10


def deck_stem(plan: Plan) -> str:
    """For the names of files that are about this deck."""
    stem = Path(plan.deck.name).stem if plan.deck_flags else plan.deck.name
    return "".join(each if each.isalnum() or each in "-_" else "-" for each in stem).lstrip("-")


def named_strategies(plan: Plan) -> list[str]:
    """Without the repeats that only fill the last seats."""
    names = plan.names
    while len(names) > 1 and names[-1] == names[-2]:
        names.pop()
    return names


def command(verb: str, plan: Plan, *more: str) -> str | None:
    """None if the deck or a strategy was made in Python. Defaults are left unsaid."""
    if plan.flags() is None:
        return None
    words = ["cardsim", verb, *(plan.deck_flags or ())]
    if named_strategies(plan) != [JUDGE]:
        words += ["--strategies", ",".join(named_strategies(plan))]
    if plan.players != MIN_PLAYERS:
        words += ["--players", str(plan.players)]
    for switch in changed_switches(plan.rules, plan.deck.rules):
        words += ["--mode", plan.rules.mode] if switch.startswith("mode=") else ["--rule", switch]
    if plan.seed:
        words += ["--seed", str(plan.seed)]
    return shell_command([*words, *more])


def tolerance_flags(tolerance: float) -> list[str]:
    return [] if tolerance == TOLERANCE else ["--tolerance", str(tolerance)]


def balance_command(plan: Plan) -> str | None:
    suffix = plan.deck._origin.path.suffix if plan.deck._origin else ".csv"
    table = "" if plan.players == MIN_PLAYERS else f"-for-{plan.players}"
    new_deck = f"{deck_stem(plan)}-balanced{table}{suffix}"
    return command("balance", plan, "--edits", str(_EDITS), "--out", new_deck)


def repeating(plan: Plan, games: int, tolerance: float) -> str:
    """The command, or else the call, that makes the same report."""
    return command("report", plan, "--games", str(games), *tolerance_flags(tolerance)) or (
        f"cardsim.report(deck, strategies={named_strategies(plan)!r}, players={plan.players}, "
        f"games={games}, tolerance={tolerance}, seed={plan.seed}, rules=cardsim.{plan.rules!r})"
    )
