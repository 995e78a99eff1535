"""The plots of any result as files. Matplotlib is imported only to draw, and needs no display."""

import io
import warnings
from collections.abc import Iterator
from typing import Any, Protocol

from cardsim._common import (
    Files,
    InputError,
    Message,
    Option,
    check_cancelled,
    check_choice,
    input_error,
    notify,
    unless_cancelled,
)
from cardsim._game import SECONDS_PER_TURN

from ..results import Results

FOLDER = "plots"
_DPI = 110  # Unless the user has set one.
# By format. Without a date, the same run always gives the same bytes.
_METADATA = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


class _DrawsItself(Protocol):
    def _plots(self, seconds_per_turn: float) -> Iterator[tuple[str, Any]]:
        """Each Matplotlib figure, with its name."""


Plotted = Results | _DrawsItself


def plot_files(result: Plotted) -> Files:
    """As a stored result holds them."""
    files = unless_cancelled(lambda: draw(result))
    return {f"{FOLDER}/{name}": content for name, content in files.items()}


def draw(
    result: Plotted,
    file_format: str = "png",
    seconds_per_turn: float = SECONDS_PER_TURN,
    titles: bool = True,
) -> Files:
    """The content of each plot's file, by its name."""
    check_choice(Option("file_format"), file_format, tuple(_METADATA))
    try:
        from .charts import stored_figures
        from .style import with_titles

        figures = (
            stored_figures(result, seconds_per_turn)
            if isinstance(result, Results)
            else result._plots(seconds_per_turn)
        )
        with with_titles(titles), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            files = {
                f"{name.replace('_', '-')}.{file_format}": _content(figure, file_format)
                for name, figure in figures
            }
    except InputError:
        raise
    except (RuntimeError, ValueError, OSError) as problem:
        cause = str(problem).strip().partition("\n")[0]
        raise input_error(
            "analysis.cannot_draw",
            "The plots could not be drawn: {cause}. Check your matplotlibrc and MPLBACKEND.",
            cause=cause,
        ) from problem
    if any("missing from" in str(warning.message) for warning in caught):
        notify(
            Message(
                "analysis.letters_missing",
                "Some letters are missing from the plots' font. Name a font that has them as "
                "font.family in your matplotlibrc.",
            )
        )
    return files


def _content(figure: Any, file_format: str) -> bytes:
    from matplotlib import rcParams, rcParamsDefault

    check_cancelled()
    if (dpi := rcParams["savefig.dpi"]) == "figure":
        dpi = _DPI if figure.dpi == rcParamsDefault["figure.dpi"] else figure.dpi
    if file_format == "png":  # The others measure text in their own way.
        # Laid out by hand, since a figure with a layout engine is drawn twice when saved.
        figure.set_dpi(dpi)
        figure.get_layout_engine().execute(figure)
        figure.set_layout_engine(None)
    content = io.BytesIO()
    figure.savefig(content, format=file_format, dpi=dpi, metadata=_METADATA[file_format])
    return content.getvalue()
