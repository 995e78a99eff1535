"""A game against built-in strategies. The page is made from the person's view alone."""

import base64
import secrets
from dataclasses import dataclass, field
from typing import Any

from cardsim._analysis.plots.files import draw
from cardsim._common.errors import input_error
from cardsim._common.formatting import number_text
from cardsim._common.messages import language
from cardsim._frontends.workbench.bench import Bench, Form
from cardsim._game.rules import MAX_PLAYERS
from cardsim._measure.trials import JUDGE
from cardsim._research.positions.evaluation import review
from cardsim._research.positions.reviewed import Review
from cardsim._running.plan import MAX_SEED, make_plan
from cardsim._running.records.replaying import LiveGame, Person
from cardsim._strategies.api.plain_view import View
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
    news: list[str] = field(default_factory=list)  # Since the person's last move.
    earlier: list[str] = field(default_factory=list)

    def play_on(self) -> None:
        self.view, self.turn = self.game.next_decision(), self.turn + 1
        self.earlier = [*self.earlier, *self.news][-_MOST_LINES:]
        self.news = self.game.news()[-_MOST_LINES:]


def view(bench: Bench) -> dict[str, Any]:
    hint = bench.asked.get("hint")
    chances = (hint and hint.task.result) or {}
    return {
        "hint": hint,
        "chances": chances,
        "best": next(iter(chances), None),
        "review": bench.asked.get("review"),
        "sitting": bench.kept.get("play"),
        "strategies": [*BUILT_IN],
        "judge": JUDGE,
        "number": number_text,
    }


def _deal(bench: Bench, form: Form) -> None:
    rival, players = form["rival"], min(MAX_PLAYERS, int(form["players"]))
    if rival not in BUILT_IN:  # Any other name could be a file of code.
        raise input_error(
            "strategy.unknown",
            "There is no strategy called {name!r}. {hint} `cardsim strategies` lists them.",
            name=rival,
            hint=None,
        )
    lineup: list[StrategyLike] = [rival] * (players - 1)
    lineup.insert(seat := 0 if form["seat"] == "first" else len(lineup), Person())
    plan = make_plan(lineup, bench.draft.deck, None, secrets.randbelow(MAX_SEED), "fixed")
    sitting = Sitting(LiveGame(plan, make_strategy(JUDGE)), rival, players, seat)
    sitting.game.news()  # The opening lines name the seed, from which every hand could be told.
    sitting.play_on()
    bench.kept["play"] = sitting
    bench.stop("hint")
    bench.stop("review")


def _waiting(bench: Bench, form: Form) -> Sitting | None:
    """None for a second click on a move that has been made."""
    sitting: Sitting | None = bench.kept.get("play")
    return sitting if sitting and sitting.view and sitting.turn == int(form["turn"]) else None


def _move(bench: Bench, form: Form) -> None:
    if (sitting := _waiting(bench, form)) and sitting.view:
        for move in (n for n in sitting.view.legal_moves if n.number == int(form["move"])):
            bench.stop("hint")
            sitting.game.play(move)
            sitting.play_on()


def _hint(bench: Bench, form: Form) -> None:
    if sitting := _waiting(bench, form):
        judge = sitting.game.chances()
        bench.ask("hint", lambda **_: judge())


def _review(bench: Bench, form: Form) -> None:
    sitting: Sitting | None = bench.kept.get("play")
    if sitting is None or sitting.view:
        return
    record, lang = sitting.game.record(), language()

    def work(**options: Any) -> tuple[Review, str]:
        found = review(record, seat=sitting.seat, lang=lang, **options)
        return found, base64.b64encode(draw(found, "svg")["chances.svg"]).decode()

    bench.ask("review", work)


ACTIONS = {"deal": _deal, "move": _move, "hint": _hint, "review": _review}
