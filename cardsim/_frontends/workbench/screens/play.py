"""A game against built-in strategies. The page is made from the person's view alone."""

import secrets
from dataclasses import dataclass, field
from typing import Any

from cardsim._common.errors import input_error
from cardsim._common.formatting import number_text
from cardsim._design.measuring.lineups import JUDGE
from cardsim._frontends.workbench.bench import Bench, Form
from cardsim._game.rules import MAX_PLAYERS
from cardsim._running.plan import MAX_SEED, make_plan
from cardsim._running.records.live_game import LiveGame, Person
from cardsim._strategies.api.plain_view import Move, View
from cardsim._strategies.lookup import BUILT_IN, StrategyLike, make_strategy

_MOST_LINES = 300


@dataclass
class Sitting:
    game: LiveGame
    rival: str
    players: int
    seat: int
    view: View | None = None  # None once the game is over.
    turn: int = 0
    hint: Move | None = None
    news: list[str] = field(default_factory=list)  # Since the person's last move.
    earlier: list[str] = field(default_factory=list)

    def play_on(self) -> None:
        self.view, self.hint, self.turn = self.game.next_decision(), None, self.turn + 1
        self.earlier = [*self.earlier, *self.news][-_MOST_LINES:]
        self.news = self.game.news()[-_MOST_LINES:]


def view(bench: Bench) -> dict[str, Any]:
    return {
        "sitting": bench.kept.get("play"),
        "strategies": [*BUILT_IN],
        "judge": JUDGE,
        "number": number_text,
    }


def _deal(bench: Bench, form: Form) -> None:
    rival, players = form["rival"], min(MAX_PLAYERS, int(form["players"]))
    if rival not in BUILT_IN:  # Any other name could be a file of code.
        raise input_error("strategy.unknown", name=rival, hint=None)
    lineup: list[StrategyLike] = [rival] * (players - 1)
    lineup.insert(seat := 0 if form["seat"] == "first" else len(lineup), Person())
    plan = make_plan(lineup, bench.draft.deck, None, secrets.randbelow(MAX_SEED), "fixed")
    sitting = Sitting(LiveGame(plan, make_strategy(JUDGE)), rival, players, seat)
    sitting.game.news()  # The opening lines name the seed, from which every hand could be told.
    sitting.play_on()
    bench.kept["play"] = sitting


def _waiting(bench: Bench, form: Form) -> Sitting | None:
    """None for a second click on a move that has been made."""
    sitting: Sitting | None = bench.kept.get("play")
    return sitting if sitting and sitting.view and sitting.turn == int(form["turn"]) else None


def _move(bench: Bench, form: Form) -> None:
    if (sitting := _waiting(bench, form)) and sitting.view:
        for move in (n for n in sitting.view.legal_moves if n.number == int(form["move"])):
            sitting.game.play(move)
            sitting.play_on()


def _hint(bench: Bench, form: Form) -> None:
    if sitting := _waiting(bench, form):
        sitting.hint = sitting.game.hint()


ACTIONS = {"deal": _deal, "move": _move, "hint": _hint}
