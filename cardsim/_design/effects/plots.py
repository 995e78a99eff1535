"""The plot of card effects."""

import numpy as np
from matplotlib.axes import Axes

from cardsim._analysis import Panel
from cardsim._analysis.plots import style
from cardsim._common import said

from ..phrases import VERDICT_WORDS
from .job import CardEffects
from .verdicts import CardRow, strongest_first

_MARKERS = {"strong": "^", "weak": "v", "unclear": "D", "fine": "o", "exempt": "*"}
_MOST_CARDS = 60
_FEWEST_CARDS = 5
_WORDS_HEIGHT = 12  # In font sizes: the title, caption, label and legend, wrapped.


@style.public_plot("CardEffects", "cards")
def card_effects(effects: CardEffects, ax: Axes | None = None) -> Axes:
    """Each card's effect, against the band that is fine.

    It shows the 60 most extreme, or as many as the axes have room to name. In a deck with tiers,
    it is the effect against the card's tier.
    """
    verdicts = effects._verdicts
    cards = [row for row in verdicts.cards if np.isfinite(row.judged.estimate.value)]
    if verdicts.tiers:
        label = said("Win share when dealt, less the mean of its tier (points)")
    else:
        label = said("Win share when dealt, less the fair share (points)")
    size = style.size_for_rows(min(len(cards), _MOST_CARDS))
    with Panel(ax, said("Card effects"), label, size=size) as plot:
        rows = plot.height / style.font_size() - _WORDS_HEIGHT
        count = int(np.clip(rows, _FEWEST_CARDS, _MOST_CARDS))
        shown = sorted(cards, key=lambda row: -abs(row.value))[:count]
        which = None
        if count < len(cards):
            which = said("The {count} most uneven.", count=count)
        plot.caption = said(
            "{which} The band is fine. The 95% intervals hold for all cards at once.",
            which=which,
        )
        _draw(plot, strongest_first(shown), 100 * verdicts.tolerance)
    return plot.ax


def _draw(plot: Panel, cards: list[CardRow], tolerance: float) -> None:
    ax = plot.ax
    points = 100 * np.array([list(row.judged.joint) for row in cards]).reshape(-1, 3)
    ax.axvspan(-tolerance, tolerance, color=style.ink(), alpha=0.08, linewidth=0)
    ax.axvline(0, color=style.faint(), linewidth=style.line_width())
    plot.rows([row.label for row in cards], points)
    colours = [*style.palette(style.RED, style.BLUE, style.ORANGE), style.ink(0.45), style.ink()]
    for (verdict, marker), colour in zip(_MARKERS.items(), colours, strict=True):
        if rows := [number for number, row in enumerate(cards) if row.standing == verdict]:
            word = str(VERDICT_WORDS[verdict])
            effect = points[rows, 0]
            (plot.legend[word],) = ax.plot(effect, rows, marker, color=colour, label=word, zorder=3)
