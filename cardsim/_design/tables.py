"""The tables at which a deck is studied: who sits there, for how many games, and playing them.

Last come the sentences and commands by which a designer can tell a table, and repeat it.
"""

import dataclasses
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from cardsim._common import Message, input_error, shell_command
from cardsim._deck_io import DeckLike, Reading, open_deck
from cardsim._game import (
    MAX_PLAYERS,
    MAX_SEED,
    MIN_PLAYERS,
    Deck,
    Intent,
    Rules,
    RulesLike,
    card_ids,
    intent_of,
    overrides_between,
    table_size,
    told_apart,
    with_intent,
)
from cardsim._measure import JUDGE, Goal, Totals, Trial, Watched, goals_for, table_work, with_pace
from cardsim._requests import Goals, Study
from cardsim._running import (
    USUAL_CARDS,
    Plan,
    Runner,
    Settings,
    VariantLike,
    as_variant,
    checked_games,
    cost_of,
    count_of_games,
    is_capped,
    make_plan,
    rule_flags,
    slowness_of,
)
from cardsim._strategies import Lineup, named_for_others

Key = TypeVar("Key")

FEWEST_GAMES = 100
# Default numbers of games, for a short game with the usual number of cards.
CARD_GAMES = 1_000_000
TRIAL_GAMES = 150_000
# As games get slower there are fewer, so that a job takes at most this many times as long.
_PATIENCE = 2.5
_PATIENCE_FOR_BIG_DECKS = 25
_LOOKS = (0.2, 0.35, 0.6, 1, 1.7, 3, 5, 9)  # As parts of the usual number of games.
# A verdict on a card needs about this many standard errors to fit within a point.
_STANDARD_ERRORS = 4
_POINT = 0.01
# Far from any seed that a person would type.
_SEED_STRIDE = 2**40 + 1


def table_plan(
    strategies: Lineup,
    players: int | None,
    deck: DeckLike,
    rules: RulesLike,
    seed: int,
    was_timed: bool = False,
) -> Plan:
    """The last strategy named fills the seats that are left.

    `was_timed` is whether the deck's timed games had these rules, and not its house rules.
    """
    if not (named := named_for_others(strategies)):
        raise input_error(
            "design.no_strategy", "Name at least one strategy, such as {example}.", example=JUDGE
        )
    deck = open_deck(deck)
    if players is None:
        players = max(intent_of(deck.deck).tables[0], len(named))
    players = table_size(players)
    if len(named) > players:
        raise input_error(
            "design.too_many_strategies",
            "{count} strategies are named for {players} players. Name fewer, or seat more.",
            count=len(named),
            players=players,
        )
    lineup = named + named[-1:] * (players - len(named))
    plan = make_plan(lineup, deck, rules, seed, "rotate", plays_matches=True)
    return with_pace(plan, by_house_rules=not was_timed)


def plan_for(request: Study, players: int | None, deck: DeckLike) -> Plan:
    was_timed = isinstance(request, Goals) and bool(request.timed)
    return table_plan(request.strategies, players, deck, request.rules, request.seed, was_timed)


def intended(deck: DeckLike, asked: Intent) -> Reading:
    reading = open_deck(deck)
    return dataclasses.replace(reading, deck=with_intent(reading.deck, asked))


def goals_of(plan: Plan) -> list[Goal]:
    return goals_for(intent_of(plan.deck))


def tables_meant(plan: Plan) -> list[int]:
    """The numbers of players in the deck's goal, or else all to whom it can be dealt."""
    intent = intent_of(plan.deck)
    return [players for players in intent.tables if intent.players or can_deal(plan, players)]


def with_deck(plan: Plan, deck: Deck) -> Plan:
    """For a deck that is big enough for the table."""
    return dataclasses.replace(plan, deck=deck, deck_flags=None)


def on_other_deals(plan: Plan, number: int = 1) -> Plan:
    """For a search, so that it shares no deal with the check of what it finds."""
    return dataclasses.replace(plan, seed=(plan.seed + number * _SEED_STRIDE) % MAX_SEED)


def reseated(plan: Plan, strategies: Lineup, players: int | None = None) -> Plan:
    players = players or plan.players
    table = table_plan(strategies, players, plan.given_deck, plan.rules_for(players), plan.seed)
    return dataclasses.replace(table, overrides=plan.overrides, variant=plan.variant)


def at_tables(plan: Plan, sizes: Iterable[int]) -> dict[int, Plan]:
    """By the number of players: the same strategies, wherever the deck can be dealt."""
    return {
        players: reseated(plan, plan.strategies[:players], players)
        for players in sizes
        if can_deal(plan, players)
    }


