"""The plot of card effects."""

import numpy as np
from matplotlib.axes import Axes

from cardsim._analysis.plots import style
from cardsim._common.errors import input_error
from cardsim._design.effects.result import CardEffects
from cardsim._design.measuring.plain_data import frame

_VERDICT_COLOURS = {
    "strong": style.COLOURS[5],
    "weak": style.COLOURS[0],
    "unclear": style.COLOURS[1],
    "fine": style.NEUTRAL,
}
_MOST_CARDS = 60


def card_effects(effects: CardEffects, ax: Axes | None = None) -> Axes:
    """Each card's effect, against the band that is fine. Of a big deck, the 60 most extreme.

    In a deck with tiers, it is the effect against the card's tier.
    """
    if not isinstance(effects, CardEffects):
        raise input_error("design.not_a_result", function="cardsim.cards")
    cards = (
        frame(effects._as_intended(effects._cards))
        .dropna(subset="effect")
        .astype({"effect": float})
    )
    shown = cards.sort_values("effect", key=abs).tail(_MOST_CARDS).sort_values("effect")
    base = "the mean of its tier" if effects._tiers else "the fair share"
    size = (style.FIGURE_SIZE[0], 1.5 + 0.15 * len(shown))
    ax = style.titled_axes(
        ax, "Card effects", f"Win share when dealt, less {base} (points)", size=size
    )
    which = f"The {len(shown)} most uneven. " if len(shown) < len(cards) else ""
    style.caption(ax, f"{which}The band is fine. The 95% intervals hold for all cards at once.")
    tolerance, rows = 100 * effects._tolerance, np.arange(len(shown))
    ax.axvspan(-tolerance, tolerance, color=style.NEUTRAL, alpha=0.15, linewidth=0)
    ax.axvline(0, color=style.FAINT, linewidth=0.8)
    ax.hlines(
        rows, 100 * shown["joint_low"], 100 * shown["joint_high"], color=style.INK, linewidth=1
    )
    for (verdict, colour), marker in zip(_VERDICT_COLOURS.items(), "^vDo", strict=True):
        if (these := (shown["verdict"] == verdict).to_numpy()).any():
            effect = 100 * shown["effect"][these]
            ax.plot(effect, rows[these], marker, color=colour, ms=5, label=verdict)
    names = style.fitted_apart(list(shown["label"]), lines=1)
    ax.set_yticks(rows, names, size=7, **style.AS_TYPED)
    ax.set_ylim(-1, len(shown))
    ax.legend(loc="lower right", frameon=False)
    return ax
