"""The moves of a run's games, to play them again by."""

from collections.abc import Iterator, Sequence

from cardsim._measure.rows import Rows, sliced
from cardsim._running.parallel.dispatch import play_in_chunks
from cardsim._running.plan import Script, Settings
from cardsim._running.play.table import Chunk, Keep
from cardsim._running.play.work import Work
from cardsim._running.records.replaying import plan_of


def scripts(settings: Settings, parts: Sequence[Rows], games: range) -> Iterator[Script]:
    """For consecutive games. All the parts but the last are of one size."""
    size = len(parts[0]["decisions"])
    for part in range(games.start // size, -(-games.stop // size)):
        some = range(max(games.start, part * size), min(games.stop, (part + 1) * size))
        if "moves" in parts[part]:
            kept = {name: parts[part][name] for name in ("decisions", "moves")}
            rows = sliced(kept, some.start - part * size, some.stop - part * size)
            yield Script.of(some.start, rows["decisions"], rows["moves"])
        else:
            work: Work[Chunk] = Work(plan_of(settings, None), lambda chunk: chunk, Keep(moves=True))
            for chunk in play_in_chunks(work, some, jobs=1):
                assert chunk.moves is not None
                yield Script.of(chunk.first_game, chunk.outcomes["decisions"], chunk.moves)
