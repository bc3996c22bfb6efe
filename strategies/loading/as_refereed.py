"""Any player as a `Strategy` for one match, with the random numbers that it has at the referee's table."""

from koikoi.engine.actions import Action
from koikoi.engine.core.chance import fraction, random_word
from koikoi.engine.core.entries import packed_options
from koikoi.engine.core.refereeing import position_key
from koikoi.engine.decisions import Batch, codes_of, decode
from koikoi.engine.observation import Observation
from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import Strategy
from koikoi.strategies.loading.loader import LoadedPlayer
from koikoi.strategies.notes import notes_wanted
from koikoi.strategies.randomness import LazyRng


def strategy_for_match(player: LoadedPlayer, rules: Rules, entropy: list[int]) -> Strategy:
    """A player for one match. `entropy` is a `match_entropy`, or any seed if there is no table to agree with."""
    is_shared = entropy[3:] == [1]
    if len(entropy) > 2 and (player.is_compiled or player.is_batched) and not player.connection:
        key, pair, place, *_ = entropy
        match_key = random_word(~key if is_shared else key, 2 * pair + place)
        policy = player.policy(rules)
        return _Compiled(policy, match_key, is_shared) if policy else _Batched(player, match_key)
    return player.create(LazyRng(entropy), is_shared)


class _Batched(Strategy):
    def __init__(self, player: LoadedPlayer, key: int) -> None:
        self._player, self._key = player, key

    def act(self, obs: Observation) -> Action:
        batch = Batch.of([obs], fraction(position_key(self._key, obs.month, len(obs.history))))
        return decode(obs, codes_of(self._player.act_many(batch), 1)[0])


class _Compiled(Strategy):
    def __init__(self, policy: Policy, key: int, is_shared: bool) -> None:
        self._policy, self._key, self._is_shared = policy.fresh(), key, is_shared

    def act(self, obs: Observation) -> Action:
        policy, rules = self._policy, packed_options(obs.rules)
        if self._is_shared:
            action, _ = policy.decide(obs, rules, position_key(self._key, obs.month, len(obs.history)))
        else:
            action, self._key = policy.decide(obs, rules, self._key)
        if policy.explain and notes_wanted():
            policy.explain(obs)
        return action
