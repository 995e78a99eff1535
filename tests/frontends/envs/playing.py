"""Policies, and loops that play them in each environment."""

import zlib

import numpy as np

import cardsim

SHORT, FULL = cardsim.Rules(), cardsim.Rules(mode="full", max_rounds=40)


def scatter(observations, masks):
    """A legal move that depends on every bit of the observation."""
    moves = []
    for observation, mask in zip(observations, masks, strict=True):
        legal = np.flatnonzero(mask)
        moves.append(legal[zlib.crc32(observation.tobytes()) % len(legal)])
    return np.array(moves)


def episodes(env, games):
    """Play `scatter` in a vector environment: by game, its decisions and how it ended."""
    observations, infos = env.reset()
    decisions, endings = {game: [] for game in range(games)}, {}
    while len(endings) < games:
        masks = infos["action_mask"]
        for row, game in enumerate(infos["game"].tolist()):
            if game < games and masks[row].sum() > 1:
                decisions[game].append(observations[row].tobytes() + masks[row].tobytes())
        observations, rewards, terminated, truncated, infos = env.step(scatter(observations, masks))
        assert not rewards[~terminated].any()
        for row in np.flatnonzero((terminated | truncated) & (infos["game"] < games)):
            assert infos["game"][row] not in endings
            endings[infos["game"][row]] = (infos["seat"][row], rewards[row], truncated[row])
    return decisions, endings


def recording(handed):
    """`scatter` as a strategy that notes what it is handed."""

    def policy(observations, masks):
        for observation, mask in zip(observations, masks, strict=True):
            handed.append(observation.tobytes() + mask.tobytes())
        return scatter(observations, masks)

    return cardsim.envs.policy_strategy(policy, "learner")


def win_share(record, seat):
    return np.float32((seat in record.winners) / max(1, len(record.winners)))
