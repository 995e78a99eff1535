"""What a deck holds, for people and as data."""

from collections import Counter
from typing import Any

from cardsim._common.formatting import exact
from cardsim._common.messages import Message, Option, local, said
from cardsim._common.text import aligned, printable
from cardsim._deck_io.reading.reader import Reading
from cardsim._deck_io.writing import faces_of
from cardsim._game.cards import json_number
from cardsim._game.deck import Deck, card_labels, describe_shape, intent_of
from cardsim._game.rules import MAX_PLAYERS, MIN_PLAYERS, changed_switches


def _most_players(deck: Deck) -> int:
    for players in range(MAX_PLAYERS, MIN_PLAYERS - 1, -1):
        if players * deck._rules_for(players).hand_size <= len(deck):
            return players
    return 0


def deck_data(reading: Reading) -> dict[str, Any]:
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
    lines = [describe_shape(deck), ""]
    if len(deck.elements) == len(deck):
        lines += Message("deck.own_elements", "Each card is its own element."), ""
    else:
        heading = Message("deck.heading_element", "Element")
        lines += _count_lines(heading, deck.elements, Counter(card.element for card in deck.cards))
    if deck.tiers:
        heading = Message("deck.heading_tier", "Tier, weakest first")
        lines += _count_lines(heading, deck.tiers, Counter(card.tier for card in deck.cards))
    lines += *_attribute_lines(deck), "", _enough_for(deck)
    if switches := changed_switches(deck.rules) + deck._history.table_rules.settings:
        lines.append(Message("deck.house_rules", "House rules: {switches}.", switches=switches))
    if goals := [
        Option(name, value) for name, value in intent_of(deck).given().items() if name != "lang"
    ]:
        lines.append(Message("deck.intent", "Goals and limits: {options:sentences}", options=goals))
    return "\n".join(printable(str(line)) for line in lines + reading.account())


def _count_lines(heading: Message, names: tuple[str, ...], counts: Counter[Any]) -> list[str]:
    rows = [[name, local(f"{counts[name]:,}")] for name in names]
    return [*aligned([[heading, Message("deck.heading_cards", "Cards")], *rows], right={1}), ""]


def _attribute_lines(deck: Deck) -> list[str]:
    rows = [
        [
            said("deck.heading_attribute", "Attribute"),
            said("deck.heading_lowest", "Lowest"),
            said("deck.heading_mean", "Mean"),
            said("deck.heading_highest", "Highest"),
            said("deck.heading_faces", "Die faces"),
        ]
    ]
    decimals = max(2, len(str(deck.scale)))
    for index, name in enumerate(deck.attributes):
        values = [card.values[index] for card in deck.cards]
        mean = local(f"{sum(values) / len(values):.{decimals}f}")
        faces = ", ".join(faces_of(deck, name)) or said("deck.no_faces", "none")
        rows.append([name, exact(min(values)), mean, exact(max(values)), faces])
    return aligned(rows, right={1, 2, 3})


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
    if most == MIN_PLAYERS:
        return Message(
            "deck.enough_for",
            "Enough for {count} player, with hands of {hand_size}.",
            "Enough for {count} players, with hands of {hand_size}.",
            count=most,
            hand_size=hand_size,
        )
    return Message(
        "deck.enough_for_range",
        "Enough for {fewest} to {count} player, with hands of {hand_size}.",
        "Enough for {fewest} to {count} players, with hands of {hand_size}.",
        fewest=MIN_PLAYERS,
        count=most,
        hand_size=hand_size,
    )
