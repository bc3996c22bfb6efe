"""Flat Monte Carlo: every action is tried in the same worlds, with the same cards turning up."""

from collections.abc import Sequence
from typing import Annotated

from koikoi.engine.actions import Action
from koikoi.engine.core.chance import Stream, next_word
from koikoi.engine.core.moves import apply
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import State
from koikoi.engine.core.turn import HAND_SIZE
from koikoi.engine.machine.bits import count, first_index, nth
from koikoi.engine.machine.jit import entry
from koikoi.engine.machine.records import Array, Record, clone, new
from koikoi.strategies.search.playouts import Evaluator, mean_lead


class FlatSettings(Record):
    evaluator: Evaluator
    simulations: int  # shared among the legal actions
    in_full: bool  # search even if there is one legal action
    values: Annotated[Array, "f8", HAND_SIZE]  # the result: the mover's mean lead, in the order of the legal actions


@entry
def search_flat(view: State, legal: int, rules: Options, stream: Stream, settings: FlatSettings) -> int:
    """Fill `settings.values`, and return the best action."""
    choices = count(legal)
    if choices == 1 and not settings.in_full:
        return first_index(legal)
    playouts, key, best = -(-settings.simulations // choices), next_word(stream), 0
    for rank in range(choices):
        after = clone(view)
        apply(after, first_index(nth(legal, rank)), rules)
        settings.values[rank] = mean_lead(settings.evaluator, after, view.player, playouts, key, rules)
        best = rank if settings.values[rank] > settings.values[best] else best
    return first_index(nth(legal, best))


def flat_settings(simulations: int, evaluator: Evaluator) -> FlatSettings:
    settings = new(FlatSettings)
    settings.simulations, settings.evaluator = simulations, evaluator
    return settings


def flat_values(settings: FlatSettings, actions: Sequence[Action]) -> dict[Action, float]:
    """The result of the last search, whose legal actions these were."""
    return dict(zip(actions, settings.values.tolist(), strict=False))
