"""The plot of card effects."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from cardsim._analysis.plots import style
from cardsim._analysis.plots.fitting import LINE, SCALES, Panel, panel_size
from cardsim._common.errors import input_error
from cardsim._common.messages import Message, said
from cardsim._design.effects.result import CardEffects
from cardsim._design.measuring.plain_data import frame
from cardsim._design.measuring.words import verdict_word

_MARKERS = {"strong": "^", "weak": "v", "unclear": "D", "fine": "o"}
_MOST_CARDS, _FEWEST_CARDS = 60, 5
_WORDS_HEIGHT = 14  # In font sizes: the title, caption, label and legend, wrapped.


def card_effects(effects: CardEffects, ax: Axes | None = None, *, lang: str | None = None) -> Axes:
    """Each card's effect, against the band that is fine.

    It shows the 60 most extreme, or as many as the axes have room to name. In a deck with tiers,
    it is the effect against the card's tier.
    """
    with style.language_of(effects, lang):
        if not isinstance(effects, CardEffects):
            raise input_error(
                "design.not_a_result",
                "The first argument must be what {function} returns.",
                function="cardsim.cards",
            )
        cards = (
            frame(effects._as_intended(effects._cards))
            .dropna(subset="effect")
            .astype({"effect": float})
        )
        label = str(
            Message(
                "plot.tier_effect_axis", "Win share when dealt, less the mean of its tier (points)"
            )
            if effects._tiers
            else Message("plot.effect_axis", "Win share when dealt, less the fair share (points)")
        )
        size = style.size_for_rows(min(len(cards), _MOST_CARDS))
        with style.panel(ax, said("plot.card_effects", "Card effects"), label, size=size) as plot:
            room = panel_size(plot.ax)[1] / style.font_size() - _WORDS_HEIGHT
            count = int(np.clip(room / LINE / SCALES[-1] - 1, _FEWEST_CARDS, _MOST_CARDS))
            shown = cards.sort_values("effect", key=abs).tail(count).sort_values("effect")
            which = (
                said("plot.most_uneven", "The {count} most uneven.", count=count)
                if count < len(cards)
                else None
            )
            plot.caption.set_text(
                said(
                    "plot.band_is_fine",
                    "{which} The band is fine. The 95% intervals hold for all cards at once.",
                    which=which,
                )
            )
            _draw(plot, shown, 100 * effects._tolerance)
    return plot.ax


def _draw(plot: Panel, cards: pd.DataFrame, tolerance: float) -> None:
    ax, rows, marks = plot.ax, np.arange(len(cards)), {}
    ax.axvspan(-tolerance, tolerance, color=style.ink(), alpha=0.08, linewidth=0)
    ax.axvline(0, color=style.faint(), linewidth=style.line_width(0.5))
    ends = 100 * cards["joint_low"], 100 * cards["joint_high"]
    ax.hlines(rows, *ends, color=style.ink(), linewidth=style.line_width())
    colours = [*style.palette(5, 0, 1), style.ink(0.45)]
    for (verdict, marker), colour in zip(_MARKERS.items(), colours, strict=True):
        if (these := (cards["verdict"] == verdict).to_numpy()).any():
            effect, word = 100 * cards["effect"][these], verdict_word(verdict)
            (marks[word],) = ax.plot(
                effect, rows[these], marker, color=colour, ms=style.marker_size(5 / 6), label=word
            )
    style.name_ticks(ax.yaxis, list(cards["label"]))
    ax.set_ylim(-1, len(cards))
    if marks:
        plot.add_legend([*marks.values()], [*marks])
