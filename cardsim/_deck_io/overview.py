"""What a deck holds, for people and as data."""

from collections import Counter
from typing import Any

from cardsim._common.formatting import exact
from cardsim._common.messages import Message, Option, local
from cardsim._common.text import aligned, printable
from cardsim._deck_io.reading.reader import Reading
from cardsim._game.cards import json_number
from cardsim._game.deck import Deck, card_labels, describe_shape, intent_of
from cardsim._game.rules import MAX_PLAYERS, MIN_PLAYERS, changed_switches

_ELEMENTS_SHOWN = 24


def _most_players(deck: Deck) -> int:
    tables = range(MIN_PLAYERS, MAX_PLAYERS + 1)
    return max((n for n in tables if n * deck._rules_for(n).hand_size <= len(deck)), default=0)


def deck_data(reading: Reading) -> dict[str, Any]:
    deck = reading.deck
    return {
        "attributes": list(deck.attributes),
        "die": list(deck.die),
        "elements": Counter(card.element for card in deck.cards),
        "tiers": list(deck.tiers),
        "max_players": _most_players(deck),
        "rules": vars(deck.rules),
        "ignored_columns": [title for title, _ in reading.left_out],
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
    sizes = Counter(card.element for card in deck.cards)
    elements = [[name, local(f"{size:,}")] for name, size in list(sizes.items())[:_ELEMENTS_SHOWN]]
    header = [Message("deck.heading_element", "Element"), Message("deck.heading_cards", "Cards")]
    element_lines: list[str | Message] = [*aligned([header, *elements], right={1})]
    if len(sizes) == len(deck):
        element_lines = [Message("deck.own_elements", "Each card is its own element.")]
    elif len(sizes) > len(elements):
        element_lines.append(
            Message("deck.more", "and {count:,} more", count=len(sizes) - len(elements))
        )
    if deck.tiers:
        in_tier = Counter(card.tier for card in deck.cards)
        tiers = [[tier, local(f"{in_tier[tier]:,}")] for tier in deck.tiers]
        header = [
            Message("deck.heading_tier", "Tier, weakest first"),
            Message("deck.heading_cards", "Cards"),
        ]
        element_lines += ["", *aligned([header, *tiers], right={1})]

    figures = [
        Message("deck.heading_lowest", "Lowest"),
        Message("deck.heading_mean", "Mean"),
        Message("deck.heading_highest", "Highest"),
    ]
    first, last, none = [
        Message("deck.heading_attribute", "Attribute"),
        Message("deck.heading_faces", "Die faces"),
        Message("deck.no_faces", "none"),
    ]
    attributes: list[list[str | Message]] = [[first, *figures, last]]
    for position, name in enumerate(deck.attributes):
        values = [card.values[position] for card in deck.cards]
        faces = ", ".join(str(face) for face, each in enumerate(deck.die, 1) if each == name)
        mean = f"{sum(values) / len(values):.{max(2, len(str(deck.scale)))}f}"
        attributes.append(
            [name, exact(min(values)), local(mean), exact(max(values)), faces or none]
        )

    most = _most_players(deck)
    hand_size = deck._rules_for(most or MIN_PLAYERS).hand_size
    wording = (
        Message(
            "deck.enough_for_range",
            "Enough for {fewest} to {count} player, with hands of {hand_size}.",
            "Enough for {fewest} to {count} players, with hands of {hand_size}.",
        )
        if most > MIN_PLAYERS
        else Message(
            "deck.enough_for",
            "Enough for {count} player, with hands of {hand_size}.",
            "Enough for {count} players, with hands of {hand_size}.",
        )
    )
    enough = wording.with_values(fewest=MIN_PLAYERS, count=most, hand_size=hand_size)
    if not most:
        enough = Message(
            "deck.too_small",
            "Too small to play: {players} players need {count} card.",
            "Too small to play: {players} players need {count} cards.",
            players=MIN_PLAYERS,
            count=MIN_PLAYERS * hand_size,
        )
    table = aligned(attributes, right={1, 2, 3})
    lines = [describe_shape(deck), "", *element_lines, "", *table, "", enough]
    if switches := changed_switches(deck.rules) + deck._history.table_rules.settings:
        lines.append(Message("deck.house_rules", "House rules: {switches}.", switches=switches))
    if wishes := [Option(*each) for each in intent_of(deck).given().items() if each[0] != "lang"]:
        lines.append(
            Message("deck.intent", "Goals and limits: {options:sentences}", options=wishes)
        )
    return "\n".join(printable(str(line)) for line in [*lines, *reading.account()])
