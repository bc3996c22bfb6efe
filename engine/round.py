"""A round with all its cards in the open, for scripts, tests and searches."""

from collections.abc import Sequence
from typing import Any

from koikoi.engine.actions import Action, actions_of
from koikoi.engine.cards import CARDS, Card, Cards, CardsLike, parse_cards
from koikoi.engine.core.entries import apply_and_draw, deal_state, observe_state, stock_order
from koikoi.engine.core.moves import legal_actions
from koikoi.engine.core.options import Options, options_of
from koikoi.engine.core.state import OVER, State
from koikoi.engine.machine.records import clone, from_bytes, new, to_bytes
from koikoi.engine.observation import Observation, require_legal
from koikoi.engine.positions import build_state, by_seat, require_distinct
from koikoi.engine.public_facts import PublicFacts
from koikoi.engine.rules import Rules, check_range
from koikoi.engine.rules_file import RulesLike, load_rules
from koikoi.engine.seeds import choose_seed, derive_key

_MAX_SCORE = 100_000_000


class Round(PublicFacts):
    """One month's play. Make one with `Round.deal` or `Round.from_cards`. Pairs are indexed by seat.

    The stock is turned up by itself, so a round always waits for a player's decision or is over.
    """

    __slots__ = ("_now", "_options", "_order", "_rules", "_start")
    _now: State
    _start: State
    _order: tuple[int, ...]  # the stock at the start, top first
    _rules: Rules
    _options: Options

    def __init__(self) -> None:
        raise TypeError("make a Round with Round.deal(...) or Round.from_cards(...)")

    @staticmethod
    def deal(rules: RulesLike = "classic", *, seed: int | None = None, month: int = 1, dealer: int = 0) -> "Round":
        """A freshly dealt round."""
        loaded = load_rules(rules)
        month, dealer = check_range("month", month, 1, 12), check_range("dealer", dealer, 0, 1)
        return dealt_round(loaded, derive_key(choose_seed(seed), "round"), month, dealer, [loaded.start_points] * 2)

    @staticmethod
    def from_cards(
        hands: Sequence[CardsLike],
        field: CardsLike,
        *,
        piles: Sequence[CardsLike] = ("", ""),
        stock: CardsLike = "",
        month: int = 1,
        dealer: int = 0,
        player: int | None = None,
        calls: Sequence[int] = (0, 0),
        score: Sequence[int] | None = None,
        rules: RulesLike = "classic",
    ) -> "Round":
        """A position at the start of a turn.

        `stock` names the top cards, top first; every card that is named nowhere lies below them in card order.
        The sizes of the hands tell whose turn it is; `player` is needed only under `blind_match`.
        """
        loaded, top = load_rules(rules), parse_cards(stock)
        held = [Cards(cards) for cards in by_seat("hands", hands)]
        captured, lying = [Cards(cards) for cards in by_seat("piles", piles)], Cards(field)
        require_distinct(
            {"the field": lying, "the stock": Cards(top)}
            | {f"seat {seat}'s hand": cards for seat, cards in enumerate(held)}
            | {f"seat {seat}'s pile": cards for seat, cards in enumerate(captured)}
        )
        scores = by_seat("score", [loaded.start_points] * 2 if score is None else score)
        state = build_state(
            held,
            lying,
            captured,
            month=check_range("month", month, 1, 12),
            dealer=check_range("dealer", dealer, 0, 1),
            player=None if player is None else check_range("player", player, 0, 1),
            calls=[check_range("calls", each, 0, 12) for each in by_seat("calls", calls)],
            score=[check_range("score", each, -_MAX_SCORE, _MAX_SCORE) for each in scores],
            rules=options_of(loaded),
        )
        below = [card for card in Cards.from_bits(state.stock) if card not in top]
        return round_of(state, [card.index for card in top + below], loaded)

    @property
    def _state(self) -> State:
        return self._now

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def player(self) -> int:
        """The seat to move."""
        return int(self._now.player)

    @property
    def is_over(self) -> bool:
        return bool(self._now.phase == OVER)

    @property
    def hands(self) -> tuple[Cards, Cards]:
        return Cards.from_bits(self._now.hand[0]), Cards.from_bits(self._now.hand[1])

    @property
    def piles(self) -> tuple[Cards, Cards]:
        return Cards.from_bits(self._now.pile[0]), Cards.from_bits(self._now.pile[1])

    @property
    def stock(self) -> tuple[Card, ...]:
        """The stock, top first."""
        return tuple(CARDS[index] for index in self._order[self._drawn() :])

    @property
    def calls(self) -> tuple[int, int]:
        return int(self._now.calls[0]), int(self._now.calls[1])

    @property
    def score(self) -> tuple[int, int]:
        """The match's score before this round."""
        return int(self._now.score[0]), int(self._now.score[1])

    @property
    def yaku(self) -> tuple[dict[str, int], dict[str, int]]:
        """The yaku that each pile holds, with their points."""
        return self._held_yaku(0), self._held_yaku(1)

    @property
    def legal_actions(self) -> tuple[Action, ...]:
        """In card order; stop before koikoi, keep before leave. Empty once the round is over."""
        return () if self.is_over else actions_of(self._now.phase, int(legal_actions(self._now, self._options)))

    def apply(self, action: Action | str) -> None:
        """Make an action. An illegal one raises `IllegalActionError` and changes nothing."""
        code = require_legal(action, self.legal_actions).code
        top = self._order[self._drawn()] if self._now.stock else 0
        apply_and_draw(self._now, code, top, self._options)

    def observe(self, seat: int | None = None) -> Observation:
        """What a seat knows; by default the seat to move."""
        seat = self.player if seat is None else check_range("seat", seat, 0, 1)
        view = new(State)
        observe_state(view, self._now, seat)
        return Observation(to_bytes(view), seat, self.legal_actions if seat == self.player else (), self._rules, None)

    def copy(self) -> "Round":
        return round_of(self._start, self._order, self._rules, self._now)

    def rewound(self) -> "Round":
        """A copy as the round was when it was dealt or set up."""
        return round_of(self._start, self._order, self._rules)

    def _drawn(self) -> int:
        return len(self._order) - int(self._now.stock).bit_count()

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (to_bytes(self._start), self._order, self._rules, to_bytes(self._now))

    def __str__(self) -> str:
        rows: dict[str, object] = {"field": self.field}
        for seat in range(2):
            rows |= {f"seat {seat} hand": self.hands[seat], f"seat {seat} pile": self.piles[seat]}
            if self.yaku[seat]:
                named = ", ".join(f"{name} {points}" for name, points in self.yaku[seat].items())
                rows[f"seat {seat} yaku"] = named + f" (calls: {self.calls[seat]})"
        return self._describe(rows | {"stock": " ".join(map(str, self.stock))})

    __repr__ = __str__


def round_of(start: State, order: Sequence[int], rules: Rules, now: State | None = None) -> Round:
    """The round that began as `start` with its stock in `order`, and stands at `now`. Nothing is checked."""
    made = object.__new__(Round)
    made._start, made._now = start, clone(start if now is None else now)
    made._order, made._rules, made._options = tuple(order), rules, options_of(rules)
    return made


def _restore(start: bytes, order: Sequence[int], rules: Rules, now: bytes) -> Round:
    return round_of(from_bytes(State, start), order, rules, from_bytes(State, now))


def dealt_round(rules: Rules, key: int, month: int, dealer: int, score: Sequence[int]) -> Round:
    state = new(State)
    state.score = score
    deal_state(state, key, month, dealer, options_of(rules))
    return round_of(state, stock_order(int(state.stock), key), rules)


def state_of(played: Round) -> State:
    """A copy of a round's state, for kernels."""
    return clone(played._now)
