"""What a strategy is handed."""

from typing import cast

import numpy as np

from koikoi.engine.actions import Action
from koikoi.engine.cards import Cards
from koikoi.engine.core.moves import stop_points
from koikoi.engine.core.options import options_of
from koikoi.engine.core.state import State
from koikoi.engine.core.turn import lay, matches_of
from koikoi.engine.core.views import hidden_count
from koikoi.engine.errors import IllegalActionError, InputError
from koikoi.engine.machine.records import dtype_of, from_bytes
from koikoi.engine.public_facts import PublicFacts
from koikoi.engine.rules import Rules
from koikoi.engine.yaku import Progress, progress_of

_STATE = dtype_of(State)


class Observation(PublicFacts):
    """All that one player may know, and nothing more. It is read-only and never changes.

    The engine makes these; `Round.observe` gives you one.
    """

    __slots__ = ("_decoded", "_legal_actions", "_rules", "_seat", "_time_limit", "_view")

    def __init__(
        self, view: bytes, seat: int, legal_actions: tuple[Action, ...], rules: Rules, time_limit: float | None
    ) -> None:
        # Nothing is decoded until it is asked for, so a simple bot pays for little.
        self._view, self._seat, self._legal_actions = view, seat, legal_actions
        self._rules, self._time_limit = rules, time_limit
        self._decoded: State | None = None

    @property
    def _state(self) -> State:
        if self._decoded is None:
            self._decoded = cast(State, np.frombuffer(self._view, _STATE)[0])
        return self._decoded

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def seat(self) -> int:
        """Your seat, 0 or 1."""
        return self._seat

    @property
    def legal_actions(self) -> tuple[Action, ...]:
        """Empty unless it is your move."""
        return self._legal_actions

    @property
    def time_limit(self) -> float | None:
        """The seconds allowed for a decision; None if there is no limit."""
        return self._time_limit

    @property
    def is_dealer(self) -> bool:
        return self.dealer == self._seat

    @property
    def hand(self) -> Cards:
        return Cards.from_bits(self._state.hand[self._seat])

    @property
    def pile(self) -> Cards:
        return Cards.from_bits(self._state.pile[self._seat])

    @property
    def opponent_pile(self) -> Cards:
        return Cards.from_bits(self._state.pile[1 - self._seat])

    @property
    def opponent_hand_size(self) -> int:
        return int(self._state.hand_size[1 - self._seat])

    @property
    def opponent_shown(self) -> Cards:
        """The cards that you have seen go into the opponent's hand, under `blind_match`."""
        return Cards.from_bits(self._state.shown[1 - self._seat])

    @property
    def unseen(self) -> Cards:
        """The stock and the opponent's hidden cards together."""
        return Cards.from_bits(self._state.stock)

    @property
    def stock_size(self) -> int:
        return len(self.unseen) - hidden_count(self._state, 1 - self._seat)

    @property
    def calls(self) -> int:
        """Your koi-koi calls in this round."""
        return int(self._state.calls[self._seat])

    @property
    def opponent_calls(self) -> int:
        return int(self._state.calls[1 - self._seat])

    @property
    def score(self) -> int:
        """Your match score before this round."""
        return int(self._state.score[self._seat])

    @property
    def opponent_score(self) -> int:
        return int(self._state.score[1 - self._seat])

    @property
    def yaku(self) -> dict[str, int]:
        """The yaku that you hold, with their points."""
        return self._held_yaku(self._seat)

    @property
    def opponent_yaku(self) -> dict[str, int]:
        return self._held_yaku(1 - self._seat)

    @property
    def progress(self) -> dict[str, Progress]:
        """What you still lack of each yaku."""
        return progress_of(self.pile.bits, self.opponent_pile.bits, self.month, self._rules)

    @property
    def opponent_progress(self) -> dict[str, Progress]:
        return progress_of(self.opponent_pile.bits, self.pile.bits, self.month, self._rules)

    @property
    def stop_points(self) -> int:
        """What stopping on your present yaku pays, with every multiplier."""
        total = sum(self.yaku.values())
        return int(stop_points(self._state, self._seat, total, options_of(self._rules))) if total else 0

    def captures(self, action: Action | str) -> Cards:
        """What a legal action puts in your pile. For a card with two matches: both, though you pick one."""
        action = require_legal(action, self._legal_actions)
        if action.card is None:
            return Cards()
        state, card = self._state, 1 << action.code
        matches = state.pending if action.kind == "pick" else matches_of(card, state.field)
        return Cards.from_bits(lay(card, matches, state.field)[0])

    def __str__(self) -> str:
        return self._describe(
            {
                "field": self.field,
                "hand": self.hand,
                "pile": self.pile,
                "opponent's pile": self.opponent_pile,
                "score": f"{self.score}–{self.opponent_score}",
                "calls": f"{self.calls}–{self.opponent_calls}",
            }
        )

    __repr__ = __str__


def require_legal(action: Action | str, legal: tuple[Action, ...]) -> Action:
    action = Action(action)
    if action not in legal:
        choices = f"the legal actions are: {', '.join(map(str, legal))}" if legal else "there is no legal action"
        raise IllegalActionError(f"'{action}' is illegal; {choices}")
    return action


def view_of(observation: Observation, *, to_move: bool = True) -> State:
    """A copy of the view behind an observation, for kernels."""
    if not isinstance(observation, Observation):
        raise InputError(f"expected an Observation, not {type(observation).__name__}; a Round has .observe()")
    if to_move and not observation.legal_actions:
        raise InputError("this observation has no decision: the round is over, or it is the other player's move")
    return from_bytes(State, observation._view)


def packed_view(observation: Observation) -> bytes:
    """The view as `Observation` takes it, for another process."""
    return observation._view
