"""Koi-Koi as a PettingZoo environment: see docs/reinforcement-learning.md. Only `env` needs PettingZoo itself."""

from typing import TYPE_CHECKING

from koikoi.engine.rules_file import RulesLike

if TYPE_CHECKING:
    from pettingzoo import AECEnv


def env(rules: RulesLike = "classic", *, months: int | None = None, render_mode: str | None = None) -> "AECEnv":
    """An environment whose episode is a match. Its end pays 1 to the winner and -1 to the loser."""
    try:
        from koikoi.aec_env import Environment, InOrder
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "koikoi.pettingzoo.env needs an optional extra: in the checkout, run pip install '.[pettingzoo]'",
            name=error.name,
        ) from None
    return InOrder(Environment(rules, months, render_mode))
