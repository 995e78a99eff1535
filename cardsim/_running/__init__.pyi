# What other packages may import from this one. Each name is loaded when it is first asked for.

from .parallel.dispatch import play_in_chunks as play_in_chunks
from .plan import (
    MAX_GAMES as MAX_GAMES,
    USUAL_CARDS as USUAL_CARDS,
    WHOLE_MATCHES as WHOLE_MATCHES,
    Entrant as Entrant,
    Plan as Plan,
    Script as Script,
    Seats as Seats,
    Settings as Settings,
    StandIn as StandIn,
    checked_games as checked_games,
    cost_of as cost_of,
    count_of_games as count_of_games,
    describe_deck as describe_deck,
    game_number as game_number,
    games_to_play as games_to_play,
    is_capped as is_capped,
    labels_of as labels_of,
    length_of as length_of,
    make_plan as make_plan,
    refuse_variant as refuse_variant,
    rule_flags as rule_flags,
    slowness_of as slowness_of,
)
from .play.seated_strategies import (
    Adviser as Adviser,
    MisplayError as MisplayError,
    raised as raised,
    seat as seat,
)
from .play.table import (
    Chunk as Chunk,
    ChunkPlayer as ChunkPlayer,
    GameFailedError as GameFailedError,
    Keep as Keep,
    Table as Table,
)
from .play.work import (
    Work as Work,
    expect_endless_games as expect_endless_games,
    expect_plans as expect_plans,
)
from .positions.drawing import (
    hand_table as hand_table,
    heading as heading,
    move_in_words as move_in_words,
    numbered_hand as numbered_hand,
    seat_table as seat_table,
    why_illegal as why_illegal,
)
from .positions.position import Position as Position
from .positions.starts import plan_at as plan_at, plan_from as plan_from, trying as trying
from .records.record import (
    Record as Record,
    find_record as find_record,
    record_lines as record_lines,
    record_of as record_of,
    tell as tell,
)
from .records.replaying import (
    LiveGame as LiveGame,
    Person as Person,
    needs_moves as needs_moves,
    plan_of as plan_of,
    replay_game as replay_game,
)
from .resume.checkpoints import (
    FILE as FILE,
    SCRATCH as SCRATCH,
    Checkpoint as Checkpoint,
    Identity as Identity,
    checkpointed as checkpointed,
    checksum as checksum,
    discard as discard,
    identity_of as identity_of,
)
from .resume.fingerprints import class_fingerprint as class_fingerprint, fingerprint as fingerprint
from .runner import Runner as Runner, job as job
from .variants import Variant as Variant, VariantLike as VariantLike, as_variant as as_variant
