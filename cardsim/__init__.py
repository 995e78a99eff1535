"""Fast simulation and strategy research for an elemental card game.

    import cardsim
    print(cardsim.simulate(["greedy", "random"], games=100_000))

The names here, and in `cardsim.plots`, `cardsim.envs` and `cardsim.openspiel`, are the whole public
interface. Each is imported when first used, which keeps `import cardsim` and
`cardsim --help` quick. `__init__.pyi` lists them.
"""

# Nothing is imported here: until `__main__` runs, Ctrl-C would give a traceback.


def __getattr__(name: str) -> object:
    import lazy_loader

    find, _, names = lazy_loader.attach_stub(__name__, __file__)
    modules = ("envs", "openspiel", "plots")
    globals().update(
        __getattr__=find, __all__=[n for n in names if n not in ("__version__", *modules)]
    )
    return globals()[name] if name == "__all__" else find(name)


def __dir__() -> list[str]:
    import cardsim

    # Not openspiel, which a tool that visits every name could not import without its extra.
    return [*cardsim.__all__, "__version__", "envs", "plots"]