def with_variant(plan: Plan, given: VariantLike) -> Plan:
    if given is None:
        return plan
    return dataclasses.replace(plan, deck=told_apart(plan.deck), variant=as_variant(given))


def with_rules(plan: Plan, players: int, rules: Rules) -> Plan:
    """The same strategies at a table of this size, with no variant."""
    return table_plan(plan.strategies[:players], players, plan.given_deck, rules, plan.seed)


def skill_plan(plan: Plan) -> Plan:
    """The reward for skill is the win share of one competent player among random ones."""
    return reseated(plan, [JUDGE, "random"])


def can_deal(plan: Plan, players: int) -> bool:
    return players * plan.rules_for(players).hand_size <= len(plan.deck)


def is_mixed(plan: Settings) -> bool:
    return len(set(plan.names)) > 1


def is_endless(rules: Rules) -> bool:
    """Whether games go on until one player has all the cards."""
    return rules.mode == "full" and not is_capped(rules)


def short_rules(rules: Rules) -> Rules:
    """Those by which cards are judged. In anything longer the deal washes out, and hides them."""
    return dataclasses.replace(
        rules, mode="short", match=1, at_cap=Rules.at_cap, max_rounds=Rules.max_rounds
    )


def short_game(plan: Plan) -> Plan:
    return dataclasses.replace(plan, rules=short_rules(plan.rules))


def judged_tables(plan: Plan) -> list[Plan]:
    """The plan's own, and then the others that matter and can be dealt."""
    others = [players for players in intent_of(plan.deck).tables if players != plan.players]
    return [plan, *at_tables(plan, others).values()]


def looks(plan: Plan, games: int | None, usual: int, first_part: float = 0) -> list[int]:
    """The numbers of games after which a question is asked again, until it is settled.

    Before the `usual` number it is settled if nothing is unclear, and from then on unless it lacks
    games. If `games` were asked for, there is only the one look.
    """
    if games:
        return [usual]
    last_part = 1 if slowness_of(plan) > 1 or is_endless(plan.rules) else _LOOKS[-1]
    counts = (int(part * usual) for part in _LOOKS if first_part <= part <= last_part)
    return [games for games in counts if games >= FEWEST_GAMES]


def games_for(plan: Plan, games: int | None, usual: int, per_card: bool = False) -> int:
    """`games` if given. Otherwise `usual`, or as many as take a few times as long as those would.

    With `per_card`, a bigger deck gets more games, as each of its cards is dealt less often.
    """
    if games is not None:
        return checked_games(games, FEWEST_GAMES)
    wanted = max(1, len(plan.deck) / USUAL_CARDS) if per_card else 1
    return max(FEWEST_GAMES, rounded(usual * min(wanted, _PATIENCE / cost_of(plan))))


def card_games(plan: Plan, games: int | None) -> int:
    """By default, enough to know each effect to within a point, unless that takes minutes."""
    usual = games_for(plan, games, CARD_GAMES, per_card=True)
    if games is not None or cost_of(plan) > len(plan.deck) / USUAL_CARDS:
        return usual
    chance_of_deal = plan.players * plan.rules.hand_size / len(plan.deck)
    variance_of_win = (plan.players - 1) / plan.players**2
    needed = (_STANDARD_ERRORS / _POINT) ** 2 * variance_of_win / chance_of_deal
    return max(usual, rounded(min(needed, CARD_GAMES * _PATIENCE_FOR_BIG_DECKS / cost_of(plan))))


