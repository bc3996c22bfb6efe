"""What a strategy is handed."""

from typing import NamedTuple, Unpack

from koikoi.engine.actions import Action, Phase, actions_of
from koikoi.engine.cards import Cards, cards_of
from koikoi.engine.core import fields
from koikoi.engine.core.entries import after_round, decision_in, observe_state, packed_options, stop_value_in
from koikoi.engine.core.state import ACTION_COUNT, State
from koikoi.engine.core.turn import lay
from koikoi.engine.errors import IllegalActionError, InputError
from koikoi.engine.machine.records import from_bytes, place_of, to_bytes
from koikoi.engine.notation import Position, read_position, write_position
from koikoi.engine.positions import build_view, position_of
from koikoi.engine.public_facts import PublicFacts
from koikoi.engine.rules import Rules
from koikoi.engine.rules_file import RulesLike, load_rules
from koikoi.engine.yaku import Progress, listed_yaku, progress_of


def _captures_by_byte(code: int) -> tuple[int, list[Cards]]:
    """Which byte of a view has the field's cards of an action's month, and what the action captures for each value."""
    month = [cards_of(lay(1 << code, matches << (code & ~3), 0)[0]) for matches in range(16)]
    return place_of(State, "field").start + code // 8, [month[byte >> (code & 4) & 15] for byte in range(256)]


_CAPTURES = list(map(_captures_by_byte, range(ACTION_COUNT)))  # the codes above the cards have no month on any field


class Clock(NamedTuple):
    """The time that a player has, in seconds."""

    time_limit: float | None = None
    time_bank: float = 0.0


NO_CLOCK = Clock()


class Observation(PublicFacts):
    """All that one player may know, and nothing more. It is read-only and never changes.

    Two are equal if they have the same seat, rules, position and history, whatever time they allow.
    """

    __slots__ = ("_clock", "_legal_actions", "_seat")

    def __init__(
        self, view: bytes, seat: int, legal_actions: tuple[Action, ...], rules: Rules, clock: Clock = NO_CLOCK
    ) -> None:
        self._state = view
        self._seat = seat
        self._legal_actions = legal_actions
        self._rules = rules
        self._clock = clock

    @staticmethod
    def from_cards(*, rules: RulesLike = "classic", **position: Unpack[Position]) -> "Observation":
        """A position from what its player knows. Only `hand` and `field` are needed; see docs/positions.md."""
        loaded = load_rules(rules)
        view, seat, legal = build_view(position, loaded)
        return Observation(to_bytes(view), seat, actions_of(view.phase, legal), loaded)

    @staticmethod
    def from_text(text: str, rules: RulesLike | None = None) -> "Observation":
        """A position as `to_text` writes it. The rules are by default the preset that it names, or else `classic`."""
        position, loaded = read_position(text, rules)
        return Observation.from_cards(rules=loaded, **position)

    def to_text(self, *, history: bool = True) -> str:
        """The position in one line, for `from_text` and `koikoi hint`. A finished round always has its history."""
        position = position_of(self._state, self._seat)
        if not history and self.phase != Phase.OVER:
            del position["history"]
        return write_position(position, self._rules)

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
        return self._clock.time_limit

    @property
    def time_bank(self) -> float:
        """The seconds that you may still spend beyond `time_limit` in this match."""
        return self._clock.time_bank

    @property
    def is_dealer(self) -> bool:
        return self.dealer == self._seat

    @property
    def hand(self) -> Cards:
        return cards_of(fields.hand(self._state)[self._seat])

    @property
    def pile(self) -> Cards:
        return cards_of(fields.pile(self._state)[self._seat])

    @property
    def opponent_pile(self) -> Cards:
        return cards_of(fields.pile(self._state)[1 - self._seat])

    @property
    def opponent_hand_size(self) -> int:
        return fields.hand_size(self._state)[1 - self._seat]

    @property
    def opponent_shown(self) -> Cards:
        """The cards that you have seen go into the opponent's hand, under `blind_match`."""
        return cards_of(fields.shown(self._state)[1 - self._seat])

    @property
    def unseen(self) -> Cards:
        """The stock and the opponent's hidden cards together."""
        return cards_of(fields.stock(self._state)[0])

    @property
    def stock_size(self) -> int:
        return len(self.unseen) + len(self.opponent_shown) - self.opponent_hand_size

    @property
    def calls(self) -> int:
        """Your koi-koi calls in this round."""
        return fields.calls(self._state)[self._seat]

    @property
    def opponent_calls(self) -> int:
        return fields.calls(self._state)[1 - self._seat]

    @property
    def score(self) -> int:
        """Your match score before this round."""
        return fields.score(self._state)[self._seat]

    @property
    def opponent_score(self) -> int:
        return fields.score(self._state)[1 - self._seat]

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
        return self._progress(self._seat)

    @property
    def opponent_progress(self) -> dict[str, Progress]:
        return self._progress(1 - self._seat)

    @property
    def stop_points(self) -> int:
        """What stopping on your present yaku pays, with every multiplier."""
        return stop_value_in(self._state, self._seat, packed_options(self._rules))

    def captures(self, action: Action | str) -> Cards:
        """What a legal action puts in your pile. For a card with two matches: both, though you pick one."""
        if type(action) is not Action or action not in self._legal_actions:
            action = require_legal(action, self._legal_actions)
        if action.kind == "pick":
            return cards_of(1 << action.code | fields.pending(self._state)[0])
        place, captures = _CAPTURES[action.code]
        return captures[self._state[place]]

    def _progress(self, seat: int) -> dict[str, Progress]:
        piles = fields.pile(self._state)
        return progress_of(piles[seat], piles[1 - seat], self.month, self._rules)

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Observation) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, ...]:
        return fields.without_spent(self._state), self._seat, self._rules

    def __str__(self) -> str:
        rows: dict[str, object] = {"field": self.field, "hand": self.hand, "pile": self.pile}
        if self.yaku:
            rows["yaku"] = f"{listed_yaku(self.yaku)}; a stop pays {self.stop_points}"
        rows["opponent's pile"] = self.opponent_pile
        if self.opponent_yaku:
            rows["opponent's yaku"] = listed_yaku(self.opponent_yaku)
        if self.opponent_shown:
            rows["opponent has shown"] = self.opponent_shown
        rows |= {"score": f"{self.score}–{self.opponent_score}", "calls": f"{self.calls}–{self.opponent_calls}"}
        return self._describe(rows)

    __repr__ = __str__


