"""A game as text, as one player sees it."""

from collections.abc import Iterable

from cardsim._common.errors import input_error
from cardsim._common.text import printable
from cardsim._frontends.envs.games import Games
from cardsim._frontends.envs.kernels import GOING_ON, TRUNCATED
from cardsim._strategies.api.plain_view import CardInPlay, Move, View

RENDER_MODES = ("ansi", "human")


def check_render_mode(render_mode: str | None) -> None:
    if render_mode not in (None, *RENDER_MODES):
        raise input_error(
            "envs.bad_render_mode",
            "render_mode must be ansi, human or None, not {given}.",
            given=repr(render_mode),
        )


def render(games: Games, entry: int, render_mode: str | None) -> str | None:
    """For a player who is to move, or whose game has ended. "human" prints the text."""
    if render_mode is None:
        raise input_error(
            "envs.no_render_mode",
            "To render, make the environment with render_mode='ansi' or 'human'.",
        )
    seen = games.observe(entry)
    if seen.standings[0] == GOING_ON:
        text = "\n".join(map(printable, _lines(games.movers_view())))
    elif seen.standings[0] == TRUNCATED:
        text = "The game is unfinished: it reached max_rounds."
    else:
        result = {0: "lost", 1: "won"}.get(seen.win_shares[0], "shared the win in")
        text = f"Seat {seen.seats[0]} has {result} the game."
    if render_mode == "ansi":
        return text
    print(text, end="\n\n")
    return None


def _lines(view: View) -> Iterable[str]:
    target = "" if view.opens else f" Target: {view.target}."
    stock = "" if view.own_piles else f" Stock: {view.stock_size}."
    yield f"Round {view.round}. Seat {view.leader} rolled {view.face}: {view.attribute}.{stock}"
    for turn in view.turns:
        cards = _cards(turn.cards) or "a card"
        deed = {"lay": f"laid {cards}", "fold": f"folded {cards}", "pass": "passed"}[turn.kind]
        yield f"  Seat {turn.seat} {deed}."
    for seat in range(view.players):
        standing = f"total {view.totals[seat]}" if view.in_round[seat] else "out"
        sizes = f"hand {view.hand_sizes[seat]}, pile {view.pile_sizes[seat]}"
        yield f"Seat {seat}: {sizes}, {standing}."
    yield f"Seat {view.seat} is to move, holding {_cards(view.hand) or 'nothing'}.{target}"
    for move in view.legal_moves:
        yield f"{move.number:5}  {_move(move)}"


def _cards(cards: Iterable[CardInPlay]) -> str:
    return ", ".join(f"{card.name} ({card.element} {card.value})" for card in cards)


def _move(move: Move) -> str:
    total = f": total {move.total}" if move.kind == "lay" else ""
    return f"{move.kind} {', '.join(card.name for card in move.cards)}{total}".rstrip()
