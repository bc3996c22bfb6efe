import json
from pathlib import Path

from koikoi import Strategy
from tastes import worth

WEIGHTS = json.loads(Path(__file__).with_name("weights.json").read_text())


class Grabber(Strategy):
    def __init__(self, noise: float = 1.0):
        self.noise = noise

    def act(self, obs):
        return max(obs.legal_actions, key=lambda a: worth(obs.captures(a), WEIGHTS) + self.noise * self.rng.random())
