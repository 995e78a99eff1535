"""A deck given as a DataFrame."""

from typing import Any

from cardsim._deck_io.reading.grid import Grid, check_size, record_grid
from cardsim._deck_io.reading.vocabulary import TIER, word


def read_frame(frame: Any) -> Grid:
    check_size(*frame.shape)
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns, titles = [], list(frame.columns)
    for position in range(frame.shape[1]):
        column = frame.iloc[:, position]
        if getattr(column.dtype, "ordered", False) and word(str(titles[position])) in TIER:
            order = [*map(str, column.cat.categories)]
            titles[position] += f" [{' < '.join(order)}]" if len(order) > 1 else ""
        # A float32 means the decimal that it prints as, not the longer one of its float64.
        is_narrow = str(column.dtype).lower() in ("float32", "float16")
        values = (
            [float(str(each)) for each in column.dropna().to_numpy()]
            if is_narrow
            else column.dropna()
        )
        filled = iter(values)
        columns.append([None if is_blank else next(filled) for is_blank in column.isna()])
    return record_grid(titles, [*zip(*columns, strict=True)])
