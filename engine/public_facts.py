"""What both players know of a round. `Round` adds the rest, and `Observation` one player's share."""

from dataclasses import dataclass
from typing import Literal

from koikoi.engine.actions import PHASES, Action, Phase, action_of
from koikoi.engine.cards import CARDS, Card, Cards
from koikoi.engine.core import state as codes
from koikoi.engine.core.deck import has_whole_month
from koikoi.engine.core.options import options_of
from koikoi.engine.core.state import State
from koikoi.engine.core.succession import ends_match, next_dealer, score_after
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
    """The yaku that scored."""
    score: tuple[int, int]
    """The match's score with this round."""
    next_dealer: int
    ends_match: bool


def _event(entry: int) -> Event:
    code, phase = entry & 63, entry >> codes.LOG_PHASE & 7
    return Event(
        seat=entry >> codes.LOG_SEAT & 1,
        action=None if phase == codes.DRAW else action_of(phase, code),
        card=CARDS[code] if code < len(CARDS) else None,
        captured=Cards.from_bits(entry >> codes.LOG_CAPTURED << (code & ~3)),
    )


class PublicFacts:
    __slots__ = ()

    @property
    def _state(self) -> State:
        raise NotImplementedError

    @property
    def rules(self) -> Rules:
        raise NotImplementedError

    @property
    def month(self) -> int:
        return int(self._state.month)

    @property
    def dealer(self) -> int:
        """The dealer's seat."""
        return int(self._state.dealer)

    @property
    def turn(self) -> int:
        """The number of turns that have been completed."""
        return int(self._state.turn)

    @property
    def phase(self) -> Phase:
        return PHASES[self._state.phase]

    @property
    def field(self) -> Cards:
        return Cards.from_bits(self._state.field)

    @property
    def pending(self) -> Card | None:
        """The card, played or drawn, that waits for a pick or for the choice to keep it."""
        return next(iter(Cards.from_bits(self._state.pending)), None)

    @property
    def multiplier(self) -> int:
        """The field multiplier; 1 if that rule is off."""
        return int(self._state.multiplier)

    @property
    def history(self) -> tuple[Event, ...]:
        """The round so far."""
        return tuple(map(_event, self._state.log[: self._state.log_length].tolist()))

    @property
    def outcome(self) -> Outcome | None:
        """None until the round is over."""
        state, options = self._state, options_of(self.rules)
        if state.phase != codes.OVER:
            return None
        return Outcome(
            ending=ENDINGS[state.ending],
            winner=None if state.winner == codes.NOBODY else int(state.winner),
            points=(int(state.points[0]), int(state.points[1])),
            yaku=(self._scored_yaku(0), self._scored_yaku(1)),
            score=(score_after(state, 0, options), score_after(state, 1, options)),
            next_dealer=int(next_dealer(state, options)),
            ends_match=bool(ends_match(state, options)),
        )

    def _held_yaku(self, seat: int) -> dict[str, int]:
        return held_yaku(self._state.pile[seat], self.month, self._state.calls[seat], self.rules)

    def _scored_yaku(self, seat: int) -> dict[str, int]:
        state = self._state
        if state.ending == codes.LUCKY and state.points[seat]:
            return {"teshi" if has_whole_month(state.shown[seat]) else "kuttsuki": int(state.points[seat])}
        return self._held_yaku(seat) if state.winner == seat else {}

    def _describe(self, rows: dict[str, object]) -> str:
        outcome = self.outcome
        if outcome:
            status = f"{outcome.ending}, {outcome.points[0]}–{outcome.points[1]}"
        else:
            status = f"seat {self._state.player} to {self.phase}" + (f" {self.pending}" if self.pending else "")
        width = max(map(len, rows))
        lines = [f"  {label:<{width}}  {str(value) or '-'}" for label, value in rows.items()]
        return "\n".join([f"Month {self.month}, seat {self.dealer} deals: {status}", *lines])
