"""Train with sb3-contrib's MaskablePPO, and enter the result:

pip install sb3-contrib
python examples/rl/maskable_ppo.py model.zip --steps 300000
koikoi tournament examples/rl/maskable_ppo.py:model=model.zip greedy random --months 1
"""

import argparse
from pathlib import Path

from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

import koikoi


class MaskablePpo(koikoi.BatchStrategy):
    def __init__(self, model: Path) -> None:
        self.model = MaskablePPO.load(model, device="cpu")

    def act_many(self, batch):
        return self.model.predict(batch.observation, action_masks=batch.action_mask, deterministic=True)[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train a policy against greedy, in matches of one month.")
    parser.add_argument("model", type=Path)
    parser.add_argument("--steps", type=int, default=300_000)
    arguments = parser.parse_args()
    envs = make_vec_env("koikoi.gymnasium:KoiKoi-v0", 16, seed=1, env_kwargs={"months": 1, "render_mode": None})
    model = MaskablePPO("MlpPolicy", envs, n_steps=128, batch_size=512, n_epochs=4, verbose=1)
    model.learn(arguments.steps).save(arguments.model)
