"""A compiled player, as the referee and the searches hold it."""

from dataclasses import dataclass, field
from typing import Any

from koikoi.engine.core.chance import Stream
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import State
from koikoi.engine.machine.calls import call, location, pointer
from koikoi.engine.machine.jit import address_of, entry
from koikoi.engine.machine.records import Record, new


class NoSettings(Record):
    unused: int


@dataclass(frozen=True)
class Policy:
    """`function(view, legal, rules, stream, settings) -> action`, with the record that it takes last."""

    function: Any
    settings: Record = field(default_factory=lambda: new(NoSettings))
    cheap: bool = False
    """Whether it decides about as fast as the clock can be read, so that only a sample is timed."""

    @property
    def address(self) -> int:
        """The function's address. The first use compiles it, or loads it from the cache."""
        return address_of(self.function, new(State), 0, new(Options), new(Stream), self.settings)

    @property
    def settings_address(self) -> int:
        return location(self.settings)


@entry
def decide(policy: int, view: State, legal: int, rules: Options, stream: Stream, settings: int) -> int:
    return call(policy, view, legal, rules, stream, pointer(settings))
