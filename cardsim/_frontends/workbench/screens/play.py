"""A game against built-in strategies. The page is made from the person's view alone."""

import base64
import secrets
from typing import Any

from cardsim._analysis import draw
from cardsim._common import Data, check_choice, number_text, said
from cardsim._game import MAX_SEED
from cardsim._measure import JUDGE
from cardsim._research.positions.evaluation import review
from cardsim._research.positions.reviewed import Review
from cardsim._running import LiveGame, Person, Plan, make_plan
from cardsim._strategies import BUILT_IN, Move, StrategyLike, make_strategy

from ..bench import Bench, Form
from ..draft import Draft


class Sitting:
    """A game with the draft as it was dealt. A move is taken back by playing the others again."""

    def __init__(self, draft: Draft, plan: Plan, seat: int, moves: list[Move]) -> None:
        self.draft = draft
        self.plan = plan
        self.seat = seat
        self.moves = list[Move]()
        self.name = secrets.token_hex(4)  # In its pictures' addresses.
        self.game = LiveGame(plan, make_strategy(JUDGE))
        self.game.news()  # The opening lines name the seed, from which every hand could be told.
        self.earlier: list[str] = []
        self.news: list[str] = []  # Since the person's last move.
        self._play_on()
        for move in moves:
            self.play(move)

    def _play_on(self) -> None:
        self.view = self.game.next_decision()  # None once the game is over.
        self.turn = secrets.token_hex(4)  # Each form names the turn that it was shown for.
        self.earlier += self.news
        self.news = self.game.news()

    def play(self, move: Move) -> None:
        self.moves.append(move)
        self.game.play(move)
        self._play_on()


def view(bench: Bench) -> Data:
    chances = bench.result("hint") or {}
    return {
        "chances": chances,
        "best": next(iter(chances), None),
        "sitting": bench.kept.get("play"),
        "judge": JUDGE,
        "number": number_text,
    }


def _seat(bench: Bench, sitting: Sitting) -> None:
    bench.kept["play"] = sitting
    bench.stop("hint")
    bench.stop("review")


def on_deal(bench: Bench, form: Form) -> None:
    lineup: list[StrategyLike] = [*filter(None, form.getlist("rival"))]
    for rival in lineup:  # Any other name could be a file of code. The last needs a target.
        check_choice(said("Against"), rival, tuple(BUILT_IN)[:-1])
    lineup.insert(seat := 0 if form["seat"] == "first" else len(lineup), Person())
    plan = make_plan(lineup, bench.draft.deck, None, secrets.randbelow(MAX_SEED), "fixed")
    _seat(bench, Sitting(bench.draft, plan, seat, []))


def _shown(bench: Bench, form: Form) -> Sitting | None:
    """None if the game has gone on since the form was shown."""
    sitting: Sitting | None = bench.kept.get("play")
    return sitting if sitting and sitting.turn == form["turn"] else None


def on_move(bench: Bench, form: Form) -> None:
    if (sitting := _shown(bench, form)) and sitting.view:
        for move in sitting.view.legal_moves:
            if move.number == int(form["move"]):
                bench.stop("hint")
                sitting.play(move)


def on_take_back(bench: Bench, form: Form) -> None:
    if sitting := _shown(bench, form):
        _seat(bench, Sitting(sitting.draft, sitting.plan, sitting.seat, sitting.moves[:-1]))


def on_hint(bench: Bench, form: Form) -> None:
    if (sitting := _shown(bench, form)) and sitting.view:
        judge = sitting.game.chances()
        bench.ask("hint", lambda **_: judge(), lambda now: True)


def on_review(bench: Bench, form: Form) -> None:
    if not (sitting := _shown(bench, form)) or sitting.view:
        return
    record = sitting.game.record()

    def work(**options: Any) -> tuple[Review, str]:
        found = review(record, seat=sitting.seat, **options)
        return found, base64.b64encode(draw(found, "svg")["chances.svg"]).decode()

    bench.ask("review", work, lambda now: True)
