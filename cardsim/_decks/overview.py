"""What a deck holds, for people and as data."""

import html
from collections import Counter
from typing import Any

from cardsim._decks.deck import Deck, json_number
from cardsim._decks.reading import Reading
from cardsim._rules import MAX_PLAYERS, MIN_PLAYERS, changed_switches
from cardsim._text import aligned, counted, plain_number, printable

_ELEMENTS_SHOWN, _CARDS_SHOWN = 24, 100


def _most_players(deck: Deck) -> int:
    players = min(len(deck) // deck.rules.hand_size, MAX_PLAYERS)
    return players if players >= MIN_PLAYERS else 0


def _shape(deck: Deck) -> str:
    counts = ((deck, "card"), (deck.elements, "element"), (deck.attributes, "attribute"))
    return f"{deck.name}: {', '.join(counted(len(things), noun) for things, noun in counts)}"


def deck_data(reading: Reading) -> dict[str, Any]:
    deck = reading.deck
    return {
        "attributes": list(deck.attributes),
        "die": list(deck.die),
        "elements": Counter(card.element for card in deck.cards),
        "max_players": _most_players(deck),
        "rules": vars(deck.rules),
        "ignored_columns": [title for title, _ in reading.left_out],
        "cards": [
            {
                "name": card.name,
                "element": card.element,
                "values": list(map(json_number, card.values)),
            }
            for card in deck.cards
        ],
    }


def deck_text(reading: Reading) -> str:
    deck = reading.deck
    sizes = Counter(card.element for card in deck.cards)
    elements = [[name, f"{size:,}"] for name, size in list(sizes.items())[:_ELEMENTS_SHOWN]]
    element_lines = aligned([["Element", "Cards"], *elements], right={1})
    if len(sizes) == len(deck):
        element_lines = ["Each card is its own element."]
    elif len(sizes) > len(elements):
        element_lines.append(f"and {len(sizes) - len(elements):,} more")

    attributes = [["Attribute", "Lowest", "Mean", "Highest", "Die faces"]]
    for position, name in enumerate(deck.attributes):
        values = [card.values[position] for card in deck.cards]
        faces = ", ".join(str(face) for face, each in enumerate(deck.die, 1) if each == name)
        mean = f"{sum(values) / len(values):.{max(2, len(str(deck.scale)))}f}"
        attributes.append(
            [name, plain_number(min(values)), mean, plain_number(max(values)), faces or "none"]
        )

    hand_size, most = deck.rules.hand_size, _most_players(deck)
    players = f"{MIN_PLAYERS} to {most}" if most > MIN_PLAYERS else str(most)
    enough = f"Enough for {players} players, with hands of {hand_size}."
    if not most:
        enough = f"Too small to play: {MIN_PLAYERS} players need {MIN_PLAYERS * hand_size} cards."
    lines = [
        _shape(deck),
        "",
        *element_lines,
        "",
        *aligned(attributes, right={1, 2, 3}),
        "",
        enough,
    ]
    if switches := changed_switches(deck.rules):
        lines.append(f"House rules: {', '.join(switches)}.")
    if reading.used:
        lines += reading.account()
    return "\n".join(map(printable, lines))


def deck_html(deck: Deck) -> str:
    def row(tag: str, cells: list[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{html.escape(printable(c))}</{tag}>' for c in cells)}</tr>"

    rows = [row("th", ["", "name", "element", *deck.attributes])]
    for number, card in enumerate(deck.cards[:_CARDS_SHOWN]):
        rows.append(
            row("td", [str(number), card.name, card.element, *map(plain_number, card.values)])
        )
    more = f"<p>and {len(deck) - _CARDS_SHOWN:,} more</p>" if len(deck) > _CARDS_SHOWN else ""
    title = html.escape(printable(f"{_shape(deck)}. Die: {', '.join(deck.die)}."))
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{title}</p>'
        f"<table>{''.join(rows)}</table>{more}</div>"
    )
