"""Stopping in Python's debugger at one turn of a match."""

import pdb
from collections.abc import Callable
from typing import Any

from koikoi.engine.observation import Observation
from koikoi.strategies.base import BatchStrategy, Strategy
from koikoi.strategies.loading.seeding import Wrapper


class TurnDebugger:
    """Stops at the first line of a bot's `act`, for each decision of a turn; of a whole round if `turn` is None."""

    def __init__(self, round: int | None, turn: int | None, notify: Callable[[str], object]) -> None:
        self._round, self._turn, self._notify = round, turn, notify
        self.stops = 0

    def watch(self, strategy: Strategy) -> Strategy:
        """Returns the same strategy, whose own `act` now stops, inside whatever wraps it."""
        bot = strategy
        while isinstance(bot, Wrapper):
            bot = bot.strategy
        name = "act_many" if isinstance(bot, BatchStrategy) else "act"
        decide = getattr(bot, name)

        def stopping(seen: Any) -> Any:
            obs: Observation = seen[0] if name == "act_many" else seen
            if obs.month != self._round or self._turn not in (None, obs.turn + 1):
                return decide(seen)
            self.stops += 1
            self._notify(f"Round {obs.month}, turn {obs.turn + 1}: {obs.to_text(history=False)}")
            answer = (debugger := _Debugger()).runcall(decide, seen)
            if debugger.was_quit:
                raise KeyboardInterrupt
            return answer

        if not getattr(decide, "__module__", "").startswith("koikoi."):
            object.__setattr__(bot, name, stopping)  # a frozen dataclass is a strategy too
        return strategy


class _Debugger(pdb.Pdb):
    """`runcall` hides that the user quit. At the end of its input, the match plays on."""

    was_quit = False
    do_EOF = pdb.Pdb.do_continue  # noqa: N815

    def set_quit(self) -> None:
        self.was_quit = True
        super().set_quit()
