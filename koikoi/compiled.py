"""For bots written in numba: policies and evaluators that run at the engine's speed. See docs/search.md.

Sets of cards and of actions are integers with a bit for each. Like all numba code, these check no bounds.
"""

from collections.abc import Callable
from typing import ClassVar, cast

import numba

from koikoi.engine.core.chance import LANES, Stream, next_word, pick
from koikoi.engine.core.deck import ANIMALS, BRIGHTS, PLAINS, RIBBONS, months_of
from koikoi.engine.core.moves import total_of
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import (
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
from koikoi.engine.errors import InputError, unknown
from koikoi.engine.machine.bits import count, first_index
from koikoi.engine.machine.jit import Function, kernel
from koikoi.engine.machine.records import clone, dtype_of
from koikoi.engine.policy import NoSettings, Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import CompiledStrategy
from koikoi.strategies.search.evaluators import CompiledEvaluator
from koikoi.strategies.search.playouts import Evaluator, Worlds

__all__ = [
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
    "State",
    "Stream",
    "count",
    "evaluator",
    "first_index",
    "months_of",
    "policy",
    "random_index",
    "total_of",
]


@kernel
def random_index(bits: int, stream: Stream) -> int:
    """One member of a set of cards or actions, each as likely as the next."""
    return first_index(pick(bits, next_word(stream)))


def policy(function: Callable[[State, int, Options, Stream], int]) -> Policy:
    """Compile `function(view, legal, rules, stream) -> action` for playouts, or for a `NumbaStrategy`."""
    choose = _compiled(function)

    def with_settings(view: State, legal: int, rules: Options, stream: Stream, settings: NoSettings) -> int:
        return numba.int64(choose(view, legal, rules, stream))  # type: ignore[no-any-return]

    return Policy(numba.njit(with_settings))


def evaluator(function: Callable[[State, int, Options], float]) -> CompiledEvaluator:
    """Compile `function(world, seat, rules) -> value for that seat` for `tree_search`."""
    value = _compiled(function)

    def for_each_lane(worlds: Worlds, key: int, rules: Options, record: Evaluator) -> int:
        for lane in range(LANES):
            worlds.values[lane] = (1 - 2 * worlds.seat) * value(worlds.states[lane], worlds.seat, clone(rules))
        return 0

    return CompiledEvaluator(numba.njit(for_each_lane))


def _compiled(function: Function) -> Function:
    if numba.extending.is_jitted(function):
        return function
    dispatcher = numba.njit(function)
    compile_plainly = dispatcher.compile

    def compile_naming_fields(signature: object) -> object:
        try:
            return compile_plainly(signature)
        except KeyError as error:  # all that numba says of a field that a record lacks
            place = f"{function.__code__.co_filename}, line {function.__code__.co_firstlineno}, in {function.__name__}"
            raise InputError(f"{place}: {unknown('field', error.args[0], dtype_of(State).names or ())}") from error

    dispatcher.compile = compile_naming_fields
    return cast(Function, dispatcher)


class NumbaStrategy(CompiledStrategy):
    """A bot that is one compiled policy: subclass it, and set `choose` to a function decorated with `@policy`."""

    choose: ClassVar[Policy]

    def policy(self, rules: Rules) -> Policy:
        if not isinstance(getattr(self, "choose", None), Policy):
            raise InputError(f"{type(self).__name__}.choose must be a function decorated with @koikoi.compiled.policy")
        return self.choose
