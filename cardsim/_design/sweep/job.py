"""`cardsim.sweep`: the same figures at every point of a grid of settings."""

from pathlib import Path
from typing import Any

from cardsim._analysis.plots.files import plot_files
from cardsim._analysis.statistics.ratios import Estimate, Ratio
from cardsim._common.formatting import Unit
from cardsim._common.messages import json_text
from cardsim._deck_io.intent import intent_of
from cardsim._design.measuring import lineups
from cardsim._design.measuring.card_measures import figures_of
from cardsim._design.measuring.measures import effect_of, fair_share
from cardsim._design.measuring.run_totals import RunTotals, totals_work
from cardsim._design.measuring.settings import card_of, note_idle_switches
from cardsim._design.sweep.grid import Grid, make_grid
from cardsim._design.sweep.outline import WORDS, Figure, words_for
from cardsim._design.sweep.result import Sweep
from cardsim._design.sweep.stored import SHEET, figures_in, state_of
from cardsim._game.deck import card_ids
from cardsim._requests.design import SweepRequest
from cardsim._running.jobs import job
from cardsim._running.plan import Plan, labels_of
from cardsim._running.resume.checkpoints import Checkpoint, checkpointed
from cardsim._running.resume.identity import Identity, identity_of
from cardsim._running.runner import Runner


@job(SweepRequest)
def sweep(runner: Runner, request: SweepRequest) -> Sweep:
    """Play every combination of some settings, on the same deals."""
    grid = make_grid(
        lineups.table_plan(
            request.strategies, request.players, request.deck, request.rules, request.seed
        ),
        request.vary,
        request.games,
    )
    note_idle_switches(grid.plans)
    folder = None if request.out is None else Path(request.out)

    def identify() -> Identity:
        return identity_of(
            "sweep",
            grid.base,
            grid.base.strategies,
            grid={setting.name: values for setting, values in grid.axes.items()},
            order_of_settings=[setting.name for setting in grid.axes],
            number_of_games=sorted(set(grid.games)),
        )

    with checkpointed(folder, identify, request.resume) as checkpoint:
        swept = _play_grid(runner, grid, checkpoint)
        if folder is not None:
            runner.storing(swept)
            checkpoint.write_missing({SHEET: swept._sheet()})
            checkpoint.write_missing(plot_files(swept))
    return swept


def _play_grid(runner: Runner, grid: Grid, checkpoint: Checkpoint) -> Sweep:
    """A checkpoint holds the finished points' figures, and the sums of the point under way."""
    saved = checkpoint.state or {"points": [], "under_way": None}
    figures = figures_in(saved)
    played = saved["under_way"] and RunTotals.from_data(saved["under_way"])

    def state() -> dict[str, Any]:
        return state_of(grid.base.deck, figures, played and played.to_data())

    runner.expect(sum(grid.games))
    runner.advance(sum(grid.games[: len(figures)]) + (played.games if played else 0))
    for plan, games in list(zip(grid.plans, grid.games, strict=True))[len(figures) :]:
        with runner.parts(totals_work(plan), range(played.games if played else 0, games)) as parts:
            for part in parts:
                played = played + part if played else part
                checkpoint.offer(state)
        figures.append(_figures(grid, plan, played))
        played = None
    checkpoint.save(state())
    return Sweep(grid, figures)


def _figures(grid: Grid, plan: Plan, played: RunTotals) -> dict[str, Figure]:
    found, fair = {}, fair_share(plan, played)

    def add(name: str, unit: Unit, estimate: Estimate, is_signed: bool = False) -> None:
        label, header = map(json_text, words_for(name, intent_of(plan.deck).pace))
        found[name] = Figure(label, header, unit, estimate, is_signed)

    if any(map(lineups.is_mixed, grid.plans)):
        varied = {setting.owner for setting in grid.axes if setting.kind == "parameter"}
        # Numbered as at the biggest table, so that one greedy of several is not taken for all.
        players = [each.players for each in grid.plans]
        names = grid.base.names + grid.base.names[-1:] * (max(players) - grid.base.players)
        for entry, name in enumerate(labels_of(names)[: min(*players, grid.base.players)]):
            if lineups.is_mixed(grid.base) or entry in varied:
                add(f"win_share of {name}", "share", played.tally.strategies[entry].share())
    by_id = dict(zip(dict.fromkeys(card_ids(plan.deck)), played.ratios("cards"), strict=True))
    for setting in (each for each in grid.axes if each.kind in ("value", "element", "copies")):
        name, ratio = setting.owner, by_id.get(card_of(grid.base.deck, setting), Ratio())
        add(f"effect of {name}", "points", effect_of(ratio, fair), True)
    for name, seat in (("first_seat_edge", 0), ("last_seat_edge", -1)):
        add(name, "points", effect_of(played.tally.seats[seat], fair), True)
    has_cap = any(each.rules.mode == "full" for each in grid.plans)
    for name, measure in figures_of(plan, played).items():
        if name in WORDS and (has_cap or name != "unfinished"):
            add(name, measure.unit, measure.estimate)
    return found
