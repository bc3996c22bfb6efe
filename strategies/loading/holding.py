"""Any player as a part of another bot."""

import copyreg
import os
import weakref
from functools import partial
from typing import Any

import numpy as np

from koikoi.strategies.base import Strategy
from koikoi.strategies.loading.classes import class_of
from koikoi.strategies.loading.importing import PRIVATE_PREFIX
from koikoi.strategies.loading.loader import LoadedPlayer, load_player
from koikoi.strategies.players.parsing import PlayerLike, parse_players
from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.strategies.randomness import holder


def load_strategy(player: PlayerLike) -> Strategy:
    """A new strategy for any form of player. Inside another bot, it takes its randomness from that bot's `rng`."""
    bot = holder.get() if isinstance(player, str | os.PathLike | type) else None
    # A bot asks again in every match, and should not pay again for an import, a process or a built-in's policies.
    idle: list[LoadedPlayer] = bot.idle.setdefault((player, os.getcwd()), []) if bot else []  # noqa: PTH109 - quicker
    loaded = idle.pop() if idle else _load(parse_players([player])[0])
    strategy = loaded.create_held(bot.rng if bot else np.random.default_rng(0))
    weakref.finalize(strategy, partial(idle.append, loaded) if bot else loaded.close)
    return strategy


def _load(spec: PlayerSpec) -> LoadedPlayer:
    loaded = load_player(spec)
    if loaded.spec.form != Form.COMMAND and (kind := class_of(spec)).__module__.startswith(PRIVATE_PREFIX):
        copyreg.pickle(kind, partial(_reduce, spec))
    return loaded


def _reduce(spec: PlayerSpec, strategy: Strategy) -> tuple[Any, ...]:
    """How a file's strategy pickles: another process can find its class only by importing that file."""
    return _blank, (spec,), strategy.__getstate__()


def _blank(spec: PlayerSpec) -> Strategy:
    load_strategy(spec)  # which runs the class's `load`
    return object.__new__(class_of(spec))
