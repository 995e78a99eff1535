# What other packages may import from this one. Each name is loaded when it is first asked for.

from .plots.charts import (
    choices as choices,
    eliminations as eliminations,
    lead_changes as lead_changes,
    leader_chances as leader_chances,
    lengths as lengths,
    margins as margins,
    minutes as minutes,
    overview as overview,
    phases as phases,
    seats as seats,
    strategies_by_seat as strategies_by_seat,
    tie_depths as tie_depths,
    ties as ties,
    ties_by_attribute as ties_by_attribute,
    win_rates as win_rates,
)
from .plots.files import FOLDER as FOLDER, draw as draw, plot_files as plot_files
from .plots.panel import Panel as Panel, numbers as numbers
from .rerun import decisions_frame as decisions_frame
from .results import Results as Results, check_storable as check_storable
from .storage.parts import (
    check_unchanged as check_unchanged,
    parquet as parquet,
    read_file as read_file,
    read_parts as read_parts,
    store_parts as store_parts,
)
