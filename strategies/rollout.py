"""A compiled strategy that searches: it tries each move in games that fit what it knows."""

import numpy as np

import cardsim


class Rollout(cardsim.CompiledStrategy):
    """Plays each legal move out in sampled worlds, and takes the one that gains most cards."""

    worlds: int = cardsim.parameter(20, low=1, help="Guesses at the hidden cards, per decision.")
    depth: int = cardsim.parameter(2, low=1, help="How many rounds to play ahead.")
    policy: str = cardsim.parameter("greedy", help="The compiled strategy that plays them.")

    def prepare(self, deck: cardsim.Deck, rules: cardsim.Rules, players: int) -> None:
        self.player = cardsim.make_strategy(self.policy)
        self.guess, self.trial = cardsim.World(), cardsim.World()
        self.gains = np.zeros(2**rules.hand_size + rules.hand_size, np.int64)

    def choose(self, view: cardsim.CompiledView) -> int:
        gains, trial = self.gains[: view.move_count], self.trial
        gains[:] = 0
        for _ in range(self.worlds):
            view.sample(self.guess)
            for index in range(view.move_count):
                trial.copy_from(self.guess)
                trial.play(view.move(index))
                while not trial.over and trial.round < view.round + self.depth:
                    trial.play(self.player.choose(trial.mover_view))
                gains[index] += lead(trial, view.seat, view.players)
        return view.move(int(gains.argmax()))


def lead(world: cardsim.World, seat: int, players: int) -> int:
    """By how many cards the seat leads its rivals, added up."""
    return sum([world.score(seat) - world.score(rival) for rival in range(players)])
