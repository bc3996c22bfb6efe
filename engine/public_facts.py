"""What both players know of a round. `Round` adds the rest, and `Observation` one player's share."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

from koikoi.engine.actions import PHASES, Action, Phase, action_of
from koikoi.engine.cards import CARDS, Card, Cards, cards_of
from koikoi.engine.core import fields
from koikoi.engine.core import state as codes
from koikoi.engine.core.deck import has_whole_month
from koikoi.engine.core.definitions import BUILT_IN, KUTTSUKI, TESHI
from koikoi.engine.core.entries import after_round, packed_options
from koikoi.engine.drawing import Drawable
from koikoi.engine.rules import Rules
from koikoi.engine.yaku import held_yaku

Ending = Literal["stopped", "exhausted", "lucky"]
ENDINGS: dict[int, Ending] = {codes.STOPPED: "stopped", codes.EXHAUSTED: "exhausted", codes.LUCKY: "lucky"}


@dataclass(frozen=True)
class Event:
    """A step of a round: a player's action, or a card turned up from the stock."""

    seat: int
    action: Action | None
    """None for a draw."""
    card: Card | None
    """The card played, drawn or picked."""
    captured: Cards
    """What went to the pile in this step. A card with two matches captures at the pick."""

    def __str__(self) -> str:
        captured = f", capturing {self.captured}" if self.captured else ""
        return f"seat {self.seat}: {self.action or f'draw {self.card}'}{captured}"


@dataclass(frozen=True)
class Outcome:
    """How a round ended. Pairs are indexed by seat."""

    ending: Ending
    winner: int | None
    """None after an exhausted round, or when both hands were lucky."""
    points: tuple[int, int]
    yaku: tuple[dict[str, int], dict[str, int]]
    """The yaku that scored. A lucky field pays without one."""
    score: tuple[int, int]
    """The match's score with this round."""
    next_dealer: int
    ends_match: bool


@cache
def event_of(entry: int) -> Event:
    """The event that an entry of a state's log stands for."""
    code, phase = entry & 63, entry >> codes.LOG_PHASE & 7
    return Event(
        seat=entry >> codes.LOG_SEAT & 1,
        action=None if phase == codes.DRAW else action_of(phase, code),
        card=CARDS[code] if code < len(CARDS) else None,
        captured=cards_of(entry >> codes.LOG_CAPTURED << (code & ~3)),
    )


class PublicFacts(Drawable):
    __slots__ = ("_rules", "_state")
    _rules: Rules
    _state: bytes  # a field is read only when it is asked for, so a simple bot pays for little

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def month(self) -> int:
        return fields.month(self._state)[0]

    @property
    def dealer(self) -> int:
        """The dealer's seat."""
        return fields.dealer(self._state)[0]

    @property
    def turn(self) -> int:
        """The number of turns that have been completed."""
        return fields.turn(self._state)[0]

    @property
    def phase(self) -> Phase:
        return PHASES[fields.phase(self._state)[0]]

    @property
    def field(self) -> Cards:
        return cards_of(fields.field(self._state)[0])

    @property
    def pending(self) -> Card | None:
        """The card, played or drawn, that waits for a pick or for the choice to keep it."""
        (bit,) = fields.pending(self._state)
        return CARDS[bit.bit_length() - 1] if bit else None

    @property
    def multiplier(self) -> int:
        """The field multiplier; 1 if that rule is off."""
        return fields.multiplier(self._state)[0]

    @property
    def history(self) -> tuple[Event, ...]:
        """The round so far."""
        return tuple(map(event_of, fields.log(self._state)))

    @property
    def outcome(self) -> Outcome | None:
        """None until the round is over."""
        state = self._state
        if fields.phase(state)[0] != codes.OVER:
            return None
        (ending,), (winner,), (first, second) = fields.ending(state), fields.winner(state), fields.points(state)
        score, next_dealer, ends_match = after_round(state, packed_options(self._rules))
        return Outcome(
            ending=ENDINGS[ending],
            winner=None if winner == codes.NOBODY else winner,
            points=(first, second),
            yaku=(self._scored_yaku(0), self._scored_yaku(1)),
            score=score,
            next_dealer=next_dealer,
            ends_match=ends_match,
        )

    def _held_yaku(self, seat: int) -> dict[str, int]:
        return held_yaku(fields.pile(self._state)[seat], self.month, fields.calls(self._state)[seat], self._rules)

    def _scored_yaku(self, seat: int) -> dict[str, int]:
        state = self._state
        if fields.ending(state)[0] == codes.LUCKY and (hand := fields.shown(state)[seat]):
            return {BUILT_IN[TESHI if has_whole_month(hand) else KUTTSUKI].name: fields.points(state)[seat]}
        return self._held_yaku(seat) if fields.winner(state)[0] == seat else {}

    def _describe(self, rows: dict[str, object]) -> str:
        outcome = self.outcome
        if outcome:
            status = f"{outcome.ending}, {outcome.points[0]}–{outcome.points[1]}"
        else:
            waiting = f" {self.pending}" if self.pending else ""
            status = f"seat {fields.player(self._state)[0]} to {self.phase}{waiting}"
        width = max(map(len, rows))
        lines = [f"  {label:<{width}}  {str(value) or '-'}" for label, value in rows.items()]
        return "\n".join([f"Month {self.month}, seat {self.dealer} deals: {status}", *lines])
