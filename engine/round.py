"""A round with all its cards in the open, for scripts, tests and searches."""

from collections.abc import Sequence
from typing import Any, TypeVar

from koikoi.engine.actions import Action, actions_of
from koikoi.engine.cards import CARDS, Card, Cards, CardsLike, cards_of, parse_cards
from koikoi.engine.core import fields
from koikoi.engine.core.entries import apply_in, deal_state, decision_in, packed_options, stock_order
from koikoi.engine.core.state import DRAW, State
from koikoi.engine.errors import InputError, check_range, quoted
from koikoi.engine.layouts import MAX_SCORE, MAX_TOTAL, Layout, build_state, require_distinct
from koikoi.engine.machine.records import to_bytes
from koikoi.engine.observation import Observation, require_legal, seen_by
from koikoi.engine.public_facts import PublicFacts
from koikoi.engine.rules import Rules
from koikoi.engine.rules_file import RulesLike, load_rules
from koikoi.engine.seeds import choose_seed, derive_key
from koikoi.engine.yaku import MAX_CALLS, listed_yaku

T = TypeVar("T")


class Round(PublicFacts):
    """One month's play. Make one with `Round.deal` or `Round.from_cards`. Pairs are indexed by seat.

    The stock is turned up by itself, so a round always waits for a player's decision or is over.
    """

    # Every slot holds something immutable, so copies share it all.
    __slots__ = ("_legal_actions", "_options", "_order", "_start")
    _legal_actions: tuple[Action, ...]
    _options: bytes
    _order: bytes  # the stock at the start, top first
    _start: bytes

    def __init__(self) -> None:
        raise TypeError("make a Round with Round.deal(...) or Round.from_cards(...)")

    @staticmethod
    def deal(rules: RulesLike = "classic", *, seed: int | None = None, month: int = 1, dealer: int = 0) -> "Round":
        """A freshly dealt round."""
        loaded = load_rules(rules)
        month, dealer = check_range("month", month, 1, 12), check_range("dealer", dealer, 0, 1)
        key, state = derive_key(choose_seed(seed), "round"), bytearray(fields.SIZE)
        deal_state(state, key, month, dealer, (loaded.start_points,) * 2, packed_options(loaded))
        dealt = bytes(state)
        return restore_round(dealt, stock_of(dealt, key), loaded, dealt)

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
        called_on: Sequence[int] | None = None,
        score: Sequence[int] | None = None,
        rules: RulesLike = "classic",
    ) -> "Round":
        """A position at the start of a turn.

        `stock` names the top cards, top first; every card that is named nowhere lies below them in card order.
        The sizes of the hands tell whose turn it is; `player` is needed only under `blind_match`.
        `called_on`, each seat's yaku total at its last call, is needed only where `void_with` has lowered it since.
        """
        loaded, top = load_rules(rules), parse_cards(stock)
        held = [Cards(cards) for cards in _by_seat("hands", hands)]
        captured, lying = [Cards(cards) for cards in _by_seat("piles", piles)], Cards(field)
        require_distinct(
            {"the field": lying, "the stock": Cards(top)}
            | {f"seat {seat}'s hand": cards for seat, cards in enumerate(held)}
            | {f"seat {seat}'s pile": cards for seat, cards in enumerate(captured)}
        )
        dealer, scores = check_range("dealer", dealer, 0, 1), [loaded.start_points] * 2 if score is None else score
        if player is None:
            player = dealer if len(held[dealer]) >= len(held[1 - dealer]) else 1 - dealer
        layout = Layout(
            names=("seat 0", "seat 1"),
            hands=held,
            hand_sizes=[len(hand) for hand in held],
            field=lying,
            piles=captured,
            calls=_numbers("calls", calls, 0, MAX_CALLS),
            called_on=(None, None) if called_on is None else _numbers("called_on", called_on, 0, MAX_TOTAL),
            score=_numbers("score", scores, -MAX_SCORE, MAX_SCORE),
            month=check_range("month", month, 1, 12),
            dealers=[dealer],
            player=check_range("player", player, 0, 1),
        )
        state = build_state(layout, loaded)
        below = [card for card in Cards.from_bits(state.stock) if card not in top]
        return round_of(state, [card.index for card in top + below], loaded)

    @property
    def player(self) -> int:
        """The seat to move."""
        return fields.player(self._state)[0]

    @property
    def is_over(self) -> bool:
        return not self._legal_actions

    @property
    def hands(self) -> tuple[Cards, Cards]:
        first, second = fields.hand(self._state)
        return cards_of(first), cards_of(second)

    @property
    def piles(self) -> tuple[Cards, Cards]:
        first, second = fields.pile(self._state)
        return cards_of(first), cards_of(second)

    @property
    def stock(self) -> tuple[Card, ...]:
        """The stock, top first."""
        drawn = len(self._order) - fields.stock(self._state)[0].bit_count()
        return tuple([CARDS[index] for index in self._order[drawn:]])

    @property
    def calls(self) -> tuple[int, int]:
        first, second = fields.calls(self._state)
        return first, second

    @property
    def score(self) -> tuple[int, int]:
        """The match's score before this round."""
        first, second = fields.score(self._state)
        return first, second

    @property
    def yaku(self) -> tuple[dict[str, int], dict[str, int]]:
        """The yaku that each pile holds, with their points."""
        return self._held_yaku(0), self._held_yaku(1)

    @property
    def legal_actions(self) -> tuple[Action, ...]:
        """In card order; stop before koikoi, keep before leave. Empty once the round is over."""
        return self._legal_actions

    def apply(self, action: Action | str) -> None:
        """Make an action. An illegal one raises `IllegalActionError` and changes nothing."""
        if type(action) is not Action or action not in self._legal_actions:
            action = require_legal(action, self._legal_actions)
        state = bytearray(self._state)
        phase, legal = apply_in(state, action.code, self._order, self._options)
        self._state, self._legal_actions = bytes(state), actions_of(phase, legal)

    def observe(self, seat: int | None = None) -> Observation:
        """What a seat knows; by default the seat to move."""
        player = self.player
        if seat is None:
            seat = player
        elif type(seat) is not int or seat not in (0, 1):
            seat = check_range("seat", seat, 0, 1)
        legal = self._legal_actions if seat == player else ()
        return Observation(seen_by(seat, self._state), seat, legal, self._rules)

    def copy(self) -> "Round":
        made = object.__new__(Round)
        made._state, made._legal_actions, made._start = self._state, self._legal_actions, self._start
        made._order, made._rules, made._options = self._order, self._rules, self._options
        return made

    def rewound(self) -> "Round":
        """A copy as the round was when it was dealt or set up."""
        return restore_round(self._start, self._order, self._rules, self._start)

    def __reduce__(self) -> tuple[Any, ...]:
        return restore_round, (self._start, self._order, self._rules, self._state)

    def __str__(self) -> str:
        rows: dict[str, object] = {"field": self.field}
        for seat in range(2):
            rows |= {f"seat {seat} hand": self.hands[seat], f"seat {seat} pile": self.piles[seat]}
            if self.yaku[seat]:
                rows[f"seat {seat} yaku"] = f"{listed_yaku(self.yaku[seat])} (calls: {self.calls[seat]})"
        return self._describe(rows | {"stock": " ".join(map(str, self.stock))})

    __repr__ = __str__


