"""For bots written in numba: policies, evaluators and searches that run at the engine's speed. See docs/numba.md.

Sets of cards and of actions are integers with a bit for each. Like all numba code, these check no bounds.
"""

from koikoi.engine.core.chance import Stream, next_word
from koikoi.engine.core.deck import ANIMALS, BRIGHTS, PLAINS, RIBBONS, months_of
from koikoi.engine.core.moves import lead, legal_actions, total_of
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import (
    ACTION_COUNT,
    DRAW,
    KEEP,
    KEEP_OR_LEAVE,
    KOIKOI,
    LEAVE,
    OVER,
    PICK_FOR_DRAWN,
    PICK_FOR_PLAYED,
    PLAY,
    STOP,
    STOP_OR_CALL,
    State,
)
from koikoi.engine.machine.bits import count, first_index
from koikoi.strategies.network.queries import sample_likely_worlds, winning_chance
from koikoi.strategies.numba_bots.functions import evaluator, policy
from koikoi.strategies.numba_bots.strategy import NumbaStrategy, Playouts, ask
from koikoi.strategies.numba_bots.tools import (
    apply,
    captures,
    copy,
    hand_odds,
    members,
    missing,
    possible,
    random_fraction,
    random_index,
    sample_world,
    states,
    stop_points,
    view_of,
    wanted,
)
from koikoi.strategies.search.playouts import mean_lead

__all__ = [
    "ACTION_COUNT",
    "ANIMALS",
    "BRIGHTS",
    "DRAW",
    "KEEP",
    "KEEP_OR_LEAVE",
    "KOIKOI",
    "LEAVE",
    "OVER",
    "PICK_FOR_DRAWN",
    "PICK_FOR_PLAYED",
    "PLAINS",
    "PLAY",
    "RIBBONS",
    "STOP",
    "STOP_OR_CALL",
    "NumbaStrategy",
    "Options",
    "Playouts",
    "State",
    "Stream",
    "apply",
    "ask",
    "captures",
    "copy",
    "count",
    "evaluator",
    "first_index",
    "hand_odds",
    "lead",
    "legal_actions",
    "mean_lead",
    "members",
    "missing",
    "months_of",
    "next_word",
    "policy",
    "possible",
    "random_fraction",
    "random_index",
    "sample_likely_worlds",
    "sample_world",
    "states",
    "stop_points",
    "total_of",
    "view_of",
    "wanted",
    "winning_chance",
]
