"""A tournament's sums as files, and back."""

import io
from pathlib import Path

import numpy as np
import pandas as pd

from cardsim._analysis.storage import metadata, parts
from cardsim._common.errors import InputError
from cardsim._common.messages import Message
from cardsim._research.tournaments.schedule import Schedule, check_size
from cardsim._research.tournaments.sequential import SequentialState, SequentialTest
from cardsim._research.tournaments.sums import AHEAD, Sums, games_by_block

BLOCKS_FILE, TABLES_FILE = "blocks.parquet", "tables.parquet"
_BY_TABLE = ["games", "drawn", "unfinished"]


def _points_columns(schedule: Schedule) -> list[str]:
    return [f"points_against_{entry}" for entry in range(len(schedule.entrants))]


def tournament_files(
    schedule: Schedule,
    sums: Sums,
    evidence: SequentialState | None,
    summary: dict[str, pd.DataFrame],
) -> dict[str, bytes]:
    used = len(games_by_block(int(sums.games[0]), schedule.players))
    block, strategy = np.indices(sums.wins[:used].shape).reshape(2, -1)
    blocks = pd.DataFrame({"block": block, "strategy": strategy, "wins": sums.wins[:used].ravel()})
    blocks[_points_columns(schedule)] = sums.points[block, strategy]
    places = [f"strategy_{place}" for place in range(schedule.players)]
    counts = {name: getattr(sums, name) for name in _BY_TABLE}
    tables = pd.DataFrame(schedule.tables, columns=places).assign(**counts)
    files = {BLOCKS_FILE: parts.parquet(blocks), TABLES_FILE: parts.parquet(tables)}
    stored = metadata.Metadata(
        "tournament",
        schedule,
        int(sums.games[0]),
        {name: metadata.checksum(content) for name, content in files.items()},
        sequential=evidence and {"test": vars(evidence.test), "deals": evidence.deals},
        one_against_all=schedule.one_against_all,
    )
    return files | metadata.closing_files(stored, summary)


def read_tournament(
    folder: Path, stored: metadata.Metadata
) -> tuple[Schedule, Sums, SequentialState | None]:
    """Raises KeyError, TypeError or ValueError if the parts do not belong together."""

    def frame(name: str) -> pd.DataFrame:
        content = parts.read_file(folder, name)
        if metadata.checksum(content) != stored.checksums.get(name):
            raise InputError(
                metadata.damage(
                    folder,
                    Message("storage.file_changed", "{file} is not as it was written."),
                    name,
                )
            )
        return pd.read_parquet(io.BytesIO(content))

    schedule = Schedule(**vars(stored.settings), one_against_all=stored.one_against_all)
    games, sequential = stored.games, stored.sequential
    check_size(len(schedule.entrants), schedule.players, schedule.one_against_all)
    blocks, tables = frame(BLOCKS_FILE), frame(TABLES_FILE)
    strategies, in_block = len(schedule.entrants), games_by_block(games, schedule.players)
    sums, used = Sums.empty(strategies, len(schedule.tables)), len(in_block)
    points = blocks[_points_columns(schedule)].to_numpy().reshape(used, strategies, strategies)
    sums.points[:used], sums.wins[:used] = points, blocks["wins"].to_numpy().reshape(used, -1)
    for name in _BY_TABLE:
        getattr(sums, name)[:] = tables[name].to_numpy()
    at_stake = AHEAD * in_block[:, None, None] * schedule.meetings
    if (sums.games != games).any() or (points + points.transpose(0, 2, 1) != at_stake).any():
        raise ValueError
    evidence = None
    if sequential is not None:
        deals = [metadata.stored_number("deals", count, 0) for count in sequential["deals"]]
        evidence = SequentialState(SequentialTest(**sequential["test"]), deals)
        if (len(deals), sum(deals)) != (2 * AHEAD + 1, games // 2):
            raise ValueError
    return schedule, sums, evidence
