from koikoi import Strategy


class Flaky(Strategy):
    def act(self, obs):
        if self.rng.random() < 0.002:
            raise RuntimeError("now and then")
        return obs.legal_actions[0]


class Broken(Strategy):
    def act(self, obs):
        if obs.month == 2:
            raise RuntimeError("in every match")
        return obs.legal_actions[-1]
