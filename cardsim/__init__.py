"""Fast simulation and strategy research for an elemental card game.

    import cardsim
    print(cardsim.simulate(["greedy", "random"], games=100_000))

The names here, and in `cardsim.plots`, `cardsim.envs` and `cardsim.openspiel`, are the whole public
interface. Each is imported when first used, which keeps `import cardsim` and
`cardsim --help` quick.
"""

import importlib
from typing import TYPE_CHECKING

from cardsim._version import __version__ as __version__

if TYPE_CHECKING:
    from cardsim import envs as envs
    from cardsim import openspiel as openspiel
    from cardsim import plots as plots
    from cardsim._analysis.results import Results as Results
    from cardsim._checks import check_strategy as check_strategy
    from cardsim._compete import tournament as tournament
    from cardsim._contract.base import BatchStrategy as BatchStrategy
    from cardsim._contract.base import CompiledStrategy as CompiledStrategy
    from cardsim._contract.base import Strategy as Strategy
    from cardsim._contract.batch_view import BatchView as BatchView
    from cardsim._contract.compiled_view import CompiledView as CompiledView
    from cardsim._contract.compiled_world import World as World
    from cardsim._contract.parameters import parameter as parameter
    from cardsim._contract.plain_view import Move as Move
    from cardsim._contract.plain_view import View as View
    from cardsim._decks.deck import Card as Card
    from cardsim._decks.deck import Deck as Deck
    from cardsim._decks.generating import random_deck as random_deck
    from cardsim._decks.loading import load_deck as load_deck
    from cardsim._decks.loading import sample_deck as sample_deck
    from cardsim._decks.writing import save_deck as save_deck
    from cardsim._design.balanced import Balance as Balance
    from cardsim._design.balancing import balance as balance
    from cardsim._design.comparing import Comparison as Comparison
    from cardsim._design.comparing import compare as compare
    from cardsim._design.effects import CardEffects as CardEffects
    from cardsim._design.effects import cards as cards
    from cardsim._design.sweeping import Sweep as Sweep
    from cardsim._errors import InputError as InputError
    from cardsim._errors import StrategyError as StrategyError
    from cardsim._report.reporting import Report as Report
    from cardsim._report.reporting import report as report
    from cardsim._rules import Rules as Rules
    from cardsim._running.records import Record as Record
    from cardsim._running.records import read_records as read_records
    from cardsim._simulate import replay as replay
    from cardsim._simulate import simulate as simulate
    from cardsim._storage.runs import load as load
    from cardsim._storage.runs import save as save
    from cardsim._strategies.lookup import make_strategy as make_strategy
    from cardsim._sweep import sweep as sweep
    from cardsim._tournaments.results import Tournament as Tournament
    from cardsim._tournaments.sequential import SequentialTest as SequentialTest
    from cardsim._training.results import Training as Training
    from cardsim._training.training import train as train

_NAMES_BY_MODULE = {
    "_analysis.results": ["Results"],
    "_checks": ["check_strategy"],
    "_compete": ["tournament"],
    "_contract.base": ["BatchStrategy", "CompiledStrategy", "Strategy"],
    "_contract.batch_view": ["BatchView"],
    "_contract.compiled_view": ["CompiledView"],
    "_contract.compiled_world": ["World"],
    "_contract.parameters": ["parameter"],
    "_contract.plain_view": ["Move", "View"],
    "_decks.deck": ["Card", "Deck"],
    "_decks.generating": ["random_deck"],
    "_decks.writing": ["save_deck"],
    "_decks.loading": ["load_deck", "sample_deck"],
    "_design.balanced": ["Balance"],
    "_design.balancing": ["balance"],
    "_design.comparing": ["Comparison", "compare"],
    "_design.effects": ["CardEffects", "cards"],
    "_design.sweeping": ["Sweep"],
    "_errors": ["InputError", "StrategyError"],
    "_report.reporting": ["Report", "report"],
    "_rules": ["Rules"],
    "_running.records": ["Record", "read_records"],
    "_simulate": ["replay", "simulate"],
    "_storage.runs": ["load", "save"],
    "_strategies.lookup": ["make_strategy"],
    "_sweep": ["sweep"],
    "_training.results": ["Training"],
    "_training.training": ["train"],
    "_tournaments.results": ["Tournament"],
    "_tournaments.sequential": ["SequentialTest"],
}
_MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name in ("envs", "openspiel", "plots"):
            return importlib.import_module(f"cardsim.{name}")
        if name not in _MODULES:
            raise AttributeError(f"module 'cardsim' has no attribute {name!r}")
        return getattr(importlib.import_module(f"cardsim.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        # Not openspiel, which a tool that visits every name could not import without its extra.
        return [*__all__, "__version__", "envs", "plots"]
