from pathlib import Path

__version__ = "0.1.0"
# It moves only if some seed gives other games than it did, and never for a speed-up.
GAMES_VERSION = 1
PACKAGE = Path(__file__).parent.parent
