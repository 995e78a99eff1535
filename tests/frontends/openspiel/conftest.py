import importlib.util

# These files import OpenSpiel, so without the extra they cannot even be collected.
if importlib.util.find_spec("pyspiel") is None:
    collect_ignore = ["test_bots.py", "test_game.py", "test_hidden_cards.py", "test_policies.py"]
