"""Fast simulation and strategy research for an elemental card game.

    import cardsim
    print(cardsim.simulate(["greedy", "random"], games=100_000))

The names here, and in `cardsim.plots`, `cardsim.envs` and `cardsim.openspiel`, are the whole public
interface. Each is imported when first used, which keeps `import cardsim` and
`cardsim --help` quick. `__init__.pyi` lists them.
"""

import lazy_loader

__getattr__, _, _NAMES = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in _NAMES if name not in ("__version__", "envs", "openspiel", "plots")]


def __dir__() -> list[str]:
    # Not openspiel, which a tool that visits every name could not import without its extra.
    return [name for name in _NAMES if name != "openspiel"]
