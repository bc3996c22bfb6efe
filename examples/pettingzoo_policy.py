"""A policy written for the PettingZoo environment, and the few lines that enter it in a tournament.

python examples/pettingzoo_policy.py
koikoi tournament examples/pettingzoo_policy.py random --matches 100
"""

import numpy as np

from koikoi import Action, Observation, Strategy, decode, encode
from koikoi.pettingzoo import env

CARDS, FIELD_PLANE, STOP = 48, 1, 48
WORTH = np.tile([4, 2, 1, 1], 12)  # a month's best cards come first


def policy(observation: dict[str, np.ndarray]) -> int:
    """Capture the most, or else give up the least, and always stop. Put your trained network here."""
    field = observation["observation"][FIELD_PLANE * CARDS :][:CARDS]
    prize = (field * WORTH).reshape(12, 4).max(axis=1).repeat(4)
    values = np.zeros(len(observation["action_mask"]))
    values[:CARDS] = np.where(prize > 0, WORTH + prize, -WORTH)
    values[STOP] = 1
    return int(np.where(observation["action_mask"], values, -np.inf).argmax())


class ZooPolicy(Strategy):
    def act(self, obs: Observation) -> Action:
        return decode(obs, policy(encode(obs)))


def main(matches: int = 20) -> None:
    game, wins = env(months=6), 0
    game.action_space("player_1").seed(0)
    for seed in range(matches):
        game.reset(seed=seed)
        for agent in game.agent_iter():
            observation, reward, terminated, _, _ = game.last()
            if terminated:
                wins += agent == "player_0" and reward > 0
                game.step(None)
            elif agent == "player_0":
                game.step(policy(observation))
            else:
                game.step(game.action_space(agent).sample(observation["action_mask"]))
    print(f"The policy won {wins} of {matches} matches against random moves.")


if __name__ == "__main__":
    main()
