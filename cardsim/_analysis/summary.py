"""The short account of a run: as plain data, and as text."""

from typing import Any

from cardsim._analysis.ratios import Ratio
from cardsim._analysis.tally import Tally, quantile
from cardsim._rules import describe_rules
from cardsim._running.plan import Plan, unique_labels
from cardsim._text import aligned, counted, printable
from cardsim._version import __version__


def summary_data(plan: Plan, tally: Tally) -> dict[str, Any]:
    def win_share(ratio: Ratio) -> dict[str, float]:
        return dict(zip(("win_share", "low", "high"), ratio.share(), strict=True))

    names = plan.names
    return {
        "games": tally.games,
        "deals": tally.drawn.deals,
        "seed": plan.seed,
        "strategies": [
            {"name": name, "label": label, **win_share(ratio)}
            for name, label, ratio in zip(
                names, unique_labels(names), tally.strategies, strict=True
            )
        ],
        "seats": [win_share(ratio) for ratio in tally.seats],
        "rounds": {
            "mean": tally.tied_rounds.whole / tally.games,
            "median": quantile(tally.lengths, 0.5),
            "p90": quantile(tally.lengths, 0.9),
            "max": max(tally.lengths),
        },
        "tied_round_rate": tally.tied_rounds.share().value,
        "drawn_rate": tally.drawn.share().value,
        "unfinished_rate": tally.unfinished.share().value,
        "turns": tally.turns,
        "decisions": tally.decisions,
        "deck": {"name": plan.deck.name, "cards": len(plan.deck)},
        "rules": dict(vars(plan.rules)),
        "seating": plan.seats,
        "cardsim": __version__,
    }


def percent(share: float, decimals: int = 1) -> str:
    """A share that is not exactly none or all never prints as if it were."""
    smallest = 10.0**-decimals
    if 0 < 100 * share < smallest / 2:
        return f"<{smallest:.{decimals}f}%"
    if 0 < 100 * (1 - share) < smallest / 2:
        return f">{100 - smallest:.{decimals}f}%"
    return f"{100 * share:.{decimals}f}%"


def summary_text(plan: Plan, tally: Tally) -> str:
    data = summary_data(plan, tally)
    shares = [*data["strategies"], *data["seats"]]
    # Enough decimals for the ends of the narrowest interval to differ.
    narrowest = min(each["high"] - each["low"] for each in shares)
    decimals = next(places for places in range(1, 16) if 100 * narrowest > 2 * 10.0**-places)

    def row(label: str, each: dict[str, float]) -> list[str]:
        interval = f"{100 * each['low']:.{decimals}f} to {100 * each['high']:.{decimals}f}%"
        return [label, percent(each["win_share"], decimals), interval]

    table = [["Strategy", "Win share", "95% interval"]]
    table += [row(each["label"], each) for each in data["strategies"]]
    table += [["", "", ""], ["Seat", "Win share", "95% interval"]]
    table += [
        row("0 (leads first)" if seat == 0 else str(seat), each)
        for seat, each in enumerate(data["seats"])
    ]

    rounds = data["rounds"]
    unfinished = f"{percent(data['unfinished_rate'])} of games"
    if tally.unfinished.part:
        unfinished += f" ({tally.unfinished.part:,} reached max_rounds={plan.rules.max_rounds})"
    facts = [
        [
            "Game length",
            f"{rounds['mean']:,.1f} rounds on average; median {rounds['median']:,.10g}, "
            f"90th percentile {rounds['p90']:,.10g}, longest {rounds['max']:,}",
        ],
        ["Tied rounds", f"{percent(data['tied_round_rate'])} of rounds"],
        ["Drawn games", f"{percent(data['drawn_rate'])} of games"],
        ["Unfinished", unfinished],
    ]
    seats = "seats rotated" if plan.seats == "rotate" else "seats fixed"
    heading = [
        f"{counted(tally.games, 'game')} on {counted(data['deals'], 'deal')}, {seats}, "
        f"seed {plan.seed}",
        f"{printable(plan.deck.name)} ({len(plan.deck):,} cards), {describe_rules(plan.rules)}",
    ]
    return "\n".join([*heading, "", *aligned(table, right={1, 2}), "", *aligned(facts)])
