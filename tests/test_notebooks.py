"""The notebooks run from top to bottom in a real kernel."""

import shutil

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.integration


def execute(notebook, folder):
    from nbclient import NotebookClient

    shown = []

    class Watching(NotebookClient):
        def process_message(self, message, cell, cell_index):
            shown.append(message["content"].get("data", {}))
            return super().process_message(message, cell, cell_index)

    Watching(notebook, timeout=600, resources={"metadata": {"path": folder}}).execute()
    return shown


@pytest.mark.parametrize(
    "path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem
)
def test_notebook_runs_and_shows_tables_and_plots(path, tmp_path):
    import nbformat

    shutil.copytree(ROOT / "experiments", tmp_path / "experiments")
    (tmp_path / "notebooks").mkdir()
    shown = execute(nbformat.read(path, as_version=4), tmp_path / "notebooks")
    assert any("95% interval" in each.get("text/html", "") for each in shown)
    assert any("image/png" in each for each in shown)


def test_the_progress_bar_shows_in_a_notebook_and_then_goes(tmp_path):
    from nbformat import v4

    source = """
import time, cardsim
class Slow(cardsim.Strategy):
    def choose(self, view):
        time.sleep(0.02)
        return view.legal_moves[0]
results = cardsim.simulate([Slow, "random"], games=8, jobs=1)
"""
    notebook = v4.new_notebook(cells=[v4.new_code_cell(source)])
    bars = {each.get("text/html") for each in execute(notebook, tmp_path)}
    assert len([bar for bar in bars if bar and bar.startswith("<progress")]) >= 2
    assert "<progress" not in str(notebook.cells[0].outputs)
