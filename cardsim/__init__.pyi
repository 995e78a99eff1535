from . import envs as envs, openspiel as openspiel, plots as plots
from ._analysis.rerun import Rerun as Rerun
from ._analysis.results import Results as Results
from ._analysis.simulate import simulate as simulate
from ._common.context import Progress as Progress
from ._common.errors import (
    CancelledError as CancelledError,
    InputError as InputError,
    StrategyError as StrategyError,
)
from ._common.messages import Message as Message
from ._common.version import __version__ as __version__
from ._deck_io.loading import load_deck as load_deck, sample_deck as sample_deck
from ._deck_io.random_decks import random_deck as random_deck
from ._deck_io.writing import save_deck as save_deck
from ._design.balance.job import balance as balance
from ._design.balance.result import Balance as Balance
from ._design.compare import Comparison as Comparison, compare as compare
from ._design.effects.job import CardEffects as CardEffects, cards as cards
from ._design.fill import Filled as Filled, fill as fill
from ._design.fit.job import Fit as Fit, fit as fit
from ._design.printing.job import print_cards as print_cards
from ._design.report.job import Report as Report, report as report
from ._design.sweep.job import Sweep as Sweep, sweep as sweep
from ._frontends.workbench.server import workbench as workbench
from ._game.cards import Card as Card
from ._game.deck import Deck as Deck
from ._game.rules import Rules as Rules
from ._research.checks import check_strategy as check_strategy
from ._research.comparing import (
    Disagreements as Disagreements,
    Population as Population,
    disagreements as disagreements,
    population as population,
)
from ._research.positions.evaluation import (
    Evaluation as Evaluation,
    evaluate as evaluate,
    review as review,
    win_chances as win_chances,
)
from ._research.positions.reviewed import Review as Review
from ._research.saving import load as load, save as save
from ._research.tournaments.job import tournament as tournament
from ._research.tournaments.ratings import SequentialTest as SequentialTest
from ._research.tournaments.result import Tournament as Tournament
from ._research.training.job import Training as Training, train as train
from ._research.tuning.job import Tuning as Tuning, tune as tune
from ._rulebook.game import Game as Game
from ._rulebook.pieces import GameCard as GameCard
from ._running.positions.position import Position as Position
from ._running.records.record import Record as Record, read_records as read_records
from ._running.records.replaying import replay as replay
from ._strategies.api.base import (
    BatchStrategy as BatchStrategy,
    CompiledStrategy as CompiledStrategy,
    Strategy as Strategy,
)
from ._strategies.api.batch_view import BatchView as BatchView
from ._strategies.api.compiled_view import CompiledView as CompiledView, World as World
from ._strategies.api.parameters import parameter as parameter
from ._strategies.api.plain_view import Move as Move, View as View
from ._strategies.lookup import make_strategy as make_strategy
from ._strategies.translating.strategy import compiled as compiled
