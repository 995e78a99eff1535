# What other packages may import from this one. Each name is loaded when it is first asked for.

from .balance.allowed_edits import (
    AllowedEdits as AllowedEdits,
    broken_rules as broken_rules,
    locks_of as locks_of,
)
from .balance.result import ChosenEdit as ChosenEdit
from .balance.scales import scales_of as scales_of
from .card_map import STANDINGS as STANDINGS
from .checks import checks_of as checks_of, keep_check as keep_check
from .effects.job import CardEffects as CardEffects, cards as cards
from .effects.plots import card_effects as card_effects
from .effects.verdicts import CardRow as CardRow, DeckVerdicts as DeckVerdicts, uneven as uneven
from .fit.search import nearby_games as nearby_games
from .phrases import describe_rule_changes as describe_rule_changes, own_goals as own_goals
from .printing.faces import faces_of as faces_of
from .printing.printout import printout as printout
from .printing.tabletop import images as images, tabletop as tabletop
from .printing.typesetting import Typesetter as Typesetter
from .sweep.stored import read_sweep as read_sweep
from .tables import table_plan as table_plan