def require_legal(action: Action | str, legal: tuple[Action, ...]) -> Action:
    action = Action(action)
    if action not in legal:
        choices = f"the legal actions are: {', '.join(map(str, legal))}" if legal else "there is no legal action"
        raise IllegalActionError(f"'{action}' is illegal; {choices}")
    return action


def require_observation(observation: object) -> None:
    if not isinstance(observation, Observation):
        raise InputError(f"expected an Observation, not {type(observation).__name__}; a Round has .observe()")


def require_decision(observation: object) -> None:
    if not (isinstance(observation, Observation) and observation._legal_actions):
        require_observation(observation)
        raise InputError("this observation has no decision: the round is over, or it is the other player's move")


def seen_by(seat: int, state: bytes) -> bytes:
    """A seat's view of a state."""
    view = bytearray(fields.SIZE)
    observe_state(view, state, seat)
    return bytes(view)


def decision_at(view: bytes, rules: Rules, clock: Clock = NO_CLOCK) -> Observation:
    """The observation of the player to move, from its view."""
    legal = actions_of(*decision_in(view, packed_options(rules)))
    return Observation(view, fields.player(view)[0], legal, rules, clock)


def preload_attributes(observation: Observation) -> None:
    """Compile the kernels behind an observation's attributes, or load them, before a bot's clock runs."""
    options = packed_options(observation.rules)
    stop_value_in(observation._state, observation.seat, options)
    after_round(observation._state, options)
    decision_in(observation._state, options)


def view_of(observation: Observation, *, to_move: bool = True) -> State:
    """A copy of the view behind an observation, for kernels."""
    (require_decision if to_move else require_observation)(observation)
    return from_bytes(State, observation._state)


def clock_of(observation: Observation) -> Clock:
    return observation._clock


def packed_view(observation: Observation) -> bytes:
    """The view as `Observation` takes it, for another process."""
    return observation._state
