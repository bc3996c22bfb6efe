"""`random`: the floor of every ladder."""

from koikoi.engine.core.chance import Stream, next_word, pick
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import State
from koikoi.engine.machine.bits import first_index
from koikoi.engine.machine.jit import entry
from koikoi.engine.policy import NoSettings, Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import CompiledStrategy


@entry
def choose_randomly(view: State, legal: int, rules: Options, stream: Stream, settings: NoSettings) -> int:
    return first_index(pick(legal, next_word(stream)))


RANDOM = Policy(choose_randomly, cheap=True)


class Random(CompiledStrategy):
    """Takes each legal action with equal chance."""

    def policy(self, rules: Rules) -> Policy:
        return RANDOM
