"""Where the cards lie at one moment, which may be in the middle of a turn."""

from typing import NamedTuple

from koikoi.engine.cards import CARDS, Card, Cards, cards_of
from koikoi.engine.observation import Observation
from koikoi.engine.public_facts import Event
from koikoi.engine.round import Round


class Snapshot(NamedTuple):
    """Pairs are indexed by seat."""

    month: int
    dealer: int | None
    player: int | None
    """The seat to move; None once the round is over."""
    hands: tuple[Cards, Cards]
    piles: tuple[Cards, Cards]
    field: Cards
    pending: Card | None
    """The card that has left the hand or the stock and has not yet come to rest."""
    stock_size: int
    yaku: tuple[dict[str, int], dict[str, int]]
    calls: tuple[int, int]
    score: tuple[int, int]
    """The match's score, with this round once it is over."""
    multiplier: int
    """What the field multiplies a stop by; 1 once no stop can come."""

    @staticmethod
    def of(position: Round) -> "Snapshot":
        outcome = position.outcome
        return Snapshot(
            month=position.month,
            dealer=position.dealer,
            player=None if outcome else position.player,
            hands=position.hands,
            piles=position.piles,
            field=position.field,
            pending=position.pending,
            stock_size=len(position.stock),
            yaku=outcome.yaku if outcome and outcome.ending == "lucky" else position.yaku,
            calls=position.calls,
            score=outcome.score if outcome else position.score,
            multiplier=1 if outcome else position.multiplier,
        )

    @staticmethod
    def seen_in(obs: Observation) -> "Snapshot":
        """What one player knows, with that player first. Of the other's hand it has only the cards that were shown."""
        outcome = obs.outcome
        score = (outcome.score[obs.seat], outcome.score[1 - obs.seat]) if outcome else (obs.score, obs.opponent_score)
        return Snapshot(
            month=obs.month,
            dealer=int(not obs.is_dealer),
            player=None if outcome else int(not obs.legal_actions),
            hands=(obs.hand, obs.opponent_shown),
            piles=(obs.pile, obs.opponent_pile),
            field=obs.field,
            pending=obs.pending,
            stock_size=obs.stock_size,
            yaku=(obs.yaku, obs.opponent_yaku),
            calls=(obs.calls, obs.opponent_calls),
            score=score,
            multiplier=1 if outcome else obs.multiplier,
        )

    @staticmethod
    def before_the_deal(score: tuple[int, int]) -> "Snapshot":
        empty = Cards(), Cards()
        return Snapshot(1, None, None, empty, empty, Cards(), None, len(CARDS), ({}, {}), (0, 0), score, 1)

    def drawing(self, laid: Event, drawn: Card) -> "Snapshot":
        """The moment that a `Round` skips: the hand's card has come to rest, and the stock's is turned up."""
        seat, captured = laid.seat, laid.captured.bits
        card = 1 << laid.card.index if laid.card else 0
        hands, piles = list(self.hands), list(self.piles)
        hands[seat], piles[seat] = cards_of(hands[seat].bits & ~card), cards_of(piles[seat].bits | captured)
        return self._replace(
            hands=(hands[0], hands[1]),
            piles=(piles[0], piles[1]),
            field=cards_of((self.field.bits | card) & ~captured),
            pending=drawn,
            stock_size=self.stock_size - 1,
        )
