"""The rules as players read them at the table, with the designer's switches worked in."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from cardsim._common.messages import Message
from cardsim._design.judging.phrases import players_listed
from cardsim._game.rules import Rules

_DICE = (6, 8, 10, 12, 20)  # Those that a player is likely to own.


class Rule(NamedTuple):
    words: Message
    is_house_rule: bool


def _sentences(rules: Rules) -> dict[str, list[Message | None]]:
    """By heading. A rule keeps its place under any switches, and is None where it does not hold."""

    def if_(holds: bool, code: str, otherwise: str | None = None) -> Message | None:
        return Message(code) if holds else Message(otherwise) if otherwise else None

    is_full, on_stock = rules.mode == "full", rules.ending == "stock"
    is_counted = is_full and rules.at_cap == "count"
    # The usual limit is only there to end a simulation.
    has_limit = is_counted or (is_full and rules.max_rounds != Rules().max_rounds)
    last_round = if_(rules.last_round == "drew", "print.all_who_drew", "print.only_full_hands")
    return {
        "print.setting_up": [Message("print.shuffle"), Message("print.leader")],
        "print.a_round": [
            Message("print.roll"),
            Message("print.draw", count=rules.hand_size),
            Message("print.lay"),
            if_(rules.concede == "any-time", "print.fold_any_time", "print.fold_when_unable"),
            if_(rules.laps == "one", "print.one_lap", "print.many_laps"),
            Message("print.take"),
        ],
        "print.a_tie": [
            Message("print.tie_draw"),
            if_(rules.tie_penalty == "die", "print.penalty_die", "print.penalty_card"),
            Message("print.tie_again"),
        ],
        "print.stock_runs_out": [
            last_round if on_stock else None,
            if_(on_stock, "print.stock_ends", "print.hands_end"),
            if_(is_full, "print.play_on", "print.game_over"),
        ],
        "print.winning": [
            None if is_full else if_(rules.count_hands, "print.count_hands", "print.count_pile"),
            if_(is_full, "print.all_cards"),
            Message("print.last_round", round=rules.max_rounds) if has_limit else None,
            if_(is_counted, "print.count_at_limit", "print.no_winner") if has_limit else None,
        ],
    }


def rule_book(tables: Mapping[int, Rules]) -> Iterator[tuple[Message, list[Rule]]]:
    """Each heading with its rules. One that does not hold at every table says where it does."""
    told = {players: _sentences(rules) for players, rules in tables.items()}
    for heading, places in _sentences(Rules()).items():
        rules = []
        for place, usual in enumerate(places):
            where: dict[Message, list[int]] = {}
            for players, its in told.items():
                if sentence := its[heading][place]:
                    where.setdefault(sentence, []).append(players)
            for sentence, counts in where.items():
                is_house_rule = sentence != usual
                if len(counts) < len(tables):
                    sentence = Message("print.at_tables", at=players_listed(counts), rule=sentence)
                rules.append(Rule(sentence, is_house_rule))
        yield Message(heading), rules


def how_to_roll(faces: int) -> Message:
    sides = next((each for each in _DICE if each >= faces), None)
    if sides is None:
        return Message("print.draw_lots", faces=faces)
    return Message("print.die" if sides == faces else "print.roll_again", sides=sides, faces=faces)
