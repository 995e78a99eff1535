"""`cardsim cards`."""

from cardsim._cli import options
from cardsim._cli.deck_options import DeckOptions, takes_a_deck


@takes_a_deck
def cards(
    deck: DeckOptions,
    strategies: options.Judges = None,
    players: options.Players = None,
    games: options.StudyGames = None,
    tolerance: options.Tolerance = 0.02,
    mode: options.Mode = None,
    rule: options.Switches = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    as_json: options.AsJson = False,
) -> None:
    """Find the cards, elements and die faces that are too strong or too weak.

    \b
    Examples:
      cardsim cards --deck my-cards.xlsx
      cardsim cards --deck my-cards.xlsx --players 4 --tolerance 0.01
    """
    with options.strategy_prints_to_stderr():
        plan = options.table_from_flags(strategies, players, deck, mode, rule, seed)

        from cardsim._design.effects import measure_cards
        from cardsim._running.runner import running

        with running(jobs, cluster, None) as runner:
            effects = measure_cards(runner, plan, games, tolerance)
    options.print_result(effects, as_json)
