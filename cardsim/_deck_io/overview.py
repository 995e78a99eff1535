"""What a deck holds, for people and as data."""

from collections import Counter

from cardsim._common import Data, Message, Option, local
from cardsim._document import Block, Cell, Drawing, Row, Table, as_text
from cardsim._game import (
    MAX_PLAYERS,
    MIN_PLAYERS,
    Deck,
    card_labels,
    changed_switches,
    describe_shape,
    intent_of,
    json_number,
)

from .reading.reader import Reading
from .writing import faces_of


def _most_players(deck: Deck) -> int:
    for players in range(MAX_PLAYERS, MIN_PLAYERS - 1, -1):
        if players * deck._rules_for(players).hand_size <= len(deck):
            return players
    return 0


def deck_data(reading: Reading) -> Data:
    deck = reading.deck
    left_out = reading.table.roles.left_out if reading.table else {}
    return {
        "attributes": list(deck.attributes),
        "die": list(deck.die),
        "elements": Counter(card.element for card in deck.cards),
        "tiers": list(deck.tiers),
        "max_players": _most_players(deck),
        "rules": vars(deck.rules),
        "ignored_columns": [column.title for column in left_out],
        "cards": [
            {
                "name": card.name,
                "label": label,
                "element": card.element,
                "tier": card.tier,
                "values": list(map(json_number, card.values)),
                "row": card.row,
                "sheet": card.sheet,
            }
            for card, label in zip(deck.cards, card_labels(deck), strict=True)
        ],
    }


def deck_text(reading: Reading) -> str:
    deck = reading.deck
    elements: Block = _counts(Message("Element"), [card.element for card in deck.cards])
    if len(deck.elements) == len(deck):
        elements = Message("Each card is its own element.")
    tiers = _counts(
        Message("Tier, weakest first"),
        sorted((card.tier for card in deck.cards if card.tier), key=deck.tiers.index),
    )
    attributes = Table([_attribute_row(deck, name) for name in deck.attributes])
    remarks = [_enough_for(deck)]
    if switches := changed_switches(deck.rules) + deck._history.table_rules.settings:
        remarks.append(Message("House rules: {switches}.", switches=switches))
    if goals := [
        Option(name, value) for name, value in intent_of(deck).given().items() if name != "lang"
    ]:
        remarks.append(Message("Goals and limits: {options:sentences}", options=goals))
    # They hold flags to copy, so their lines are not wrapped.
    unwrapped = Drawing(list(map(str, remarks + reading.account())))
    return as_text([describe_shape(deck), elements, tiers, attributes, unwrapped])


def _counts(heading: Message, labels: list[str]) -> Table:
    cards = Message("deck.heading_cards", "Cards")
    return Table([{heading: label, cards: count} for label, count in Counter(labels).items()])


def _attribute_row(deck: Deck, name: str) -> Row:
    index = deck.attributes.index(name)
    values = [card.values[index] for card in deck.cards]
    mean = sum(values) / len(values)
    decimals = max(2, len(str(deck.scale)))
    return {
        Message("Attribute"): name,
        Message("Lowest"): min(values),
        Message("Mean"): Cell(local(f"{mean:.{decimals}f}"), float(mean)),
        Message("Highest"): max(values),
        Message("Die faces"): ", ".join(faces_of(deck, name)) or Message("none"),
    }


def _enough_for(deck: Deck) -> Message:
    most = _most_players(deck)
    hand_size = deck._rules_for(most or MIN_PLAYERS).hand_size
    if not most:
        return Message(
            "deck.too_small",
            "Too small to play: {players} players need {count} card.",
            "Too small to play: {players} players need {count} cards.",
            players=MIN_PLAYERS,
            count=MIN_PLAYERS * hand_size,
        )
    return Message(
        "deck.enough_for",
        "Enough for up to {count} player, with hands of {hand_size}.",
        "Enough for up to {count} players, with hands of {hand_size}.",
        count=most,
        hand_size=hand_size,
    )