def _by_seat(name: str, values: Sequence[T]) -> Sequence[T]:
    if isinstance(values, str | bytes) or not isinstance(values, Sequence) or len(values) != 2:
        raise InputError(f"{name} must be a pair, one for each seat, not {quoted(values)}")
    return values


def _numbers(name: str, values: Sequence[int], low: int, high: int) -> list[int]:
    return [check_range(name, each, low, high) for each in _by_seat(name, values)]


def restore_round(start: bytes, order: Sequence[int], rules: Rules, now: bytes) -> Round:
    """The round that began as the packed state `start`, and stands at `now`."""
    made = object.__new__(Round)
    made._start, made._state, made._order = start, now, bytes(order)
    made._rules, made._options = rules, packed_options(rules)
    made._legal_actions = actions_of(*decision_in(now, made._options))
    return made


def round_of(start: State, order: Sequence[int], rules: Rules) -> Round:
    """The round that begins as `start` with its stock in `order`. Nothing is checked.

    If a draw is due in `start`, the round begins after it.
    """
    state = bytearray(to_bytes(start))
    if start.phase == DRAW:
        apply_in(state, int(order[0]), bytes(order), packed_options(rules))
    return restore_round(bytes(state), order, rules, bytes(state))


def stock_of(dealt: bytes, key: int) -> list[int]:
    """The order of the stock in a packed state that was dealt with `key`."""
    return stock_order(fields.stock(dealt)[0], key)


def parts_of(played: Round) -> tuple[bytes, bytes, bytes]:
    """What `restore_round` takes: the packed state at the start, the stock's order, and the packed state now."""
    return played._start, played._order, played._state
