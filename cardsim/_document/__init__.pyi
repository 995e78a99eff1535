# What other packages may import from this one. Each name is loaded when it is first asked for.

from .blocks import (
    Block as Block,
    Bullets as Bullets,
    Cell as Cell,
    Command as Command,
    Document as Document,
    Drawing as Drawing,
    Facts as Facts,
    Findings as Findings,
    Item as Item,
    Row as Row,
    Section as Section,
    Table as Table,
    as_text as as_text,
    figure_cell as figure_cell,
    interval_cell as interval_cell,
)
from .html import (
    as_html as as_html,
    as_page as as_page,
    checked_page_path as checked_page_path,
    checked_path as checked_path,
    templates_in as templates_in,
)
from .pictures import (
    CardMap as CardMap,
    Chart as Chart,
    Check as Check,
    Checklist as Checklist,
    Contents as Contents,
    MapRow as MapRow,
    Mark as Mark,
    Tile as Tile,
)
from .result import (
    Result as Result,
    frame as frame,
    plain_data as plain_data,
    with_codes as with_codes,
)
