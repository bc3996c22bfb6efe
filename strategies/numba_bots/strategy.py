"""A whole bot in numba, and the parts that it can hold."""

import dataclasses
from typing import ClassVar

from koikoi.engine.core.chance import Stream
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import State
from koikoi.engine.errors import InputError
from koikoi.engine.machine.calls import call, location, pointer
from koikoi.engine.machine.jit import kernel
from koikoi.engine.machine.records import CACHE_LINE, Record, new
from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import CompiledStrategy, Strategy, compiled_policy
from koikoi.strategies.network.network import Network
from koikoi.strategies.numba_bots.attributes import WithState, lay_out
from koikoi.strategies.numba_bots.functions import NumbaPolicy
from koikoi.strategies.search.evaluators import playouts_by
from koikoi.strategies.search.toolkit import resolve_policy


@dataclasses.dataclass(frozen=True)
class Playouts:
    """Playouts by a policy, for `mean_lead`: its name, a `@policy` or a compiled strategy."""

    policy: str | Policy | Strategy | Network = "greedy"


class HeldPolicy(Record):
    """Another player within a bot."""

    function: int
    settings: int  # their address; 0 if they are state, which follows this record so as to be copied with it


@kernel
def ask(player: HeldPolicy, view: State, legal: int, rules: Options, stream: Stream) -> int:
    """The action of a compiled strategy that the bot holds as an attribute."""
    settings = player.settings or location(player) + CACHE_LINE
    return call(player.function, view, legal, rules, stream, pointer(settings))


class NumbaStrategy(CompiledStrategy):
    """A bot that is one compiled policy: subclass it, and make `choose` a function decorated with `@policy`.

    If `choose` takes `self`, it finds there the attributes that `__init__` set, and each match starts from those.
    """

    choose: ClassVar[Policy]

    def policy(self, rules: Rules) -> Policy:
        choose = getattr(self, "choose", None)
        if not isinstance(choose, NumbaPolicy):
            raise InputError(f"{type(self).__name__}.choose must be a function decorated with @koikoi.compiled.policy")
        if not choose.takes_self:
            return choose
        own_classes = [each for each in reversed(type(self).__mro__) if each not in NumbaStrategy.__mro__]
        values = {name: value for owner in (*own_classes, self) for name, value in vars(owner).items()}
        kept: list[object] = [*values.values()]
        attributes, memory = lay_out(
            {name: _compiled_form(value, rules, kept) for name, value in values.items() if _is_own(name)}
        )
        return dataclasses.replace(choose, settings=memory, attributes=attributes, stateful=True, kept=tuple(kept))


def _is_own(name: str) -> bool:
    return not name.startswith(("__", "_abc_")) and name not in ("choose", "rng", "_policies")


def _compiled_form(value: object, rules: Rules, kept: list[object]) -> object:
    """An attribute as compiled code holds it. What that points to is added to `kept`."""
    if isinstance(value, Network):
        kept.append(value.model(rules))
        return value.handle(rules)
    if isinstance(value, Playouts):
        kept.append(choice := resolve_policy(value.policy, rules))
        if not isinstance(choice, str | Policy):
            raise InputError(f"Playouts takes a policy's name or a compiled policy, not {choice!r}")
        return playouts_by(choice, rules)
    if policy := compiled_policy(value, rules):
        kept.append(policy)
        held = new(HeldPolicy)
        held.function, held.settings = policy.address, 0 if policy.stateful else policy.settings_address
        return WithState(held, policy.memory) if policy.stateful else held
    return value
