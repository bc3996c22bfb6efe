"""Decisions as arrays and actions as numbers, one or a batch. docs/reinforcement-learning.md gives the layout."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import index
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from koikoi.engine.actions import Action, bits_of
from koikoi.engine.core import fields
from koikoi.engine.core.encoding import FEATURES, encode_view, encode_views
from koikoi.engine.core.entries import packed_options
from koikoi.engine.core.refereeing import NO_ACTION
from koikoi.engine.core.state import ACTION_COUNT
from koikoi.engine.errors import IllegalActionError, InputError, check_range, quoted
from koikoi.engine.observation import (
    Clock,
    Observation,
    clock_of,
    decision_at,
    packed_view,
    require_decision,
    require_observation,
)
from koikoi.engine.rules import Rules

_LOWEST = NO_ACTION // 2  # any lower number is as illegal, and might be one that means something to the referee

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


class BatchAnswerError(IllegalActionError):
    """`act_many` returned something other than an action for each row."""


class Batch:
    """The decisions that wait for one player, a row for each match. Its arrays are the player's to keep or change."""

    def __init__(self, views: bytes, random: NDArray[np.float64], rules: Rules, clock: Clock) -> None:
        self._views, self.rules, self.time_limit = views, rules, clock.time_limit
        self.time_bank = clock.time_bank
        """The least that any row has left. Time beyond `time_limit` comes out of every row's."""
        self.random = random
        """A number from 0 up to 1 for each row, from that match's own stream."""

    @staticmethod
    def of(observations: Sequence[Observation], random: ArrayLike = 0.0) -> "Batch":
        """The batch of some decisions under one set of rules. `random` is a number for each, or one for all."""
        for obs in observations:
            require_decision(obs)
        if len({obs.rules for obs in observations}) != 1:
            raise InputError("a batch needs at least one observation, and the same rules in all")
        views, first = b"".join(map(packed_view, observations)), observations[0]
        return Batch(views, np.full(len(observations), random, np.float64), first.rules, clock_of(first))

    @property
    def observation(self) -> NDArray[np.float32]:
        """In the layout `koikoi_v0`."""
        return self._encoded[0]

    @property
    def action_mask(self) -> NDArray[np.bool_]:
        return self._encoded[1]

    @cached_property
    def _encoded(self) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        features, masks = np.empty((len(self), FEATURES), np.float32), np.empty((len(self), ACTION_COUNT), np.bool_)
        encode_views(self._views, packed_options(self.rules), features, masks)
        return features, masks

    def __len__(self) -> int:
        return len(self._views) // fields.SIZE

    def __getitem__(self, row: int) -> Observation:
        start = range(len(self))[index(row)] * fields.SIZE
        return decision_at(self._views[start : start + fields.SIZE], self.rules, Clock(self.time_limit, self.time_bank))

    def __iter__(self) -> Iterator[Observation]:
        return map(self.__getitem__, range(len(self)))


def packed_views(batch: Batch) -> bytes:
    """The views as `Batch` takes them, for another process."""
    return batch._views


def codes_of(answer: Any, rows: int) -> NDArray[np.int64]:
    """What `act_many` returned, as numbers. They may still be illegal."""
    wanted = f"act_many must return an integer or an Action for each row of the batch, in the shape ({rows},)"
    try:
        if isinstance(answer, list | tuple):
            answer = [each.code if type(each) is Action else each for each in answer]
        codes = np.asarray(answer)
    except (TypeError, ValueError, RuntimeError) as error:  # such as a tensor on a GPU
        raise BatchAnswerError(f"{wanted}, not {quoted(answer)}: {error}") from None
    if codes.ndim == 0:
        raise BatchAnswerError(f"{wanted}, not {quoted(answer)}")
    if codes.shape != (rows,):
        raise BatchAnswerError(f"{wanted}, not the shape {codes.shape}")
    if codes.dtype.kind == "O" and all(type(each) is Action for each in codes):
        return codes_of(list(codes), rows)
    if codes.dtype.kind not in "iu":
        raise BatchAnswerError(f"{wanted}, not values of the type {codes.dtype}, such as {quoted(codes.item(0))}")
    return np.maximum(codes.astype(np.int64), _LOWEST)
