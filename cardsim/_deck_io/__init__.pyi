# What other packages may import from this one. Each name is loaded when it is first asked for.

from .description import (
    SUFFIX as SUFFIX,
    Description as Description,
    description_text as description_text,
    parse_description as parse_description,
)
from .editing.edited_copy import locked_values as locked_values
from .editing.mending import mended as mended
from .editing.original import Decoration as Decoration, Original as Original
from .formats.text_files import decode as decode
from .loading import (
    ATTRIBUTE as ATTRIBUTE,
    LABELS as LABELS,
    LEFT_OUT as LEFT_OUT,
    DeckLike as DeckLike,
    Preview as Preview,
    as_deck as as_deck,
    checked_size as checked_size,
    describe as describe,
    file_content as file_content,
    open_deck as open_deck,
    preview as preview,
    read_file as read_file,
    sample_deck as sample_deck,
)
from .random_decks import random_deck as random_deck
from .reading.choices import (
    Choices as Choices,
    DeckFile as DeckFile,
    Origin as Origin,
    as_list as as_list,
    digest as digest,
)
from .reading.columns import split_titles as split_titles
from .reading.grid import (
    MAX_FILE_BYTES as MAX_FILE_BYTES,
    UNCALCULATED as UNCALCULATED,
    Cell as Cell,
    Formatted as Formatted,
    Unit as Unit,
    as_text as as_text,
    clean as clean,
    split_unit as split_unit,
)
from .reading.reader import Reading as Reading
from .reading.values import one_each as one_each
from .writing import (
    Cells as Cells,
    deck_content as deck_content,
    delimited as delimited,
    save_deck as save_deck,
    save_description as save_description,
    workbook as workbook,
)
