"""Any player as a part of another bot."""

import os
import weakref
from collections import defaultdict

import numpy as np

from koikoi.engine.policy import Policy
from koikoi.strategies.base import CompiledStrategy, Strategy
from koikoi.strategies.loading.loader import LoadedPlayer, load_player
from koikoi.strategies.players.parsing import PlayerLike, parse_players
from koikoi.strategies.players.spec import Form
from koikoi.strategies.randomness import holders_rng

# A bot loads its parts in every match, so what an earlier match is done with is used again: an import, a command's
# process, a built-in's policies. The keys hold the working directory and the process's id.
_idle: defaultdict[tuple[object, ...], list[tuple[LoadedPlayer, dict[bytes, Policy]]]] = defaultdict(list)


def load_strategy(player: PlayerLike) -> Strategy:
    """A new strategy for any form of player. Inside another bot, it takes its randomness from that bot's `rng`."""
    rng = holders_rng()
    is_part = rng is not None and isinstance(player, str | os.PathLike | type)
    idle = _idle[player, os.getcwd(), os.getpid()] if is_part else []  # noqa: PTH109 - Path.cwd is slower
    loaded, policies = idle.pop() if idle else (load_player(parse_players([player])[0]), {})
    strategy = loaded.create_part(rng or np.random.default_rng(0))
    if loaded.spec.form == Form.BUILTIN and isinstance(strategy, CompiledStrategy):
        strategy.share_policies(policies)
    if is_part:
        weakref.finalize(strategy, idle.append, (loaded, policies))
    else:
        weakref.finalize(strategy, loaded.close)
    return strategy
