# What other packages may import from this one. Each name is loaded when it is first asked for.

from .changes import Change as Change, changes_between as changes_between
from .counting import (
    Watched as Watched,
    run_totals as run_totals,
    run_work as run_work,
    table_work as table_work,
)
from .estimates import (
    UNKNOWN as UNKNOWN,
    Errors as Errors,
    Estimate as Estimate,
    Ratio as Ratio,
    joint_z as joint_z,
    student as student,
)
from .goals import (
    FEW_TIES as FEW_TIES,
    NOBODY_WAITS as NOBODY_WAITS,
    WORST_FIRST as WORST_FIRST,
    Goal as Goal,
    Verdict as Verdict,
    goals_for as goals_for,
    worst as worst,
)
from .metrics import (
    CHILD_WINS as CHILD_WINS,
    DRAWN_GAMES as DRAWN_GAMES,
    FIRST_SEAT as FIRST_SEAT,
    LAST_SEAT as LAST_SEAT,
    METRICS as METRICS,
    MINUTES as MINUTES,
    ROUNDS as ROUNDS,
    SKILL as SKILL,
    TIED_ROUNDS as TIED_ROUNDS,
    UNFINISHED as UNFINISHED,
    Figure as Figure,
    Metric as Metric,
    effect_of as effect_of,
    figures_of as figures_of,
    win_share_of as win_share_of,
)
from .pace import with_pace as with_pace
from .rows import (
    WIN as WIN,
    Rows as Rows,
    in_parts as in_parts,
    joined as joined,
    margins as margins,
    rows_of as rows_of,
    wins_by_seat as wins_by_seat,
    wins_by_strategy as wins_by_strategy,
)
from .totals import (
    Count as Count,
    Totals as Totals,
    by_deal as by_deal,
    histogram as histogram,
    quantile as quantile,
)
from .trials import JUDGE as JUDGE, Trial as Trial, Trials as Trials, fair_share as fair_share
