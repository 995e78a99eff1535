"""The rules as players read them at the table, with the designer's switches worked in."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from cardsim._common import Message
from cardsim._game import Rules

from ..phrases import players_listed

DICE = (6, 8, 10, 12, 20)  # Those that a player is likely to own.
_MATCH = Message("A match")
_NO_WINNER = Message(
    "Count rounds from the start of the game. If the stock has not run out by then, finish it "
    "first. A game that is stopped has no winner.",
)
# A rule keeps its place under any switches, and is None where it does not hold.
Section = list[Message | None]


class Rule(NamedTuple):
    words: Message
    is_house_rule: bool


def _sentences(rules: Rules) -> dict[Message, Section]:
    """By heading."""
    return {
        Message("Setting up"): [
            Message("Shuffle the cards and put them face down. This is the stock."),
            Message(
                "The youngest player leads the first round. Turns always go clockwise, starting "
                "with the leader.",
            ),
        ],
        Message("A round"): _round(rules),
        Message("A tie"): _tie(rules),
        Message("When the stock runs out"): _end_of_stock(rules),
        Message("Who wins"): _winning(rules),
        _MATCH: _match(rules),
    }


def _round(rules: Rules) -> Section:
    if rules.concede == "any-time":
        fold = Message(
            "If you cannot reach that total, or would rather not, fold: put any one card "
            "face down, and you are out of the round. The first player to move may not "
            "fold.",
        )
    else:
        fold = Message(
            "If you can reach that total, you must lay. If you cannot, fold: put any one "
            "card face down, and you are out of the round.",
        )
    if rules.laps == "one":
        laps = Message("Each player moves only once in a round.")
    else:
        laps = Message(
            "The turn keeps going round those still in. Either pass, or add cards of the "
            "element that you laid, so that your total is at least the highest on the "
            "table. If you pass while behind, you are out; if you pass while on top, you "
            "may still answer later. Stop when everyone still in has passed since the "
            "last card was laid. A player left alone may still add cards, to win them.",
        )
    return [
        Message(
            "The leader rolls the die. In this round, only that attribute counts on every card.",
        ),
        Message(
            "print.draw",
            "One after another, players draw until they hold {count} card, and keep their "
            "hands hidden.",
            "One after another, players draw until they hold {count} cards, and keep their "
            "hands hidden.",
            count=rules.hand_size,
        ),
        Message(
            "The first player to move lays one or more cards of one element face up, and adds "
            "up their values. Each later player lays cards of any one element, whose total "
            "must equal or beat the highest on the table.",
        ),
        fold,
        laps,
        Message(
            "The highest total wins. The winner puts every card played, face up or face down, "
            "on their own pile, and leads the next round.",
        ),
    ]


def _tie(rules: Rules) -> Section:
    if rules.tie_penalty == "die":
        penalty = Message(
            "If it is of another element, the number on the die is subtracted.",
        )
    else:
        penalty = Message("If it is of another element, its value is subtracted.")
    return [
        Message(
            "If several players share the highest total, each in turn draws a card from the "
            "stock and shows it. If it is of the element that they laid, its value is added "
            "to their total.",
        ),
        penalty,
        Message(
            "The highest of these totals wins the round, and the drawn cards too. Those who "
            "still share it draw again. A player with nothing to draw keeps their total; if "
            "none of them can draw, the one whose turn came first wins.",
        ),
    ]


def _end_of_stock(rules: Rules) -> Section:
    if rules.ending != "stock":
        last_round = None
    elif rules.last_round == "drew":
        last_round = Message(
            "If the stock runs out while players are drawing, only those who drew at least one "
            "card play that round.",
        )
    else:
        last_round = Message(
            "If the stock runs out while players are drawing, only those with a full hand play "
            "that round. If nobody has one, the round is not played.",
        )
    if last_round:
        ending = Message(
            "No round begins from a stock of fewer than two cards. A single last card "
            "goes to the pile of the last round's winner.",
        )
    else:
        ending = Message(
            "Play on with the cards in your hands, until fewer than two players hold any. "
            "Everyone who holds a card plays each round. If the leader has none, the next "
            "player moves first.",
        )
    if rules.mode == "full":
        afterwards = Message(
            "Then shuffle your pile and play on, keeping your hand. From now on you draw "
            "from your own pile, in a tie too, and shuffle it after each round that you "
            "win. Everyone who holds a card after drawing plays the round. With no cards "
            "left at all, you are out of the game.",
        )
    else:
        afterwards = Message("Then the game is over.")
    return [last_round, ending, afterwards]


def _winning(rules: Rules) -> Section:
    if rules.mode != "full":
        if rules.count_hands:
            most_cards = Message(
                "The player with the most cards wins, counting pile and hand together. "
                "Players who have equally many share the win.",
            )
        else:
            most_cards = Message(
                "The player with the most cards in their pile wins; cards in hand do not "
                "count. Players who have equally many share the win.",
            )
        return [most_cards, None, None, None]
    all_cards = Message("A player who has all the cards wins.")
    if rules.at_cap == "count":
        at_limit = Message(
            "Count rounds from the start of the game. If the stock has not run out by "
            "then, finish it first. When you stop, the player with the most cards in pile "
            "and hand together wins. Players who have equally many share the win.",
        )
    elif rules.max_rounds != Rules().max_rounds:
        at_limit = _NO_WINNER
    else:  # The usual limit is only there to end a simulation.
        return [None, all_cards, None, None]
    return [
        None,
        all_cards,
        Message("Stop after round {round:,}.", round=rules.max_rounds),
        at_limit,
    ]


def _match(rules: Rules) -> Section:
    if rules.match == "players":
        games = Message("Play as many games as there are players.")
    elif rules.match == 1:
        games = Message("Play a single game.")
    else:
        games = Message(
            "print.games", "Play {count} game.", "Play {count} games.", count=rules.match
        )
    stopped = Message("If any game has no winner, neither has the match.")
    return [
        games,
        Message(
            "After each game, write on the score sheet how many cards counted for each player, "
            "and shuffle all the cards into a new stock. The player to the left of the one who "
            "began that game begins the next.",
        ),
        Message(
            "After the last game, add up the scores. The highest sum wins the match, and players "
            "with equal sums share the win.",
        ),
        stopped if _NO_WINNER in _winning(rules) else None,
    ]


def rule_book(tables: Mapping[int, Rules]) -> dict[Message, list[Rule]]:
    """The rules under each heading. One that does not hold at every table says where it does."""
    by_table = {players: _sentences(rules) for players, rules in tables.items()}
    book: dict[Message, list[Rule]] = defaultdict(list)
    for heading, usual_sentences in _sentences(Rules()).items():
        for place, usual in enumerate(usual_sentences):
            tables_with = defaultdict(list)
            for players, sentences in by_table.items():
                if sentence := sentences[heading][place]:
                    tables_with[sentence].append(players)
            for sentence, counts in tables_with.items():
                is_house_rule = sentence != usual
                if len(counts) < len(tables):
                    sentence = Message(
                        "With {at}: {rule}",
                        at=players_listed(counts),
                        rule=sentence,
                    )
                book[heading].append(Rule(sentence, is_house_rule))
    if all(rules.match == 1 for rules in tables.values()):
        del book[_MATCH]
    return book


def how_to_roll(faces: int) -> Message:
    if faces in DICE:
        return Message(
            "Use a die with {sides} sides. Each number stands for an attribute:",
            sides=faces,
        )
    if faces > max(DICE):
        return Message(
            "In place of a die, draw one of {faces} numbered slips and put it back. Each number "
            "stands for an attribute:",
            faces=faces,
        )
    return Message(
        "Use a die with {sides} sides, and roll again if it shows more than {faces}. Each "
        "number stands for an attribute:",
        sides=min(sides for sides in DICE if sides > faces),
        faces=faces,
    )
