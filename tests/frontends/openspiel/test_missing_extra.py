import importlib
import sys

import pytest


def test_a_missing_extra_gives_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    monkeypatch.delitem(sys.modules, "cardsim.openspiel", raising=False)
    with pytest.raises(ImportError, match=r'pip install "\.\[openspiel\]"'):
        importlib.import_module("cardsim.openspiel")
