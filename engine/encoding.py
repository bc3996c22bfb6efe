"""Observations as arrays and actions as numbers, for networks. docs/reinforcement-learning.md gives the layout."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from koikoi.engine.actions import Action, bits_of
from koikoi.engine.core.encoding import FEATURES, encode_view
from koikoi.engine.core.entries import packed_options
from koikoi.engine.core.state import ACTION_COUNT
from koikoi.engine.errors import IllegalActionError, check_range
from koikoi.engine.observation import Observation, packed_view, require_observation

Encoded: TypeAlias = dict[str, NDArray[Any]]


def encode(obs: Observation) -> Encoded:
    """What the environments show an agent that knows `obs`: its `"observation"` and its `"action_mask"`."""
    require_observation(obs)
    features, mask = np.empty((1, FEATURES), np.float32), np.empty((1, ACTION_COUNT), np.int8)
    encode_view(packed_view(obs), obs.seat, bits_of(obs.legal_actions), packed_options(obs.rules), features, mask)
    return {"observation": features[0], "action_mask": mask[0]}


def decode(obs: Observation, action: int) -> Action:
    """The legal action of `obs` that has the environments' number `action`."""
    return numbered(obs.legal_actions, action)


def numbered(legal: Sequence[Action], number: object) -> Action:
    code = number.item() if isinstance(number, np.ndarray | np.integer) and number.size == 1 else number
    if type(code) is not int or not 0 <= code < ACTION_COUNT:
        code = check_range("an action", code, 0, ACTION_COUNT - 1)
    for action in legal:
        if action.code == code:
            return action
    raise IllegalActionError(f"action {code} is illegal; the action mask allows {[each.code for each in legal]}")
