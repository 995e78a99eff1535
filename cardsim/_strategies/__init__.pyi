# What other packages may import from this one. Each name is loaded when it is first asked for.

from .api.base import (
    BaseStrategy as BaseStrategy,
    BatchStrategy as BatchStrategy,
    CompiledStrategy as CompiledStrategy,
    Strategy as Strategy,
    attributes_of as attributes_of,
    checked_parameters as checked_parameters,
    copier as copier,
    inner_strategies as inner_strategies,
    is_built_in as is_built_in,
    labelled as labelled,
    name_of as name_of,
    own_name as own_name,
    parameter_values as parameter_values,
)
from .api.batch_view import BatchView as BatchView
from .api.columns import (
    Columns as Columns,
    cards_by_face as cards_by_face,
    move_shapes as move_shapes,
)
from .api.mixed import draw_moves as draw_moves
from .api.observations import Observations as Observations
from .api.parameters import Parameter as Parameter, as_text as as_text
from .api.plain_view import (
    CardInPlay as CardInPlay,
    Move as Move,
    View as View,
    decision_is_over as decision_is_over,
    in_units as in_units,
)
from .builtin.heuristics import (
    Child as Child,
    Greedy as Greedy,
    Random as Random,
    Tactician as Tactician,
    odds_of as odds_of,
    refused_switches as refused_switches,
)
from .builtin.in_lanes import IN_LANES as IN_LANES
from .builtin.ismcts import Ismcts as Ismcts
from .builtin.judged_values import is_ordinary as is_ordinary, judged_worths as judged_worths
from .builtin.learned import SHAPE as SHAPE, Learned as Learned
from .builtin.master import (
    Forecaster as Forecaster,
    Master as Master,
    guess_by_reading as guess_by_reading,
)
from .builtin.network.features import lead_of as lead_of, rough_odds as rough_odds
from .builtin.network.layers import (
    HAND as HAND,
    MOVE as MOVE,
    OUTLOOK as OUTLOOK,
    POSITION as POSITION,
    RIVAL as RIVAL,
    WIDE as WIDE,
    Workspace as Workspace,
    split as split,
    tables_of as tables_of,
    workspace_at as workspace_at,
    workspace_size as workspace_size,
    zero_weights as zero_weights,
)
from .builtin.network.notes import Notes as Notes, notes_size as notes_size
from .builtin.network.playing import (
    CARDS as CARDS,
    ITSELF as ITSELF,
    NETWORK as NETWORK,
    ROUND_EVENTS as ROUND_EVENTS,
    judge as judge,
    merit as merit,
)
from .builtin.network.searching import (
    begin_guessing as begin_guessing,
    describe_guess as describe_guess,
    guess_hand as guess_hand,
)
from .builtin.trained import SUFFIX as SUFFIX, Trained as Trained, TrainedWeights as TrainedWeights
from .compiling.choose import line_of_failure as line_of_failure
from .compiling.memory import (
    Asker as Asker,
    CompiledMemory as CompiledMemory,
    ask as ask,
    prepared_for as prepared_for,
)
from .drop_ins import classes_in as classes_in, imported_names as imported_names
from .listing import catalogue as catalogue
from .lookup import (
    BUILT_IN as BUILT_IN,
    Lineup as Lineup,
    Response as Response,
    StrategyLike as StrategyLike,
    as_lineup as as_lineup,
    as_strategy as as_strategy,
    instantiate as instantiate,
    make_strategy as make_strategy,
    named_for_others as named_for_others,
    read_trained_file as read_trained_file,
    short_name as short_name,
    split_lineup as split_lineup,
)
from .translating.strategy import without_decorator as without_decorator
from .users_code import CannotCompileError as CannotCompileError, names_used as names_used
