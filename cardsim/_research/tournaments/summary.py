"""Every figure of a tournament, as plain data. Tables, text and plots are all made from this."""

import itertools
from typing import Any

import numpy as np

from cardsim._common.version import __version__
from cardsim._measure.estimates import Estimate
from cardsim._measure.rows import WIN
from cardsim._research.tournaments.cycles import equilibrium_mix, significant_cycles
from cardsim._research.tournaments.ratings import elo_ratings
from cardsim._research.tournaments.schedule import Schedule
from cardsim._research.tournaments.sequential import SequentialState
from cardsim._research.tournaments.shares import BlockRatio
from cardsim._research.tournaments.sums import AHEAD, Sums, games_by_block


def summary_data(
    schedule: Schedule, sums: Sums, evidence: SequentialState | None
) -> dict[str, Any]:
    labels, held = schedule.labels, schedule.seats_held
    per_table, games = int(sums.games[0]), int(sums.games.sum())
    deals, in_block = -(-per_table // schedule.players), games_by_block(per_table, schedule.players)
    points, wins = sums.points[: len(in_block)], sums.wins[: len(in_block)]
    scores = {
        pair: BlockRatio.of_blocks(
            points[:, *pair], AHEAD * schedule.meetings[pair] * in_block, deals
        )
        for pair in itertools.permutations(range(len(labels)), 2)
        if schedule.meetings[pair]
    }
    # [strategy, opponent], over the tables that they share. The diagonal has each one's own.
    present = np.sign(held)
    shared, drawn, unfinished = (
        (present.T * counts) @ present for counts in (sums.games, sums.drawn, sums.unfinished)
    )

    def endings(one: int, other: int) -> dict[str, float]:
        return {
            "games": int(shared[one, other]),
            "drawn_rate": float(drawn[one, other] / shared[one, other]),
            "unfinished_rate": float(unfinished[one, other] / shared[one, other]),
        }

    def win_share(entry: int) -> Estimate:
        stakes = WIN * held[:, entry].sum() * in_block
        return BlockRatio.of_blocks(wins[:, entry], stakes, deals).share()

    ratings = elo_ratings(points / AHEAD, deals)
    mix = None
    if schedule.players == 2 and not schedule.one_against_all:
        weights = equilibrium_mix(points.sum(axis=0) / (AHEAD * per_table))
        mix = dict(zip(labels, weights, strict=True))
    return {
        "games": games,
        "games_per_table": per_table,
        "tables": len(schedule.tables),
        "players": schedule.players,
        "one_against_all": schedule.one_against_all,
        "deals": deals,
        "seed": schedule.seed,
        "strategies": [
            {"name": name, "label": labels[entry]}
            | _named("win_share", win_share(entry))
            | endings(entry, entry)
            for entry, name in enumerate(schedule.names)
        ],
        "ratings": [
            {"strategy": label} | _named("elo", rating)
            for label, rating in sorted(zip(labels, ratings, strict=True), key=_best_first)
        ],
        "matrix": [
            {"strategy": labels[one], "opponent": labels[other]}
            | _named("score", score.share())
            | endings(one, other)
            for (one, other), score in scores.items()
        ],
        "cycles": [
            [labels[entry] for entry in cycle] for cycle in significant_cycles(scores, len(labels))
        ],
        "equilibrium": mix,
        "sequential": None if evidence is None else _test_data(evidence),
        "drawn_rate": int(sums.drawn.sum()) / games,
        "unfinished_rate": int(sums.unfinished.sum()) / games,
        "deck": {"name": schedule.deck.name, "cards": len(schedule.deck)},
        "rules": dict(vars(schedule.rules)),
        "cardsim": __version__,
    }


def _named(name: str, estimate: Estimate) -> dict[str, Any]:
    return dict(zip((name, "low", "high"), estimate, strict=True))


def _best_first(rated: tuple[str, Estimate]) -> float:
    return -round(rated[1].value, 6)  # Rounding errors must not order equals.


def _test_data(evidence: SequentialState) -> dict[str, Any]:
    return {
        "verdict": evidence.verdict,
        **vars(evidence.test),
        "llr": evidence.log_ratio,
        "llr_bounds": list(evidence.bounds),
        "deals_by_points": list(evidence.deals),
    }
