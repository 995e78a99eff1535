"""The account of a tournament that people read."""

from typing import Any

from cardsim._common.formatting import decimals_to_part, figure, interval, percent
from cardsim._common.text import aligned, counted, printable
from cardsim._game.rules import Rules, describe_rules

_MOST_CYCLES = 10


def games_line(data: dict[str, Any]) -> str:
    return (
        f"{counted(data['games'], 'game')} at {counted(data['tables'], 'table')} of "
        f"{data['players']} players, on {counted(data['deals'], 'deal')}, seed {data['seed']}"
    )


def summary_text(data: dict[str, Any], rules: Rules) -> str:
    deck = f"{data['deck']['name']} ({data['deck']['cards']:,} cards), {describe_rules(rules)}"
    parts = [[games_line(data), deck], _standings(data), _matrix(data), _facts(data, rules)]
    if data["sequential"]:
        parts.append(_verdict(data))
    return "\n\n".join("\n".join(map(printable, lines)) for lines in parts)


def _interval(row: dict[str, Any]) -> str:
    ends = row["low"], row["high"]
    return interval((0, *ends), "share", decimals=decimals_to_part(ends[1] - ends[0]))


def _standings(data: dict[str, Any]) -> list[str]:
    shares = {each["label"]: each for each in data["strategies"]}
    rows = [["Strategy", "Elo", "95% interval", "Win share", "95% interval"]]
    for rating in data["ratings"]:
        share, places = shares[rating["strategy"]], 0 if rating["high"] - rating["low"] > 10 else 1
        elo = rating["elo"], rating["low"], rating["high"]
        rated = [figure(elo[0], "count", True, places), interval(elo, "count", True, places)]
        wins = [percent(share["win_share"]), _interval(share)]
        rows.append([rating["strategy"], *rated, *wins])
    even = percent(1 / data["players"])
    return [*aligned(rows, right={1, 2, 3, 4}), f"Win share is for one seat, where even is {even}."]


def _matrix(data: dict[str, Any]) -> list[str]:
    """A line for each pair, which unlike a grid fits any number of long names."""
    rank = {each["strategy"]: place for place, each in enumerate(data["ratings"])}
    pairs = {(rank[each["strategy"]], rank[each["opponent"]]): each for each in data["matrix"]}
    rows = [["Strategy", "Opponent", "Ahead", "95% interval", "Unfinished"]]
    for (one, other), pair in sorted(pairs.items()):
        if one < other:
            figures = [percent(pair["score"]), _interval(pair), percent(pair["unfinished_rate"])]
            rows.append([pair["strategy"], pair["opponent"], *figures])
    lines = aligned([row if data["unfinished_rate"] else row[:-1] for row in rows], right={2, 3, 4})
    return [*lines, "Ahead: how often it finishes above that opponent, with level counting half."]


def _facts(data: dict[str, Any], rules: Rules) -> list[str]:
    rows = []
    if len(data["strategies"]) > 2 and not data["one_against_all"]:
        cycles = [" > ".join([*cycle, cycle[0]]) for cycle in data["cycles"]]
        if len(cycles) > _MOST_CYCLES:
            cycles[_MOST_CYCLES:] = [f"and {len(cycles) - _MOST_CYCLES:,} more"]
        for line, cycle in enumerate(cycles or ["none that is significant"]):
            rows.append(["" if line else "Cycles", cycle])
        if mix := data["equilibrium"]:
            used = (f"{label} {percent(weight)}" for label, weight in mix.items() if weight)
            rows.append(["Equilibrium", f"{', '.join(used)} (the mix that none of these can beat)"])
    unfinished = f"{percent(data['unfinished_rate'])} of games"
    if data["unfinished_rate"]:
        unfinished += f" reached max_rounds={rules.max_rounds}; players still in count as level"
    drawn = f"{percent(data['drawn_rate'])} of games"
    return aligned([*rows, ["Drawn games", drawn], ["Unfinished", unfinished]])


def _verdict(data: dict[str, Any]) -> list[str]:
    test, (first, second) = data["sequential"], (each["label"] for each in data["strategies"])
    lead, (lower, upper) = f"The lead of {first} over {second}", test["llr_bounds"]
    meaning = {
        "better": f"{lead} is above {test['elo0']:g} Elo (alpha {test['alpha']:g}).",
        "not better": f"{lead} is below {test['elo1']:g} Elo (beta {test['beta']:g}).",
        "undecided": "The games ran out. Allow more, or set elo0 and elo1 further apart.",
    }
    unfinished = data["strategies"][0]["unfinished_rate"]
    is_behind = any(each["strategy"] == first and each["high"] < 0.5 for each in data["matrix"])
    caveat = f"{percent(unfinished)} of the games were unfinished, and counted as level."
    return [
        f"Verdict on {first}: {test['verdict']}. {meaning[test['verdict']]}",
        *([f"It is behind {second}, as the tables show."] if is_behind else []),
        *([caveat] if unfinished else []),
        f"Log-likelihood ratio {test['llr']:.2f}; the test stops at {lower:.2f} or {upper:.2f}.",
        "The intervals above do not allow for stopping early, so they are only a guide.",
    ]
