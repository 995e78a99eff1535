"""A deck given as a DataFrame."""

from typing import Any

from cardsim._deck_io.reading.grid import Grid, check_size, record_grid
from cardsim._deck_io.reading.vocabulary import TIER, word


def read_frame(frame: Any) -> Grid:
    check_size(*frame.shape)
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    titles, columns = [], []
    for title, column in frame.items():
        is_ordered_tier = getattr(column.dtype, "ordered", False) and word(str(title)) in TIER
        order = list(map(str, column.cat.categories)) if is_ordered_tier else []
        titles.append(f"{title} [{' < '.join(order)}]" if len(order) > 1 else title)
        values = column.dropna()
        if str(column.dtype).lower() in ("float32", "float16"):
            # It means the decimal that it prints as, not the longer one of its float64.
            values = [float(str(value)) for value in values.to_numpy()]
        filled = iter(values)
        columns.append([None if is_blank else next(filled) for is_blank in column.isna()])
    return record_grid(titles, list(zip(*columns, strict=True)))