def trial_games(plan: Plan, games: int | None) -> int:
    """A full game that is played to its end is so slow that it gets fewer."""
    return games_for(plan, games, TRIAL_GAMES // 4 if is_endless(plan.rules) else TRIAL_GAMES)


def rounded(games: float) -> int:
    """To two significant figures."""
    return int(float(f"{games:.2g}"))


class Run(NamedTuple):
    plan: Plan
    watched: Watched
    games: int

    @property
    def key(self) -> Hashable:
        """The same for runs that give the same totals, as far as both go."""
        plan = self.plan
        game = plan.deck, card_ids(plan.deck), plan.rules, plan.variant
        return *game, *plan.names, plan.seed, self.watched


def totals_of(
    runner: Runner, runs: list[Run], estimate: Callable[[list[Totals]], object] | None = None
) -> list[Totals]:
    """The steps of a job often want the same games, or more of them. Each is played only once."""
    # For each run: the totals that are known of its games, by how many games they are of.
    known = [runner.played.setdefault(run.key, {}) for run in runs]
    missing = {}
    for (plan, watched, games), by_games in zip(runs, known, strict=True):
        if games not in by_games:
            starts = [done for done in by_games if done < games and not done % plan.games_per_deal]
            rest = range(max(starts, default=0), games)
            missing[id(by_games), games] = by_games, table_work(plan, watched), rest
    if missing:
        runner.expect(sum(len(rest) for *_, rest in missing.values()))
        played = runner.totals([(work, rest) for _, work, rest in missing.values()], estimate)
        for (by_games, _, rest), totals in zip(missing.values(), played, strict=True):
            by_games[rest.stop] = by_games[rest.start] + totals if rest.start else totals
    return [by_games[run.games] for run, by_games in zip(runs, known, strict=True)]


def play_trials(
    runner: Runner,
    tables: Mapping[Key, tuple[Plan, int]],
    watched: Watched = "comebacks",
    skill_share: float = 0.3,
) -> dict[Key, Trial]:
    """Each plan for so many games, and for `skill_share` as many again to measure skill."""
    runs = {}
    for key, (plan, games) in tables.items():
        runs[key, "totals"] = Run(plan, watched, games)
        if skill_share:
            fewer = max(FEWEST_GAMES, round(games * skill_share))
            runs[key, "skill"] = Run(skill_plan(plan), "endings", fewer)
        if watched == "comebacks" and skill_share and intent_of(plan.deck).child_wins:
            runs[key, "child"] = Run(reseated(plan, ["child", JUDGE]), "endings", games)
    totals = dict(zip(runs, totals_of(runner, list(runs.values())), strict=True))
    return {
        key: Trial(
            plan, totals[key, "totals"], totals.get((key, "skill")), totals.get((key, "child"))
        )
        for key, (plan, _) in tables.items()
    }


def play_tables(runner: Runner, plans: Mapping[Key, Plan], games: int | None) -> dict[Key, Trial]:
    """The trials by which goals are judged, wherever they are judged."""
    trials: dict[Key, Trial] = {}
    for key, plan in plans.items():
        usual = trial_games(plan, games)
        for count in looks(plan, games, usual):
            trials |= play_trials(runner, {key: (plan, count)})
            is_open = Goal.is_unclear if count < usual else Goal.lacks_games
            if not any(is_open(goal, trials[key]) for goal in goals_of(plan)):
                break
    return trials


def describe_table(names: list[str], with_size: bool = True) -> Message:
    if len(set(names)) > 1:
        return Message("design.seats_rotated", "{strategies}, seats rotated", strategies=names)
    seated = Message("design.in_every_seat", "{strategy} in every seat", strategy=names[0])
    if not with_size:
        return seated
    return Message("design.table", "{count} players, {seated}", count=len(names), seated=seated)


def describe_games(trial: Trial) -> Message:
    return Message(
        "design.games",
        "{games}, {table}, seed {seed}",
        games=count_of_games(trial.plan, trial.totals.games),
        table=describe_table(trial.plan.names),
        seed=trial.plan.seed,
    )


def settings_data(plan: Settings, games: int) -> dict[str, object]:
    return {
        "games": games,
        "seed": plan.seed,
        "players": plan.players,
        "strategies": [{"name": name} for name in plan.names],
        "deck": {"name": plan.deck.name, "cards": len(plan.deck)},
        "rules": dict(vars(plan.rules)),
        "variant": plan.variant and plan.variant.name,
    }


def first_stem(plan: Plan) -> str:
    """For the names of files that are about this deck, without what earlier advice added."""
    stem = Path(plan.deck.name).stem if plan.deck_flags else plan.deck.name
    stem = re.sub(r"[^\w-]", "-", stem).lstrip("-")
    return re.split("-balanced|-rules", stem)[0] or "deck"


def named_strategies(plan: Plan) -> list[str]:
    """Without the repeats that only fill the last seats."""
    names = [entrant.source or entrant.name for entrant in plan.entrants]
    while len(names) > 1 and names[-1] == names[-2]:
        names.pop()
    return names


def report_command(
    plan: Plan,
    *more: str,
    rules: Mapping[int, Rules] | None = None,
    deck_flags: Sequence[str] | None = None,
) -> str | None:
    """None if the deck or a strategy was made in Python. Defaults are left unsaid.

    `rules`, by the number of players, and `deck_flags` take the place of the plan's own.
    """
    if plan.flags() is None:
        return None
    words = ["cardsim", "report", *(deck_flags or plan.deck_flags or ())]
    if named_strategies(plan) != [JUDGE]:
        words += ["--strategies", ",".join(named_strategies(plan))]
    if rules is None:
        rules = {size: plan.rules_for(size) for size in range(MIN_PLAYERS, MAX_PLAYERS + 1)}
    house_rules = {players: plan.deck._rules_for(players) for players in rules}
    words += rule_flags(overrides_between(house_rules, rules).settings)
    if plan.seed:
        words += ["--seed", str(plan.seed)]
    return shell_command([*words, *more])
