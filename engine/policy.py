"""A compiled player, as the referee and the searches hold it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from koikoi.engine.actions import Action
from koikoi.engine.core.chance import Stream
from koikoi.engine.core.entries import options_in, state_in
from koikoi.engine.core.moves import legal_actions
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import State
from koikoi.engine.errors import IllegalActionError
from koikoi.engine.machine.calls import call, location, pointer
from koikoi.engine.machine.jit import address_of, entry
from koikoi.engine.machine.records import Array, Record, aligned_copy, clone, new, scratch
from koikoi.engine.observation import Observation, packed_view

_scratch_stream = scratch(Stream)


class NoSettings(Record):
    unused: int


@dataclass(frozen=True)
class Policy:
    """`function(view, legal, rules, stream, settings) -> action`, with the memory that it takes last."""

    function: Any
    settings: Record | Array = field(default_factory=lambda: new(NoSettings))
    cheap: bool = False
    """Whether it decides about as fast as the clock can be read, so that only a sample is timed."""
    stateful: bool = False
    """Whether it remembers things in its settings. Then each match plays on a new copy of their `memory`."""
    kept: tuple[object, ...] = ()
    """What the settings point to, and so must outlive them."""
    explain: Callable[[Observation], None] | None = None
    """Gives notes on the decision that it has just made, from what that left in its settings."""

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a compiled policy holds addresses of this process: pickle its strategy instead")

    @cached_property
    def address(self) -> int:
        """The function's address. The first use compiles it, or loads it from the cache."""
        return self._compile()

    def _compile(self) -> int:
        return address_of(self.function, new(State), 0, new(Options), new(Stream), self.settings)

    @cached_property
    def settings_address(self) -> int:
        return location(self.settings)

    @property
    def memory(self) -> Array:
        """The settings' bytes."""
        return np.frombuffer(self.settings, np.uint8)  # type: ignore[arg-type]

    @property
    def state_size(self) -> int:
        """How many bytes each match needs a copy of."""
        return len(self.memory) if self.stateful else 0

    def fresh(self) -> Self:
        """The policy with a state of its own, if it has any."""
        return replace(self, settings=aligned_copy(self.memory)) if self.stateful else self

    def decide(self, obs: Observation, rules: bytes, key: int) -> tuple[Action, int]:
        """Its action under these `packed_options`, and the key that its random stream has come to from `key`."""
        code, key = _decide(self.address, self.settings_address, packed_view(obs), rules, key)
        for action in obs.legal_actions:
            if action.code == code:
                return action, key
        legal = [action.code for action in obs.legal_actions]
        raise IllegalActionError(f"the compiled policy chose action {code}; the legal ones are {legal}")


@entry
def _decide(policy: int, settings: int, packed_view: bytes, packed_rules: bytes, key: int) -> tuple[int, int]:
    # A user's policy might write to what it is handed.
    view, rules, stream = clone(state_in(packed_view)), clone(options_in(packed_rules)), _scratch_stream()
    stream.key = key
    action = call(policy, view, legal_actions(view, rules), rules, stream, pointer(settings))
    return action, stream.key
